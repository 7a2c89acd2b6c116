"""Read a column as numbers, times or vectors, and settle what ``1,234`` and ``01/02/2024`` mean."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sulearn.arrays import Vector
from sulearn.features.durations import read_seconds
from sulearn.tabular.columns.dates import DOUBTFUL_DATE, SHOWS_ORDER, in_days, read_dates
from sulearn.tabular.columns.numbers import DOUBTFUL_NUMBER, SHOWS_MARK, read_numbers
from sulearn.tabular.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from sulearn.tabular.reading.cells import (
    MIXED,
    Cells,
    as_text,
    holds_numbers,
    holds_vectors,
    spell_out,
)
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import count, quote

GAP_WORDS = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "?", "-", ".")
GLANCE_ROWS = 200  # these usually tell what a column holds

_LARGEST = 1e100  # past this, a variance could overflow
_TEXT = (pa.string(), pa.large_string())


class Notation(NamedTuple):
    """A kind of value that can be written in two ways, and the option that says which."""

    noun: str
    option: str
    ways: tuple[str, str]
    read: Callable[[pd.Series, str], tuple[Vector, np.ndarray | None]]
    marked: str  # the pattern of the cells for which the way may matter
    shows: tuple[str, str]  # of those that can be read in only the first way, and only the second
    doubtful: str  # of those that, if none of these, can be read in both


NUMBER = Notation(
    "number", "decimal", DECIMAL_MARKS, read_numbers, "[.,]", SHOWS_MARK, DOUBTFUL_NUMBER
)
DATE = Notation(
    "date", "date_order", DATE_ORDERS, read_dates, r"^\d\d?[-/]", SHOWS_ORDER, DOUBTFUL_DATE
)


class Reading(NamedTuple):
    """A column's numbers or days, with NaN for gaps and for the ``strays`` that are neither."""

    values: Vector
    strays: np.ndarray
    unit: str = ""


class ValueReader:
    """Reads the columns of one file. A column keeps one way of writing in all of its blocks.

    ``options`` bind. ``habits`` are those of the training file, and only break ties. ``reread``
    yields the file's blocks again, for a column that nothing nearer settles.
    """

    def __init__(
        self,
        options: ReadOptions,
        habits: ReadOptions | None = None,
        reread: Callable[[], Iterable[Table]] = tuple,
    ) -> None:
        self._options, self._habits, self._reread = options, habits or ReadOptions(), reread
        self._missing = tuple(dict.fromkeys(chain(*map(_spellings, options.missing))))
        self._declared = [*self._missing, *self._habits.missing]
        self._gap_words = {*GAP_WORDS, *(word.strip().lower() for word in self._declared)}
        self._ways: dict[tuple[int, Notation], str] = {}
        self._shared_ways: dict[Notation, str | None] = {}

    def read(
        self, table: Table, position: int, notation: Notation, fix: str = "", usual: float = np.nan
    ) -> Reading:
        """Read a column, whose training median was ``usual``, or name a cell that can't be read."""
        way = self._way(table, position, notation, usual)
        reading = self.parse(table.cells[position], notation, way)
        if (strays := np.flatnonzero(reading.strays)).size:
            others = f" (nor {count(strays.size - 1, 'other cell')})" if strays.size > 1 else ""
            raise ValueError(
                f"{_name_cell(table, position, strays[0])} is not a {notation.noun} like the rest "
                f"of the column{others}. Correct it, or declare it a gap with --missing{fix}."
            )
        return reading

    def parse(self, cells: Cells, notation: Notation, way: str | None = None) -> Reading:
        """Read cells in one way, by default the one they show. Only what Arrow can't is text."""
        way = way or _evidence(cells, notation)[0] or notation.ways[0]
        values, unit = _typed_values(cells, notation, way), ""
        unread = ~(np.abs(values) <= _LARGEST) & cells.is_valid().to_numpy()
        if unread.any():
            text, values[unread] = as_text(cells.filter(unread)), np.nan
            unread[unread] = is_filled = ~self.are_gaps(text)
            values[unread], written = notation.read(text[is_filled], way)
            values[np.abs(values) > _LARGEST] = np.nan
            if written is not None:  # 12k among bare numbers is no number, nor is 300 g among kg
                units, sized = np.full(len(values), "", object), np.abs(values) > 0  # 0 needs none
                units[unread] = written
                unit = min(pd.Series(units[sized]).mode(), default="")
                values[sized & (units != unit)] = np.nan
                unread |= sized
        strays = unread & np.isnan(values)
        if self._declared and notation is NUMBER:  # a declared gap may be a number, such as -999
            values[as_text(cells).isin(self._declared)] = np.nan
        return Reading(values, strays, unit)

    def are_gaps(self, text: pd.Series) -> np.ndarray:
        return text.str.lower().isin(self._gap_words).to_numpy()

    def habits(self, table: Table) -> ReadOptions:
        """Return what was stated or found, for a model to remember."""
        decimal, date_order = (
            getattr(self._options, notation.option)
            or _only({way for (_, kind), way in self._ways.items() if kind is notation})
            for notation in (NUMBER, DATE)
        )
        return ReadOptions(
            separator=table.separator,
            decimal=decimal,
            date_order=date_order,
            missing=self._missing,
        )

    def _way(self, table: Table, position: int, notation: Notation, usual: float) -> str:
        if way := getattr(self._options, notation.option) or self._ways.get((position, notation)):
            return way
        way, doubt = _evidence(table.cells[position], notation)
        if doubt is not None:
            way = (
                self._shared_way(table, notation)
                or self._hint(table.text(position)[doubt], table.separator, notation, usual)
                or self._later_way(position, notation)
            )
            if not way:
                flag = "--" + notation.option.replace("_", "-")
                raise ValueError(
                    f"{_name_cell(table, position, doubt)} can be read as two different "
                    f"{notation.noun}s, and nothing else in the file settles which. Add "
                    f"{' or '.join(f'{flag} {way}' for way in notation.ways)}."
                )
        return self._ways.setdefault((position, notation), way) if way else notation.ways[0]

    def _shared_way(self, table: Table, notation: Notation) -> str | None:
        """Return the way in which the unambiguous columns are written, if they agree."""
        if notation not in self._shared_ways:
            ways = set()
            for cells in table.cells.columns:
                way, _ = _evidence(cells, notation)
                if way and not self.parse(cells, notation, way).strays.any():
                    ways.add(way)
            self._shared_ways[notation] = _only(ways)
        return self._shared_ways[notation]

    def _later_way(self, position: int, notation: Notation) -> str | None:
        ways = (_evidence(block.cells[position], notation)[0] for block in self._reread())
        return next(filter(None, ways), None)

    def _hint(
        self, cell: str, separator: str | None, notation: Notation, usual: float
    ) -> str | None:
        """Return the training file's way, unless this file seems to be from another program."""
        habit, its_separator = getattr(self._habits, notation.option), self._habits.separator
        if notation is DATE:
            return habit
        if separator != "," or "." not in cell:
            return None if (habit, its_separator, separator) == ("point", ",", ";") else habit
        if habit != "comma":
            return "point"  # as programs write 1.234
        if its_separator is None:  # the two readings are a thousandfold apart
            (value,), _ = read_numbers(pd.Series([cell]), "point")
            return "point" if abs(usual) < abs(value) * 1000**0.5 else None
        return habit if its_separator == "," else None


