"""Edit a few cells of a text table, and leave the rest as its owner typed it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.spelling import name_key
from sulearn.tabular.writing.output import keep_as_text, open_output
from sulearn.tabular.writing.replacing import check_closed

HEADER = ("first", "second", "same")

Rows = list[list[str]]


def new_dialect(path: Path, options: ReadOptions) -> tuple[str, str]:
    """Return the encoding and the separator for a text file that is yet to be made."""
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    return options.encoding or "utf-8", options.separator or usual


def stamp(path: Path) -> tuple[int, ...]:
    """Return what changes whenever a file does."""
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def save(data: bytes, path: Path, seen: tuple[int, ...] | None) -> tuple[int, ...]:
    """Replace a file that still has the stamp ``seen``, and return its new one."""
    with open_output(path) as file:
        file.write(data)
        check_closed(path)
        if stamp(path) != seen:
            raise ValueError(
                f"Another program has changed {path}, so it was left as it is. Try again."
            )
    return stamp(path)


def find_header(rows: Iterable[list[str]]) -> int | None:
    """Return the row that names the answers' columns. A title may stand above it."""
    return next(
        (i for i, row in enumerate(rows) if set(HEADER[:2]) <= set(map(name_key, row))), None
    )


def put(rows: Rows, row: int, cells: Mapping[int, str]) -> None:
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([""] * (max(cells) + 1 - len(rows[row])))
    for column, text in cells.items():
        rows[row][column] = text


class TextSheet:
    """A CSV or TSV file. Rows that aren't written to keep their own spelling and quotes."""

    def __init__(
        self, path: Path, encoding: str, separator: str, header: Iterable[str] = HEADER
    ) -> None:
        self._encoding, self._separator = encoding, separator
        text = (
            path.read_bytes().decode(encoding)
            if has_contents(path)
            else separator.join(map(self._quoted, header))
        )
        self._mark = "\ufeff" * text.startswith("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        lines = io.StringIO(text.removeprefix(self._mark), newline="").readlines()
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        reader = csv.reader(lines, delimiter=separator, strict=True)
        self.rows: Rows = []
        self._typed: dict[int, str] = {}
        start = 0
        try:
            for cells in reader:
                self._typed[len(self.rows)] = "".join(lines[start : reader.line_num]).rstrip("\r\n")
                self.rows.append(cells)
                start = reader.line_num
        except csv.Error as error:
            raise ValueError(
                f'{path} has a stray " in line {start + 1}, so adding rows might damage it. '
                "Remove that mark, or save the file from a spreadsheet."
            ) from error

    def write(self, row: int, cells: Mapping[int, str]) -> None:
        """Put text in some columns of a row. Both are numbered from 0."""
        put(self.rows, row, {column: keep_as_text(text) for column, text in cells.items()})
        self._typed[row] = self._separator.join(map(self._quoted, self.rows[row]))

    def clear(self, row: int) -> None:
        """Leave a row out of the file. The others keep their numbers."""
        self.rows[row] = []
        del self._typed[row]

    def as_bytes(self) -> bytes:
        rows = self.rows[: max(i for i, cells in enumerate(self.rows) if any(cells)) + 1]
        width = max(map(len, rows))
        lines = (
            self._typed[i] + self._separator * (width - len(cells) if len(cells) > 1 else 0)
            for i, cells in enumerate(rows)
            if i in self._typed
        )
        text = self._mark + "".join(line + self._newline for line in lines)
        return text.encode(self._encoding, errors="replace")

    def _quoted(self, text: str) -> str:
        # Any separator is quoted, since a spreadsheet in another locale would split a;=1+1.
        needs_quotes = re.search('[",;|\t\r\n]', text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text
