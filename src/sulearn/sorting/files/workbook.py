"""Edit one sheet of an xlsx workbook.

Libraries that load a whole workbook and save it again drop what they don't model: the saved values
of formulas, shapes, parts of charts. So the sheet's XML is edited, and the rest is copied.
"""

import io
import re
import zipfile
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

import xlsxwriter
from lxml import etree
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_rowcol_to_cell

from sulearn.sorting.files.drawing import Drawing
from sulearn.sorting.files.package import MAIN, Package, insert_before
from sulearn.sorting.files.sheets import HEADER, Rows, find_header, put
from sulearn.sorting.thumbnails import SIDE
from sulearn.tabular.reading import xlsx
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.spelling import fold

_WIDEST = 50  # characters in a column
_LONGEST = 32_767  # in a cell
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TEXT_FORMAT = "49"
_CAPTION = 22  # pixels above a picture
_POINTS_A_PIXEL, _PIXELS_A_CHARACTER = 0.75, 7


class Worksheet:
    """The sheet that holds the answers."""

    def __init__(self, path: Path, name: str | None) -> None:
        data = path.read_bytes() if has_contents(path) else _new_workbook(name or "questions")
        title, self.rows, self._header = _find_sheet(data, name, path)
        self._path, self._package = path, Package(data)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            book = xlsx.linked_part(archive, "", "officeDocument")
            self._styles = xlsx.linked_part(archive, book, "styles")
            self._part = xlsx.sheet_parts(archive)[title]
        self._sheet = self._package.edit(self._part)
        if etree.QName(self._sheet).namespace != MAIN:
            raise ValueError(f"{path} is in Strict Open XML. Save it as an ordinary workbook.")
        for stale in self._sheet.findall("{*}dimension"):
            self._sheet.remove(stale)
        for settings in self._package.edit(book).iterfind("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")  # for formulas that count the answers
        self._row_elements, number = {}, 0
        for row in self._sheet.find("{*}sheetData"):
            row.set("r", str(number := int(row.get("r", number + 1))))
            self._row_elements[number - 1] = row
        # Columns that hold something keep the width that their owner gave them.
        self._filled = {j for row in self.rows[self._header + 1 :] for j, t in enumerate(row) if t}
        self._widths: dict[int, int] = {}
        self._text_styles = {wraps: self._add_text_style(wraps) for wraps in (False, True)}
        self._drawing: Drawing | None = None

    def write(self, row: int, cells: Mapping[int, str]) -> None:
        """Put text in some columns of a row. Both are numbered from 0."""
        put(self.rows, row, cells)
        for column, cell in self._cells(row, sorted(cells)).items():
            if cell.find("{*}f") is not None:
                raise ValueError(
                    f"{self._path} has a formula in {cell.get('r')}, where an answer would go. "
                    "Delete it, or paste it back as a value."
                )
            cell[:] = []
            cell.attrib.pop("t", None)
            if text := _ILLEGAL.sub("\ufffd", cells[column])[:_LONGEST]:
                self._fill(cell, text, is_heading=row == self._header)
                self._widen(column, min(len(text) + 2, _WIDEST))

    def clear(self, row: int) -> None:
        """Empty a row."""
        self.write(row, {column: "" for column, text in enumerate(self.rows[row]) if text})

    def show_picture(self, row: int, column: int, jpeg: bytes) -> None:
        """Put a thumbnail in a cell, under its text."""
        self._drawing = self._drawing or Drawing(self._package, self._part)
        self._drawing.add(row, column, jpeg, top=_CAPTION)
        height = (_CAPTION + SIDE + 4) * _POINTS_A_PIXEL
        self._row_elements[row].attrib.update({"ht": str(height), "customHeight": "1"})
        self._widen(column, SIDE // _PIXELS_A_CHARACTER + 2)

    def as_bytes(self) -> bytes:
        for column, width in self._widths.items():
            self._column(column).attrib.update({"width": str(width), "customWidth": "1"})
        return self._package.as_bytes()

    def _fill(self, cell: etree._Element, text: str, is_heading: bool) -> None:
        cell.set("t", "inlineStr")  # text, and never a formula
        content = etree.SubElement(etree.SubElement(cell, f"{{{MAIN}}}is"), f"{{{MAIN}}}t")
        content.text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)  # or it is an escape
        content.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        if is_heading:
            cell.set("s", cell.get("s") or cell.getparent()[0].get("s", "0"))
        elif cell.get("s", "0") == "0":
            cell.set("s", self._text_styles[len(text) > _WIDEST])

    def _widen(self, column: int, width: int) -> None:
        if column not in self._filled:
            self._widths[column] = max(self._widths.get(column, 9), width)

    def _cells(self, row: int, columns: list[int]) -> dict[int, etree._Element]:
        """Return some of a row's cells, and add in their places any that it lacks."""
        if row not in self._row_elements:
            above = sum(number < row for number in self._row_elements)
            self._row_elements[row] = etree.Element(f"{{{MAIN}}}row", r=str(row + 1))
            self._sheet.find("{*}sheetData").insert(above, self._row_elements[row])
        element, cells, column = self._row_elements[row], {}, -1
        element.attrib.pop("spans", None)
        for cell in element.iterfind("{*}c"):
            column = xlsx.column_of(cell.get("r")) if cell.get("r") else column + 1
            cells[column] = cell
        cells = {column: etree.Element(f"{{{MAIN}}}c") for column in columns} | cells
        for column, cell in cells.items():
            cell.set("r", xl_rowcol_to_cell(row, column))
        element[:] = [cells[column] for column in sorted(cells)] + element.findall("{*}extLst")
        return {column: cells[column] for column in columns}

    def _column(self, column: int) -> etree._Element:
        """Return the settings of one column, parted from any neighbours that shared them."""
        if (columns := self._sheet.find("{*}cols")) is None:
            insert_before(self._sheet, columns := etree.Element(f"{{{MAIN}}}cols"), ["sheetData"])
        number, own = column + 1, etree.Element(f"{{{MAIN}}}col")
        spans = {(int(span.get("min")), int(span.get("max"))): span for span in columns}
        for low, high in [(low, high) for low, high in spans if low <= number <= high]:
            own = spans.pop((low, high))
            rest = ((low, number - 1), (number + 1, high))
            spans |= {(start, end): deepcopy(own) for start, end in rest if start <= end}
        spans[number, number] = own
        for (low, high), span in spans.items():
            span.attrib.update({"min": str(low), "max": str(high)})
        columns[:] = [spans[ends] for ends in sorted(spans)]
        return own

    def _add_text_style(self, wraps: bool) -> str:
        """Return the number of a style that keeps a cell as text, even once it is edited."""
        styles = self._package.edit(self._styles).find("{*}cellXfs")
        layout = {"vertical": "top", "wrapText": str(int(wraps))}
        for number, style in enumerate(styles):
            if style.get("numFmtId") == _TEXT_FORMAT and [dict(s.attrib) for s in style] == [
                layout
            ]:
                return str(number)
        plain = dict.fromkeys(("fontId", "fillId", "borderId", "xfId"), "0")
        applied = dict.fromkeys(("applyNumberFormat", "applyAlignment"), "1")
        style = etree.SubElement(styles, f"{{{MAIN}}}xf", plain | applied, numFmtId=_TEXT_FORMAT)
        etree.SubElement(style, f"{{{MAIN}}}alignment", layout)
        styles.set("count", str(len(styles)))
        return str(len(styles) - 1)


def _find_sheet(data: bytes, name: str | None, path: Path) -> tuple[str, Rows, int]:
    """Return the title, the rows and the header's row of the sheet that has the answers."""
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for sheet in book.sheets_metadata:
            is_shown = sheet.visible == SheetVisibleEnum.Visible
            is_wanted = fold(sheet.name) == fold(name) if name else is_shown
            if is_wanted and sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                rows = [list(map(str, row)) for row in cells]
                if (header := find_header(rows)) is not None:
                    return sheet.name, rows, header
    raise ValueError(f"{path} has no row that holds the words first and second.")


def _new_workbook(title: str) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        try:
            sheet = book.add_worksheet(title)
        except xlsxwriter.exceptions.InvalidWorksheetName as error:
            raise ValueError(f"{error} Give --pairs-sheet another name.") from None
        sheet.write_row(0, 0, HEADER, book.add_format({"bold": True}))
        sheet.freeze_panes(1, len(HEADER))
        sheet.data_validation(
            "C2:C1048576", {"validate": "list", "source": ["yes", "no", "unsure"]}
        )
    return buffer.getvalue()
