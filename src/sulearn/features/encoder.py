"""Turn a data frame into a matrix, in the same way at fitting and ever after."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sulearn.arrays import Features, Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.columns import Column
from sulearn.features.encoding import Encoding, with_columns
from sulearn.features.kinds import Settings, learn_column
from sulearn.features.progress import log_share

MAX_FEATURES = 5_000

_LISTED = 5


@dataclass(eq=False, repr=False, kw_only=True)
class FrameEncoder(TransformerMixin, BaseEstimator, Encoding):
    """Encode a frame's numbers, times, categories, prose, pictures and lists as unscaled features.

    Names, codes, row numbers and constants are left out. The encoder keeps no row and no word of
    prose, but it does keep the names of categories. It is a scikit-learn transformer.

    Parameters
    ----------
    categorical, text, ignore : collections of column names
        Columns to read as categories, to read as prose, and to leave out.
    image : collection of column names
        Columns that hold the paths of pictures. One of ``Path`` objects needn't be named.
    text_model : str, optional
        A sentence-embedding model for prose: a name on the Hugging Face hub, or a folder. It needs
        the ``text`` extra. By default words are hashed, which needs no download.
    image_model : str, optional
        Likewise for pictures, with the ``images`` extra. By default, facebook/dinov2-small.
    min_frequency : int, default=1
        A category in fewer rows gets no feature, and its name is not kept. ``sulearn fit`` uses 2.

    Attributes
    ----------
    columns_ : list of Column
        The columns in use, in the order of their features; each has a name, kind and width.
    left_out_ : dict
        The reason for each of the other columns.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"kg": [2.0, None, 4.0], "soil": ["clay", "sand", "clay"]})
    >>> FrameEncoder().fit_transform(frame)
    array([[2., 0., 1., 0.],
           [3., 1., 0., 1.],
           [4., 0., 1., 0.]])
    """

    categorical: Collection[Hashable] = ()
    text: Collection[Hashable] = ()
    ignore: Collection[Hashable] = ()
    image: Collection[Hashable] = ()
    text_model: str | None = None
    image_model: str | None = None
    min_frequency: int = 1

    def fit(self, X: Features, y: Any = None) -> Self:
        """Decide what each column of a pandas or polars frame holds. ``y`` is ignored."""
        kinds = {"category": self.categorical, "text": self.text, "picture": self.image}
        told = {name: kind for kind, names in kinds.items() for name in _listed(names)}
        ignored = _listed(self.ignore)
        frame = with_columns(X, [*told, *ignored])
        with_columns(frame, frame.columns)  # none may be repeated
        self.n_features_in_ = frame.shape[1]
        self.feature_names_in_ = np.array(list(map(str, frame.columns)), dtype=object)
        self.columns_, self.left_out_ = [], dict.fromkeys(ignored, "ignored, as asked")
        settings = Settings(self.text_model, self.image_model, self.min_frequency)
        for n_done, (name, cells) in enumerate(frame.items(), start=1):
            if name not in self.left_out_:
                learned = learn_column(cells, told.get(name), settings)
                if isinstance(learned, Column):
                    self.columns_.append(learned)
                else:
                    self.left_out_[name] = learned
            log_share("Examining the columns", n_done / frame.shape[1])
        self._check_width()
        return self

    def transform(self, X: Features) -> Matrix:
        """Return float64 features. Columns are found by name, and others are passed over."""
        check_is_fitted(self)
        return self.encode(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the features, as in ``kg``, ``kg_gap``, ``soil_clay`` and ``note_0``."""
        check_is_fitted(self)
        names: dict[str, None] = {}
        for column in self.columns_:
            for name in column.feature_names:
                while name in names:  # soil's category clay, beside a column called soil_clay
                    name += "_"
                names[name] = None
        return np.array(list(names), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return bool(getattr(self, "columns_", None))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _check_width(self) -> None:
        if not self.columns_:
            reasons = [f"{name!r}: {why}" for name, why in self.left_out_.items()][:_LISTED]
            raise UnusableDataError(
                f"There is no column to learn from ({'; '.join(reasons) or 'none is left'}). "
                "If one holds prose, pictures or categories, say so with --text, --image or "
                "--categorical."
            )
        if self.n_features_ > MAX_FEATURES:
            widest = max(self.columns_, key=lambda column: column.width)
            raise UnusableDataError(
                f"The columns give {self.n_features_:,} features (one for each category), but the "
                f"limit is {MAX_FEATURES:,}. Leave out some (--ignore), such as {widest.name!r}."
            )


def _listed(names: Collection[Hashable]) -> list[Hashable]:
    return [names] if isinstance(names, str) else list(names)
