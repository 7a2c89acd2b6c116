"""What carries over from the training table, and which changes to it are noticed."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from sulearn.tabular.options import ReadOptions

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = {
    "two humps": lambda rng, n: rng.normal(np.where(rng.random(n) < 0.7, 20, 12), 2),
    "centred": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(3, 1, n),
    "percent": lambda rng, n: rng.uniform(0, 100, n),
    "mostly zero": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.3),
    "counts": lambda rng, n: rng.poisson(4, n) * 1.0,
}


def draw(shape="two humps", n=400, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"x": SHAPES[shape](rng, n), "noise": rng.normal(50, 5, n)})


@pytest.mark.parametrize("shape", SHAPES)
def test_another_scale_stops_but_drift_and_subgroups_pass(model_from, shape):
    model, new = model_from(draw(shape)), draw(shape, seed=1)
    for factor in (0.01, 0.1, 10, 1000):
        with pytest.raises(ValueError, match=r"'x' is on another scale.*--accept-changes"):
            model.predict(new.assign(x=new.x * factor))
    ordered = new.sort_values("x")
    drifted = [new.assign(x=new.x * 1.25), new.assign(x=new.x + new.x.std() / 2)]
    for usual in [new, *drifted, ordered[:80], ordered[:120], ordered[-40:], new[:1] * 10]:
        assert len(model.predict(usual)) == len(usual)


def test_the_least_of_whole_numbers_are_a_subgroup(model_from):
    model, new = (
        model_from(draw("percent").mul(10).round()),
        draw("percent", seed=1).mul(10).round(),
    )
    assert len(model.predict(new.nsmallest(40, "x"))) == 40
    with pytest.raises(ValueError, match="another scale"):
        model.predict(new.assign(x=new.x / 10))


def test_inches_for_centimetres_stop_unless_accepted(model_from):
    model, new = model_from(draw()), draw(seed=1) / [2.54, 1]
    with pytest.raises(ValueError, match="'x' is on another scale"):
        model.predict(new)
    with pytest.warns(UserWarning, match="'x' is on another scale"):
        assert len(model.predict(new, accept_changes=True)) == len(new)


def test_a_blank_column_or_a_percent_sign_stops(model_from):
    model, new = model_from(draw()), draw(seed=1)
    with pytest.raises(ValueError, match="'x' is blank in 400 of 400 rows"):
        model.predict(new.assign(x=None))
    with pytest.raises(ValueError, match="'x' is in '%'"):
        model.predict(new[:1].assign(x="19.5%"))
    with pytest.warns(UserWarning, match="'x' is blank"):
        model.predict(new[:1].assign(x=None))


@pytest.mark.parametrize("noise", [None, 5000])
def test_a_column_that_does_not_matter_only_warns(model_from, noise):
    with pytest.warns(UserWarning, match="'noise' is"):
        model_from(draw()).predict(draw(seed=1).assign(noise=noise))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_blocks_change_nothing_and_are_judged_together(model_from, write, suffix):
    model, new = model_from(draw()), draw(n=60, seed=1).rename_axis("id")
    new.loc[:20, "x"] = np.nan
    path = write(new.to_csv() if suffix == "csv" else new.reset_index().to_parquet(), f"a.{suffix}")
    assert len(list(model.predict_blocks(path))) > 5
    pd.testing.assert_frame_equal(model.predict(path), model.predict(new).reset_index(drop=True))


@pytest.mark.usefixtures("small_blocks")
def test_totals_and_repeats_are_found_across_blocks(model_from, write):
    model, new = model_from(draw()), draw(n=40, seed=1)
    content = new.to_csv(index_label="id")
    with pytest.raises(ValueError, match=r"row 42 .* totals"):
        model.predict(write(content + f"all,{new.x.sum()},{new.noise.sum()}\n"))
    with pytest.warns(UserWarning, match=r"'0' \(rows 2, 42\)"):
        model.predict(write(content + "0,20,50\n"))


@pytest.mark.parametrize(
    ("training", "options", "doubtful", "plain"),
    [
        (["19.068", "22.076"], {"decimal": "comma"}, "20.500", "20500"),
        (["19.068", "1.022.076"], {}, "20.500", "20500"),
        (["04/09/2024", "21/06/2024"], {}, "01/08/2024", "2024-08-01"),
        (["04/09/2024", "06/21/2024"], {}, "05/08/2024", "2024-05-08"),
    ],
)
def test_marks_and_orders_carry_over(model_from, write, training, options, doubtful, plain):
    model = model_from("id,x\na,{}\nb,{}\n".format(*training), **options)
    first, second = (model.predict(write(f"id,x\nc,{cell}\n")) for cell in (doubtful, plain))
    pd.testing.assert_frame_equal(first, second)


def test_a_file_speaks_louder_than_a_habit(model_from, write):
    model = model_from("id;x\na;1,5\nb;2,5\n")
    expected = model.predict(pd.DataFrame({"x": [1.234, 0.5]}))["probability"].tolist()
    assert model.predict(write("id;x\na;1.234\nb;0.5\n"))["probability"].tolist() == expected
    doubtful = write("id,x\na,1.234\n")
    with pytest.raises(ValueError, match="--decimal point"):
        model.predict(doubtful)
    stated = model.predict(doubtful, options=ReadOptions(decimal="point"))
    assert stated["probability"].tolist() == expected[:1]


def test_a_habit_of_commas_says_nothing_of_semicolons(model_from, write):
    with pytest.raises(ValueError, match="--decimal comma"):
        model_from("id,x\na,1.5\nb,2.5\n").predict(write("id;x\na;1,234\n"))


@pytest.mark.usefixtures("small_blocks")
def test_a_later_block_settles_the_order_of_dates(model_from, write):
    model = model_from("id,x\na,2024-01-01\nb,2024-03-01\n")
    days = pd.DataFrame({"x": pd.date_range("2024-02-01", periods=14).repeat(5)})
    path = write(days.to_csv(index_label="id", date_format="%m/%d/%Y"))
    assert model.predict(path)["probability"].equals(model.predict(days)["probability"])


def test_a_frame_may_hold_any_type(model_from):
    frame = pd.DataFrame({"x": pd.date_range("2024-02-01", periods=3), "y": [0.0, 2.0, 1.0]})
    odd = frame.assign(
        x=frame.x.dt.to_period("D"), y=pd.arrays.SparseArray(frame.y), z=[{1}, 1j, 0]
    )
    model = model_from(frame)
    pd.testing.assert_frame_equal(model.predict(odd), model.predict(frame))


def test_categories_are_matched_as_they_were_told_apart(model_from):
    loose = model_from(pd.DataFrame({"x": ["North", "south"] * 3}))
    assert loose.predict(pd.DataFrame({"x": [" NORTH", "South."]}))["label"].tolist() == [1, -1]
    strict = model_from(pd.DataFrame({"x": ["AA", "Aa", "aa"] * 3}))
    assert strict.predict(pd.DataFrame({"x": ["aa", "AA", "Aa"]}))["label"].tolist() == [-1, 1, -1]


def test_named_classes_each_get_a_probability(model_from):
    model = model_from(draw(), classes=["short", "long"])
    labels = model.predict(pd.DataFrame({"id": ["a", "b"], "x": [25, 9], "noise": 50}))
    assert list(labels) == ["id", "label", "confidence", "probability_long", "probability_short"]
    assert labels["label"].tolist() == ["long", "short"]
    assert labels["confidence"].equals(labels.iloc[:, 3:].max(axis=1))


def test_a_frames_decimals_have_no_mark_to_doubt(model_from):
    model = model_from("id;x\na;1,5\nb;2,5\n")
    exact, usual = (pd.DataFrame({"x": [kind("1.234")]}) for kind in (Decimal, float))
    pd.testing.assert_frame_equal(model.predict(exact), model.predict(usual))
