import numpy as np
import pandas as pd
import pytest
from babel.numbers import format_decimal

from sulearn.errors import UnusableDataError
from sulearn.experiments.data import read_table
from sulearn.features.cells import as_days
from sulearn.tabular import limits


def values(items):
    """The column x, with dates as a spreadsheet's serial numbers."""
    column = items.frame["x"]
    return column.to_numpy() if column.dtype == float else as_days(column)


def table(cells, other=None, separator=";"):
    """A table of an id, the column x and a column that is always usable."""
    other = other or [f"kind {i % 2}" for i in range(len(cells))]
    rows = [("id", "x", "other"), *zip(range(len(cells)), cells, other, strict=True)]
    return "".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1e3", "-.5", "+2."], [1000, -0.5, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1'234.5", "12,34,567.5"], [1234.5, 1234567.5]),
        (["(1.5)", "2.5-", "\N{MINUS SIGN}3", "１２"], [-1.5, -2.5, -3, 12]),
        (["$1,200.00", "-$3.50", "($2)", "0"], [1200, -3.5, -2, 0]),
        (["12,5 %", "50 %"], [0.125, 0.5]),
        (["7 kg", "8.5kg"], [7, 8.5]),
        (["1", "", "N/A", "?", "#N/A"], [1, np.nan, np.nan, np.nan, np.nan]),
        (["1/2/2024", "1/31/2024"], [45293, 45322]),
        (["1/2/2024", "31/1/2024"], [45323, 45322]),
        (["01.02.2024", "02.02.2024"], [45323, 45324]),
        (["31 Jan 2024", "Feb 1, 2024", "2-Feb-24", "2024/02/03"], [45322, 45323, 45324, 45325]),
        (["2024-01-31T14:00:00+02:00", "1/31/2024 6:00 PM"], [45322.5, 45322.75]),
    ],
)
def test_quantities(items_from, cells, expected):
    np.testing.assert_array_equal(values(items_from(table(cells))), expected)


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH", "sv_SE", "en_IN", "pt_BR"])
def test_numbers_as_locales_write_them(items_from, locale):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=60) * 10.0 ** rng.integers(8, size=60)).round(3)
    cells = [format_decimal(number, locale=locale) for number in numbers]
    np.testing.assert_array_equal(values(items_from(table(cells))), numbers)


@pytest.mark.parametrize(
    ("cells", "telling", "option", "expected"),
    [
        (["1.234", "5"], ["0,5", "1"], {"decimal": "comma"}, [1234, 5]),
        (["1,234", "5"], ["0,5", "1"], {"decimal": "comma"}, [1.234, 5]),
        (["1,234", "5"], ["0.5", "1"], {"decimal": "point"}, [1234, 5]),
        (["1/2/2024", "1/1/2024"], ["30/1/2024", ""], {"date_order": "day-first"}, [45323, 45292]),
    ],
)
def test_ambiguity_is_settled_by_the_table_or_an_option(
    items_from, cells, telling, option, expected
):
    flag = "--" + next(iter(option)).replace("_", "-")
    with pytest.raises(ValueError, match=f"row 2, column 'x': '{cells[0]}'.*{flag}"):
        items_from(table(cells))
    assert values(items_from(table(cells), **option)).tolist() == expected
    assert values(items_from(table(cells, telling))).tolist() == expected


def test_a_point_between_commas_is_a_decimal_point(items_from):
    assert values(items_from(table(["1.234", "5"], separator=",")))[0] == 1.234


@pytest.mark.parametrize("stray", ["unknown", "about 3", "12k", "#DIV/0!", "inf", "1e999", "1,5"])
@pytest.mark.parametrize("numbers", [["0.5", "1.5"] * 15, [f"{i}.5" for i in range(30)]])
def test_a_stray_word_never_makes_numbers_categories(items_from, numbers, stray):
    with pytest.raises(ValueError, match=r"row 32, column 'x'.*--missing.*--categorical"):
        items_from(table([*numbers, stray]))


def test_a_stray_word_may_outnumber_the_numbers(items_from):
    with pytest.raises(ValueError, match="'unknown' is not a number"):
        items_from(table(["1", "2", "3"] + ["unknown"] * 20))


