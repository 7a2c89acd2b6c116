"""Fit the encoder to an items table."""

from typing import TYPE_CHECKING

from sulearn.tabular import limits
from sulearn.tabular.columns.items import Items
from sulearn.tabular.spelling import name_key

if TYPE_CHECKING:
    from sulearn.features.encoder import FrameEncoder


def fit_encoder(
    items: Items, text_model: str | None = None, image_model: str | None = None
) -> "FrameEncoder":
    """Order the features by name, so that the file's column order has no effect on a fit."""
    # Imported late, so that a fault in the files is reported without waiting for scikit-learn.
    from sulearn.features.encoder import FrameEncoder

    pictures = [name for name in items.pictures if name not in items.display_only]
    if image_model and not pictures:
        raise ValueError("--image-model has nothing to read. Name a column of paths with --image.")
    used = [name for name in items.frame if name not in items.display_only]
    frame = items.frame[sorted(used, key=lambda name: (name_key(name), name))]
    categorical = [name for name, dtype in frame.dtypes.items() if dtype == "category"]
    encoder = FrameEncoder(
        categorical=categorical,
        text=items.text,
        image=pictures,
        text_model=text_model,
        image_model=image_model,
        min_frequency=2,  # what one row alone says may be a name, and can teach nothing
    )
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
