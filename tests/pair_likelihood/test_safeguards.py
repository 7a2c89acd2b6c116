"""The test for signal and the look-alike check, on pairs as users make them."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from sulearn import PairLikelihoodClassifier, stack_su
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood import evidence
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.classifier import NoSignalWarning
from sulearn.pair_likelihood.training_set import select_rows
from sulearn.pair_numbers import locate_rows

# Each pairs up some of the given rows, without regard to their features.
GRAPHS = {
    "disjoint": lambda rows, rng: rows[: len(rows) // 2 * 2].reshape(2, -1),
    "hubs": lambda rows, rng: np.array([rows[4:], rng.choice(rows[:4], len(rows) - 4)]),
    "chain": lambda rows, rng: np.array([rows[:-1], rows[1:]]),
    "both orders": lambda rows, rng: np.array([rows, rows[::-1]]),
    "cliques": lambda rows, rng: np.hstack(
        [rows[start + np.array(np.triu_indices(5, 1))] for start in range(0, len(rows) - 4, 5)]
    ),
}
TABLES = {
    "continuous": lambda labels, rng: rng.normal(labels[:, None], 1, (len(labels), 4)),
    "few values": lambda labels, rng: 1.0 * (rng.normal(labels[:, None], 1, (len(labels), 2)) > 0),
    "tight minority": lambda labels, rng: rng.normal(0, 1.001 + labels, (4, len(labels))).T,
    "the class itself": lambda labels, rng: 1.0 * labels[:, None],
}


def training_set(table, pairs, rng, unlabeled=None):
    X, y = stack_su(tuple(table[pairs]), table if unlabeled is None else unlabeled)
    return select_rows(X, locate_rows(y), FeatureScaling.fit(X), rng)


def p_value(table, pairs, rng):
    training = training_set(table, pairs, rng)
    return evidence.signal_p_value(Basis(training.scaled, True, rng), training, rng)


def honest_pairs(graph, labels, rng):
    return np.hstack([GRAPHS[graph](np.flatnonzero(labels == c), rng) for c in (1, -1)])


@pytest.mark.parametrize("graph", GRAPHS)
def test_random_pairs_seldom_raise_an_alarm_and_honest_ones_do(graph):
    rng, labels = np.random.default_rng(0), np.repeat([1, -1], [70, 30])
    alarms = 0
    for _ in range(40):
        table = TABLES["continuous"](labels, rng)
        alarms += p_value(table, GRAPHS[graph](rng.permutation(100), rng), rng) <= 0.05
    assert alarms <= 6  # a true level of 5% passes with probability 0.997
    assert p_value(table, honest_pairs(graph, labels, rng), rng) <= 0.05


def test_a_second_look_at_more_pairs_finds_weak_signal(monkeypatch):
    monkeypatch.setattr(evidence, "_FIRST_LOOK_PAIRS", 10)
    rng, labels = np.random.default_rng(0), np.repeat([1, -1], 1000)
    table = rng.normal(0.5 * labels[:, None], 1, (2000, 1))
    assert p_value(table, honest_pairs("disjoint", labels, rng), rng) == 0.01


def test_without_signal_the_fit_warns_and_is_cautious(draw):
    sample = draw()
    sample.X[300:600] = np.random.default_rng(0).permutation(sample.X[300:600])
    with pytest.warns(NoSignalWarning, match="no evidence"):
        model = PairLikelihoodClassifier(random_state=0).fit(sample.X, sample.y)
    assert not model.has_signal_
    assert not model.prior_reliable_
    assert model.predict_proba(sample.X).max() < 0.74


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("graph", GRAPHS)
def test_honest_pairs_are_never_set_aside(graph, table):
    rng, labels = np.random.default_rng(0), np.repeat([1, -1], [850, 150])
    rows = TABLES[table](labels, rng)
    assert training_set(rows, honest_pairs(graph, labels, rng), rng).n_look_alikes == 0


def test_common_values_are_not_taken_for_repeated_pairs():
    rng, labels = np.random.default_rng(0), np.repeat([1, -1], [420, 180])
    table, pairs = TABLES["few values"](labels, rng), honest_pairs("disjoint", labels, rng)
    assert training_set(table, pairs, rng).n_pairs == 300
    assert training_set(table, pairs, rng, unlabeled=np.unique(table, axis=0)).n_pairs > 270


def test_a_pair_counts_once_even_if_every_row_is_listed_twice():
    rng = np.random.default_rng(0)
    table = np.tile(rng.standard_normal((600, 3)), (2, 1))
    pairs = GRAPHS["both orders"](np.arange(600), rng)
    assert training_set(table, pairs, rng).n_pairs == 300


@pytest.mark.parametrize("kind", ["neighbours", "near-duplicates", "copies", "common copies"])
def test_look_alike_pairs_are_refused(kind):
    rng = np.random.default_rng(0)
    table = rng.standard_normal((500, 4))
    if kind == "common copies":
        table[:100] = 0
    partners = {
        "neighbours": table[KDTree(table).query(table, k=2)[1][:, 1]],
        "near-duplicates": table + rng.normal(0, 0.05, table.shape),
    }.get(kind, table)
    with pytest.raises(UnusableDataError, match=r"\d+ of the \d+ pairs are look-alikes"):
        PairLikelihoodClassifier(random_state=0).fit(*stack_su((table, partners), table))


def test_an_admixture_of_look_alikes_is_counted_and_set_aside(draw):
    sample = draw(n_pairs=500)
    sample.X[500:750] = sample.X[:250] + np.random.default_rng(0).normal(0, 0.01, (250, 3))
    model = PairLikelihoodClassifier(random_state=0).fit(sample.X, sample.y)
    assert 250 <= model.n_look_alikes_ <= 265
    assert model.n_pairs_ == 500 - model.n_look_alikes_
    assert sample.accuracy(model) > 0.92
