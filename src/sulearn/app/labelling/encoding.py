"""Fit the encoder to an items table."""

from sulearn.features.encoder import FrameEncoder
from sulearn.tabular import limits
from sulearn.tabular.items import Items
from sulearn.tabular.spelling import name_key


def fit_encoder(items: Items, text_model: str | None = None) -> FrameEncoder:
    """Order the features by name, so that the file's column order has no effect on a fit."""
    frame = items.frame[sorted(items.frame, key=lambda name: (name_key(name), name))]
    categorical = [name for name, dtype in frame.dtypes.items() if dtype == "category"]
    encoder = FrameEncoder(categorical=categorical, text=items.text, text_model=text_model)
    encoder.fit(frame)
    limits.check_limit(
        len(frame) * encoder.n_features_,
        limits.MAX_CELLS,
        "rows times features (one for each category)",
        items.index.source,
        "Leave out columns of many categories with --ignore, or fit on a sample of the rows.",
    )
    if text_model and not any(column.kind == "text" for column in encoder.columns_):
        raise ValueError(
            f"--text-model has nothing to read: no column of {items.index.source} looks like "
            "prose. Name the column with --text."
        )
    return encoder