def read_durations(table: Table, position: int, reader: ValueReader, fix: str = "") -> Vector:
    """Read a column of durations or times of day in seconds, or name a cell that is neither."""
    if pa.types.is_duration(table.cells[position].type):
        return table.cells[position].to_pandas().dt.total_seconds().to_numpy()
    seconds = read_seconds(text := table.text(position))
    if (strays := np.isnan(seconds) & ~reader.are_gaps(text)).any():
        raise ValueError(
            f"{_name_cell(table, position, int(strays.argmax()))} is not a duration or a time such "
            f"as 0:29:10. Correct it, or declare it a gap with --missing{fix}."
        )
    return seconds


def from_seconds(seconds: Vector) -> np.ndarray:
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def read_vectors(table: Table, position: int) -> np.ndarray:
    """Return a list column as an array for each row, or None for a gap."""
    cells = table.cells[position]
    if cells.null_count < len(cells) and not holds_vectors(cells.type):
        raise ValueError(
            f"{_name_cell(table, position, 0)} is not a vector. Give a Parquet list column."
        )
    return np.full(len(cells), None) if cells.null_count == len(cells) else cells.to_numpy()


def _evidence(cells: Cells, notation: Notation) -> tuple[str | None, int | None]:
    """Return the way that more cells show, or else a row that can be read in both."""
    if holds_numbers(cells.type):
        return None, None
    for part in (cells[:GLANCE_ROWS], cells):
        text = spell_out(part)
        marked = _holding(text, notation.marked)
        if cells.type == MIXED:
            marked = marked & pc.struct_field(part, "number").is_null().to_numpy()
        text = text.filter(marked)
        if lead := len(text) and np.subtract(*(_holding(text, p).sum() for p in notation.shows)):
            return notation.ways[int(lead < 0)], None
    doubts = np.flatnonzero(marked)[_holding(text, notation.doubtful)] if len(text) else []
    return None, next(iter(doubts), None)


def _holding(text: Cells, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern), dtype=bool)


def _typed_values(cells: Cells, notation: Notation, way: str) -> Vector:
    """Return the values that the file stores or that Arrow can convert, and NaN for the rest."""
    if notation is DATE:
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            return in_days(cells.to_pandas())
    elif cells.type == MIXED:
        return pc.struct_field(cells, "number").to_numpy().copy()
    elif holds_numbers(cells.type) or (way == "point" and cells.type in _TEXT):
        with suppress(pa.ArrowInvalid):
            cells[:GLANCE_ROWS].cast(pa.float64(), safe=False)  # a failure is slow in each cell
            return cells.cast(pa.float64(), safe=False).to_numpy().copy()
    return np.full(len(cells), np.nan)


def _spellings(gap: str) -> list[str]:
    """Return a word for a gap and, as a column of fractions spells -999, also -999.0."""
    endings = (".0", ",0", ".00", ",00") if gap.removeprefix("-").isdigit() else ()
    return [gap, *(gap + ending for ending in endings)]


def _only(ways: set[str]) -> str | None:
    return ways.pop() if len(ways) == 1 else None


def _name_cell(table: Table, position: int, row: int) -> str:
    return (
        f"{table.source}, row {table.row_numbers[row]}, column {quote(table.names[position])}: "
        f"{quote(table.row(row)[position])}"
    )
