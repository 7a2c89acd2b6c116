import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.tabular.model_file import load_model

FIT = "fit items.csv --pairs pairs.csv --id tag --model new"

pytestmark = pytest.mark.usefixtures("example")


def read(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def is_tall():
    return (read("answers.csv")["variety"] == "tall").to_numpy()[: len(read("items.csv"))]


def shortest_and_tallest():
    items = read("items.csv")
    heights = items["height_cm"].astype(float)
    return items["tag"][heights.idxmin()], items["tag"][heights.idxmax()]


@pytest.fixture
def fit(sulearn):
    """Fit with some options, and return the items' predictions."""

    def fit(options=""):
        outcome = sulearn(f"{FIT} --quiet {options}")
        assert (outcome.status, outcome.out) == (0, ""), outcome.err
        return load_model("new").predict("items.csv")

    return fit


def test_the_larger_class_is_found():
    assert np.mean((read("labels.csv")["label"] == "1") == is_tall()) > 0.9


def test_the_same_data_in_another_form_gives_the_same_model(sulearn):
    items = pd.read_csv("items.csv", dtype={"tag": str}).iloc[:, ::-1]
    text = "Seedlings\r\n" + items.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    Path("items.csv").write_bytes(text.encode("utf-16"))
    pairs = read("pairs.csv").iloc[::-1, ::-1].to_csv(index=False, header=False, sep="\t")
    Path("pairs.csv").write_text(pairs + pairs.splitlines()[0] + "\n001\t001\n002\t002\n")
    assert "1 repeated pair, 2 self-pairs" in sulearn(FIT).out
    new, old = (load_model(name).predict("new_items.csv") for name in ("new", "model"))
    pd.testing.assert_frame_equal(new, old, check_exact=True)


def test_the_same_files_give_the_same_bytes(fit):
    fit()
    assert Path("new").read_bytes() == Path("model").read_bytes()


def test_pairs_may_chain_into_one_group_for_each_class(fit):
    tags, tall = read("items.csv")["tag"].to_numpy(), is_tall()
    chains = [tags[tall][:126], tags[~tall][:26]]
    links = np.vstack([np.column_stack([chain[:-1], chain[1:]]) for chain in chains])
    pd.DataFrame(links).to_csv("pairs.csv", index=False, header=False)
    assert np.mean((fit()["label"] == 1) == tall) > 0.9


def test_a_positive_example_names_the_class(fit):
    dwarf, _ = shortest_and_tallest()
    default = load_model("model").predict("items.csv")
    flipped = fit(f"--positive-example {dwarf}")
    assert np.abs(flipped["probability"] + default["probability"] - 1).mean() < 0.03


def test_an_untypical_example_is_doubted_and_can_be_outvoted(sulearn):
    dwarfs = pd.read_csv("labels.csv", dtype={"tag": str})[~is_tall()].sort_values("probability")
    unpaired = dwarfs["tag"][~dwarfs["tag"].isin(read("pairs.csv").to_numpy().ravel())]
    *typical, untypical = (f"--positive-example {tag}" for tag in unpaired.iloc[[0, 1, 2, -1]])
    assert "the labels may be swapped" in sulearn(f"{FIT} --quiet {untypical}").err
    assert sulearn(f"{FIT} --quiet --output labels.csv {untypical} {' '.join(typical)}").err == ""
    assert np.mean((read("labels.csv")["label"] == "1") == ~is_tall()) > 0.9


def test_a_known_prior_is_the_mean_probability(fit):
    predictions = fit("--prior 25% --output labels.csv")
    assert np.mean((read("labels.csv")["label"] == "1") == ~is_tall()) > 0.9
    assert predictions["probability"].mean() == pytest.approx(0.25)
    assert np.mean((predictions["label"] == 1) == ~is_tall()) > 0.9


def test_an_example_that_contradicts_the_prior_is_refused(refusal):
    dwarf, _ = shortest_and_tallest()
    assert "you may mean 0.3" in refusal(f"{FIT} --prior 0.7 --positive-example {dwarf}")
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("options", "tall_is_positive"),
    [
        ("--method su-squared", True),
        ("--method su-squared --positive-example {dwarf}", False),
        ("--method su-logistic --prior 0.3", False),
        ("--method su-double-hinge --prior 0.7", True),
    ],
)
def test_su_losses(fit, options, tall_is_positive):
    predictions = fit(options.format(dwarf=shortest_and_tallest()[0]))
    right = (predictions["label"] == 1) == (is_tall() == tall_is_positive)
    assert right.mean() > 0.75
    confidence = np.maximum(predictions["probability"], 1 - predictions["probability"])
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.15)


def test_random_pairs_are_reported(sulearn):
    tags = np.random.default_rng(0).permutation(read("items.csv")["tag"].to_numpy())
    pd.DataFrame(tags.reshape(-1, 2)).to_csv("pairs.csv", index=False, header=False)
    outcome = sulearn(FIT)
    assert "no evidence of signal" in outcome.out
    assert "sulearn: warning:" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--id name", "column 'name'"),
        ("--pairs absent.csv", "absent.csv: No such file"),
        ("--pairs .", "Is a directory"),
        ("--pairs answers.csv", "--labels"),
        ("--ignore colour", "no column 'colour'"),
        ("--positive-example 7", "'7' is not in items.csv"),
        ("--prior 1.5", "between 0 and 1"),
        ("--method su-squared --prior 0.5", "equal size"),
        ("--method su-squared --pairing pick-a-row", "default method"),
        ("--method su-squared --labels some.csv", "cannot use labels"),
        ("--classes 501", "the limit is 500"),
        ("--classes 1", "2 or more"),
        ("--classes 3 --prior 0.3", "--prior is for two classes"),
        ("--labels some.csv --positive-example 001", "--labels, or a file of piles"),
        ("--text-model some/model", "Name the column with --text"),
        ("--output new", "name one file"),
        ("--output answers.csv", "--overwrite"),
        ("--report some.csv --labels some.csv", "would overwrite the input"),
        ("--method forest", "invalid choice"),
        ("--encoding klingon", "--encoding"),
        ("--model absent/new", "no folder"),
        ("--model .", "not an ordinary file"),
    ],
)
def test_mistakes(refusal, options, message):
    read("answers.csv").head(9).to_csv("some.csv", index=False)
    others = re.sub(rf" {options.split()[0]} \S+", "", FIT)
    assert message in refusal(f"{others} {options}")
    assert not Path("new").exists()


def test_too_few_pairs(refusal):
    Path("pairs.csv").write_text("001,002\n")
    assert "pairs" in refusal(FIT)
