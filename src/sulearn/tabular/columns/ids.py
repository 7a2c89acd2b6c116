"""Ids, which are text: reading them, looking them up, and what can be wrong with them."""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from sulearn.arrays import Indices
from sulearn.tabular import limits
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import count, quote, some

UNKNOWN = -1

_LISTED = 5
_TIME = re.compile(r"((?P<date>\d{4}-\d\d-\d\d) |-?\d+ days?,? )?\d\d?(:[0-5]\d){2}[\d.:+Z-]*")
_composed = partial(unicodedata.normalize, "NFC")


def read_ids(table: Table, id_column: str) -> pd.Series:
    """Return the ids under their row numbers. None may be empty."""
    table.require_saved([table.position(id_column)])
    ids = table.text(table.position(id_column)).set_axis(table.row_numbers)
    if len(rows := ids.index[ids == ""]):
        raise ValueError(
            f"{table.source} has no id in column {quote(id_column)} of row "
            f"{some([str(row) for row in rows])}. Give each item an id, and delete rows of units, "
            "totals or remarks."
        )
    return ids


def list_repeats(ids: pd.Series) -> str:
    """Name the repeated ids with their rows, or return "" if there are none."""
    if len(ids.unique()) == len(ids):
        return ""
    repeats = ids[ids.duplicated(keep=False)]
    phrases = repeats.unique().tolist()
    for place, text in enumerate(phrases[:_LISTED]):
        rows = some([str(row) for row in repeats.index[repeats == text]])
        phrases[place] = f"{quote(text)} (rows {rows})"
    return some(phrases, _LISTED)


class RepeatWatch:
    """Looks for repeated ids in a stream, within stretches of it so that memory stays bounded."""

    def __init__(self) -> None:
        self._stretch: list[pd.Series] = []
        self._found = ""

    def add(self, ids: pd.Series) -> None:
        if sum(map(len, self._stretch)) >= limits.MAX_ROWS:
            self._found, self._stretch = self.listed(), []
        self._stretch.append(ids)

    def listed(self) -> str:
        """Name the repeats of the first stretch that has some."""
        return self._found or list_repeats(pd.concat(self._stretch))


class IdIndex:
    """Finds an item by its id. Letter case matters only between ids that differ in nothing else.

    If the ids are paths from a ``folder``, any other path to the same place will do.
    """

    def __init__(self, table: Table, id_column: str, folder: Path | None = None) -> None:
        self.source, self.column, self._folder = table.source, id_column, folder
        ids = read_ids(table, id_column)
        self.ids: list[str] = ids.tolist()
        ids = ids.map(_composed)
        if repeats := list_repeats(ids):
            raise ValueError(
                f"{table.source} repeats ids: {repeats}. Give each item an id of its own."
            )
        self._exact = {text: position for position, text in enumerate(ids.tolist())}
        self._loose = _unique_keys(map(_loose_key, self._exact))

    def find(self, ids: Iterable[str]) -> Indices:
        """Return each id's position among the items, or ``UNKNOWN``."""
        return np.fromiter((self._find(text) for text in ids), int)

    def look_up(
        self, table: Table, columns: Sequence[int], skip_unknown: bool, mend_zeros: bool = False
    ) -> Indices:
        """Return the positions of the ids in some of a table's columns, and report the unknown."""
        ids = self.read(table, columns)
        positions = self.find_padded(ids.ravel(), table.source, mend_zeros).reshape(ids.shape)
        self.report_unknown(table, ids, positions == UNKNOWN, skip_unknown)
        return positions

    @staticmethod
    def read(table: Table, columns: Sequence[int]) -> np.ndarray:
        table.require_saved(columns)
        return np.column_stack([table.text(column).to_numpy(object) for column in columns])

    def find_padded(self, ids: np.ndarray, source: str, where: np.ndarray | bool) -> Indices:
        """Find ids; in the places marked, a 7 that is no id stands for the only one like 007."""
        positions = self.find(ids)
        if (lost := np.flatnonzero((positions == UNKNOWN) & where)).size:
            bare = _unique_keys(str(int(text)) if text.isdecimal() else text for text in self.ids)
            positions[lost] = [bare.get(text, UNKNOWN) for text in ids[lost]]
            if (mended := lost[positions[lost] != UNKNOWN]).size:
                warnings.warn(
                    f"Ids in {source} have lost their leading zeros, so {quote(ids[mended[0]])} "
                    f"is read as {quote(self.ids[positions[mended[0]]])}.",
                    stacklevel=2,
                )
        return positions

    def report_unknown(
        self, table: Table, ids: np.ndarray, is_unknown: np.ndarray, skip: bool
    ) -> None:
        """Name the marked ids in a warning if their rows are to be skipped, or else in an error."""
        if not is_unknown.any():
            return
        unknown = [
            f"{quote(ids[row, side]) if ids[row, side] else 'an empty cell'} "
            f"(row {table.row_numbers[row]})"
            for row, side in np.argwhere(is_unknown)
        ]
        fault = f"{table.source} has ids that are not in {self.source}: {some(unknown)}."
        if not skip:
            raise ValueError(
                f"{fault} Ids are compared as text, and the items' look like {quote(self.ids[0])}. "
                "Correct them or, if you deleted those items, add --skip-unknown."
            )
        rows = count(is_unknown.any(axis=1).sum(), "row")
        warnings.warn(f"{fault} Skipped {rows}.", stacklevel=2)

    @cached_property
    def _places(self) -> dict[str, int]:
        return _unique_keys(map(self._place, self.ids))

    def _place(self, text: str) -> str:
        path = Path(self._folder or "", text)
        return str(Path(os.path.realpath(path.parent), path.name))

    def _find(self, spelled: str) -> int:
        if (text := _composed(spelled)) in self._exact:
            return self._exact[text]
        position = self._loose.get(_loose_key(text), UNKNOWN)
        if position < 0 and self._folder:
            position = self._places.get(self._place(spelled), UNKNOWN)
        # Our own outputs put an apostrophe before an id that looks like a formula.
        return self._exact.get(text[1:], UNKNOWN) if position < 0 and text[:1] == "'" else position


def _loose_key(text: str) -> str:
    """Pass over letter case, the ``.0`` that a gap gives whole numbers, and a time's padding."""
    if ":" in text and (time := _TIME.fullmatch(text)):
        with suppress(ValueError):  # Arrow, pandas and Python each write these in their own way
            text = str(pd.Timestamp(text) if time["date"] else pd.Timedelta(text))
            return text.removesuffix(" 00:00:00")
    return text.casefold().removesuffix(".0" if text[:-2].isdigit() else "")


def _unique_keys(keys: Iterable[str]) -> dict[str, int]:
    """Return each key's position, or ``UNKNOWN`` for one that recurs."""
    positions: dict[str, int] = {}
    for position, key in enumerate(keys):
        positions[key] = UNKNOWN if key in positions else position
    return positions
