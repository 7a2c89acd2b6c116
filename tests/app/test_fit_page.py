"""The page of ``sulearn fit --report``."""

import html
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.app.fit_page.item_map import choose_items, lay_out
from sulearn.app.fit_page.page import write_fit_page
from sulearn.pair_likelihood.diagnosis.accuracy import Accuracy
from sulearn.pair_likelihood.diagnosis.report import DoubtfulAnswer, DoubtfulLabel
from sulearn.pair_likelihood.diagnosis.shared_columns import SharedColumn
from sulearn.sorting.collection import Collection
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.fitting.fit import fit_table
from sulearn.sorting.fitting.request import Request
from sulearn.sorting.fitting.verdict import next_steps, reasons
from sulearn.sorting.piles import Pile
from sulearn.sorting.progress import Measurement, advise
from sulearn.sorting.rows import Row
from sulearn.tabular.known.answers import SAME

TAG = '<img src=x onerror="alert(1)">'
TRUTH = np.arange(120) % 3


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "items.csv"
    rng = np.random.default_rng(0)
    table = {
        "id": [f"{TAG}{i}" for i in range(120)],
        TAG: rng.normal(10 * TRUTH).round(2),
        "shade": rng.choice([TAG, "plain"], 120),
    }
    pd.DataFrame(table).to_csv(path, index=False)
    return Collection(path, "id")


def fit_on(items, truth, labels=None):
    pairs = np.random.default_rng(0).integers(120, size=(600, 2))
    same = pairs[np.equal(*truth[pairs.T]) & np.not_equal(*pairs.T)]
    rows = [Row(*pair, SAME, TAG) for pair in same.tolist()]
    return fit_table(items, Evidence(rows, labels or {}), Request())


def measured(low, high, n_checked, unknown=0, maybe_split=0, beats_a_guess=1, halves=()):
    each = defaultdict(lambda: (low, high))
    middle = (low + high) / 2
    return Accuracy(
        low, high, middle, n_checked, 0, unknown, maybe_split, beats_a_guess, each, each, halves
    )


@pytest.fixture(scope="module")
def fit(items):
    return fit_on(items, TRUTH, labels={i: [TAG, "middle", "high"][i % 3] for i in range(9)})


def checked(fit, **findings):
    return replace(fit, diagnosis=replace(fit.diagnosis, **findings))


def page_of(fit, folder):
    write_fit_page(fit, [TAG], "sulearn ask", folder / "page.html")
    return Path(folder / "page.html").read_text("utf-8")


def test_the_page_leads_with_trust_stands_alone_and_keeps_text_as_text(fit, tmp_path):
    doubted = [DoubtfulAnswer(0, 1, True, 0.9)]
    labels = [DoubtfulLabel(0, TAG, "high", 0.8)]
    found = checked(
        fit, doubtful_answers=doubted, doubtful_labels=labels, accuracy=measured(0.91, 1, 40)
    )
    page = page_of(found, tmp_path)
    assert re.findall("<h2>(.*?)</h2>", page) == [
        "The labels look reliable.",
        "The classes",
        "A map of the items",
        "The columns that matter",
        "Who answered",
        "The labels most likely to be wrong",
        "The answers most likely to be wrong",
        "The least certain items",
        "What to do next",
    ]
    assert not re.search(r"<(img|script|link)|https?:|url\(", page)
    assert page.count("<circle") == 120
    assert "90% doubt" in page
    assert "Between <b>91%</b> and <b>100%</b>" in page
    for name, table in re.findall(r"<h3>.*?<bdi>(.*?)</bdi>(.*?)</table>", page, re.DOTALL):
        members = [int(i) for i in re.findall(r"&gt;(\d+)</td>", table)]
        assert [[TAG, "middle", "high"][TRUTH[i]] for i in members] == [html.unescape(name)] * 3


def test_without_signal_the_page_says_not_to_use_the_labels(items, tmp_path):
    fit = fit_on(items, np.random.default_rng(1).permutation(TRUTH))
    assert "no evidence" in fit.warnings[0]
    page = html.unescape(page_of(fit, tmp_path))
    assert "Don't use these labels" in page
    assert "are right" not in page


