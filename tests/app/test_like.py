"""``fit --like`` keeps the classes' names from one month to the next."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn import Sorting
from sulearn.tabular.model_file import load_model

STORED = Path(__file__).parents[1] / "tabular"
FIT = "fit items.csv --id id --pairs pairs.csv --model model --output labels.csv --summary fit.json"
LIKE = "--like model"


@pytest.fixture
def month(sulearn, tmp_path, monkeypatch):
    """Fit to so many items of each kind, and return each kind's label and the changes."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)

    def month(sizes, options="", classes=None, names=None):
        kinds = np.repeat(range(len(sizes)), sizes)
        columns = 9 * np.eye(5)[kinds] + rng.normal(size=(len(kinds), 5))
        pd.DataFrame(columns).add_prefix("x").to_csv("items.csv", index_label="id")
        truth = np.array(classes or range(5))[kinds]
        pairs = pd.DataFrame(rng.integers(len(kinds), size=(500, 2)), columns=["first", "second"])
        pairs["same"] = np.where(truth[pairs["first"]] == truth[pairs["second"]], "yes", "no")
        pairs[pairs["first"] != pairs["second"]].to_csv("pairs.csv", index=False)
        if names:
            named = pd.Series(kinds).map(names).dropna().groupby(lambda row: kinds[row]).head(5)
            named.rename("label").to_csv("names.csv", index_label="id")
        month.outcome = sulearn(f"{FIT} {options} {'--labels names.csv' if names else ''}")
        assert month.outcome.status == 0, month.outcome.err
        labels = pd.read_csv("labels.csv")["label"]
        assert (
            np.mean(
                load_model("model").predict("items.csv")["label"].astype(str) == labels.astype(str)
            )
            > 0.98
        )
        changes = json.loads(Path("fit.json").read_text())["changes"] or []
        found = labels.groupby(kinds).agg(lambda each: each.mode()[0]).to_dict()
        return found, [(each["kind"], each["old"], each["new"]) for each in changes]

    return month


def test_numbers_stay_and_that_of_a_class_that_has_gone_is_never_used_again(month):
    assert month([90, 60, 30]) == ({0: 1, 1: 2, 2: 3}, [])
    assert month([40, 90], LIKE) == ({0: 1, 1: 2}, [("gone", [3], [])])
    assert month([40, 50, 0, 90], LIKE) == ({0: 1, 1: 2, 3: 4}, [("new", [], [4])])
    assert "Changed classes:\n  new  4\n" in month.outcome.out


def test_the_larger_part_keeps_the_name_of_a_split_or_merged_class(month):
    month([70, 50, 40, 60], classes=[0, 0, 1, 2])
    found, changes = month([40, 70, 70, 40], LIKE, classes=[0, 1, 2, 2])
    assert found == {0: 4, 1: 1, 2: 3, 3: 3}
    assert [(kind, set(old), set(new)) for kind, old, new in changes] == [
        ("merged", {2, 3}, {3}),
        ("split", {1}, {1, 4}),
    ]


def test_two_classes_keep_their_signs_unless_an_option_says_otherwise(month):
    month([110, 50])
    assert month([75, 85], LIKE) == ({0: 1, 1: -1}, [])
    assert month.outcome.err == ""  # of labels that may be swapped
    assert month([110, 50], f"{LIKE} --positive-example 150")[0] == {0: -1, 1: 1}
    assert month([50, 50, 80], LIKE)[0] == {0: -1, 1: 1, 2: 2}


def test_names_stay_but_labels_given_now_win(month):
    month([50, 50, 50], names={0: "ash", 1: "elm", 2: "oak"})
    found, _ = month([40, 50, 60, 70], f"{LIKE} --report page.html", names={1: "fir"})
    assert found == {0: "ash", 1: "fir", 2: "oak", 3: "other 1"}
    found, _ = month([40, 50, 60, 70], LIKE, names={1: "ash"})
    assert found == {0: "other 2", 1: "ash", 2: "oak", 3: "other 1"}


def test_old_numbers_stand_beside_new_names(month):
    month([90, 60, 30])
    assert month([30, 60, 90], LIKE, names={1: "elm"})[0] == {0: "1", 1: "elm", 2: "3"}


def test_the_old_model_reads_its_own_columns_and_is_never_overwritten_by_labels(month, refusal):
    month([90, 60, 30])
    assert month([30, 60, 90], f"{LIKE} --ignore x0")[0] == {0: 1, 1: 2, 2: 3}
    before = Path("model").read_bytes()
    pd.read_csv("items.csv").drop(columns="x1").to_csv("items.csv", index=False)
    assert "lacks columns that the old model needs: 'x1'" in refusal(f"{FIT} {LIKE}")
    over = f"fit items.csv --id id --pairs pairs.csv {LIKE} --model new --output model --overwrite"
    assert "the input model" in refusal(over)
    assert Path("model").read_bytes() == before


def test_python_does_the_same(month):
    month([90, 60, 30])
    month([30, 60, 90], LIKE)
    sorting = Sorting(pd.read_csv("items.csv"), id="id", answers="pairs.csv")
    for like in ("model", load_model("model")):
        result = sorting.fit(like=like)
        assert result.labels["label"].tolist() == pd.read_csv("labels.csv")["label"].tolist()
        assert result.changes == []
    assert sorting.fit().labels["label"][0] == 3


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "file", ["version1/items.csv", "version2/items.parquet", "version3/items.csv"]
)
def test_a_model_of_any_format_will_do(sulearn, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items, stored = STORED / file, (STORED / file).with_name("pair-likelihood.sulearn")
    old = load_model(stored).predict(items)
    ids, labels = old.iloc[:, 0].to_numpy(), old["label"].to_numpy()
    first, second = np.triu_indices(min(len(old), 30), 1)
    same = np.where(labels[first] == labels[second], "yes", "no")
    pairs = pd.DataFrame({"first": ids[first], "second": ids[second], "same": same})
    pairs.to_csv("pairs.csv", index=False)
    options = f"--id {old.columns[0]} --pairs pairs.csv --model model --output labels.csv"
    outcome = sulearn(f"fit '{items}' {options} --like '{stored}'")
    assert outcome.status == 0, outcome.err
    assert np.mean(pd.read_csv("labels.csv")["label"] == labels) >= 0.9
