"""Turn a data frame into a matrix, in the same way at fitting and ever after."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.columns import Category, Column, Date, Number, Vectors
from sulearn.features.embedded_text import EmbeddedText
from sulearn.features.hashed_text import HashedText
from sulearn.features.kinds import learn_column
from sulearn.features.progress import log_share

MAX_FEATURES = 5_000

_LISTED = 5
_STORED: dict[str, type[Column]] = {
    "number": Number,
    "date": Date,
    "category": Category,
    "vector": Vectors,
    "hashed-text": HashedText,
    "embedded-text": EmbeddedText,
}


class FrameEncoder:
    """Encode a frame's numbers, dates, categories, prose and lists as finite, unscaled features.

    Names, codes, row numbers and constants are left out. The encoder keeps no row and no word of
    prose, but it does keep the names of categories.

    Parameters
    ----------
    categorical, text, ignore : collections of column names
        Columns to read as categories, to read as prose, and to leave out.
    text_model : str, optional
        A sentence-embedding model for prose: a name on the Hugging Face hub, or a folder. It needs
        the ``text`` extra. By default words are hashed, which needs no download.

    Attributes
    ----------
    columns_ : list of Column
        The columns in use, in the order of their features; each has a name, kind and width.
    left_out_ : dict
        The reason for each of the other columns.

    Examples
    --------
    >>> frame = pd.DataFrame({"kg": [2.0, None, 4.0], "soil": ["clay", "sand", "clay"]})
    >>> FrameEncoder().fit_transform(frame)
    array([[2., 0., 1., 0.],
           [3., 1., 0., 1.],
           [4., 0., 1., 0.]])
    """

    columns_: list[Column]
    left_out_: dict[Hashable, str]

    def __init__(
        self,
        *,
        categorical: Collection[Hashable] = (),
        text: Collection[Hashable] = (),
        ignore: Collection[Hashable] = (),
        text_model: str | None = None,
    ) -> None:
        self.categorical, self.text, self.ignore = (
            [names] if isinstance(names, str) else list(names)
            for names in (categorical, text, ignore)
        )
        self.text_model = text_model

    def fit(self, frame: pd.DataFrame, y: Any = None) -> Self:
        """Decide what each column holds. ``y`` is ignored, and is there for pipelines."""
        told = dict.fromkeys(self.categorical, "category") | dict.fromkeys(self.text, "text")
        _check_columns(frame, [*told, *self.ignore, *frame.columns])
        self.columns_, self.left_out_ = [], dict.fromkeys(self.ignore, "ignored, as asked")
        for n_done, (name, cells) in enumerate(frame.items(), start=1):
            if name not in self.left_out_:
                learned = learn_column(cells, told.get(name), self.text_model)
                if isinstance(learned, Column):
                    self.columns_.append(learned)
                else:
                    self.left_out_[name] = learned
            log_share("Examining the columns", n_done / frame.shape[1])
        self._check_width()
        return self

    def transform(self, frame: pd.DataFrame) -> Matrix:
        """Return float64 features. Columns are found by name, and others are passed over."""
        _check_columns(frame, [column.name for column in self.columns_])
        features = np.empty((len(frame), self.n_features_), order="F")
        for column, block in zip(self.columns_, self.slices_.values(), strict=True):
            features[:, block] = column.encode(frame[column.name])
        return features

    def fit_transform(self, frame: pd.DataFrame, y: Any = None) -> Matrix:
        """Fit, and return the frame's features."""
        return self.fit(frame).transform(frame)

    def unseen(self, frame: pd.DataFrame) -> dict[Hashable, int]:
        """Count, for each column that has some, the cells whose category is new."""
        categories = (column for column in self.columns_ if isinstance(column, Category))
        counts = {c.name: int(np.sum(c.find(frame[c.name]) < 0)) for c in categories}
        return {name: count for name, count in counts.items() if count}

    def move_text_model(self, text_model: str) -> None:
        """Look for the fitted text model under another name, or in another folder."""
        self.columns_ = [
            replace(column, model=str(text_model)) if isinstance(column, EmbeddedText) else column
            for column in self.columns_
        ]

    @property
    def n_features_(self) -> int:
        """The number of features."""
        return sum(column.width for column in self.columns_)

    @property
    def slices_(self) -> dict[Hashable, slice]:
        """Where each column's features are."""
        edges = pairwise(accumulate((column.width for column in self.columns_), initial=0))
        return {c.name: slice(*edge) for c, edge in zip(self.columns_, edges, strict=True)}

    @property
    def feature_columns_(self) -> np.ndarray:
        """The name of each feature's column."""
        return self._for_each_feature("name", object)

    @property
    def embedded_(self) -> np.ndarray:
        """Whether each feature is part of a text's or a list's vector."""
        return self._for_each_feature("embedded", bool)

    @classmethod
    def of_columns(cls, columns: Sequence[Column]) -> Self:
        """Return a fitted encoder that uses ``columns``."""
        if not columns or len({column.name for column in columns}) < len(columns):
            raise ValueError("An encoder needs at least one column, and each only once.")
        encoder = cls()
        encoder.columns_, encoder.left_out_ = list(columns), {}
        return encoder

    def to_state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return what ``transform`` needs, as data that JSON can hold and as named arrays."""
        forms = {kind: form for form, kind in _STORED.items()}
        entries, arrays = [], {}
        for position, column in enumerate(self.columns_):
            entry = {"form": forms[type(column)]}
            for field in fields(column):
                value = getattr(column, field.name)
                if isinstance(value, np.ndarray):
                    arrays[f"column{position}_{field.name}"] = value
                else:
                    entry[field.name] = value
            entries.append(entry)
        return {"columns": entries}, arrays

    @classmethod
    def from_state(cls, data: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Undo ``to_state``; raise ValueError if anything is missing or invalid."""
        try:
            columns = []
            for position, entry in enumerate(data["columns"]):
                kind = _STORED[entry["form"]]
                values: Any = (
                    entry[f.name] if f.name in entry else arrays[f"column{position}_{f.name}"]
                    for f in fields(kind)
                )
                columns.append(kind(*values))
            return cls.of_columns(columns)
        except (KeyError, TypeError) as error:
            raise ValueError(f"The list of columns is incomplete or invalid: {error}.") from error

    def _for_each_feature(self, attribute: str, dtype: type) -> np.ndarray:
        values: np.ndarray = np.fromiter(
            (getattr(column, attribute) for column in self.columns_), dtype
        )
        return values.repeat([column.width for column in self.columns_])

    def _check_width(self) -> None:
        if not self.columns_:
            reasons = [f"{name!r}: {why}" for name, why in self.left_out_.items()][:_LISTED]
            raise UnusableDataError(
                f"There is no column to learn from ({'; '.join(reasons) or 'none is left'}). "
                "If one holds prose or categories, say so with --text or --categorical."
            )
        if self.n_features_ > MAX_FEATURES:
            widest = max(self.columns_, key=lambda column: column.width)
            raise UnusableDataError(
                f"The columns give {self.n_features_:,} features (one for each category), but the "
                f"limit is {MAX_FEATURES:,}. Leave out some (--ignore), such as {widest.name!r}."
            )


def _check_columns(frame: pd.DataFrame, names: Sequence[Hashable]) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(
            f"Columns are matched by name, so pass a data frame, not {type(frame).__name__}."
        )
    if missing := [name for name in names if name not in frame.columns]:
        raise ValueError(f"The frame lacks these columns: {missing[:_LISTED]}. Add them.")
    if repeated := set(frame.columns[frame.columns.duplicated()]).intersection(names):
        raise ValueError(f"Two columns are named {repeated.pop()!r}. Rename one.")