@pytest.mark.parametrize(
    ("accuracy", "others", "verdict"),
    [
        (None, {}, "unchecked"),
        (measured(0.9, 1, 40), {}, "reliable"),
        (measured(0.9, 1, 40), {"has_signal": False}, "reliable"),
        (measured(0.9, 1, 40, beats_a_guess=0.8), {}, "unchecked"),
        (measured(0.75, 0.9, 40, beats_a_guess=0), {}, "rough"),
        (measured(0.86, 1, 40, halves=[("middle", "high")]), {}, "useful"),
        (measured(0.6, 1, 40, unknown=0.3), {}, "unchecked"),
        (measured(0.9, 1, 40), {"disputed": ["Ann", "Bo"]}, "unchecked"),
        (measured(0.9, 1, 40), {"names_in_doubt": ["high"]}, "useful"),
        (measured(0.9, 1, 40), {"unasked": 0.4}, "unchecked"),
        (measured(0.74, 0.92, 40), {}, "useful"),
        (measured(0.6, 0.85, 40), {}, "rough"),
        (measured(0.6, 1, 40, maybe_split=0.3), {}, "unchecked"),
        (measured(0.6, 1, 6), {}, "unchecked"),
        (measured(0.05, 0.5, 6), {}, "rough"),
        (measured(0.25, 0.5, 40, beats_a_guess=0.5), {"has_signal": False}, "unusable"),
    ],
)
def test_a_confident_model_is_trusted_only_as_far_as_was_measured(fit, accuracy, others, verdict):
    assert fit.probabilities.max(axis=1).mean() > 0.95
    assert checked(fit, accuracy=accuracy, **others).diagnosis.verdict == verdict


@pytest.mark.parametrize(
    ("accuracy", "moved", "newcomer", "advice"),
    [
        (measured(0.88, 0.99, 40), 0.01, 2, "You can stop"),
        (measured(0.88, 0.99, 40), 0.0, 99, "classes still turn up"),
        (measured(0.88, 0.99, 40, beats_a_guess=0.7), 0.0, 2, "commonest class"),
        (None, 0.0, 2, "too early"),
        (measured(0.45, 0.62, 40), 0.0, 2, "belong there"),
        (measured(0.55, 0.75, 40), 0.0, 2, "rough"),
        (measured(0.55, 0.75, 40), 0.1, 2, "changed 10%"),
        (measured(0.62, 0.99, 20), 0.0, 2, "more checks"),
    ],
)
def test_steady_labels_are_not_enough_to_stop(fit, accuracy, moved, newcomer, advice):
    evidence = Evidence([Row(item, item % 2, SAME) for item in range(2, 100)], {})
    piles = [Pile([0]), Pile([1]), Pile([newcomer])]
    given = advise(Measurement(40, checked(fit, accuracy=accuracy), moved), piles, evidence)
    assert advice in given.text
    assert given.can_stop == (advice == "You can stop")


def test_a_column_that_every_pair_shares_comes_first(fit):
    fit = checked(fit, shared_columns=[SharedColumn("a b; rm", 1.0, 0.5)])
    assert next(reasons(fit)).startswith("Every pair shares its 'a b; rm'")
    assert next(next_steps(fit, "")).command == "--ignore 'a b; rm'"


def test_a_large_tables_map_shows_its_rare_class():
    classes = (np.arange(100_000) < 20).astype(int)
    mapped = choose_items(classes, np.random.default_rng(0))
    assert len(mapped) < 1000
    assert classes[mapped].sum() >= 8


@pytest.mark.parametrize("n_columns", [1, 30])
def test_the_map_keeps_neighbours_together(n_columns):
    rng = np.random.default_rng(0)
    kinds = np.arange(80) % 10
    points = 10 * np.eye(10, n_columns)[kinds] if n_columns > 1 else 10.0 * kinds[:, None]
    places = lay_out(points + 0.1 * rng.standard_normal(points.shape), None)
    distances = np.linalg.norm(places - places[:, None], axis=2) + 2 * np.eye(80)
    assert (kinds[distances.argmin(axis=1)] == kinds).all()
    assert 0 <= places.min() < places.max() <= 1
