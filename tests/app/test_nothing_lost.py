"""Answers stay with their records, options with their commands, and private columns at home."""

import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from sulearn.app.commands.arguments import parse_arguments
from sulearn.sorting.evidence import Evidence
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.known.answers import GONE, read_answers
from sulearn.tabular.known.collect import read_known
from sulearn.tabular.options import ReadOptions

ASK = "ask items.csv --id id --pairs"
IDS = ["1.10", "1.1", "010", "10", "1e5", "100000", "1-2", "Łódź", "=A1", "a b"]
IDS += [str(4006381333931 + 7 * n) for n in range(20)]


@pytest.fixture(autouse=True)
def items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, n = np.random.default_rng(0), len(IDS)
    frame = pd.DataFrame(
        {
            "id": IDS,
            "size": rng.normal(np.arange(n) % 2 * 9 + 20).round(3),
            "sown": np.datetime64("2024-01-01") + rng.integers(300, size=n),
            "shop": ["Zoë Quist", *rng.choice(["café", "kiosk"], n - 1)],
            "email": [f"person{k}@example.org" for k in range(n)],
            "salary": rng.integers(70_000, 80_000, n),
        }
    )
    frame.to_csv("items.csv", index=False)
    return frame


@pytest.fixture
def sheet(sulearn):
    """Fill in a sheet that has every item in it."""
    sulearn(f"{ASK} q.csv --batch 200")
    sheet = pd.read_csv("q.csv", dtype=str, keep_default_na=False)
    first, second = pairs_in("q.csv").T
    sheet["same"] = np.where(first % 2 == second % 2, "yes", "no")
    sheet.to_csv("q.csv", index=False)
    return sheet


def answers_in(name):
    items = read_items(Path("items.csv"), "id", ReadOptions())
    return read_answers(Path(name), items, ReadOptions())


def pairs_in(name):
    return answers_in(name).pairs


