"""Every kind of supervision and any number of classes, on Gaussians whose classes are known."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import KDTree

from sulearn import PairLikelihoodClassifier
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.classifier import NamingWarning, NoSignalWarning
from sulearn.pair_likelihood.naming import name_classes

pytestmark = pytest.mark.filterwarnings("error")


def fit(items, known, **parameters):
    return PairLikelihoodClassifier(random_state=0, **parameters).fit(items.X, known)


def neighbours(t):
    return np.column_stack([np.arange(len(t.X)), KDTree(t.X).query(t.X, k=2)[1][:, 1]])


KINDS = {
    "random answers": lambda t: t.answers(t.pairs(200)),
    "inflated same": lambda t: t.known(same=t.pairs(200, True), different=t.pairs(70, False)),
    "a few that differ": lambda t: t.known(same=t.pairs(200, True), different=t.pairs(3, False)),
    "only pairs that differ": lambda t: t.known(different=t.pairs(200, False)),
    "look-alikes with both answers": lambda t: t.answers(neighbours(t)),
    "groups": lambda t: t.known(groups=[t.members(k % 2)[3 * k :][:6] for k in range(24)]),
    "labels": lambda t: t.known(labels=dict(enumerate(t.classes[:80]))),
    "everything": lambda t: t.answers(t.pairs(60)).replace(
        groups=[t.members(0)[:9]], labels=dict(enumerate(t.classes[:8]))
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_supervision_finds_two_classes_and_their_shares(table, kind):
    items = table(gap=3.5)
    model = fit(items, KINDS[kind](items))
    assert len(model.classes_) == 2
    assert items.accuracy(model.predict(items.X)) > 0.92  # the best possible is 0.96
    assert model.class_shares_.max() == pytest.approx(np.mean(items.classes == 0), abs=0.05)
    assert_allclose(model.predict_proba(items.X).mean(axis=0), model.class_shares_)
    assert model.n_look_alikes_ == 0


@pytest.mark.parametrize("answered", [False, True])
def test_more_classes_are_found_and_numbered_by_falling_size(table, answered):
    items = table((0.1, 0.35, 0.2, 0.27, 0.08), gap=5, n=900)
    known = (
        items.answers(items.pairs(900)) if answered else items.known(same=items.pairs(500, True))
    )
    model = fit(items, known)
    assert_array_equal(model.classes_, [1, 2, 3, 4, 5])
    assert np.mean(model.predict(items.X) == np.array([4, 1, 3, 2, 5])[items.classes]) > 0.95
    assert model.decision_function(items.X).shape == (900, 5)


def test_fifty_classes_are_found(table):
    items = table(np.full(50, 0.02), gap=10, n=2500)
    model = fit(items, items.known(same=items.pairs(2000, True)), kernel="linear")
    assert len(model.classes_) == 50
    assert items.accuracy(model.predict(items.X)) > 0.98


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_given_number_of_classes_is_kept(table, n_classes):
    items = table((0.4, 0.3, 0.3), gap=5, n=300)
    model = fit(items, items.known(same=items.pairs(120, True)), n_classes=n_classes)
    assert model.predict_proba(items.X).shape == (300, n_classes)


@pytest.mark.parametrize("from_larger", [0.5, 0.2, 0.0])
def test_pairs_may_come_mostly_from_the_smaller_class(table, from_larger):
    items = table()
    counts = round(100 * from_larger), round(100 * (1 - from_larger))
    pairs = [
        items.rng.permutation(items.members(k))[: 2 * n].reshape(-1, 2)
        for k, n in enumerate(counts)
    ]
    model = fit(items, items.known(same=np.concatenate(pairs)))
    assert np.mean(model.predict(items.X) == 1 - 2 * items.classes) > 0.94
    assert model.pairing_ == "uneven"


def test_pairs_among_the_oldest_rows_do_not_make_age_a_class(table):
    items = table()
    pairs = items.pairs(3000, True)
    known = items.known(same=pairs[pairs.max(axis=1) < 200][:120])
    items.X = np.column_stack([items.X, np.arange(600)])
    model = fit(items, known)
    assert np.mean(model.predict(items.X) == 1 - 2 * items.classes) > 0.94


def test_with_many_wrong_answers_the_labels_beat_both_features_and_pairs(table):
    items = table((0.5, 0.5), gap=1.0, n=300)
    known = items.answers(items.pairs(3000), wrong=0.3)
    model = fit(items, known)
    pairs, same = known.answers()
    votes = sparse.coo_array((2.0 * same - 1, pairs.T), (300, 300)).toarray()
    by_pairs = items.accuracy(np.linalg.eigh(votes + votes.T)[1][:, -1] > 0)
    by_features = items.accuracy(items.X[:, 0] > items.X[:, 1])
    assert items.accuracy(model.labels_) > max(by_pairs, by_features)
    assert model.wrong_answer_rates_ == pytest.approx({"same": 0.3, "different": 0.3}, abs=0.04)
    assert np.mean((model.doubtful_answers_ > 0.5) == (same != items.alike(pairs))) > 0.9


def test_rows_called_alike_share_a_label_though_their_features_disagree(table):
    items = table(gap=2)
    known = items.known(same=items.pairs(250, True))
    model = fit(items, known)
    assert np.not_equal(*model.predict(items.X)[known.same.T]).mean() > 0.1
    assert np.not_equal(*model.labels_[known.same.T]).mean() < 0.01


def test_labels_name_the_classes_and_outvote_a_wrong_one(table):
    items = table((0.5, 0.3, 0.2), gap=5, n=300)
    labels = dict.fromkeys(items.members(0)[:3], "tall") | dict.fromkeys(
        items.members(2)[:3], "dwarf"
    )
    labels[items.members(0)[4]] = "dwarf"
    model = fit(items, items.known(same=items.pairs(150, True), labels=labels))
    assert_array_equal(model.classes_, ["dwarf", "other", "tall"])
    assert model.labels_[list(labels)].tolist() == list(labels.values())
    assert (
        np.mean(model.predict(items.X) == np.array(["tall", "other", "dwarf"])[items.classes])
        > 0.96
    )


def test_one_untypical_label_puts_the_name_in_doubt_and_a_typical_one_does_not(table):
    items = table(gap=3)
    known, rare = items.known(same=items.pairs(200, True)), items.members(1)
    rare = np.setdiff1d(rare, known.same)
    by_typicality = rare[np.argsort(items.X[rare, 1] - items.X[rare, 0])]
    model = fit(items, known.replace(labels={by_typicality[-9]: 1}))
    assert np.mean(model.predict(items.X) == 2 * items.classes - 1) > 0.9
    with pytest.warns(NamingWarning, match="which class is 1"):
        assert fit(items, known.replace(labels={by_typicality[1]: 1})).names_in_doubt_ == [1]


@pytest.mark.parametrize(
    ("shares", "names", "named", "expected"),
    [
        ([0.3, 0.7], [], [], [-1, 1]),
        ([0.3, 0.7], [1], [0], [1, -1]),
        ([0.3, 0.7], [0], [1], [1, 0]),
        ([0.3, 0.7], [True], [0], [True, False]),
        ([0.2, 0.5, 0.3], [1], [0], [1, 2, 3]),
        ([0.2, 0.5, 0.3], ["other 1"], [2], ["other 3", "other 2", "other 1"]),
    ],
)
def test_unnamed_classes_get_unused_names(shares, names, named, expected):
    assert (
        name_classes(np.array(shares), names, np.array(named, int), "larger").tolist() == expected
    )


def test_too_many_or_too_few_classes_are_refused(table):
    items = table(n=600)
    for n_classes in (1, 501, 2.5, "two"):
        with pytest.raises(ValueError, match="from 2 to 500"):
            fit(items, items.known(), n_classes=n_classes)
    with pytest.raises(UnusableDataError, match="name 3 classes"):
        fit(items, items.known(labels={0: "a", 1: "b", 2: "c"}), n_classes=2)
    with pytest.raises(UnusableDataError, match="limit is 500"):
        fit(items, items.known(labels={row: row for row in range(501)}))
    with pytest.raises(UnusableDataError, match="at least 10"):
        fit(items, items.known(labels={0: "a"}))


def test_few_answers_take_the_number_of_classes_from_the_share_of_same(table):
    items = table(np.full(8, 1 / 8), gap=7)
    with warnings.catch_warnings(action="ignore", category=NoSignalWarning):
        model = fit(items, items.answers(items.pairs(120)))
    assert 5 <= len(model.classes_) <= 12
    assert items.accuracy(model.predict(items.X)) > 0.5
