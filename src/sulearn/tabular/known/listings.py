"""Find the ids in a file that lists items: pairs, groups or labels. It needs no header."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sulearn.tabular.columns.ids import UNKNOWN, IdIndex
from sulearn.tabular.known.asked import is_asked_header
from sulearn.tabular.known.record_values import SIDES
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_sheets
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import name_key, some

_SAMPLE_ROWS, _SAMPLE_IDS = 200, 5_000
_HEADING_ROWS = 12
_PAIR_NAMES = ({"first", "second"}, {"left", "right"}, {"from", "to"}, {"source", "target"})


class Listing(NamedTuple):
    """The rows from the first that holds an id.

    Attributes
    ----------
    headings : the rows above those, as text
    known : for each column that isn't empty, the share of its first cells that are items' ids
    """

    table: Table
    headings: list[str]
    known: dict[int, float]

    @property
    def has_names(self) -> bool:
        return self.table.names[0] != "0"

    def id_columns(self) -> list[int]:
        """Return the columns that are made up mostly of ids."""
        return [j for j, share in self.known.items() if share > max(self.known.values()) / 2]


def read_listing(
    path: Path, items: IdIndex, options: ReadOptions, n_ids: int, sheet_option: str
) -> Listing:
    """Read the one sheet that has ``n_ids`` columns of ids."""
    listings = [_as_listing(sheet, items) for sheet in read_sheets(path, options)]
    found = [listing for listing in listings if len(listing.id_columns()) >= n_ids]
    if len(found) > 1:
        raise ValueError(
            f"Several sheets list items: {some([listing.table.source for listing in found])}. "
            f"Choose one with {sheet_option}."
        )
    sheet, headings, known = (found or listings)[0]
    if is_asked_header(sheet.names):
        return Listing(sheet, headings, known)
    body = sheet.take(np.arange(len(headings), len(sheet)))
    # The header is the heading that names most columns: not a title, nor a row of units.
    n_named = [sum(bool(sheet.row(row)[j]) for j in known) for row in range(len(headings))]
    if max(n_named, default=0) > 1:
        header = sheet.header(max(reversed(range(len(headings))), key=n_named.__getitem__))
    else:
        header = body.require_rows().header(-1)
    # A data frame is saved with its row numbers, which may pass for ids, in an unnamed column.
    named = {j: share for j, share in known.items() if j < len(header.names) and header.names[j]}
    return Listing(body.under(header), headings, named if len(named) > 1 else known)


def names_a_pair(first: str, second: str) -> bool:
    """Tell whether two column names are like ``left`` and ``right``, or ``id1`` and ``id2``."""
    keys = {name_key(first), name_key(second)}
    stems = {re.sub(r" ?[12]$|(^| )(a|b|i|j|x|y|first|second|left|right)\b", "", k) for k in keys}
    return keys in _PAIR_NAMES or len(stems) == 1


def _as_listing(sheet: Table, items: IdIndex) -> Listing:
    top = sheet.take(np.arange(min(len(sheet), _SAMPLE_ROWS)))
    cells = np.array([top.text(j).tolist() for j in range(top.cells.num_columns)], dtype=object).T
    for row, names in enumerate(cells[:_HEADING_ROWS]):
        if is_asked_header(names):  # its ids may be past recognition
            # A row that someone added by hand may end with its answer.
            own = [j for j, name in enumerate(names) if name_key(name) in (*SIDES, "same")]
            table = sheet.under(sheet.header(row)._replace(least_cells=max(own) + 1))
            headings = [", ".join(filter(None, line)) for line in cells[: row + 1]]
            return Listing(table, headings, {table.position(side): 1.0 for side in SIDES})
    is_id = (items.find(cells.flat) != UNKNOWN).reshape(cells.shape)
    n_headings = 0 if sheet.names else _count_headings(cells, is_id, items)
    filled = np.flatnonzero((cells[max(n_headings - 1, 0) :] != "").any(axis=0)).tolist()
    known = {j: is_id[n_headings:, j].sum() / len(cells) for j in filled}
    return Listing(sheet, [", ".join(filter(None, row)) for row in cells[:n_headings]], known)


def _count_headings(cells: np.ndarray, is_id: np.ndarray, items: IdIndex) -> int:
    """Count the rows down to the last without an id above the first entry.

    Ids that only resemble the items' (A99 among A1 to A50) make no header, so that they are
    reported as unknown. A title above the header may hold anything, even a number that is an id.
    """
    sample = items.ids[:: 1 + len(items.ids) // _SAMPLE_IDS]
    shapes = {_shape(text) for text in sample if re.search(r"\d", text)}
    shares = is_id.mean(axis=0)
    columns = shares > shares.max() / 2
    n_headings = 0
    for position in range(min(len(cells), _HEADING_ROWS) if columns.any() else 0):
        found = is_id[position, columns]
        if found.all():
            return n_headings
        if not found.any() and not all(_shape(text) in shapes for text in cells[position, columns]):
            n_headings = position + 1
    return max(n_headings, 1) if not columns.any() else n_headings


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)
