"""``sulearn ask --batch``, and the answers file as people fill it in."""

import csv
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from sulearn.sorting.files.answers_file import AnswersFile
from sulearn.sorting.rows import Row
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.known.answers import SAME
from sulearn.tabular.options import ReadOptions

ASK = "ask items.csv --id id --pairs"
HOSTILE = ['=HYPERLINK("x")', "@SUM(1)", "a;=1+1", "two\nlines", "bell\x07", "Łódź"]


@pytest.fixture(autouse=True)
def _items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = [number % 2 * 50 + number % 7 for number in range(30)]
    items = {"id": [f"{number:03}" for number in range(30)], "size": sizes, "remark": HOSTILE * 5}
    pd.DataFrame(items).to_csv("items.csv", index=False)


def rows_of(path, encoding="utf-8", separator=","):
    with Path(path).open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def test_batches_show_both_records_and_never_repeat_an_open_question(sulearn):
    assert sulearn(f"{ASK} q.csv --batch 6 --show size").status == 0
    assert "12 empty rows" in sulearn(f"{ASK} q.csv --batch 6 --show size").out
    header, *rows = rows_of("q.csv")
    assert header == ["first", "second", "same", "first: size", "second: size", "exact ids"]
    assert len({frozenset(row[:2]) for row in rows}) == len(rows) == 12
    size = {row[0]: row[1] for row in rows_of("items.csv")}
    assert all(row[2:5] == ["", size[row[0]], size[row[1]]] for row in rows)


@pytest.mark.parametrize(
    ("encoding", "separator"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_what_people_typed_survives_in_their_own_dialect(sulearn, encoding, separator):
    typed = [
        "Round one",
        "Note|Same|First|Second",
        '"déjà vu, café crème\r\nprès de la fenêtre"|Yes|000|002',
        "|||",
        "=1+1|N|000|001",
        "|not sure|003|004",
    ]
    text = "".join(line.replace("|", separator) + "\r\n" for line in typed)
    Path("q.csv").write_bytes(text.encode(encoding))
    before = rows_of("q.csv", encoding, separator)
    status, out, _ = sulearn(f"{ASK} q.csv --batch 3")
    assert status == 0
    assert "2 answers: 1 same, 1 different, and 1 skipped" in out
    after = rows_of("q.csv", encoding, separator)
    assert [row[:4] for row in after[:-3]] == before
    assert all(row[:2] == ["", ""] and all(row[2:]) for row in after[-3:])


def test_a_workbook_keeps_its_notes_formulas_and_sheets(sulearn, refusal):
    sulearn(f"{ASK} q.xlsx --batch 4")
    book = openpyxl.load_workbook("q.xlsx")
    sheet = book.active
    sheet["C2"], sheet["C3"], sheet["J1"], sheet["J2"] = "yes", False, "my note", "=D2-E2"
    sheet["C2"].comment = openpyxl.comments.Comment("looked twice", "me")
    book.create_sheet("plan", 0)["A1"] = "Finish by Friday"
    book.save("q.xlsx")
    before = list(sheet.values)

    assert "2 answers: 1 same, 1 different" in sulearn(f"{ASK} q.xlsx --batch 20").out
    book = openpyxl.load_workbook("q.xlsx")
    sheet = book["questions"]
    assert list(sheet.values)[:5] == before
    assert (sheet.max_row, sheet["C2"].comment.text) == (25, "looked twice")
    assert book["plan"]["A1"].value == "Finish by Friday"
    written = [cell for row in sheet["A2:B25"] + sheet["F2:G25"] for cell in row]
    assert {cell.data_type for cell in written} == {"s"}
    assert HOSTILE[0] in {cell.value for cell in written}

    sheet["C4"] = '=IF(D4=E4, "yes", "no")'
    book.save("q.xlsx")
    assert "row 4, column 'same', has a formula with no saved" in refusal(f"{ASK} q.xlsx --batch 1")


def test_no_spreadsheet_would_run_a_records_text(sulearn):
    items = pd.read_csv("items.csv", dtype=str)
    items.assign(id="=A" + items["id"]).to_csv("items.csv", index=False)
    for _ in range(2):
        assert sulearn(f"{ASK} q.csv --batch 15").status == 0
    cells = {cell for row in rows_of("q.csv") for cell in row}
    assert {"'@SUM(1)", "two\nlines", "Łódź"} <= cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert ',"a;=1+1"' in Path("q.csv").read_text("utf-8")


def test_a_list_of_similar_pairs_gains_its_answers(sulearn):
    Path("q.csv").write_text("first,second\n000,002\n001,003")
    sulearn(f"{ASK} q.csv --batch 1")
    assert [row[2] for row in rows_of("q.csv")] == ["same", "yes", "yes", ""]


@pytest.mark.parametrize(
    ("arguments", "contents", "cause"),
    [
        ("q.csv", "first,second,same\n", "add --batch"),
        ("items.csv --batch 1", "", "would overwrite the input"),
        ("q.parquet --batch 1", "", ".csv, .tsv or .xlsx"),
        ("q.csv --batch 1 --show colour", "", "no column 'colour'"),
        ("q.csv --batch 1", "id,variety\n001,tall\n", "new file's name"),
        ("q.csv --batch 1", "first,second,same\n001,002,yse\n", "'yse' in row 2"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(refusal, arguments, contents, cause):
    Path("q.csv").write_text(contents)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal(f"{ASK} {arguments}")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_edit_made_meanwhile_is_not_overwritten():
    path, options = Path("q.csv"), ReadOptions()
    answers = AnswersFile(path, read_items(Path("items.csv"), "id", options), options)
    answers.apply([(None, Row(0, 1, SAME))])
    path.write_text(edited := path.read_text() + "002,003,no\n")
    with pytest.raises(ValueError, match="Another program has changed"):
        answers.apply([(None, Row(4, 5, SAME))])
    assert path.read_text() == edited
    answers.refresh()
    answers.apply([(None, Row(4, 5, SAME))])
    assert [row[2] for row in rows_of(path)] == ["same", "yes", "no", "yes"]
