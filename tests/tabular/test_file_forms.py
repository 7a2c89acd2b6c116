"""One table, saved in many ways, must always give the same ids and values."""

import csv
import gzip
import io
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_table
from sulearn.tabular.spelling import category_key, name_key

CLEAN = """\
id,unit_size,colour,sown
007,1.25,red,2024-03-14
7,-2.5,café,2023-01-02
NA,,red,2022-11-25
x,1234.5,café,2022-11-25
"""
IDS = ["007", "7", "NA", "x"]
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame(
    {
        "id": IDS,
        "unit_size": [1.25, -2.5, None, 1234.5],
        "colour": ["red", "café", "red", "café"],
        "sown": [date(2024, 3, 14), date(2023, 1, 2), date(2022, 11, 25), date(2022, 11, 25)],
    }
)

FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Seedlings, spring\n\n" + SEMICOLONS,
    "padded title": "Seedlings,,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "respelled header": " ID , Unit Size,COLOUR ,Sown\n" + BODY,
    "spaces after separators": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "respelled categories": CLEAN.replace("red", " Red.", 1).replace("é", "e\u0301", 1),
    "NUL padding": CLEAN.replace("red", "red\0", 1),
    "a word for the gap": CLEAN.replace("NA,,", "NA,n/a,"),
    "day-first dates": CLEAN.replace("2024-03-14", "14/03/2024").replace("2023-01-02", "2/1/23"),
    "columns reversed": FRAME.iloc[:, ::-1].to_csv(index=False),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces before quotes": CLEAN.replace(",red", ', "red" '),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",,\n"),
    "an unnamed index": FRAME.to_csv(),
}


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


def assert_is_the_clean_table(items):
    assert items.index.ids == IDS
    frame = items.frame.rename(columns=name_key)
    np.testing.assert_array_equal(frame["unit size"], FRAME["unit_size"])
    assert frame["colour"].map(category_key).tolist() == FRAME["colour"].tolist()
    assert frame["colour"].nunique() == 2
    assert frame["sown"].dt.date.tolist() == FRAME["sown"].tolist()


@pytest.mark.filterwarnings("ignore:.*letter case")
@pytest.mark.parametrize("form", FORMS)
def test_text_forms(items_from, form):
    assert_is_the_clean_table(items_from(FORMS[form]))


