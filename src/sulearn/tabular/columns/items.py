"""The items table as a typed frame: one row for each record, with an id."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sulearn.arrays import Indices
from sulearn.features.durations import read_seconds
from sulearn.features.kinds import is_near_unique
from sulearn.features.pictures import PICTURE
from sulearn.tabular.columns.categories import unify_spellings, with_gaps
from sulearn.tabular.columns.dates import from_days
from sulearn.tabular.columns.ids import IdIndex
from sulearn.tabular.columns.values import (
    DATE,
    GLANCE_ROWS,
    NUMBER,
    Notation,
    ValueReader,
    from_seconds,
    read_durations,
    read_vectors,
)
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.cells import as_text, holds_numbers, holds_vectors
from sulearn.tabular.reading.joining import read_joined
from sulearn.tabular.reading.photos import read_paths
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import fold, quote

_FEW = 10
_CLOCK = "h:mm:ss"  # the unit of a column of durations, whose numbers are seconds
_OTHER_FIX = ", or name the column in --categorical or --ignore"


class TypedColumns(NamedTuple):
    """A frame, the units of its numbers, and why each other column isn't in it."""

    frame: pd.DataFrame
    units: dict[str, str]
    left_out: dict[str, str]


@dataclass(frozen=True, eq=False)
class Items:
    """An items table, ready to be encoded.

    Attributes
    ----------
    frame : the columns but the id, as float64, datetime64, timedelta64, text, categories or arrays
    left_out : why each other column isn't in the frame
    text, pictures : the columns that hold prose, by the user's word, and the paths of pictures
    ignored, display_only : the columns that are kept from people too, and only from the model
    options : the decimal mark, date order and gaps that were stated or found
    """

    id_column: str
    index: IdIndex
    frame: pd.DataFrame
    units: dict[str, str]
    left_out: dict[str, str]
    text: list[str]
    pictures: list[str]
    ignored: list[str]
    display_only: list[str]
    options: ReadOptions
    table: Table
    path: Path  # from which pictures are sought

    def shown(self, positions: Indices, names: Sequence[str] | None = None) -> pd.DataFrame:
        """Return some rows as the file spells them: these columns, or all named but a mere id."""
        table = self.table.take(np.asarray(positions, dtype=int))
        key = table.position(self.id_column)
        named = [
            j for j, name in enumerate(table.names) if name and (j != key or name in self.pictures)
        ]
        wanted = named if names is None else list(map(table.position, names))
        columns = pd.DataFrame({k: table.text(j) for k, j in enumerate(wanted)}, range(len(table)))
        return columns.set_axis([table.names[j] for j in wanted], axis=1)


def read_items(
    source: Path | Table,
    id_column: str,
    options: ReadOptions,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    text: Sequence[str] = (),
    match_case: Sequence[str] = (),
    image: Sequence[str] = (),
    display_only: Sequence[str] = (),
    more: Sequence[Path] = (),
) -> Items:
    """Read a table or a folder of pictures, and type its columns, which the lists name.

    The items of ``more`` follow a file's own.
    """
    if isinstance(source, Table):
        table, path = source.require_rows(), Path(source.source)  # pictures are sought from here
    else:
        path = source
        table = read_joined([path, *more], id_column, options, [*ignore, *display_only], image)
    index, reader = IdIndex(table, id_column, path if path.is_dir() else None), ValueReader(options)
    ignored, shown, prose, pictures = (
        list(dict.fromkeys(table.names[j] for j in sorted(_positions(table, names))))
        for names in (ignore, display_only, text, [PICTURE] if path.is_dir() else image)
    )
    unused = [*ignored, *shown]
    typed = type_columns(
        table, reader, id_column, unused, categorical, [*prose, *pictures], match_case
    )
    typed.left_out.update(dict.fromkeys(shown, "only displayed, as asked"))
    for name in (pictures := [name for name in pictures if name not in ignored]):
        typed.frame[name] = read_paths(table, table.position(name), path)
    for name in [name for name, unit in typed.units.items() if unit == _CLOCK]:
        typed.frame[name] = from_seconds(typed.frame[name].to_numpy())
    ends = [0, *np.flatnonzero(np.diff(table.row_numbers) <= 0) + 1, len(table)]  # of the files
    for start, end in dict.fromkeys([(0, len(table)), *pairwise(ends)]):
        totals = Totals()
        totals.add(typed.frame.iloc[start:end])
        totals.check(table.take(np.array([end - 1])), index.ids[end - 1])
    prose = [name for name in prose if name in typed.frame]
    habits = reader.habits(table)
    return Items(id_column, index, *typed, prose, pictures, ignored, shown, habits, table, path)


