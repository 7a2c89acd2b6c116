"""Read a workbook's sheets with calamine."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import iterparse

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sulearn.tabular import limits
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.cells import mixed_cells
from sulearn.tabular.reading.table import Table
from sulearn.tabular.reading.xlsx import Package
from sulearn.tabular.spelling import fold, quote, some

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(path: Path, options: ReadOptions) -> Iterator[Table]:
    """Yield the sheet that ``options`` names, or else each visible one."""
    size, suffix, wanted = path.stat().st_size, path.suffix.lower(), options.sheet
    if suffix != ".xls":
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
        package = Package(path) if suffix in (".xlsx", ".xlsm") else None
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=suffix != ".ods")
            source = f"{path} (sheet {quote(name)})" if len(sheets) > 1 else str(path)
            limits.check_shape(sheet.height, sheet.width, source)
            rows: list[list] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            merges = _ods_merges(path, name) if suffix == ".ods" else sheet.merged_cell_ranges
            for (top, left), (bottom, right) in merges:
                for row in rows[top : bottom + 1]:
                    row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
            columns = [
                mixed_cells([getattr(cell, "value", cell) for cell in column])  # #DIV/0!
                for column in zip(*rows, strict=True)
            ]
            unsaved = package.unsaved_formulas(name) if package else {}
            yield replace(Table.of_columns(source, columns), unsaved=unsaved)


def _ods_merges(path: Path, sheet: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Yield the corners of each merged block, which calamine can't tell in this format."""
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        name, top = None, 0
        for event, element in iterparse(content, ("start", "end")):
            if (event, element.tag) == ("start", f"{_ODS}table"):
                name, top = element.get(f"{_ODS}name"), 0
            elif (event, element.tag) == ("end", f"{_ODS}table-row"):
                left = 0
                for cell in element if name == sheet else ():
                    height = int(cell.get(f"{_ODS}number-rows-spanned", 1))
                    width = int(cell.get(f"{_ODS}number-columns-spanned", 1))
                    if height * width > 1:
                        yield (top, left), (top + height - 1, left + width - 1)
                    left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                top += int(element.get(f"{_ODS}number-rows-repeated", 1))
                element.clear()
