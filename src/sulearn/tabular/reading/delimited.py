"""Split delimited text into cells with Arrow, a block of rows at a time.

Polars and DuckDB read in much the same time, and would be a second engine beside pandas' own.
"""

import gzip
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mode
from typing import IO, Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from sulearn.arrays import Indices
from sulearn.tabular import limits
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.quotes import tidy_quotes
from sulearn.tabular.reading.table import Table

BLOCK_CHARACTERS = 8_000_000

_SEPARATORS = ",;\t|"
_SAMPLE = 60_000  # characters, to find the separator
_SAMPLE_LINES = 60
_LONGEST_CELL = 1_000_000
_CONFIDENT = 0.5  # chardet is surer than this of ASCII and of every Unicode encoding


def read_delimited(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Yield a text file's rows, with every cell as text."""
    with path.open("rb") as opened:
        file = opened if opened.seekable() else io.BytesIO(opened.read())  # a pipe
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        data: Any = gzip.open(file) if path.suffix.lower() == ".gz" else file  # noqa: SIM115
        fix = f"name its encoding with {options.prefix}encoding."
        encoding = options.encoding or _guess_encoding(data, path, fix)
        separator, n_rows, n_lines = options.separator, 0, 0
        try:
            stream = io.TextIOWrapper(data, encoding)
            while text := _next_lines(stream):
                text = text.removeprefix("\ufeff").replace("\0", "")  # some exports pad with NULs
                if not (separator or text.strip()):
                    continue
                separator = separator or _find_separator(text, path, options)
                lines = _filled_lines(re.sub('"[^"]*"', "x", text[:_SAMPLE])) or [""]
                width = mode(line.count(separator) + 1 for line in lines)
                limits.check_shape(0, width, str(path))
                quoted = '"' in text and options.quotes != "ignore"
                if quoted:
                    text = tidy_quotes(text, separator, width, options, str(path), n_lines)
                cells, lengths = _split(text, separator, width, quoted)
                numbers = n_rows + 1 + np.arange(len(cells))
                share = file.tell() / size
                yield Table(str(path), cells, numbers, (), lengths, separator, encoding, share)
                n_rows += len(cells)
                n_lines += text.count("\n") if quoted else len(cells)
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{path} can't be read as {encoding} ({error}); {fix}") from error


def _guess_encoding(data: IO[bytes], path: Path, fix: str) -> str:
    """Judge by the first part of the file that is more than ASCII."""
    parts = iter(lambda: data.read(_LONGEST_CELL) + data.readline(_LONGEST_CELL), b"")
    sample = next((part for part in parts if not part.isascii() or b"\0" in part), b"")
    data.seek(0)
    guess = chardet.detect(sample, max_bytes=len(sample) + 1, prefer_superset=True)
    if guess["encoding"] is None:
        raise ValueError(
            f"{path} is not text. A workbook's name must end in .xlsx, a Parquet file's in "
            f".parquet and a gzipped file's in .gz. If it is text, {fix}"
        )
    if sample and guess["confidence"] < _CONFIDENT:
        warnings.warn(
            f"{path} is not in Unicode, and was read as {guess['encoding']}. "
            f"If its letters come out wrong, {fix}",
            stacklevel=2,
        )
    return guess["encoding"]


def _next_lines(stream: IO[str]) -> str:
    """Read a block that ends with a line, and not within a quoted cell."""
    lines = [stream.read(BLOCK_CHARACTERS), stream.readline(BLOCK_CHARACTERS)]
    n_quotes = sum(line.count('"') for line in lines if '"' in line)
    room = _LONGEST_CELL
    while n_quotes % 2 and room > 0 and lines[-1]:
        lines.append(stream.readline(BLOCK_CHARACTERS))
        n_quotes += lines[-1].count('"')
        room -= len(lines[-1])
    return "".join(lines)


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _find_separator(text: str, path: Path, options: ReadOptions) -> str:
    sample = "\n".join(lines := _filled_lines(text[:_SAMPLE])[:_SAMPLE_LINES])
    marks = [mark for mark in _SEPARATORS if mark in sample]
    if len(marks) == 1 and all(marks[0] in line for line in lines):
        return marks[0]
    import clevercsv  # slow to import

    # Only " quotes a cell here. The detector would try these marks too, and give up on a tie.
    sample = re.sub(r"['~\\]", "x", sample)
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    if dialect is None or not dialect.delimiter:
        raise ValueError(
            f"{path} doesn't split into columns at commas, semicolons, tabs or bars. "
            f"It needs two or more; name the character between them with {options.prefix}separator."
        )
    return dialect.delimiter


def _split(text: str, separator: str, width: int, quoted: bool) -> tuple[pa.Table, Indices]:
    """Return the rows, padded to one length, and their own lengths. Most have ``width`` cells."""
    if not separator.isascii():  # Arrow splits only at one byte
        cells, lengths = _split(text.replace(separator, "\x1f"), "\x1f", width, quoted)
        columns = [pc.replace_substring(column, "\x1f", separator) for column in cells.columns]
        return pa.table(columns, cells.column_names), lengths
    others: dict[int, list[csv.InvalidRow]] = defaultdict(list)

    def set_aside(row: csv.InvalidRow) -> str:
        others[row.actual_columns].append(row)
        return "skip"

    def parse(data: bytes, length: int) -> pa.Table:
        limits.check_limit(length, limits.MAX_COLUMNS, "cells", "A row", "Check the separator.")
        names = [str(j) for j in range(length)]
        return csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    parts = [parse(text.encode(), width)]
    if not others:
        return parts[0], np.full(len(parts[0]), width)
    parts += [parse("\n".join(row.text for row in others[n]).encode(), n) for n in list(others)]
    lengths = np.repeat([width, *others], [len(part) for part in parts])
    places = [row.number - 1 for rows in others.values() for row in rows]
    order = np.argsort(np.concatenate([np.delete(np.arange(len(lengths)), places), places]))
    return pa.concat_tables(parts, promote_options="default").take(order), lengths[order]
