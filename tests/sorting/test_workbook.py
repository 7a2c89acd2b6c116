import io

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from sulearn.sorting.files.workbook import Worksheet
from sulearn.tabular.reading.xlsx import Package


def jpeg(colour):
    Image.new("RGB", (60, 40), colour).save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


@pytest.mark.parametrize("has_shape", [False, True])
def test_pictures_and_widths_join_the_owners_own(tmp_path, has_shape):
    with xlsxwriter.Workbook(path := tmp_path / "q.xlsx") as book:
        sheet = book.add_worksheet("Ann's answers")
        sheet.add_table("A1:C2", {"columns": [{"header": h} for h in ("first", "second", "same")]})
        sheet.set_column("B:C", 12)
        sheet.write_comment("A1", "ids")
        if has_shape:
            sheet.insert_textbox("H3", "a shape")

    for row, colour in [(1, "red"), (2, "blue")]:
        edited = Worksheet(path, None)
        edited.write(row, {0: "007", 1: "x" * 30, 3: "=1+1"})
        edited.show_picture(row, 3, jpeg(colour))
        path.write_bytes(edited.as_bytes())

    sheet = openpyxl.load_workbook(path).active
    pictures = [(p.anchor._from.row, p.ref.getvalue()) for p in sheet._images]
    assert pictures == [(1, jpeg("red")), (2, jpeg("blue"))]
    assert [round(sheet.column_dimensions[name].width) for name in "ABD"] == [9, 13, 30]
    assert (sheet["D3"].data_type, sheet["D3"].number_format) == ("s", "@")
    assert sheet["D3"].style_id == sheet["D2"].style_id
    package = Package(path)
    order = [e.tag.rpartition("}")[2] for e in package.read("xl/worksheets/sheet1.xml")]
    assert order.index("cols") + 1 == order.index("sheetData")
    assert order[-3:] == ["drawing", "legacyDrawing", "tableParts"]  # as the standard has them
    assert (b"a shape" in package.parts["xl/drawings/drawing1.xml"]) == has_shape