def test_other_formats(items_from):
    assert_is_the_clean_table(items_from(gzip.compress(CLEAN.encode()), "table.csv.gz"))
    assert_is_the_clean_table(items_from(FRAME.to_parquet(), "table.parquet"))
    assert_is_the_clean_table(items_from(FRAME.set_index("id").to_parquet(), "table.parquet"))
    notes = pd.DataFrame({"About": ["made up"]})
    assert_is_the_clean_table(items_from(workbook(notes=notes, data=FRAME), "table.XLSX"))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        [["2020-01-02", "'a'"], ["22", "~c~"], ["S-001", "a&b"]],
        [["100", "'a'"], ["é1", "~c~"], ["a/b.jpg", "cat"]],
        [["é1", "it's"], ["C:\\a\\b.png", "a&b"], ["C:\\a\\c.png", '5" pipe']],
    ],
)
def test_other_marks_leave_a_tiny_files_separator_plain(write, rows, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([["id", "label"], *rows])
    table = read_table(write(buffer.getvalue()), ["id"], ReadOptions())
    assert table.as_text().to_numpy().tolist() == rows


def test_a_stated_separator_may_be_any_character(items_from):
    items = items_from('id§x\nid§1\n"a§b"§5\n', separator="§")
    assert (items.index.ids, items.frame["x"].tolist()) == (["id", "a§b"], [1, 5])


def test_a_guessed_encoding_is_named_and_can_be_set(items_from):
    with pytest.warns(UserWarning, match="--encoding"):
        assert_is_the_clean_table(items_from(CLEAN.encode("cp1252")))
    russian = items_from(CLEAN.replace("café", "синий").encode("cp1251"), encoding="cp1251")
    assert set(russian.frame["colour"]) == {"red", "синий"}


def test_two_possible_sheets_need_a_choice(items_from):
    both = workbook(old=FRAME.assign(id=list("abcd")), new=FRAME)
    with pytest.raises(ValueError, match=r"'old'.*'new'.*--sheet"):
        items_from(both, "table.xlsx")
    assert_is_the_clean_table(items_from(both, "table.xlsx", sheet="New"))


def test_stored_numbers_are_never_ambiguous(items_from):
    frame = pd.DataFrame({"id": [1, 2], "x": [1.234, 5.678]})
    for content, name in [(workbook(data=frame), "t.xlsx"), (frame.to_parquet(), "t.parquet")]:
        items = items_from(content, name, decimal="comma")
        assert items.index.ids == ["1", "2"]
        assert items.frame["x"].tolist() == [1.234, 5.678]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (HEADER + "\n", "t.csv", "no rows"),
        ("id\na\nb\n", "t.csv", "--separator"),
        (CLEAN.replace("id,", "key,"), "t.csv", "column 'id'.*Row 1 has 'key', 'unit_size'"),
        (CLEAN.replace("-2.5", "-2,5"), "t.csv", "row 3.*5 cells, but row 1 has 4"),
        (CLEAN.replace("NA,,", "NA,"), "t.csv", "row 4.*3 cells, but row 1 has 4"),
        (CLEAN.replace("red", '"red', 1), "t.csv", 'unmatched "'),
        (CLEAN.replace("sown", "colour"), "t.csv", "2 columns named 'colour'"),
        ("Title\n\n" + CLEAN + "7,1,red,\n", "t.csv", r"repeats ids: '7' \(rows 5, 8\)"),
        (HEADER + "\n,cm,,\n" + BODY, "t.csv", "no id .* row 2"),
        (CLEAN + "Total,1233.25,,\n", "t.csv", "row 6 .* totals"),
        (CLEAN, "t.xlsx", "is not a .xlsx file"),
        (CLEAN, "t.parquet", "is not a .parquet file"),
        (gzip.compress(CLEAN.encode())[:-9], "t.csv.gz", "damaged"),
        (workbook(data=FRAME), "t.csv", "is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_faults_are_named(items_from, content, name, message):
    with pytest.raises(ValueError, match=message):
        items_from(content, name)


def notes_table(notes, separator="\t"):
    rows = [("id", "x", "note"), *((f"r{i}", str(i * i), note) for i, note in enumerate(notes))]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", ["\t", ",", ", "])
@pytest.mark.parametrize("between", [0, 30])
def test_stray_quotes_swallow_no_row(items_from, separator, between):
    notes = ["box", '"wide crate', *["bag"] * between, 'pipe 12"', "box"]
    content = notes_table(notes, separator)
    with pytest.raises(ValueError, match=f"line 3.* line {between + 4} .*--quotes ignore"):
        items_from(content)
    assert items_from(content, quotes="ignore").frame["note"].tolist() == notes
    assert len(items_from(content, quotes="obey").frame) == 3


def test_quotes_within_a_cell_are_kept(items_from):
    notes = ["box", '"Mini" crate', 'pipe 12"', "box"]
    assert items_from(notes_table(notes)).frame["note"].tolist() == notes


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("note", ['Dear {},\n\nthanks, again, for the 12" pipe', "a\nb\nc\n{}"])
def test_blocks_never_cut_a_cell_or_miscount_rows(items_from, note):
    notes = [note.format(i) for i in range(30)]
    content = "Title\n\n" + pd.DataFrame({"note": notes}).to_csv(index_label="id")
    assert items_from(content).frame["note"].tolist() == notes
    with pytest.raises(ValueError, match=r"row 34.*3 cells"):
        items_from(content + "a,b,c\n")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.filterwarnings("ignore:.*not in Unicode")
def test_the_first_accent_may_come_late(write, encoding):
    content = "id,note\n" + f"a,{'tea ' * 50}\n" * 6000 + "b,un café très serré à côté\n"
    table = read_table(write(content.encode(encoding)), ["id"], ReadOptions())
    assert table.row(6000) == ["b", "un café très serré à côté"]


def test_merged_cells_have_their_blocks_value(items_from):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:D1", "A title")
        sheet.merge_range("B2:B3", "id")
        sheet.merge_range("C2:D2", "A heading of two columns")
        sheet.write_row("C3", ["depot", "x"])
        sheet.write_column("B4", list("abc"))
        sheet.merge_range("C4:C5", "north")
        sheet.write("C6", "south")
        sheet.write_column("D4", [1.234, "2,5", "n/a"])
    frame = items_from(buffer.getvalue(), "t.xlsx").frame
    assert frame["depot"].tolist() == ["north", "north", "south"]
    np.testing.assert_array_equal(frame["x"], [1.234, 2.5, np.nan])


def test_a_unit_among_stored_numbers_is_a_stray(items_from):
    frame = pd.DataFrame({"id": list("abc"), "x": [1500, 900, "12k"]})
    with pytest.raises(ValueError, match="'12k' is not a number"):
        items_from(workbook(data=frame), "t.xlsx")


def test_a_stored_number_among_units_is_a_stray(items_from):
    frame = pd.DataFrame({"id": range(9), "x": [*(f"{i} kg" for i in range(1, 9)), 300]})
    with pytest.raises(ValueError, match="'300' is not a number"):
        items_from(workbook(data=frame), "t.xlsx")


CELLS = st.text("ab1é ,;\t\"'\n\\", max_size=6).map(str.strip)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_text_survives_a_round_trip(write, rows, separator):
    rows = [[f"r{i}", *row] for i, row in enumerate(rows)]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([["id", "a", "b"], *rows])
    table = read_table(write(buffer.getvalue()), ["id"], ReadOptions())
    assert table.as_text().to_numpy().tolist() == rows


def test_merged_cells_of_an_open_document(items_from):
    def cell(text, spans=""):
        kind = 'office:value-type="string"'
        return f"<table:table-cell {kind} {spans}><text:p>{text}</text:p></table:table-cell>"

    gaps = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        gaps + cell("id") + cell("depot"),
        gaps + cell("a") + cell("north", 'table:number-rows-spanned="2"'),
        gaps + cell("b") + "<table:covered-table-cell/>",
        gaps + cell("c"),
    ]
    body = f'<table:table-row table:number-rows-repeated="3">{gaps}</table:table-row>'
    body += "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    depots = items_from(buffer.getvalue(), "t.ods").frame["depot"]
    assert depots.fillna("").tolist() == ["north", "north", ""]


def test_a_long_id_stored_as_a_float_keeps_its_digits(items_from):
    frame = pd.DataFrame({"id": [12345678901.0, 7.0], "x": [1, 2]})
    assert items_from(frame.to_parquet(), "t.parquet").index.ids == ["12345678901", "7"]


@pytest.mark.parametrize("between", [["b, 2,bag"], ["b,2,bag"] * 20 + ["Second batch"]])
def test_stray_quotes_are_noticed_around_untidy_rows(items_from, between):
    first = between[0].replace("bag", '"wide')
    with pytest.raises(ValueError, match="would join the rows"):
        items_from("\n".join(["id,x,note", first, *between, 'c,3,pipe 12"']))
