"""Write files whole or not at all, and tables so that their text stays text."""

import errno
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from sulearn.atomic import atomic_path
from sulearn.tabular import limits
from sulearn.tabular.reading.files import PARQUET_SUFFIXES
from sulearn.tabular.spelling import count, quote

_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
_FORMULA = r"(?:[=+@]|-[0-9.]*[^0-9.])"  # a plain negative number is none
_NEEDS_QUOTES = '[;,\t\r\n"]'  # a spreadsheet in another locale would split a;=1+1 in two


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears whole or not at all."""
    try:
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            yield file
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from error


def write_table(rows: pd.DataFrame | Iterable[pd.DataFrame], path: Path) -> None:
    """Write a frame, or its blocks, in the format that the suffix names. Text stays text."""
    blocks, suffix = iter([rows] if isinstance(rows, pd.DataFrame) else rows), path.suffix.lower()
    with open_output(path) as file:
        if suffix in PARQUET_SUFFIXES:
            _write_parquet(blocks, file)
        elif suffix == ".xlsx":
            _write_workbook(blocks, file, path)
        else:
            _write_delimited(blocks, file, path)


def keep_as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if re.match(_FORMULA, text) else text


def _write_parquet(blocks: Iterator[pd.DataFrame], file: IO[bytes]) -> None:
    tables = (pa.Table.from_pandas(block, preserve_index=False) for block in blocks)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _write_workbook(blocks: Iterator[pd.DataFrame], file: IO[bytes], path: Path) -> None:
    import xlsxwriter

    frames = []
    for block in blocks:
        frames.append(block)
        limits.check_limit(sum(map(len, frames)), _SHEET_ROWS, "rows", str(path), "Write a .csv.")
    frame, buffer = pd.concat(frames), io.BytesIO()
    with TemporaryDirectory() as folder:
        workbook = xlsxwriter.Workbook(buffer, {"constant_memory": True, "tmpdir": folder})
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
        try:
            for number, row in enumerate(chain([frame.columns], frame.itertuples(index=False))):
                sheet.write_row(number, 0, [None if pd.isna(cell) else cell for cell in row])
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):  # a full disk leaves the sheet's scratch file open
                sheet.row_data_fh.close()
    file.write(buffer.getvalue())


def _write_delimited(blocks: Iterator[pd.DataFrame], file: IO[bytes], path: Path) -> None:
    separator, first = "\t" if path.suffix.lower() == ".tsv" else ",", next(blocks)
    header = pd.DataFrame([first.columns.tolist()])
    n_changed, example = 0, ""
    for block in chain([header, first], blocks):
        columns, quoted = [], False
        for _, cells in block.items():
            if pd.api.types.is_string_dtype(cells):
                if (formulas := cells.str.match(_FORMULA, na=False)).any():
                    n_changed += formulas.sum()
                    example = example or cells[formulas].iloc[0]
                    cells = cells.mask(formulas, cells[formulas].map(keep_as_text))
                quoted |= cells.str.contains(_NEEDS_QUOTES).any()
            columns.append(pa.array(cells))
        style = "needed" if quoted else "none"
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=style)
        buffer = pa.BufferOutputStream()
        csv.write_csv(pa.table(columns, list(map(str, block.columns))), buffer, options)
        file.write(buffer.getvalue())
    if n_changed:
        warnings.warn(
            f"In {path}, a leading apostrophe keeps {count(n_changed, 'cell')} such as "
            f"{quote(example)} from being run as a formula. To keep every id as it is, write .xlsx "
            "or .parquet.",
            stacklevel=3,
        )
