"""The whole loop in Python, and with a function that answers."""

import json
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn import Sorting
from sulearn.app.commands.main import main
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.answerer import read_reply
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.model_file import load_model

N = 400


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(truth, gap=7):
    values = gap * np.eye(5)[truth] + np.random.default_rng(0).normal(size=(len(truth), 5))
    return pd.DataFrame(values.round(3)).add_prefix("x")


def work(sorting, truth, n, who="", **options):
    for _ in range(n // 10):
        for first, second in sorting.questions(10, **options):
            sorting.answer(first, second, truth[first] == truth[second], who=who)


def fit_command(options=""):
    command = "fit items.csv --id id --pairs q.csv --model m --output labels.csv --summary s.json"
    assert main([*command.split(), "--quiet", *options.split()]) == 0
    return json.loads(Path("s.json").read_text())


def test_a_frame_is_sorted_and_the_commands_tell_the_same_story(capsys):
    truth = pd.Series(np.arange(N) % 3, 7 * np.arange(N)[::-1])
    items = table(truth.to_numpy(), gap=3.5).set_axis(truth.index)
    sorting = Sorting(items, answers="q.csv")
    assert str(sorting.progress) == "No answers yet."
    work(sorting, truth, 160, "Ann")
    result, progress = sorting.fit(), sorting.progress
    assert result.labels["id"].tolist() == result.labels.index.tolist() == truth.index.tolist()
    assert result.accuracy[0] <= agreement(truth, result.labels["label"]) <= result.accuracy[1]
    assert progress.accuracy == result.accuracy
    result.save("my.sulearn")
    assert agreement(load_model("my.sulearn").predict(items)["label"], truth) > 0.95

    items.to_csv("items.csv", index_label="id")
    summary = fit_command()
    assert (summary["verdict"], tuple(summary["accuracy"])) == (result.verdict, result.accuracy)
    pd.testing.assert_frame_equal(pd.read_csv("labels.csv"), result.labels.reset_index(drop=True))
    assert main(["ask", "items.csv", "--id=id", "--pairs=q.csv", "--batch=1"]) == 0
    assert str(progress) in capsys.readouterr().out
    assert sorting.questions(1) == [tuple(pd.read_csv("q.csv").iloc[-1, :2])]


def test_a_second_answer_replaces_the_first_and_bad_ones_are_refused():
    sorting = Sorting(
        table(np.arange(30) % 2).assign(tag=list(map("t{}".format, range(30)))), "tag"
    )
    assert sorting.questions(3) == sorting.questions(3)
    for who, same in (("Ann", True), ("Bob", None), ("Ann", False)):
        sorting.answer("t1", "t2", same, who)
    for arguments, cause in (
        (("t1", "t2", "no"), "True, False"),
        (("t1", 2, True), "no item's id"),
        (("t1", "t1", True), "itself"),
    ):
        with pytest.raises(ValueError, match=cause):
            sorting.answer(*arguments)
    assert [row[2:4] for row in sorting.answers.rows] == [(DIFFERENT, "Ann"), (UNSURE, "Bob")]
    assert not list(Path().iterdir())


def test_too_few_classes_do_not_pass_the_checks_of_finer_ones():
    sorting = Sorting(table(truth := np.arange(N) % 4), classes=2)
    work(sorting, truth, 40)
    work(sorting, truth, 40, checks_only=True)
    result = sorting.fit()
    assert result.accuracy[0] <= agreement(truth, result.chosen) <= result.accuracy[1] < 0.8


def test_copies_of_a_record_are_not_asked_about_twice():
    records = np.arange(200) % 40
    sorting = Sorting(table(np.arange(40) % 3).iloc[records].reset_index(drop=True))
    for _ in range(4):
        for first, second in sorting.questions(25):
            sorting.answer(first, second, records[first] % 3 == records[second] % 3)
    chosen = [frozenset(records[list(row.pair)]) for row in sorting.answers.rows if not row.check]
    assert len(sorting.answers.rows) == 100
    assert len(set(chosen)) == len(chosen)
    assert set(map(len, chosen)) == {2}


def test_saving_replaces_only_a_model():
    sorting = Sorting(table(truth := np.arange(60) % 2))
    work(sorting, truth, 20)
    Path("notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="not a sulearn model"):
        sorting.fit().save("notes.txt")


def test_no_advice_to_stop_goes_to_labels_that_a_guess_matches():
    truth = (np.random.default_rng(1).random(N) < 0.12).astype(int)
    sorting = Sorting(table(truth, gap=0))
    work(sorting, truth, 60)
    work(sorting, truth, 90, checks_only=True)
    assert sorting.progress.accuracy
    assert not sorting.progress.can_stop
    assert not sorting.fit().diagnosis.is_good


def test_a_rare_class_that_is_found_earns_a_good_verdict():
    truth = (np.arange(N) % 16 == 0).astype(int)
    sorting = Sorting(table(truth))
    work(sorting, truth, 40)
    work(sorting, truth, 40, checks_only=True)
    assert sorting.fit().verdict == "reliable"
    assert sorting.progress.can_stop


@pytest.mark.parametrize("order", ["first", "last", "sorted"])
def test_checks_speak_only_for_the_items_they_were_drawn_from(order):
    truth = np.r_[np.arange(N) % 3, np.full(250, 3)]
    items = table(np.where(truth == 3, 0, truth))  # the new kind looks like an old one
    old = Sorting(items[:N], answers="q.csv")
    work(old, truth, 50)
    work(old, truth, 50, checks_only=True)
    assert old.fit().verdict == "reliable"
    rows = {
        "first": np.roll(items.index, 250),
        "last": items.index,
        "sorted": items["x4"].argsort(),
    }
    result = Sorting(items.loc[rows[order]], answers="q.csv").fit()
    assert result.verdict == "unchecked"
    assert result.accuracy[0] < 0.7


def test_many_answers_by_a_rule_do_not_outvote_a_person():
    truth = np.arange(N) % 2
    items = table(truth)
    items.to_csv("items.csv", index_label="id")
    by_rule = (items["x0"] + 5 * items["x2"] > 3.5).to_numpy()
    assert agreement(truth, by_rule) < 0.8
    sorting = Sorting(items, answers="q.csv")
    work(sorting, by_rule, 250, "rule")
    work(sorting, truth, 40, "Ann")
    work(sorting, truth, 40, "Ann", checks_only=True)

    summary = fit_command()
    assert (summary["verdict"], summary["error_rates"]) == ("unchecked", {})
    assert "different stories" in " ".join(summary["reasons"])
    trusted, right = (
        fit_command("--trust ann"),
        agreement(truth, pd.read_csv("labels.csv")["label"]),
    )
    assert trusted["accuracy"][0] <= right <= trusted["accuracy"][1]
    assert right > 0.9
    assert trusted["error_rates"]["rule"] > 0.15 > trusted["error_rates"]["Ann"]


def program_that_sees(classes):
    return lambda question: np.equal(*classes[list(map(int, re.findall(r"n: (\d+)", question)))])


def test_a_person_overrules_a_program_that_always_confuses_two_classes():
    truth = np.arange(N) % 4
    sorting = Sorting(table(truth).assign(n=range(N)), display_only="n")
    sorting.ask(program_that_sees(truth.clip(1)), 200, jobs=1)
    assert (sorting.fit().accuracy, len(sorting.fit().classes)) == (None, 3)
    work(sorting, truth, 80, "Ann")
    result = sorting.fit()
    assert agreement(truth, result.chosen) > 0.95
    assert result.diagnosis.accuracy.n_checked >= 15
    assert result.people[0].name == "program"


def test_a_program_that_splits_every_class_is_found_out():
    truth = np.arange(N) % 3
    sorting = Sorting(items := table(truth).assign(n=range(N)), display_only="n")
    sorting.ask(
        program_that_sees(3 * truth + items["x4"].rank().to_numpy() * 3 // (N + 1)), 150, jobs=1
    )
    assert agreement(truth, sorting.fit().chosen) < 0.6
    work(sorting, truth, 60, "Ann")
    result = sorting.fit()
    assert result.accuracy[0] <= agreement(truth, result.chosen) > 0.9


def test_a_function_sees_only_the_displayed_columns_several_at_a_time():
    items = table(np.arange(40) % 2).assign(secret="s3cret", note="one\n\nSecond:\ntwo")
    sorting, seen, together = (
        Sorting(items, ignore=["secret"]),
        [],
        threading.Barrier(3, timeout=30),
    )

    def answerer(question):
        seen.append(question)
        together.wait()

    sorting.ask(answerer, 6, instruction="Same seller?", jobs=3)
    assert [row.verdict for row in sorting.answers.rows] == [UNSURE] * 6
    for question in seen:
        assert question.startswith("Same seller?")
        assert "s3cret" not in question
        assert question.count("\nSecond:\n") == 1


def test_a_run_of_failures_stops_and_the_same_call_finishes_the_rest():
    sorting, calls = Sorting(table(np.arange(60) % 2)), iter(range(100))

    def answerer(_):
        if (call := next(calls)) == 2 or call >= 8:
            raise ConnectionError("no credit left")
        return "yes"

    with pytest.raises(ConnectionError, match="no credit"):
        sorting.ask(answerer, 20, jobs=1)
    assert len(sorting.answers.rows) == 7
    for total in (20, 40):
        sorting.ask(lambda _: "no", 20)
        assert len({frozenset(row.pair) for row in sorting.answers.rows}) == total


@pytest.mark.parametrize(
    ("verdict", "replies"),
    [
        (SAME, ["yes", " Yes.\n", "**YES**, since", "Same", "yes—both", True, np.True_]),
        (DIFFERENT, ["No", "no, they differ", "\n\nDifferent.", False]),
        (UNSURE, ["", "Not sure", "yes/no", "n/a", "Yesterday", "I think yes", None]),
    ],
)
def test_the_first_word_is_the_answer(verdict, replies):
    assert {read_reply(reply) for reply in replies} == {verdict}
