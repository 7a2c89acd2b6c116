"""From pairs to a verdict and on to new items, by the commands that sulearn prints."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.pair_likelihood.diagnosis.accuracy import agreement

N = 600
FIT = "fit items.csv --id id --model model --output labels.csv --summary fit.json"


@pytest.fixture(autouse=True)
def rng(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return np.random.default_rng(0)


def write_items(rng, truth, name="items.csv", start=0, gap=7, **more):
    columns = gap * np.eye(5)[truth] + rng.normal(size=(len(truth), 5))
    items = pd.DataFrame(columns.round(3), start + np.arange(len(truth))).add_prefix("x")
    items.assign(**more).add_prefix("r", axis=0).to_csv(name, index_label="id")


def write_pairs(pairs, **more):
    table = pd.DataFrame(pairs, columns=["first", "second"]).map("r{}".format)
    table.assign(**more).to_csv("pairs.csv", index=False)


def random_pairs(rng, n, rows=range(N)):
    return np.array([rng.choice(rows, 2, replace=False) for _ in range(n)])


def similar_pairs(rng, by, n=200):
    pairs = random_pairs(rng, 12 * n)
    return pairs[np.equal(*by[pairs.T])][:n]


def answer(truth, name="questions.csv"):
    sheet = pd.read_csv(name, dtype=str)
    first, second = (truth[sheet[side].str[1:].astype(int)] for side in ("first", "second"))
    sheet["same"] = np.where(first == second, "yes", "no")
    sheet.to_csv(name, index=False)


@pytest.fixture
def fit(sulearn):
    def fit(options="--pairs pairs.csv"):
        outcome = sulearn(f"{FIT} {options}")
        assert outcome.status == 0, outcome.err
        summary = json.loads(Path("fit.json").read_text())
        assert f"Verdict: {summary['verdict']}." in outcome.out
        return summary | {"out": outcome.out, "said": " ".join(summary["reasons"])}

    return fit


@pytest.fixture
def follow(sulearn):
    """Answer what a summary's command asks, in a few batches."""

    def follow(summary, truth):
        command = summary["next_command"].removeprefix("sulearn ")
        assert sulearn(f"{command} --batch 80").status == 0
        answer(truth)

    return follow


def true_accuracy(truth):
    return agreement(truth, pd.read_csv("labels.csv")["label"])


@pytest.mark.parametrize(
    ("n_classes", "method"), [(3, "pair-likelihood"), (2, "su-squared")], ids=["ours", "su"]
)
def test_good_labels_are_unchecked_until_their_command_is_run(fit, follow, rng, n_classes, method):
    truth = rng.choice(3, N, p=[0.5, 0.3, 0.2]) % n_classes
    write_items(rng, truth)
    write_pairs(similar_pairs(rng, truth))
    before, pairs = fit(f"--pairs pairs.csv --method {method}"), Path("pairs.csv").read_text()
    assert (before["verdict"], before["accuracy"]) == ("unchecked", None)
    assert before["next_command"] in before["out"]

    follow(before, truth)
    after = fit(f"--pairs pairs.csv --pairs questions.csv --method {method}")
    assert Path("pairs.csv").read_text() == pairs
    assert (after["verdict"], after["n_classes"], after["n_checked"]) == ("reliable", n_classes, 40)
    assert after["accuracy"][0] <= true_accuracy(truth) <= after["accuracy"][1]
    counts = pd.read_csv("labels.csv")["label"].value_counts()
    for each in after["classes"]:
        assert (each["n_items"], each["share"]) == (counts[each["label"]], each["n_items"] / N)
        assert f"{each['n_items']} items ({each['share']:.0%})" in after["out"]


def test_pairs_made_within_sites_name_the_column_that_gives_the_site_away(fit, follow, rng):
    truth, site = rng.integers(2, size=N), rng.integers(4, size=N)
    write_items(rng, truth, gap=4, temp=(6 * site + rng.normal(size=N)).round(2))
    write_pairs(similar_pairs(rng, 2 * site + truth))
    before = fit()
    assert before["verdict"] == "unchecked"
    assert "close in 'temp'" in before["said"]
    follow(before, truth)
    after = fit("--pairs pairs.csv --pairs questions.csv")
    assert true_accuracy(truth) > 0.7 or after["verdict"] in ("unchecked", "rough")


def test_the_command_that_checks_reads_pairs_as_fit_was_told_to(fit, follow, rng):
    truth = rng.integers(2, size=N)
    write_items(rng, truth)
    pairs = random_pairs(rng, 200)
    write_pairs(pairs, verdict=np.equal(*truth[pairs.T]))
    follow(fit("--pairs pairs.csv --answer verdict"), truth)
    assert fit("--pairs pairs.csv --answer verdict --pairs questions.csv")["verdict"] == "reliable"


def test_answers_about_half_of_the_classes_are_noticed(fit, rng):
    truth = rng.integers(4, size=N)
    write_items(rng, truth)
    pairs = random_pairs(rng, 150, np.flatnonzero(truth < 2))
    write_pairs(pairs, same=np.equal(*truth[pairs.T]))
    found = fit()
    assert found["verdict"] == "unchecked"
    assert "About half of the items are unlike any answered one" in found["said"]


def test_good_labels_with_a_rare_class_are_not_condemned(fit, rng):
    truth = (np.arange(N) < 10).astype(int)
    write_items(rng, truth)
    pairs = random_pairs(rng, 300)
    write_pairs(pairs, same=np.equal(*truth[pairs.T]))
    assert fit()["verdict"] == "unchecked"
    assert true_accuracy(truth) > 0.99


