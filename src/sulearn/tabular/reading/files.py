"""Open delimited text, workbooks and Parquet, and find the table in them."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from lxml.etree import XMLSyntaxError
from python_calamine import CalamineError

from sulearn.features.pictures import PICTURE
from sulearn.features.progress import log_share
from sulearn.tabular import limits
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.delimited import read_delimited
from sulearn.tabular.reading.photos import read_folder
from sulearn.tabular.reading.table import Table, join
from sulearn.tabular.reading.workbook import read_workbook
from sulearn.tabular.spelling import name_key, quote, some

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")

INDEX = "index"  # stands for the unnamed column in which pandas saves a frame's index

_HEADER_SEARCH_ROWS = 50
_PARQUET_BLOCK_ROWS = 20_000
_DAMAGE = (
    *(CalamineError, ParseError, XMLSyntaxError, pa.ArrowException),
    *(gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError),  # from unpacking
)


def has_contents(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def read_table(path: Path, known_columns: Sequence[str], options: ReadOptions) -> Table:
    """Read the table whose header names all of ``known_columns``, skipping any title above it."""
    return join(read_blocks(path, known_columns, options))


def read_blocks(
    path: Path, known_columns: Sequence[str], options: ReadOptions, picture_column: str = PICTURE
) -> Iterator[Table]:
    """Yield that table some rows at a time, however long it is; or a folder's pictures."""
    if path.is_dir():
        folder = read_folder(path, picture_column)
        for name in known_columns:
            folder.position(name)
        yield folder
        return
    tops, rest = _open(path, options, INDEX in map(name_key, known_columns))
    found = [(top, row) for top in tops if (row := _find_header(top, known_columns)) is not None]
    if len(found) > 1:
        raise ValueError(
            f"Several sheets have the column {quote(known_columns[0])}: "
            f"{some([top.source for top, _ in found])}. Choose one with {options.prefix}sheet."
        )
    if not found:
        rows = {number: tops[0].row(i) for i, number in enumerate(tops[0].row_numbers[:10])}
        number = max(rows, key=lambda number: sum(map(bool, rows[number])))
        raise ValueError(
            f"{path} has no header with the column {' and '.join(map(quote, known_columns))} and "
            f"another. Row {number} has {some([quote(t) for t in rows[number] if t], limit=10)}."
        )
    top, row = found[0]
    header = top.header(row)
    if INDEX in map(name_key, known_columns):
        header = header._replace(names=_with_index(header.names))
    for block in chain([top], rest):
        yield block.under(header)
        log_share(f"Reading {path.name}", block.share_read)


def read_sheets(path: Path, options: ReadOptions) -> list[Table]:
    """Return a file's rows, or those of each of its sheets, with no header looked for."""
    tops, rest = _open(path, options)
    return [join(chain([top], rest)) for top in tops]


def read_top_rows(path: Path) -> list[Sequence[str]]:
    """Return the first row of a file, or of each of its sheets."""
    tops, _ = _open(path, ReadOptions())
    return [top.names or top.row(0) for top in tops]


def _open(
    path: Path, options: ReadOptions, needs_index: bool = False
) -> tuple[list[Table], Iterator[Table]]:
    """Return a workbook's sheets or another file's first block, and the blocks that follow."""
    blocks = _read_filled(path, options, needs_index)
    if tops := list(blocks if path.suffix.lower() in WORKBOOK_SUFFIXES else islice(blocks, 1)):
        return tops, blocks
    raise ValueError(f"{path} is empty.")


def _read_filled(path: Path, options: ReadOptions, needs_index: bool) -> Iterator[Table]:
    suffix = path.suffix.lower()
    read = read_workbook if suffix in WORKBOOK_SUFFIXES else read_delimited
    blocks = _read_parquet(path, needs_index) if suffix in PARQUET_SUFFIXES else read(path, options)
    try:
        yield from filter(len, map(Table.without_empty_rows, blocks))
    except _DAMAGE as error:
        raise ValueError(
            f"{path} is damaged, or is not a {path.suffix} file ({error}). Save it again."
        ) from error


def _read_parquet(path: Path, needs_index: bool) -> Iterator[Table]:
    pa.array(pd.PeriodIndex([], freq="D"))  # only now does pandas teach Arrow its types
    with path.open("rb") as file:
        parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        schema, n_rows = parquet.schema_arrow, parquet.metadata.num_rows
        # pandas stores an unnamed index last, under a made-up name; it is no feature.
        names = ["" if name.startswith("__index_level_") else name for name in schema.names]
        limits.check_shape(0, len(names), str(path))
        counted = _counted_index(schema, n_rows, needs_index)
        if needs_index and "" in names and INDEX not in map(name_key, names):
            names[names.index("")] = INDEX
        start = 0
        for batch in parquet.iter_batches(_PARQUET_BLOCK_ROWS, use_threads=False):
            rows = np.arange(start, start := start + len(batch))
            index = [pa.array(ids.start + ids.step * rows) for ids in counted.values()]
            block = Table.of_columns(str(path), batch.columns + index, [*names, *counted])
            yield replace(block, row_numbers=rows + 1, share_read=start / n_rows)


def _counted_index(schema: pa.Schema, n_rows: int, even_unnamed: bool) -> dict[str, range]:
    """Return an index of evenly spaced numbers by its name. pandas stores only its ends."""
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and (index["name"] is not None or even_unnamed):
            name = INDEX if index["name"] is None else str(index["name"])
            ids = range(index["start"], index["stop"], index["step"])
            if len(ids) == n_rows and name_key(name) not in map(name_key, schema.names):
                return {name: ids}
    return {}


def _with_index(names: Sequence[str]) -> Sequence[str]:
    """Name a header's first column if pandas left it unnamed."""
    return names if names[0] or INDEX in map(name_key, names) else [INDEX, *names[1:]]


def _find_header(table: Table, known_columns: Sequence[str]) -> int | None:
    """Return the first row that names the columns, or a workbook's last if merged cells do."""
    if table.names:
        return -1
    wanted, found = set(map(name_key, known_columns)), None
    for position in range(min(_HEADER_SEARCH_ROWS, len(table))):
        cells = table.row(position)
        keys = {
            name_key(text) for text in (_with_index(cells) if INDEX in wanted else cells) if text
        }
        if len(keys) > 1 and wanted <= keys:
            found = position
        if found is not None and (found < position or table.separator):
            break
    return found
