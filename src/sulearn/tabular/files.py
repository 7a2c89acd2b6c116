"""Open delimited text, workbooks and Parquet, and find the table in them."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from sulearn.features.progress import log_share
from sulearn.tabular import limits
from sulearn.tabular.delimited import read_delimited
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.spelling import name_key, quote, some
from sulearn.tabular.table import Table, join
from sulearn.tabular.workbook import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")

_HEADER_SEARCH_ROWS = 50
_PARQUET_BLOCK_ROWS = 20_000
_DAMAGE = (
    *(CalamineError, ParseError, pa.ArrowException),
    *(gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError),  # from unpacking
)


def read_table(path: Path, known_columns: Sequence[str], options: ReadOptions) -> Table:
    """Read the table whose header names all of ``known_columns``, skipping any title above it."""
    return join(read_blocks(path, known_columns, options))


def read_blocks(path: Path, known_columns: Sequence[str], options: ReadOptions) -> Iterator[Table]:
    """Yield that table some rows at a time, however long it is."""
    tops, rest = _open(path, options)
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


def _open(path: Path, options: ReadOptions) -> tuple[list[Table], Iterator[Table]]:
    """Return a workbook's sheets or another file's first block, and the blocks that follow."""
    blocks = _read_filled(path, options)
    if tops := list(blocks if path.suffix.lower() in WORKBOOK_SUFFIXES else islice(blocks, 1)):
        return tops, blocks
    raise ValueError(f"{path} is empty.")


def _read_filled(path: Path, options: ReadOptions) -> Iterator[Table]:
    suffix = path.suffix.lower()
    read = read_workbook if suffix in WORKBOOK_SUFFIXES else read_delimited
    blocks = _read_parquet(path) if suffix in PARQUET_SUFFIXES else read(path, options)
    try:
        yield from filter(len, map(Table.without_empty_rows, blocks))
    except _DAMAGE as error:
        raise ValueError(
            f"{path} is damaged, or is not a {path.suffix} file ({error}). Save it again."
        ) from error


def _read_parquet(path: Path) -> Iterator[Table]:
    with path.open("rb") as file:
        parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        # pandas stores an unnamed index under a made-up name; it is no feature.
        names = ["" if n.startswith("__index_level_") else n for n in parquet.schema_arrow.names]
        limits.check_shape(0, len(names), str(path))
        n_rows = 0
        for batch in parquet.iter_batches(_PARQUET_BLOCK_ROWS, use_threads=False):
            block = Table.of_columns(str(path), batch.columns, names)
            numbers, n_rows = block.row_numbers + n_rows, n_rows + len(block)
            yield replace(block, row_numbers=numbers, share_read=n_rows / parquet.metadata.num_rows)


def _find_header(table: Table, known_columns: Sequence[str]) -> int | None:
    """Return the first row that names the columns, or a workbook's last if merged cells do."""
    if table.names:
        return -1
    wanted, found = set(map(name_key, known_columns)), None
    for position in range(min(_HEADER_SEARCH_ROWS, len(table))):
        keys = {name_key(text) for text in table.row(position) if text}
        if len(keys) > 1 and wanted <= keys:
            found = position
        if found is not None and (found < position or table.separator):
            break
    return found
