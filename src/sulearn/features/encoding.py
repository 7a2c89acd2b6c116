"""A frame's columns as features, once it is known how to read each.

This needs no scikit-learn, whose import would take longer than a small ``sulearn predict``.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import fields
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from sulearn.arrays import Features, Matrix
from sulearn.features.columns import Category, Column, Date, Duration, Number, Vectors
from sulearn.features.embedded import Embedded, EmbeddedPicture, EmbeddedText
from sulearn.features.frames import as_frame
from sulearn.features.hashed_text import HashedText

_LISTED = 5
_STORED: dict[str, type[Column]] = {
    "number": Number,
    "date": Date,
    "duration": Duration,
    "category": Category,
    "vector": Vectors,
    "hashed-text": HashedText,
    "embedded-text": EmbeddedText,
    "embedded-picture": EmbeddedPicture,
}


class Encoding:
    """What a ``FrameEncoder`` has learned, which is all that a model file keeps of it."""

    columns_: list[Column]
    left_out_: dict[Hashable, str]

    def encode(self, frame: Features) -> Matrix:
        """Return an array of float64 features, whatever scikit-learn's output is set to."""
        frame = with_columns(frame, [column.name for column in self.columns_])
        features = np.empty((len(frame), self.n_features_), order="F")
        for column, block in zip(self.columns_, self.slices_.values(), strict=True):
            features[:, block] = column.encode(frame[column.name])
        return features

    def unseen(self, frame: Features) -> dict[Hashable, int]:
        """Count, for each column that has some, the cells whose category has no feature."""
        frame = with_columns(frame, ())
        categories = (column for column in self.columns_ if isinstance(column, Category))
        counts = {c.name: int(np.sum(c.find(frame[c.name]) < 0)) for c in categories}
        return {name: count for name, count in counts.items() if count}

    def move_text_model(self, text_model: str) -> None:
        """Look for the fitted text model under another name, or in another folder."""
        self._move(EmbeddedText, text_model)

    def move_image_model(self, image_model: str) -> None:
        """Likewise, for the model of pictures."""
        self._move(EmbeddedPicture, image_model)

    @property
    def n_features_(self) -> int:
        """The number of features."""
        return sum(column.width for column in self.columns_)

    @property
    def embeddings_(self) -> list[slice]:
        """The blocks of features that are each one embedding, and so are scaled as a whole."""
        return [self.slices_[column.name] for column in self.columns_ if column.embedded]

    @property
    def slices_(self) -> dict[Hashable, slice]:
        """Where each column's features are."""
        edges = pairwise(accumulate((column.width for column in self.columns_), initial=0))
        return {c.name: slice(*edge) for c, edge in zip(self.columns_, edges, strict=True)}

    @property
    def feature_columns_(self) -> np.ndarray:
        """The name of each feature's column."""
        names: np.ndarray = np.fromiter((column.name for column in self.columns_), object)
        return names.repeat([column.width for column in self.columns_])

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

    def _move(self, kind: type[Embedded], model: str) -> None:
        self.columns_ = [c.moved_to(model) if isinstance(c, kind) else c for c in self.columns_]


def with_columns(table: Features, names: Sequence[Hashable]) -> pd.DataFrame:
    """Return a table as a pandas frame, if it has each of these columns once."""
    if (frame := as_frame(table)) is None:
        raise ValueError(
            f"Columns are matched by name, so pass a data frame, not {type(table).__name__}."
        )
    if missing := [name for name in names if name not in frame.columns]:
        raise ValueError(f"The frame lacks these columns: {missing[:_LISTED]}. Add them.")
    if repeated := set(frame.columns[frame.columns.duplicated()]).intersection(names):
        raise ValueError(f"Two columns are named {repeated.pop()!r}. Rename one.")
    return frame