def test_a_careless_person_is_named(fit, rng):
    truth = rng.integers(3, size=N)
    write_items(rng, truth)
    pairs, who = random_pairs(rng, 450), np.resize(["Ann", "Bo", "ann "], 450)
    wrong = (who == "Bo") & (rng.random(450) < 0.3)
    write_pairs(pairs, same=np.equal(*truth[pairs.T]) ^ wrong, who=who)
    rates = fit("--pairs pairs.csv --report page.html")["error_rates"]
    assert rates == pytest.approx({"Bo": wrong.sum() / 150, "Ann": 0}, abs=0.04)
    assert re.search(
        f"Bo</bdi>.*150 answers.*{rates['Bo']:.0%} wrong", Path("page.html").read_text()
    )


def test_a_summary_replaces_only_a_summary(fit, refusal, rng):
    truth = rng.integers(2, size=N)
    write_items(rng, truth)
    write_pairs(similar_pairs(rng, truth))
    assert fit() == fit()
    Path("fit.json").write_text('{"my": "notes"}')
    assert "--overwrite" in refusal(f"{FIT} --pairs pairs.csv")


def test_a_new_kind_is_unfamiliar_and_one_command_asks_about_it(sulearn, rng):
    old, new = rng.integers(3, size=N), np.repeat([3, 0, 1, 2], 100)
    truth = np.r_[old, new]
    write_items(rng, old)
    write_items(rng, new, "new.csv", start=N)

    def ask_and_fit(files):
        for _ in range(3):
            printed = sulearn(f"ask {files} --id id --pairs questions.csv --batch 20").out
            answer(truth)
        assert sulearn(re.search("sulearn (fit .*)", printed)[1]).status == 0

    ask_and_fit("items.csv")
    for _ in range(2):  # its own labels may be replaced
        outcome = sulearn("predict model.sulearn new.csv --output new-labels.csv")
    flags = pd.read_csv("new-labels.csv").iloc[:, -1].rename_axis("row") == "yes"
    assert flags.name == "unfamiliar"
    assert flags[new == 3].mean() > 0.95
    assert flags[new != 3].mean() < 0.07
    assert flags.equals(pd.read_csv("new-labels.csv")["unfamiliarity"] > 1)
    assert f"Unfamiliar: {flags.sum()} items" in outcome.out
    assert "sulearn ask OLD_ITEMS new.csv --id id" in outcome.err

    ask_and_fit("items.csv new.csv")
    assert true_accuracy(truth) > 0.97
    assert sulearn("predict model.sulearn new.csv --output new-labels.csv").err == ""


def test_no_batch_from_the_same_source_has_shifted(sulearn, rng):
    write_items(rng, truth := rng.integers(3, size=N))
    write_pairs(similar_pairs(rng, truth))
    sulearn(f"{FIT} --pairs pairs.csv")
    predict = "predict model new.csv --output new-labels.csv"
    for size in (30, 300, 30_000):
        write_items(rng, rng.integers(3, size=size), "new.csv")
        assert sulearn(predict).err == ""
    flagged = pd.read_csv("new-labels.csv")["unfamiliar"] == "yes"
    pd.read_csv("new.csv")[flagged].head(1).to_csv("new.csv", index=False)
    outcome = sulearn(predict)
    assert "Unfamiliar: 1 item" in outcome.out
    assert outcome.err == ""


def test_wrong_labels_are_kept_doubted_listed_and_held_against_their_author(fit, rng):
    truth = rng.integers(4, size=N)
    write_items(rng, truth, gap=5)
    who, is_wrong = np.resize(["Ann", "Bo"], 300), np.arange(300) % 20 == 1
    given = pd.DataFrame({"who": who, "kind": np.array(list("abcd"))[(truth[:300] + is_wrong) % 4]})
    given.add_prefix("r", axis=0).to_csv("given.csv", index_label="id")
    for _ in range(2):  # its own files may be replaced
        summary = fit("--labels given.csv --doubts doubts.csv")
    labels, doubts = pd.read_csv("labels.csv")[:300], pd.read_csv("doubts.csv")
    assert labels["label"].tolist() == given["kind"].tolist()
    assert (
        labels["confidence"][is_wrong].max() < 0.2 < 0.97 < labels["confidence"][~is_wrong].mean()
    )
    assert doubts.columns.tolist() == ["id", "label", "suggested", "chance_wrong"]
    assert set(doubts["id"][:15]) == set(labels["id"][is_wrong])
    assert doubts["suggested"][:15].tolist() == [
        "abcd"[truth[int(i[1:])]] for i in doubts["id"][:15]
    ]
    assert len(doubts) < 20
    assert summary["error_rates"] == pytest.approx({"Bo": 0.1, "Ann": 0}, abs=0.02)


def test_checks_of_0_3_count_only_while_their_table_is_unchanged(fit, rng):
    truth = rng.integers(3, size=N)
    write_items(rng, truth)
    members = np.unique(truth, return_index=True)[1]
    drawn = np.random.default_rng(19_937).permutation(N)[:40]
    pairs = np.array([(i, j) for i in drawn for j in members if i != j])
    exact = [f"#r{i} #r{j}" for i, j in pairs]
    write_pairs(pairs, same=np.equal(*truth[pairs.T]), check="yes", **{"exact ids": exact})
    assert fit()["verdict"] == "reliable"
    pd.read_csv("items.csv")[::-1].to_csv("items.csv", index=False)
    found = fit()
    assert (found["verdict"], found["accuracy"]) == ("unchecked", None)
    assert "40 older checks can't count" in found["said"]
