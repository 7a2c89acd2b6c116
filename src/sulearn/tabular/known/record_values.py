"""Compare the values that a sheet of questions shows with the items' own.

A spreadsheet rounds numbers, reorders dates and garbles accents, so the comparison is loose, and a
cell that is past recognition counts neither way.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sulearn.arrays import Indices
from sulearn.features.durations import read_seconds
from sulearn.features.pictures import digest_pictures
from sulearn.tabular.columns.dates import in_days
from sulearn.tabular.columns.items import Items
from sulearn.tabular.columns.values import DATE, NUMBER, ValueReader
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.table import Table

SIDES = ("first", "second")

_MOST_COMPARED = 12
_SAMPLE_ROWS = 1_000
_ROUNDING = 0.01  # of a column's spread
_SIX_DIGITS = 5e-6  # are what is left of a long number, as in 4.00638E+12
_KEY_LENGTH = 200
_SHORTEST_PROSE, _MERELY_EDITED = 20, 0.7
_MAY_BE_CONVERTED = r"(?i)[\d\W]*(e[+-]?\d+|[a-zä]{3}|[ap]m)?[\d\W]*\d[\d\W]*([a-zä]{3}|[ap]m)?"


def heading(side: str, name: str) -> str:
    return f"{side}: {name}"


def shown_values(items: Items, positions: Indices, names: Sequence[str]) -> pd.DataFrame:
    """Return some records as a sheet has them. A mark of a picture's bytes follows its name."""
    shown = items.shown(positions, names)
    for name in set(names).intersection(items.pictures):
        shown[name] = (shown[name] + " " + _marks(items.frame[name].iloc[positions])).str.strip()
    return shown


def telling_columns(items: Items, names: Sequence[str]) -> list[str]:
    """Return the few of these columns that best tell one record from another, in their order."""
    sample = items.frame.iloc[:: 1 + len(items.frame) // _SAMPLE_ROWS]
    usable = [name for name in names if name in sample and sample[name].dtype != object]
    varied = sorted(usable, key=lambda name: -sample[name].nunique())[:_MOST_COMPARED]
    return [name for name in usable if name in varied]


class ShownRecords:
    """The records in a sheet, numbered row by row: the first's, then the second's."""

    def __init__(self, sheet: Table, items: Items) -> None:
        shown = [
            n for n in items.frame if all(len(sheet.matches(heading(s, n))) == 1 for s in SIDES)
        ]
        self._columns = [_ShownColumn(sheet, items, name) for name in telling_columns(items, shown)]
        self._n_items = len(items.frame)
        self.has_values = np.zeros(2 * len(sheet), bool)
        for column in self._columns:
            self.has_values |= column.is_legible

    def conflicts(self, positions: Indices) -> np.ndarray:
        """Mark the records that differ in some value from the item at their position."""
        records, found = np.arange(len(positions)), np.zeros(len(positions), bool)
        for column in self._columns:
            found |= column.is_legible & ~column.agrees(records, positions)
        return found

    def key(self, record: int) -> tuple[str, ...]:
        return tuple(column.text[record] for column in self._columns)

    def look_alikes(self, record: int) -> Indices:
        """Return the items that have all of a record's values."""
        positions = np.arange(self._n_items if self.has_values[record] else 0)
        for column in self._columns:
            if column.is_legible[record]:
                positions = positions[column.agrees(record, positions)]
        return positions

    def is_unlike(self, record: int, position: int) -> bool:
        """Tell whether most of a record's values are not an item's, even allowing for edits."""
        alike = [c.resembles(record, position) for c in self._columns if c.is_legible[record]]
        return 2 * sum(alike) < len(alike)


class _ShownColumn:
    def __init__(self, sheet: Table, items: Items, name: str) -> None:
        self._items, self._name = items, name
        sides = [sheet.position(heading(side, name)) for side in SIDES]
        text = pd.Series(np.column_stack([sheet.text(j) for j in sides]).ravel(), dtype="str")
        if name in items.pictures:
            text = text.str.extract(r"(#[0-9a-f]{8})$")[0].fillna("")
        self.text, self._keys = text.tolist(), _keys(text)
        self.is_legible: np.ndarray
        self._readings: list[np.ndarray] = []  # by each decimal mark, or each order of dates
        own, reader = items.frame[name], ValueReader(ReadOptions(missing=items.options.missing))
        if own.dtype.kind == "m":
            self._own, self._readings = own.dt.total_seconds().to_numpy(), [read_seconds(text)]
        elif own.dtype.kind in "fM":
            self._own, notation = (
                (own.to_numpy(), NUMBER) if own.dtype == float else (in_days(own), DATE)
            )
            cells = pa.chunked_array([pa.array(text.tolist(), pa.string())])
            self._readings = [reader.parse(cells, notation, way).values for way in notation.ways]
        if self._readings:
            self.is_legible = np.sum(np.isfinite(self._readings), axis=0) > 0
            low, high = np.nanquantile(self._own, [0.16, 0.84])
            self._rounding = _ROUNDING * (high - low) / 2
        else:
            converted = text.str.fullmatch(_MAY_BE_CONVERTED).to_numpy(bool) & (
                name not in items.pictures
            )
            self.is_legible = (self._keys != "") & ~converted

    def agrees(self, records: Indices | int, positions: Indices | int) -> np.ndarray:
        # Digits alone count too: in some countries a spreadsheet saves 14.293 as 14293.
        agrees = self._own_keys[positions] == self._keys[records]
        for values in self._readings[:1]:
            agrees &= ~(values[records] * self._own[positions] < 0)
        for values in self._readings:
            agrees |= np.isclose(values[records], self._own[positions], _SIX_DIGITS, self._rounding)
        return agrees

    def resembles(self, record: int, position: int) -> bool:
        shown, own = self._keys[record], self._own_keys[position]
        if not self._readings and len(shown) >= _SHORTEST_PROSE:
            return SequenceMatcher(None, shown, own, autojunk=False).ratio() >= _MERELY_EDITED
        return bool(self.agrees(record, position))

    @cached_property
    def _own_keys(self) -> np.ndarray:
        items, name = self._items, self._name
        is_picture = name in items.pictures
        return _keys(
            _marks(items.frame[name])
            if is_picture
            else items.table.text(items.table.position(name))
        )


def _marks(paths: pd.Series) -> pd.Series:
    distinct = paths.dropna().unique().tolist()
    marks = {p: f"#{d[:4].hex()}" for p, d in zip(distinct, digest_pictures(distinct), strict=True)}
    return pd.Series([marks.get(path, "") for path in paths], dtype="str")


def _keys(text: pd.Series) -> np.ndarray:
    """Keep the letters and digits that survive any encoding or, failing those, other scripts'."""
    lower = pc.utf8_lower(pa.array(text))
    plain = pc.replace_substring_regex(lower, "[^0-9a-z]+", "")
    other = pc.replace_substring_regex(lower, r"[^\x{370}-\x{1fff}\x{3040}-\x{d7ff}]+", "")
    keys = pc.if_else(pc.equal(plain, ""), other, plain)
    return np.asarray(pc.utf8_slice_codeunits(keys, 0, _KEY_LENGTH), dtype=object)
