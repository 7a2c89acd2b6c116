"""Edit one sheet of an xlsx workbook.

Libraries that load a whole workbook and save it again drop what they don't model: the saved values
of formulas, shapes, parts of charts. So the sheet's XML is edited, and the rest is copied.
"""

import io
import re
from collections.abc import Mapping
from pathlib import Path

import xlsxwriter
from lxml import etree
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from sulearn.sorting.files.drawing import Drawing
from sulearn.sorting.files.sheets import HEADER, Rows, find_header, put
from sulearn.sorting.thumbnails import SIDE
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.reading.xlsx import Package
from sulearn.tabular.spelling import fold

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_WIDEST = 50  # characters in a column
_LONGEST = 32_767  # in a cell
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TEXT_STYLE = f"""<xf xmlns="{_MAIN}" numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0"
applyNumberFormat="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>"""
_CAPTION = 22  # pixels above a picture
_POINTS_A_PIXEL, _PIXELS_A_CHARACTER = 0.75, 7


class Worksheet:
    """The sheet that holds the answers."""

    def __init__(self, path: Path, name: str | None) -> None:
        data = path.read_bytes() if has_contents(path) else _new_workbook(name or "questions")
        title, self.rows, self._header = _find_sheet(data, name, path)
        self._path, self._package = path, Package(io.BytesIO(data))
        self._part = self._package.sheet_part(title)
        self._sheet = self._package.edit(self._part)
        if etree.QName(self._sheet).namespace != _MAIN:
            raise ValueError(f"{path} is in Strict Open XML. Save it as an ordinary workbook.")
        for stale in self._sheet.findall("{*}dimension"):
            self._sheet.remove(stale)
        for settings in self._package.edit(self._package.book).iterfind("{*}calcPr"):
            settings.set("fullCalcOnLoad", "1")  # for formulas that count the answers
        self._row_elements, number = {}, 0
        for row in self._sheet.find("{*}sheetData"):
            row.set("r", str(number := int(row.get("r", number + 1))))
            self._row_elements[number - 1] = row
        self._widths: dict[int, int] = {}
        self._text_style = self._find_text_style()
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
                self._widen(column, len(text) + 2)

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
        """A column that has settings of its own keeps its width."""
        columns = self._sheet.find("{*}cols")
        spans = list(() if columns is None else columns)
        for number, width in self._widths.items():
            if not any(int(span.get("min")) <= number <= int(span.get("max")) for span in spans):
                own = {"min": number, "max": number, "width": width, "customWidth": 1}
                spans.append(etree.Element(f"{{{_MAIN}}}col", {k: str(v) for k, v in own.items()}))
        if spans:
            if columns is None:
                self._sheet.find("{*}sheetData").addprevious(
                    columns := etree.Element(f"{{{_MAIN}}}cols")
                )
            columns[:] = sorted(spans, key=lambda span: int(span.get("min")))
        return self._package.as_bytes()

    def _fill(self, cell: etree._Element, text: str, is_heading: bool) -> None:
        cell.set("t", "inlineStr")  # text, and never a formula
        content = etree.SubElement(etree.SubElement(cell, f"{{{_MAIN}}}is"), f"{{{_MAIN}}}t")
        content.text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)  # or it is an escape
        content.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        if is_heading:
            cell.set("s", cell.get("s") or cell.getparent()[0].get("s", "0"))
        elif cell.get("s", "0") == "0":
            cell.set("s", self._text_style)

    def _widen(self, column: int, width: int) -> None:
        self._widths[column + 1] = max(self._widths.get(column + 1, 9), min(width, _WIDEST))

    def _cells(self, row: int, columns: list[int]) -> dict[int, etree._Element]:
        """Return some of a row's cells, and add in their places any that it lacks."""
        if row not in self._row_elements:
            above = sum(number < row for number in self._row_elements)
            self._row_elements[row] = etree.Element(f"{{{_MAIN}}}row", r=str(row + 1))
            self._sheet.find("{*}sheetData").insert(above, self._row_elements[row])
        element, cells, column = self._row_elements[row], {}, -1
        element.attrib.pop("spans", None)
        for cell in element.iterfind("{*}c"):
            column = xl_cell_to_rowcol(cell.get("r"))[1] if cell.get("r") else column + 1
            cells[column] = cell
        cells = {column: etree.Element(f"{{{_MAIN}}}c") for column in columns} | cells
        for column, cell in cells.items():
            cell.set("r", xl_rowcol_to_cell(row, column))
        element[:] = [cells[column] for column in sorted(cells)] + element.findall("{*}extLst")
        return {column: cells[column] for column in columns}

    def _find_text_style(self) -> str:
        """Return the number of a style that keeps a cell as text, even once it is edited."""
        part = self._package.targets(self._package.book)["styles"]
        styles, ours = self._package.edit(part).find("{*}cellXfs"), etree.XML(_TEXT_STYLE)
        written = [[dict(part.attrib) for part in style.iter()] for style in [*styles, ours]]
        if (number := written.index(written[-1])) == len(styles):
            styles.append(ours)
            styles.set("count", str(len(styles)))
        return str(number)


def _find_sheet(data: bytes, name: str | None, path: Path) -> tuple[str, Rows, int]:
    """Return the title, the rows and the header's row of the sheet that has the answers."""
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for sheet in book.sheets_metadata:
            is_shown = sheet.visible == SheetVisibleEnum.Visible
            is_wanted = fold(sheet.name) == fold(name) if name else is_shown
            if is_wanted and sheet.typ == SheetTypeEnum.WorkSheet:
                cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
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
