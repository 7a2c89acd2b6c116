"""Rows of a file, under their names and with the numbers that a spreadsheet shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from sulearn.arrays import Indices
from sulearn.tabular import limits
from sulearn.tabular.reading.cells import as_text, series_cells, spell_out
from sulearn.tabular.spelling import count, name_key, quote, some


class Header(NamedTuple):
    """Column names, their row (0 if they have none), and the fewest cells that a row may have."""

    names: Sequence[str]
    row_number: int
    least_cells: int


@dataclass(frozen=True)
class Table:
    """A whole table, or one block of its rows.

    Attributes
    ----------
    source : how messages name it
    cells : the columns, by position
    names : the columns' names, with "" for none; empty until the header is found
    lengths : how many cells each row of a text file had before it was padded
    separator, encoding : those of a text file
    unsaved : for some columns, the numbers of the rows whose formulas have no saved value
    share_read : how much of the file lies before the block's end
    """

    source: str
    cells: pa.Table
    row_numbers: Indices
    names: Sequence[str] = ()
    lengths: Indices | None = None
    separator: str | None = None
    encoding: str | None = None
    share_read: float = 1.0
    unsaved: Mapping[int, Sequence[int]] = field(default_factory=dict)

    @classmethod
    def of_columns(cls, source: str, columns: Sequence[pa.Array], names: Iterable = ()) -> Self:
        # Most of Arrow's functions don't take string views.
        columns = [c.cast(pa.large_string()) if c.type == pa.string_view() else c for c in columns]
        cells = pa.table({str(j): column for j, column in enumerate(columns)})
        return cls(source, cells, np.arange(len(cells)) + 1, [str(n).strip() for n in names])

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        """Take a data frame. A named index, where ids often are, becomes a column."""
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels) if levels else frame
        columns = [series_cells(series) for _, series in frame.items()]
        return cls.of_columns("the data frame", columns, frame.columns)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def text(self, position: int) -> pd.Series:
        return as_text(self.cells[position])

    def row(self, position: int) -> list[str]:
        return [
            spell_out(cells[position : position + 1])[0].as_py() for cells in self.cells.columns
        ]

    def as_text(self) -> pd.DataFrame:
        """Return every column as text."""
        columns = {j: self.text(j) for j in range(len(self.names))}
        return pd.DataFrame(columns).set_axis(self.names, axis=1)

    def take(self, rows: Indices) -> Self:
        lengths = None if self.lengths is None else self.lengths[rows]
        cells = self.cells.take(rows)
        return replace(self, cells=cells, row_numbers=self.row_numbers[rows], lengths=lengths)

    def require_rows(self) -> Self:
        if not len(self):
            raise ValueError(f"{self.source} has a header but no rows below it.")
        return self

    def require_saved(self, positions: Iterable[int]) -> None:
        """Refuse columns that look empty only because their formulas were never worked out."""
        for position in filter(self.unsaved.__contains__, positions):
            if len(rows := np.intersect1d(self.unsaved[position], self.row_numbers)):
                raise ValueError(
                    f"{self.source}, row {rows[0]}, column {quote(self.names[position])}, has a "
                    "formula with no saved value. Open the workbook in a spreadsheet, and save it."
                )

    def without_empty_rows(self) -> Self:
        empty = np.arange(len(self))
        for cells in self.cells.columns:
            if not empty.size:
                return self
            empty = empty[as_text(cells.take(empty)) == ""]
        return self.take(np.delete(np.arange(len(self)), empty))

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(name_key(name), []).append(position)
        return positions

    def matches(self, name: str) -> list[int]:
        """Return the columns spelled exactly ``name`` or, failing that, loosely so."""
        loose = self._positions.get(name_key(name), [])
        return [j for j in loose if self.names[j] == name] or loose

    def position(self, name: str) -> int:
        """Return where the one column called ``name`` is."""
        found = self.matches(name)
        if not found:
            present = some([quote(other) for other in self.names if other], limit=10)
            raise ValueError(
                f"{self.source} has no column {quote(name)}. Its columns are {present}."
            )
        if len(found) > 1:
            raise ValueError(
                f"{self.source} has {len(found)} columns named {quote(name)} "
                f"(columns {some([str(j + 1) for j in found])}). Rename all but one."
            )
        return found[0]

    def header(self, position: int) -> Header:
        """Take the row at ``position`` as the header; at -1, name columns "0", "1" and so on."""
        if self.names:
            return Header(self.names, 0, 0)
        first = max(position, 0)
        cells = self.row(first)[: None if self.lengths is None else self.lengths[first]]
        least = max(j for j, text in enumerate(cells) if text) + 1
        if position < 0:
            return Header([str(j) for j in range(len(cells))], 0, least)
        return Header(cells, int(self.row_numbers[position]), least)

    def under(self, header: Header) -> Self:
        """Return the rows below a header. Refuse one whose cells may be in the wrong columns."""
        table, width = self, len(header.names)
        if (self.row_numbers <= header.row_number).any():
            table = self.take(np.flatnonzero(self.row_numbers > header.row_number))
        if table.lengths is not None:
            ragged = table.lengths < header.least_cells
            for position in range(width, table.cells.num_columns):
                ragged |= (table.text(position) != "").to_numpy()
            if ragged.any():
                row = int(ragged.argmax())
                raise ValueError(
                    f"{self.source}, row {table.row_numbers[row]}, which starts "
                    f"{quote(table.row(row)[0])}, has {count(table.lengths[row], 'cell')}, but "
                    f"row {header.row_number or self.row_numbers[0]} has {width}. Mend or delete "
                    f"the row; a cell that contains {self.separator!r} needs quotes."
                )
        padding = [pa.nulls(len(table), pa.string())] * width
        cells = Table.of_columns(self.source, (table.cells.columns + padding)[:width]).cells
        return replace(table, cells=cells, names=header.names)


def join(blocks: Iterable[Table]) -> Table:
    """Return all of a file's blocks as one table, or stop reading once it is too large."""
    tables, n_rows, n_bytes = [], 0, 0
    for table in blocks:
        tables.append(table)
        n_rows, n_bytes = n_rows + len(table), n_bytes + table.cells.get_total_buffer_size()
        limits.check_shape(n_rows, table.cells.num_columns, table.source, n_bytes)
    lengths = [table.lengths for table in tables if table.lengths is not None]
    return replace(
        tables[-1],
        cells=pa.concat_tables([table.cells for table in tables], promote_options="default"),
        row_numbers=np.concatenate([table.row_numbers for table in tables]),
        lengths=np.concatenate(lengths) if lengths else None,
    )
