"""Fit from each kind of supervision and column, on items of three planted classes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from sulearn.tabular.model_file import load_model

N = 180
NAMES = np.array(["oak", "ash", "elm"])
TRUTH = np.repeat([0, 1, 2], [90, 54, 36])
IDS = np.array([f"t{i}" for i in range(N)])
FIT = "fit items.csv --id id --model model --output out.csv"


@pytest.fixture(autouse=True)
def rng(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    write("items.csv", id=IDS, **dict(zip("xy", planted(rng).T, strict=True)))
    write_pairs(rng)
    return rng


def planted(rng):
    return np.array([[0, 0], [6, 0], [0, 6]])[TRUTH] + rng.normal(size=(N, 2))


def write(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)


def write_pairs(rng, by=TRUTH):
    pairs = rng.integers(N, size=(2_000, 2))
    first, second = IDS[pairs[by[pairs[:, 0]] == by[pairs[:, 1]]][:150].T]
    write("pairs.csv", first=first, second=second)


def agreement():
    return adjusted_rand_score(TRUTH, pd.read_csv("out.csv")["label"])


def test_the_classes_are_found_and_numbered_by_size(sulearn):
    assert "3, as found" in sulearn(f"{FIT} --pairs pairs.csv").out
    out = pd.read_csv("out.csv")
    assert list(out) == ["id", "label", "confidence", *(f"probability_{k}" for k in (1, 2, 3))]
    assert np.mean(out["label"] == 1 + TRUTH) > 0.97


def test_examples_name_one_of_three_classes(sulearn):
    sulearn(f"{FIT} --pairs pairs.csv --positive-example t170 --positive-example t171")
    assert np.mean(pd.read_csv("out.csv")["label"] == np.array([2, 3, 1])[TRUTH]) > 0.97


def test_their_number_can_be_fixed(sulearn):
    sulearn(f"{FIT} --pairs pairs.csv --classes 2")
    assert list(pd.read_csv("out.csv")) == ["id", "label", "probability"]


def test_both_answers_are_used_and_a_wrong_one_is_pointed_out(sulearn, rng):
    first, second = np.column_stack([[0, 100], rng.integers(N, size=(2, 250))])
    verdict = np.where(TRUTH[first] == TRUTH[second], "Yes", "no").astype(object)
    verdict[:3] = "yes", "unsure", ""
    write("pairs.csv", a=IDS[first], b=IDS[second], verdict=verdict)
    out = sulearn(f"{FIT} --pairs pairs.csv --answer verdict --check").out
    assert agreement() > 0.95
    for phrase in (
        "1 unsure answer",
        "1 blank answer",
        "'t0' and 't100'  called alike",
        "held-out",
    ):
        assert phrase in out


def test_groups_teach_and_labels_name(sulearn, rng):
    write("groups.csv", id=IDS[::2], group=np.arange(N // 2) // 3)
    write("labels.csv", id=IDS[[1, 3, 101, 103, 171, 173]], species=NAMES.repeat(2))
    assert sulearn(f"{FIT} --groups groups.csv --labels labels.csv").status == 0
    for labelled in (pd.read_csv("out.csv"), load_model("model").predict("items.csv")):
        assert np.mean(labelled["label"] == NAMES[TRUTH]) > 0.97


def test_the_output_judges_an_item_by_its_pairs_too(sulearn):
    items = pd.read_csv("items.csv")
    items.loc[0, ["x", "y"]] = 5.5, 0.0  # an oak that looks like an ash
    items.to_csv("items.csv", index=False)
    with Path("pairs.csv").open("a") as pairs:
        pairs.writelines(f"t0,t{i}\n" for i in range(1, 5))
    sulearn(f"{FIT} --pairs pairs.csv")
    assert pd.read_csv("out.csv")["label"][0] == 1
    assert load_model("model").predict("items.csv")["label"][0] == 2


def test_a_column_that_every_pair_shares_is_reported_even_when_quiet(sulearn, rng):
    site = np.arange(N) % 2
    items = pd.read_csv("items.csv").assign(**{"field site": np.array(["east", "west"])[site]})
    items.to_csv("items.csv", index=False)
    write_pairs(rng, by=2 * TRUTH + site)
    warning = sulearn(f"{FIT} --pairs pairs.csv --quiet").err
    assert "Every pair shares its 'field site'" in warning
    assert "--ignore 'field site'" in warning
    assert sulearn(f"{FIT} --pairs pairs.csv --quiet --ignore 'field site'").err == ""
    assert agreement() > 0.95


def test_equal_classes_may_be_swapped(sulearn, rng):
    side = np.arange(N) % 2
    write("items.csv", id=IDS, x=6 * side + rng.normal(size=N))
    write_pairs(rng, by=side)
    assert "much the same size" in sulearn(f"{FIT} --pairs pairs.csv").err


def test_prose_is_learned_from_and_not_stored(sulearn, rng):
    topics = [
        "acorn lobed tannin barrel sturdy gall",
        "keys pinnate dieback handle springy buds",
        "beetle serrated hedgerow coffin suckers wych",
    ]

    def notes():
        return ["seen with " + " ".join(rng.choice(topics[k].split(), 5)) for k in TRUTH]

    write("items.csv", id=IDS, note=notes(), code=[f"K{i}Z" for i in rng.permutation(N)])
    write("new.csv", id=IDS, note=notes())
    out = sulearn(f"{FIT} --pairs pairs.csv").out
    assert "note  text" in out
    assert "code  left out: names or codes" in out
    assert "tannin" not in str(load_model("model").encoder.to_state()[0])
    assert sulearn("predict model new.csv --output out.csv").status == 0
    assert agreement() > 0.95


def test_a_wide_table_gets_a_summary_of_ordinary_length(sulearn, rng):
    wide = pd.DataFrame(planted(rng) @ rng.normal(size=(2, 60))).add_prefix("e")
    wide.assign(id=IDS, flat=1).to_csv("items.csv", index=False)
    out = sulearn(f"{FIT} --pairs pairs.csv").out
    assert len(out.splitlines()) < 30
    assert "60 columns  number ('e0'," in out
    assert "left out: it is the same in every row ('flat')" in out


@pytest.mark.parametrize("more", ["", "--labels pairs-piles.csv", "--labels mine.csv"])
def test_the_piles_beside_the_pairs_are_read(sulearn, more):
    write("pairs-piles.csv", id=IDS[[0, 100, 170]], label=NAMES)
    write("mine.csv", id=["t1"], label=["oak"])
    said = sulearn(f"{FIT} --pairs pairs.csv {more}").out
    assert said.count("from pairs-piles.csv") == 1
    assert ("from mine.csv" in said) == ("mine" in more)
    assert np.mean(pd.read_csv("out.csv")["label"] == NAMES[TRUTH]) > 0.97


@pytest.mark.parametrize(
    ("item", "name", "cause"),
    [
        ("t0", "ash", "'t0' is 'ash' in mine.csv, but 'pile 1' in pairs-piles.csv"),
        ("t1", "oak", "mine.csv has 'oak', and pairs-piles.csv has"),
        ("t170", "pile 1", "each have a 'pile 1'"),
    ],
)
def test_labels_at_odds_with_the_piles_are_refused(refusal, item, name, cause):
    write("pairs-piles.csv", id=["t0", "t100"], label=["pile 1", "ash"])
    write("mine.csv", id=[item], label=[name])
    assert cause in refusal(f"{FIT} --pairs pairs.csv --labels mine.csv")


def test_the_piles_are_never_written_over(refusal):
    write("pairs-piles.csv", id=IDS[[0, 100, 170]], label=NAMES)
    command = FIT.replace("out.csv", "pairs-piles.csv --overwrite --pairs pairs.csv")
    assert "overwrite the input" in refusal(command)
