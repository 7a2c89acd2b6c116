"""Open delimited text, workbooks and Parquet, and find the table in them."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sulearn.features.progress import log_share
from sulearn.tabular import limits
from sulearn.tabular.cells import mixed_cells
from sulearn.tabular.delimited import read_delimited
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.spelling import fold, name_key, quote, some
from sulearn.tabular.table import Table, join

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")

_HEADER_SEARCH_ROWS = 50
_PARQUET_BLOCK_ROWS = 20_000
_DAMAGE = (CalamineError, pa.ArrowException, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error)


def read_table(path: Path, known_columns: Sequence[str], options: ReadOptions) -> Table:
    """Read the table whose header names all of ``known_columns``, skipping any title above it."""
    return join(read_blocks(path, known_columns, options))


def read_blocks(path: Path, known_columns: Sequence[str], options: ReadOptions) -> Iterator[Table]:
    """Yield that table some rows at a time, however long it is."""
    sheets = _open(path, options)
    found = [
        (first, rest, position)
        for first, rest in sheets
        if (position := _find_header(first, known_columns)) is not None
    ]
    if len(found) > 1:
        raise ValueError(
            f"Several sheets have the column {quote(known_columns[0])}: "
            f"{some([first.source for first, *_ in found])}. Choose one with {options.prefix}sheet."
        )
    if not found:
        first = sheets[0][0]
        rows = {first.row_numbers[i]: first.row(i) for i in range(min(10, len(first)))}
        number = max(rows, key=lambda number: sum(map(bool, rows[number])))
        raise ValueError(
            f"{path} has no header with the column {' and '.join(map(quote, known_columns))} and "
            f"another. Row {number} has {some([quote(t) for t in rows[number] if t], limit=10)}."
        )
    first, rest, position = found[0]
    header = first.header(position)
    for block in chain([first], rest):
        yield block.under(header)
        log_share(f"Reading {path.name}", block.share_read)


def read_sheets(path: Path, options: ReadOptions) -> list[Table]:
    """Return a file's rows, or those of each of its sheets, with no header looked for."""
    return [join(chain([first], rest)) for first, rest in _open(path, options)]


def read_top_rows(path: Path) -> list[Sequence[str]]:
    """Return the first row of a file, or of each of its sheets."""
    return [first.names or first.row(0) for first, _ in _open(path, ReadOptions())]


def _open(path: Path, options: ReadOptions) -> list[tuple[Table, Iterator[Table]]]:
    """Return the first block of each sheet that isn't empty, and its other blocks."""
    suffix = path.suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        with _reporting_damage(path):
            sheets = [iter([sheet]) for sheet in _read_workbook(path, options.sheet)]
    else:
        is_parquet = suffix in PARQUET_SUFFIXES
        sheets = [_read_parquet(path) if is_parquet else read_delimited(path, options)]
    filled = [_filled_blocks(path, blocks) for blocks in sheets]
    if opened := [(first, rest) for rest in filled if (first := next(rest, None))]:
        return opened
    raise ValueError(f"{path} is empty.")


def _filled_blocks(path: Path, blocks: Iterator[Table]) -> Iterator[Table]:
    with _reporting_damage(path):
        yield from filter(len, map(Table.without_empty_rows, blocks))


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, EOFError) as error:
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


def _read_workbook(path: Path, wanted: str | None) -> Iterator[Table]:
    size = path.stat().st_size
    if path.suffix.lower() != ".xls":
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    limits.check_limit(size, limits.MAX_BYTES, "bytes", str(path), "Save it as CSV.")
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        elif not (names := [sheet.name for sheet in sheets if fold(sheet.name) == fold(wanted)]):
            present = some([quote(sheet.name) for sheet in sheets])
            raise ValueError(f"{path} has no sheet {quote(wanted)}. Its sheets are {present}.")
        for name in names:
            merges = path.suffix.lower() != ".ods"  # calamine can't tell those of that format
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merges)
            source = f"{path} (sheet {quote(name)})" if len(sheets) > 1 else str(path)
            limits.check_shape(sheet.height, sheet.width, source)
            rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
            columns = [
                mixed_cells([getattr(cell, "value", cell) for cell in column])  # #DIV/0!
                for column in zip(*rows, strict=True)
            ]
            yield Table.of_columns(source, columns)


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
