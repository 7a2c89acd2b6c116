"""How one column of each kind becomes features. Each is plain data, checked when it is made."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.features.cells import as_days, as_numbers, as_seconds, as_strings, as_vectors


@dataclass(frozen=True, eq=False)
class Column:
    """A column's name, and what was learned about it."""

    name: Hashable
    kind: ClassVar[str]
    embedded: ClassVar[bool] = False  # its features mean something only together

    @property
    def width(self) -> int:
        raise NotImplementedError

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}_{j}" for j in range(self.width)]

    def encode(self, cells: pd.Series) -> Matrix:
        """Return finite features, of shape (n_rows, width)."""
        raise NotImplementedError

    def _require(self, is_sound: Any, field: str) -> None:
        if not is_sound:
            raise ValueError(f"Column {self.name!r} has an invalid {field}.")

    def _require_array(self, field: str, kind: str, ndim: int) -> None:
        array = getattr(self, field)
        has_form = isinstance(array, np.ndarray) and (array.dtype.kind, array.ndim) == (kind, ndim)
        self._require(has_form and array.size and np.isfinite(array).all(), field)


@dataclass(frozen=True, eq=False)
class Number(Column):
    """A gap becomes ``fill``, and sets a 0/1 feature if ``marks_gaps``."""

    fill: float
    marks_gaps: bool
    kind = "number"
    read = staticmethod(as_numbers)

    def __post_init__(self) -> None:
        self._require(isinstance(self.fill, int | float) and abs(self.fill) < 1e308, "fill")
        self._require(isinstance(self.marks_gaps, bool), "marks_gaps")

    @classmethod
    def learn(cls, name: Hashable, values: Vector) -> Self:
        gaps = np.isnan(values)
        return cls(name, float(np.median(values[~gaps])), bool(gaps.any()))

    @property
    def width(self) -> int:
        return 1 + self.marks_gaps

    @property
    def feature_names(self) -> list[str]:
        return [str(self.name), f"{self.name}_gap"][: self.width]

    def encode(self, cells: pd.Series) -> Matrix:
        values = self.read(cells)
        gaps = np.isnan(values)
        return np.array([np.where(gaps, self.fill, values), gaps][: self.width]).T


class Date(Number):
    """A number of days."""

    kind = "date"
    read = staticmethod(as_days)


class Duration(Number):
    """A number of seconds. A time of day counts them from midnight."""

    kind = "duration"
    read = staticmethod(as_seconds)


@dataclass(frozen=True, eq=False)
class Category(Column):
    """A 0/1 feature for each category, of which "" is the gap. A new one sets none of them."""

    categories: list[str]
    kind = "category"

    def __post_init__(self) -> None:
        names = self.categories
        are_strings = isinstance(names, list) and all(isinstance(name, str) for name in names)
        self._require(are_strings and 0 < len(names) == len(set(names)), "list of categories")

    @property
    def width(self) -> int:
        return len(self.categories)

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}_{category or 'gap'}" for category in self.categories]

    def find(self, cells: pd.Series) -> Indices:
        """Return each cell's position among the categories, or -1."""
        codes, distinct = as_strings(cells)
        return pd.Index(self.categories).get_indexer(distinct)[codes]

    def encode(self, cells: pd.Series) -> Matrix:
        return self.find(cells)[:, None] == np.arange(self.width)


@dataclass(frozen=True, eq=False)
class Vectors(Column):
    """Lists of numbers, all of one length. A gap becomes ``fill``, the mean list."""

    fill: Vector
    kind = "vector"
    embedded = True

    def __post_init__(self) -> None:
        self._require_array("fill", "f", 1)

    @property
    def width(self) -> int:
        return len(self.fill)

    def encode(self, cells: pd.Series) -> Matrix:
        vectors = as_vectors(cells, self.width)
        np.copyto(vectors, self.fill, where=np.isnan(vectors))
        return vectors