def as_a_spreadsheet_saves(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return f"{pd.Timestamp(text):%m/%d/%y}"
    if re.fullmatch(r"[\d.]+(e\d)?", text):
        return f"{float(text):.6G}"
    return {"1-2": "2-Jan"}.get(text, text).encode().decode("latin-1")


def test_answers_survive_a_spreadsheet_that_rewrites_every_cell(sheet, sulearn):
    before = pairs_in("q.csv")
    sheet.map(as_a_spreadsheet_saves).to_csv("q.csv", index=False, sep=";")
    with pytest.warns(UserWarning, match="'2-Jan' as '1-2'"):
        np.testing.assert_array_equal(pairs_in("q.csv"), before)
    assert "holds 200 answers" in sulearn(f"{ASK} q.csv --batch 1").out


def test_without_exact_ids_the_values_tell_whose_a_rounded_id_was(sheet):
    before = pairs_in("q.csv")
    numeric = ~np.isin(before, [6, 7]).any(axis=1)
    sheet[numeric].drop(columns="exact ids").map(as_a_spreadsheet_saves).to_csv(
        "q.csv", index=False
    )
    np.testing.assert_array_equal(pairs_in("q.csv"), before[numeric])


def test_an_id_that_a_person_retyped_counts(sheet):
    sheet.loc[0, ["first", "second"]] = ["a b", "1-2"]
    sheet.to_csv("q.csv", index=False)
    assert pairs_in("q.csv")[0].tolist() == [9, 6]


@pytest.mark.parametrize("change", ["shuffled", "two swapped", "other records"])
@pytest.mark.parametrize(
    "command", [f"{ASK} q.csv --batch 1", "fit items.csv --id id --pairs q.csv --model m"]
)
def test_ids_that_were_made_again_stop_both_commands(items, sheet, refusal, change, command):
    changed = {
        "shuffled": items.assign(id=IDS[1:] + IDS[:1]),
        "two swapped": items.assign(id=[*IDS[:-2], IDS[-1], IDS[-2]]),
        "other records": items.assign(size=-items["size"], sown="2020-01-01", salary=5),
    }[change]
    changed.to_csv("items.csv", index=False)
    assert "shows other records than items.csv" in refusal(command)


def test_corrected_values_and_new_rows_keep_their_answers(items, sheet):
    before = pairs_in("q.csv")
    items.loc[3, "size"] = 99
    items.assign(shop=items["shop"].str.upper(), salary=items["salary"] / 1000)[::-1].to_csv(
        "items.csv", index=False
    )
    np.testing.assert_array_equal(pairs_in("q.csv"), len(IDS) - 1 - before)


def test_a_deleted_item_takes_only_its_own_answers(items, sheet, sulearn, refusal):
    gone = (pairs_in("q.csv") == 2).any(axis=1)
    items.drop(2).to_csv("items.csv", index=False)
    sheet.replace("010", "10").to_csv("q.csv", index=False)  # which is another item's id
    with pytest.warns(UserWarning, match="ids that are not in items.csv: '010'"):
        np.testing.assert_array_equal(answers_in("q.csv").verdicts == GONE, gone)
    assert f"holds {np.sum(~gone)} answers" in sulearn(f"{ASK} q.csv --batch 3").out
    assert len(pd.read_csv("q.csv")) == 203

    Path("names.csv").write_text("id,class\n1.10,even\n1.1,odd\n010,even\n")
    fit = "fit items.csv --id id --pairs q.csv --labels names.csv --model m"
    assert "add --skip-unknown" in sulearn(fit).err
    assert "Read 2 labels" in sulearn(f"{fit} --skip-unknown").out


def test_a_workbook_changes_only_where_the_questions_go(sulearn):
    with xlsxwriter.Workbook("q.xlsx") as book:
        sums, sheet = book.add_worksheet("sums"), book.add_worksheet("answers")
        sums.write_formula("A1", "=6*7", None, 42)
        sums.insert_textbox("C3", "a shape")
        sheet.set_column("A:Z", 12)
        sheet.write_row("A1", ["first", "second", "same"])
        sheet.write_row("A2", ["010", "1e5"])
        sheet.write_formula("C2", '=IF(sums!A1=42,"yes","no")', None, "yes")

    def parts():
        with zipfile.ZipFile("q.xlsx") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    before = parts()
    assert "holds 1 answer: 1 same" in sulearn(f"{ASK} q.xlsx --batch 5").out
    changed = {name for name, content in parts().items() if content != before.get(name)}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/styles.xml", "xl/workbook.xml"}
    values = openpyxl.load_workbook("q.xlsx", data_only=True)
    assert (values["sums"]["A1"].value, values["answers"]["C2"].value) == (42, "yes")
    assert len(pairs_in("q.xlsx")) == values["answers"].max_row - 1 == 6


def test_formulas_with_no_saved_value_are_no_gaps(items, sulearn, refusal):
    items.drop(8).assign(net="=B2-1").to_excel("items.xlsx", index=False, engine="openpyxl")
    ask = "ask items.xlsx --id id --pairs q.csv --batch 1"
    assert "row 2, column 'net', has a formula with no saved value" in refusal(ask)
    assert sulearn(f"{ask} --ignore net").status == 0


@pytest.mark.parametrize("lock", ["~$q.xlsx", ".~lock.q.xlsx#"])
def test_a_sheet_that_is_open_is_left_alone(sulearn, refusal, lock):
    sulearn(f"{ASK} q.xlsx --batch 1")
    Path(lock).touch()
    assert "is open in a spreadsheet" in refusal(f"{ASK} q.xlsx --batch 1")
    assert len(pairs_in("q.xlsx")) == 1


def test_every_file_of_pairs_counts(sheet, sulearn):
    sheet[:150].to_csv("a.csv", index=False)
    sheet[150:].to_csv("b.csv", index=False)
    items = read_items(Path("items.csv"), "id", ReadOptions())
    files = "--pairs a.csv --pairs b.csv --pairs ./a.csv"
    parts = parse_arguments(shlex.split(f"fit items.csv --id id --model m {files}")).pairs
    joined, whole = (Evidence.of(read_known(items, paths)) for paths in (parts, [Path("q.csv")]))
    assert sorted(joined.rows) == sorted(whole.rows)


@pytest.mark.parametrize("command", ["fit items.csv", "ask items.csv", "predict m items.csv"])
def test_no_repeated_option_replaces_the_first(sulearn, refusal, command):
    usage = sulearn(f"{command} --help").out
    adding = {"--positive-example", "--pairs"}
    singles = set(re.findall(r"^  (--[a-z-]+) [A-Z.a-z]+(?:  |$)", usage, re.MULTILINE)) - adding
    assert len(singles) > 6
    for flag in singles:
        values = ("0.2", "0.3") if flag == "--prior" else ("2", "3")
        assert "given twice" in refusal(f"{command} {flag} {values[0]} {flag} {values[1]}")


def test_the_printed_command_carries_every_option_that_both_commands_have(sheet, sulearn):
    Path("labels.csv").write_text("id,class\n1.10,even\n1.1,odd\n")
    options = (
        "--labels labels.csv --ignore salary sown --display-only email --categorical shop "
        "--missing=-x --missing 'not known' --decimal point --pairs-encoding utf-8 --skip-unknown"
    )
    out = sulearn(f"{ASK} q.csv --batch 1 {options}").out
    printed = re.search("To label the items: sulearn (.*)", out)[1]
    asked, fitted = (
        vars(parse_arguments(shlex.split(c))) for c in (f"{ASK} q.csv {options}", printed)
    )
    shared = asked.keys() & fitted.keys() - {"command", "given", "pairs"}
    assert {name: fitted[name] for name in shared} == {name: asked[name] for name in shared}
    assert sulearn(printed).status == 0


def test_a_column_is_shown_only_if_it_is_used_or_asked_for(sheet, sulearn):
    sulearn(f"{ASK} new.csv --batch 5 --ignore salary")
    assert "salary" not in Path("new.csv").read_text()
    sulearn(f"{ASK} new.csv --batch 5 --display-only salary --show size")
    assert "first: salary" in Path("new.csv").read_text()

    fit = "fit items.csv --id id --pairs q.csv --model m --report page.html"
    sulearn(fit)
    assert "@example.org" not in Path("page.html").read_text()
    assert b"kiosk" in Path("m").read_bytes()
    assert b"Quist" not in Path("m").read_bytes()
    sulearn(f"{fit} --display-only email salary")
    assert "@example.org" in Path("page.html").read_text()
    assert b"salary" not in Path("m").read_bytes()