def type_columns(
    table: Table,
    reader: ValueReader,
    key: str,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    text: Sequence[str] = (),
    match_case: Sequence[str] = (),
) -> TypedColumns:
    """Type every column but ``key``, the id or the target, in the table's order."""
    ignored = _positions(table, ignore)
    forced, prose, cased = (set(map(table.position, n)) for n in (categorical, text, match_case))
    table.require_saved(j for j, name in enumerate(table.names) if name and j not in ignored)
    columns, left_out = {}, {}
    units: dict[str, str] = {}
    for position in sorted(set(range(len(table.names))) - {table.position(key)}):
        name = table.names[position]
        if not name:
            if (table.text(position) != "").any():
                left_out[f"column {position + 1}"] = "it has no name"
        elif position in ignored:
            left_out[name] = "ignored, as asked"
        elif holds_vectors(table.cells[table.position(name)].type):  # refuses a repeated name
            columns[name] = read_vectors(table, position)
        elif position in prose:
            columns[name] = with_gaps(table.text(position))
        elif position not in forced and _holds_durations(table, position, reader):
            columns[name] = read_durations(table, position, reader, _OTHER_FIX)
            units[name] = _CLOCK
        elif position in forced or not (notation := _notation(table, position, reader)):
            columns[name] = _read_text(table, position, position in forced, position in cased)
        else:
            values, _, unit = reader.read(table, position, notation, _OTHER_FIX)
            if np.isnan(values).all():
                left_out[name] = "it is empty"
            else:
                columns[name] = values if notation is NUMBER else from_days(values)
                units |= {name: unit} if unit else {}
    return TypedColumns(
        pd.DataFrame(columns, pd.RangeIndex(len(table)), copy=False), units, left_out
    )


def _positions(table: Table, names: Sequence[str]) -> set[int]:
    """Return the columns of these names, even where two have the same."""
    return {j for name in names for j in table.matches(name) or [table.position(name)]}


def _notation(table: Table, position: int, reader: ValueReader) -> Notation | None:
    """Tell a column of numbers or dates, with or without stray words, from one of text."""
    for notation in () if _is_categorical(table, position) else (NUMBER, DATE):
        values, strays, unit = reader.parse(table.cells[position], notation)
        if not strays.any():
            return notation
        words, quantities = table.text(position)[strays], table.text(position)[~np.isnan(values)]
        n_words, n_quantities = words.nunique(), quantities.nunique()
        n_filled = len(words) + len(quantities)
        if n_words > max(_FEW, n_filled / 10) and is_near_unique(n_words + n_quantities, n_filled):
            continue  # reference codes, some of which happen to be all digits
        if notation is DATE and words.str.fullmatch(r"\d{4}-\d\d").all():
            continue  # the seasons 2011-12 and 2012-13, of which only one could be a month
        if unit and n_quantities <= _FEW and n_words > 1:
            continue  # 1st, 2nd and 3rd
        if len(quantities) >= len(words) or n_quantities > n_words:
            return notation
    return None


def _holds_durations(table: Table, position: int, reader: ValueReader) -> bool:
    """Tell whether a column holds mostly durations or times of day."""
    cells = table.cells[position]
    if holds_numbers(cells.type) or _is_categorical(table, position):
        return False
    glance = as_text(cells.drop_null()[:GLANCE_ROWS])
    if np.isnan(read_seconds(glance)).all() and not reader.are_gaps(glance).all():
        return False
    is_read = np.isfinite(read_seconds(text := as_text(cells)))
    return bool(is_read.sum() > np.sum(~is_read & ~reader.are_gaps(text)))


def _read_text(table: Table, position: int, forced: bool, match_case: bool) -> pd.Series:
    text = table.text(position)
    if not forced and is_near_unique(text.str.lower().nunique(), (text != "").sum()):
        return with_gaps(text)
    where = f"{table.source}, column {quote(table.names[position])},"
    fix = "If they differ in meaning, name the column in --match-case."
    unified = unify_spellings(text, where, fix, match_case)
    return unified.astype("category") if forced or _is_categorical(table, position) else unified


def _is_categorical(table: Table, position: int) -> bool:
    """Tell whether the file itself says so, as Parquet can."""
    return pa.types.is_dictionary(table.cells[position].type)


class Totals:
    """Notices a last row that sums the others: as an item it would distort every column."""

    def __init__(self) -> None:
        self._sums, self._n_terms, self._last = np.zeros((3, 1))

    def add(self, frame: pd.DataFrame) -> None:
        """Take in the next rows."""
        numbers = [cells.to_numpy() for _, cells in frame.items() if cells.dtype == float]
        self._sums = self._sums + [np.sum(v, where=~np.isnan(v)) for v in numbers]
        self._n_terms = self._n_terms + [np.sum(np.abs(v[:GLANCE_ROWS]) > 0) for v in numbers]
        self._last = np.array([values[-1] for values in numbers])

    def check(self, table: Table, last_id: str) -> None:
        """Refuse the table that ends with these rows, if its last one is of totals."""
        is_sum = np.isclose(self._sums - self._last, self._last, rtol=1e-3, atol=0)
        is_sum &= (self._last != 0) & (self._n_terms > 2)
        most = is_sum.sum() > max(1, np.isfinite(self._last).sum() / 2)
        if (most and self._n_terms.max() > _FEW) or (is_sum.any() and "total" in fold(last_id)):
            raise ValueError(
                f"{table.source}, row {table.row_numbers[-1]} ({quote(last_id)}), holds the totals "
                "of the rows above it. Delete it or, if it is an item, move it up."
            )
