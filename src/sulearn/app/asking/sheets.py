"""Edit a few cells of a text table or a workbook, and leave the rest as its owner typed it."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from sulearn.tabular.output import keep_as_text
from sulearn.tabular.spelling import fold, name_key

HEADER = ("first", "second", "same")

Rows = list[list[str]]

_WIDEST = 50  # characters in a workbook's column


def has_contents(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def find_header(rows: Rows) -> int | None:
    """Return the row that names the answers' columns. A title may stand above it."""
    return next(
        (i for i, row in enumerate(rows) if set(HEADER[:2]) <= set(map(name_key, row))), None
    )


def _put(rows: Rows, row: int, cells: Mapping[int, str]) -> None:
    rows.extend([] for _ in range(row + 1 - len(rows)))
    rows[row].extend([""] * (max(cells) + 1 - len(rows[row])))
    for column, text in cells.items():
        rows[row][column] = text


class TextSheet:
    """A CSV or TSV file. Rows that aren't written to keep their own spelling and quotes."""

    def __init__(self, path: Path, encoding: str, separator: str) -> None:
        self._encoding, self._separator = encoding, separator
        text = path.read_bytes().decode(encoding) if has_contents(path) else separator.join(HEADER)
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
        _put(self.rows, row, {column: keep_as_text(text) for column, text in cells.items()})
        self._typed[row] = self._separator.join(map(self._quoted, self.rows[row]))

    def as_bytes(self) -> bytes:
        rows = self.rows[: max(i for i, cells in enumerate(self.rows) if any(cells)) + 1]
        width = max(map(len, rows))
        lines = (
            self._typed[i] + self._separator * (width - len(cells) if len(cells) > 1 else 0)
            for i, cells in enumerate(rows)
        )
        text = self._mark + "".join(line + self._newline for line in lines)
        return text.encode(self._encoding, errors="replace")

    @staticmethod
    def _quoted(text: str) -> str:
        # Any separator is quoted, since a spreadsheet in another locale would split a;=1+1.
        return '"' + text.replace('"', '""') + '"' if re.search('[",;|\t\r\n]', text) else text


class Worksheet:
    """The sheet of an xlsx workbook that holds the answers."""

    def __init__(self, path: Path, name: str | None) -> None:
        if has_contents(path):
            self._book = openpyxl.load_workbook(path, rich_text=True)
        else:
            self._book = _new_workbook(name or "questions")
        for sheet in self._book.worksheets:
            wanted = fold(sheet.title) == fold(name) if name else sheet.sheet_state == "visible"
            rows = [[_text(cell) for cell in row] for row in sheet.values] if wanted else []
            if (header := find_header(rows)) is not None:
                self._sheet, self.rows = sheet, rows
                self._refuse_formulas(path, header)
                return
        raise ValueError(f"{path} has no row that holds the words first and second.")

    def write(self, row: int, cells: Mapping[int, str]) -> None:
        """Put text in some columns of a row. Both are numbered from 0."""
        _put(self.rows, row, cells)
        for column, text in cells.items():
            cell = self._sheet.cell(row + 1, column + 1)
            cell.value = ILLEGAL_CHARACTERS_RE.sub("\ufffd", text) or None
            if text:
                cell.data_type, cell.number_format = "s", "@"  # text, even once it is edited
                cell.alignment = Alignment(wrap_text=len(text) > _WIDEST, vertical="top")
                layout = self._sheet.column_dimensions[cell.column_letter]
                layout.width = max(layout.width, min(len(text) + 2, _WIDEST))

    def as_bytes(self) -> bytes:
        buffer = io.BytesIO()
        self._book.save(buffer)
        return buffer.getvalue()

    def _refuse_formulas(self, path: Path, header: int) -> None:
        """A saved formula has no value until a spreadsheet opens it, so its answer would vanish."""
        columns = [j for j, name in enumerate(self.rows[header]) if name_key(name) in HEADER]
        for row in self._sheet.iter_rows(min_row=header + 2):
            if formulas := [row[j].coordinate for j in columns if row[j].data_type == "f"]:
                raise ValueError(
                    f"{path} has a formula in {formulas[0]}, whose result would be lost. Copy the "
                    "columns first, second and same, and paste them back as values."
                )


def _new_workbook(title: str) -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = title
    sheet.append(HEADER)
    sheet.freeze_panes = "D2"
    for cell in sheet[1]:
        cell.font = Font(bold=True)
    choices = DataValidation(type="list", formula1='"yes,no,unsure"', sqref="C2:C1048576")
    sheet.add_data_validation(choices)
    return book


def _text(value: object) -> str:
    return "" if value is None else str(value)
