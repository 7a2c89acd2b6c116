"""Several files of items as one table, so that asking can go on when new items come."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sulearn.tabular import limits
from sulearn.tabular.columns.ids import IdIndex
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.cells import MIXED, Cells, holds_numbers, holds_vectors, spell_out
from sulearn.tabular.reading.files import read_table
from sulearn.tabular.reading.photos import read_paths
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import name_key, quote, some


def read_joined(
    paths: Sequence[Path],
    id_column: str,
    options: ReadOptions,
    unused: Sequence[str],
    pictures: Sequence[str],
) -> Table:
    """Return the rows of each file under the first one's columns, which are matched by name.

    Later files may lack the ``unused`` columns. A row that repeats an earlier file's counts once.
    """
    first, *others = paths
    table = read_table(first, [id_column], options).require_rows()
    for path in others:
        if path.is_dir() != first.is_dir():
            raise ValueError(f"Of {first} and {path}, one is a folder. Give two of a kind.")
        more = read_table(path, [id_column], options).require_rows()
        columns = _matched(table, more, set(map(name_key, unused)))
        for j in range(len(columns)) if path.is_dir() else map(table.position, pictures):
            columns[j] = _seen_from(first, read_paths(more, more.position(table.names[j]), path))
        cells = Table.of_columns(more.source, columns).cells
        more = replace(more, cells=cells, names=table.names, unsaved={})
        table = _stacked(table, _without_repeats(table, more, id_column))
    return table


def _matched(table: Table, more: Table, unused: set[str]) -> list[Cells]:
    """Return the columns of ``more`` in the order of the table's."""
    needed = [name for name in table.names if name and name_key(name) not in unused]
    if missing := [quote(name) for name in needed if not more.matches(name)]:
        raise ValueError(
            f"{more.source} lacks columns that {table.source} has: {some(missing)}. Add them, or "
            "name them in --ignore."
        )
    for each in (table, more):
        each.require_saved(map(each.position, needed))
    empty = pa.chunked_array([pa.nulls(len(more), pa.string())])
    return [
        more.cells[found[0]] if name and (found := more.matches(name)) else empty
        for name in table.names
    ]


def _seen_from(first: Path, pictures: pd.Series) -> Cells:
    """Spell pictures' paths as the first file would, whose own ids and paths must not change."""
    start = (first if first.is_dir() else first.parent).resolve()

    def spell(path: str) -> str:
        return Path(os.path.relpath(Path(path).parent.resolve(), start), Path(path).name).as_posix()

    spelled = pictures.map(spell, na_action="ignore")
    return pa.chunked_array([pa.array(spelled, pa.string(), from_pandas=True)])


def _without_repeats(table: Table, more: Table, id_column: str) -> Table:
    ids = IdIndex(more, id_column).ids
    earlier = pd.Index(IdIndex(table, id_column).ids).get_indexer(ids)
    again = np.flatnonzero(earlier >= 0)
    old, new = (t.as_text().to_numpy() for t in (table.take(earlier[again]), more.take(again)))
    if (changed := again[((old != new) & (new != "")).any(axis=1)]).size:
        raise ValueError(
            f"{table.source} and {more.source} have different values under the same ids: "
            f"{some([quote(ids[i]) for i in changed])}. Give the new items ids of their own."
        )
    return more.take(np.flatnonzero(earlier < 0))


def _stacked(table: Table, more: Table) -> Table:
    source = f"{table.source} + {more.source}"
    n_bytes = table.cells.get_total_buffer_size() + more.cells.get_total_buffer_size()
    limits.check_shape(len(table) + len(more), len(table.names), source, n_bytes)
    columns = []
    for both in zip(table.cells.columns, more.cells.columns, strict=True):
        parts = both if both[0].type == both[1].type else list(map(_in_common_type, both))
        if parts[0].type != parts[1].type:  # a list of numbers, and something else
            parts = list(map(spell_out, parts))
        columns.append(pa.chunked_array([*parts[0].chunks, *parts[1].chunks], parts[0].type))
    return replace(
        table,
        source=source,
        cells=Table.of_columns(source, columns).cells,
        row_numbers=np.r_[table.row_numbers, more.row_numbers],
        lengths=None,
        separator=table.separator or more.separator,
        unsaved={},
    )


def _in_common_type(cells: Cells) -> Cells:
    """Give text, and keep stored numbers beside it, which have no decimal mark to doubt."""
    if cells.type == MIXED:
        return cells
    if holds_vectors(cells.type):
        return cells.cast(pa.large_list(pa.float64()))
    numbers = cells if holds_numbers(cells.type) else pa.chunked_array([pa.nulls(len(cells))])
    fields = spell_out(cells).cast(pa.string()), numbers.cast(pa.float64(), safe=False)
    joined = [field.combine_chunks() for field in fields]
    return pa.chunked_array([pa.StructArray.from_arrays(joined, fields=list(MIXED))])