def test_options_settle_a_stray_word(items_from):
    content = table(["1", "2", "Many", "-999"])
    gaps = items_from(content, missing=("many", "-999"))
    np.testing.assert_array_equal(values(gaps), [1, 2, np.nan, np.nan])
    forced = items_from(content, categorical=["X"]).frame["x"]
    assert forced.cat.categories.tolist() == ["-999", "1", "2", "Many"]
    assert items_from(content, ignore=["x"]).left_out == {"x": "ignored, as asked"}


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "1st", "2nd", "3rd"] * 3,
        ["NA", "EU", ""] * 3,
        ["0", "a", "b"] * 3,
        ["AA", "Aa", "aa"] * 3,
        [f"A remark on {i}." for i in range(40)],
        [f"PC {i}" if i % 3 == 0 else f"{i * i}" for i in range(40)],
    ],
)
def test_text_stays_as_it_is(items_from, cells):
    assert items_from(table(cells)).frame["x"].fillna("").tolist() == cells


def test_spellings_that_differ_in_case_are_merged_aloud(items_from):
    content = table(["mA", "MA", "mA", "kA"])
    with pytest.warns(UserWarning, match=r"'MA' as 'mA'.*--match-case"):
        assert items_from(content).frame["x"].tolist() == ["mA", "mA", "mA", "kA"]
    assert items_from(content, match_case=["x"]).frame["x"].nunique() == 3


def test_an_empty_column_is_left_out(items_from):
    items = items_from(table(["", "n/a"] * 20))
    assert (items.left_out, list(items.frame)) == ({"x": "it is empty"}, ["other"])


def test_parquet_columns_keep_their_types(items_from):
    frame = pd.DataFrame(
        {
            "postcode": pd.Categorical(["01", "02", None]),
            "count": pd.array([2**40, None, 3], "Int64"),
            "seen": pd.to_datetime(["2024-01-31 14:00+02:00", None, "1500-01-01 00:00+02:00"]),
        }
    )
    typed = items_from(frame.rename_axis("id").reset_index().to_parquet(), "t.parquet").frame
    assert typed["postcode"].cat.categories.tolist() == ["01", "02"]
    np.testing.assert_array_equal(typed["count"], [2**40, np.nan, 3])
    assert typed["seen"].dropna().astype(str).tolist() == [
        "2024-01-31 12:00:00",
        "1499-12-31 22:00:00",
    ]


def test_a_list_column_is_a_vector(items_from):
    frame = pd.DataFrame({"x": [[1.0, 2.0], None, [3.0, 4.0]], "id": list("abc")})
    items = items_from(frame.to_parquet(), "t.parquet")
    assert [v if v is None else list(v) for v in items.frame["x"]] == frame["x"].tolist()
    assert items.shown([2, 1])["x"].tolist() == ["[2 numbers]", ""]


def test_limits_on_columns_and_rows(items_from):
    with pytest.raises(UnusableDataError, match=r"columns.* 2,000"):
        items_from("id" + ",x" * 2000 + "\na" + ",1" * 2000 + "\n", separator=",")
    with pytest.raises(UnusableDataError, match=r"rows.* 2,000,000"):
        items_from("id,x\n" + "a,1\n" * 2_000_001)


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_CELL_BYTES"])
def test_other_limits(items_from, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UnusableDataError, match=r"limit of 2\b"):
        items_from(table(["1", "5"]))


def test_labelled_table(write):
    rows = [f"{i};{i % 3 or ''};{'aB'[i % 2]};note {i};0;{'no' if i else ''}" for i in range(12)]
    path = write("\n".join(["key;x;kind;remark;zero;Class", *rows]))
    labelled = read_table.read(path, {"target": "class"})
    np.testing.assert_array_equal(labelled.features[:2], [[np.nan, 1, 0, 0], [1, 0, 1, 0]])
    assert labelled.classes[:2].tolist() == ["", "no"]
    assert labelled.left_out == ["key", "remark"]


def test_labelled_numbers_without_a_header_are_read_exactly(tmp_path):
    numbers = np.random.default_rng(0).normal(size=(50, 4))
    numbers[:, 0] = numbers[:, 0] > 0
    np.savetxt(tmp_path / "data.csv.gz", numbers, delimiter=",")
    labelled = read_table.read(tmp_path / "data.csv.gz", {"target": "0", "header": False})
    np.testing.assert_array_equal(labelled.features, numbers[:, 1:])
    np.testing.assert_array_equal(labelled.classes.astype(float), numbers[:, 0])


@pytest.mark.parametrize("cells", [["1.5", "-999.0"], ["1,50", "-999,00"]])
def test_a_number_that_marks_gaps_may_have_decimals(items_from, cells):
    np.testing.assert_array_equal(values(items_from(table(cells), missing=["-999"])), [1.5, np.nan])
