"""Ids, which are text: reading them, looking them up, and what can be wrong with them."""

import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from sulearn.arrays import Indices
from sulearn.tabular import limits
from sulearn.tabular.spelling import quote, some
from sulearn.tabular.table import Table

UNKNOWN = -1

_LISTED = 5
_composed = partial(unicodedata.normalize, "NFC")


def read_ids(table: Table, id_column: str) -> pd.Series:
    """Return the ids under their row numbers. None may be empty."""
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
    """Finds an item by its id. Letter case matters only between ids that differ in nothing else."""

    def __init__(self, table: Table, id_column: str) -> None:
        self.source, self.column = table.source, id_column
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
        return np.fromiter((self._find(_composed(text)) for text in ids), int)

    def look_up(self, table: Table, columns: Sequence[int], mend_zeros: bool = False) -> Indices:
        """Return the positions of the ids in some of a table's columns, or name the unknown.

        With ``mend_zeros``, a 7 that is no id stands for the only one like 007.
        """
        ids = [table.text(column).tolist() for column in columns]
        positions = np.column_stack([self.find(column) for column in ids])
        if mend_zeros and (lost := np.argwhere(positions == UNKNOWN)).size:
            bare = _unique_keys(str(int(text)) if text.isdecimal() else text for text in self.ids)
            positions[tuple(lost.T)] = [bare.get(ids[side][row], UNKNOWN) for row, side in lost]
            if (positions != UNKNOWN).all():
                row, side = lost[0]
                warnings.warn(
                    f"Ids in {table.source} have lost their leading zeros, so "
                    f"{quote(ids[side][row])} is read as {quote(self.ids[positions[row, side]])}.",
                    stacklevel=2,
                )
        if unknown := [
            f"{quote(ids[side][row]) if ids[side][row] else 'an empty cell'} "
            f"(row {table.row_numbers[row]})"
            for row, side in np.argwhere(positions == UNKNOWN)
        ]:
            raise ValueError(
                f"{table.source} has ids that are not in {self.source}: {some(unknown)}. "
                f"Ids are compared as text, and the items' look like {quote(self.ids[0])}."
            )
        return positions

    def _find(self, text: str) -> int:
        if text in self._exact:
            return self._exact[text]
        position = self._loose.get(_loose_key(text), UNKNOWN)
        # Our own outputs put an apostrophe before an id that looks like a formula.
        return self._exact.get(text[1:], UNKNOWN) if position < 0 and text[:1] == "'" else position


def _loose_key(text: str) -> str:
    """Pass over letter case, and the ``.0`` that one gap gives a column of whole numbers."""
    return text.casefold().removesuffix(".0" if text[:-2].isdigit() else "")


def _unique_keys(keys: Iterable[str]) -> dict[str, int]:
    """Return each key's position, or ``UNKNOWN`` for one that recurs."""
    positions: dict[str, int] = {}
    for position, key in enumerate(keys):
        positions[key] = UNKNOWN if key in positions else position
    return positions
