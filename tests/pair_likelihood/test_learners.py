"""Each learner leaves a row out, the facts weigh them, and the user's own may join."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LinearRegression
from sklearn.linear_model import Ridge as ReferenceRidge
from sklearn.svm import LinearSVC

from sulearn import PairLikelihoodClassifier, Supervision
from sulearn.pair_likelihood import ridge
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.pair_likelihood.learners import Learners
from sulearn.pair_likelihood.task import Items, Task
from sulearn.tabular.scorers import to_arrays


def noise(n=300, n_classes=3, n_columns=4):
    rng = np.random.default_rng(0)
    rows, classes = rng.normal(size=(n, n_columns)).astype("f4"), rng.integers(n_classes, size=n)
    return rows, np.eye(n_classes, dtype="f4")[classes]


def test_left_out_predictions_are_those_of_refitting():
    rows, targets = noise(20)
    refitted = ReferenceRidge(0.5).fit(rows[1:], targets[1:]).predict(rows[:1])[0]
    refitted += (targets[0] - targets.mean(axis=0)) / 20  # what its class's share lost
    assert_allclose(ridge.Ridge(rows, 0.5).fit(targets)[1][0], refitted, atol=1e-4)

    geometry, places = Items(rows.__getitem__, 20, None, 0).geometry, np.arange(20)
    kernel, mean = geometry.kernel(places, places), targets.mean(axis=0)
    weights = np.linalg.solve(kernel[1:, 1:] + 0.3 * np.eye(19), targets[1:] - mean)
    left_out = ridge.Spreader(geometry, places).left_out(targets)
    assert_allclose(left_out[0], mean + kernel[0, 1:] @ weights, atol=1e-4)


def test_landmarks_spread_as_all_the_rows_would(monkeypatch):
    rows, places = noise(600)[0], np.arange(400)
    geometry = Items(rows.__getitem__, 600, None, 0).geometry
    targets = np.c_[rows[:400, 0] > 0, rows[:400, 0] <= 0].astype("f4")
    exact = ridge.Spreader(geometry, places).predict(targets, np.arange(400, 600))
    monkeypatch.setattr(ridge, "_MOST_EXACT", 399)
    rough = ridge.Spreader(geometry, places).predict(targets, np.arange(400, 600))
    assert 0 < np.abs(rough - exact).mean() < 0.03


def test_a_ridge_that_could_fit_every_row_cannot_tell_random_classes():
    rows, targets = noise(90, n_columns=200)
    left_out = ridge.Ridge(rows, 1).fit(targets)[1]
    assert np.mean(left_out.argmax(axis=1) == targets.argmax(axis=1)) < 0.45


def test_no_learner_can_tell_classes_that_were_dealt_at_random():
    (rows, beliefs), places = noise(), np.arange(300)
    items = Items(rows.__getitem__, 300, None, 0)
    basis = Basis(items.scaled(places), False, np.random.default_rng(0))
    task = Task(items, places, basis, False, None, "auto", [LinearSVC()], print)
    suited = Learners(items, places, beliefs).suited_to(task)
    assert {"trees", "neighbours", "learners[0]"} < suited.keys()
    for name, fit in suited.items():
        assert np.mean(fit().left_out.argmax(axis=1) == beliefs.argmax(axis=1)) < 0.45, name


class SignOfAProduct(ClassifierMixin, BaseEstimator):
    """Knows where to look, and has no probabilities."""

    def fit(self, X, y):
        self.classes_, sides = np.unique(y), self._sides(X)
        self.says_ = np.array([np.bincount(y[sides == side]).argmax() for side in (0, 1)])
        return self

    def predict(self, X):
        return self.says_[self._sides(X)]

    def _sides(self, X):
        return 1 * (X[:, 3] * X[:, 7] * X[:, 11] > 0)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_learner_of_ones_own_sees_the_scaled_columns_and_is_weighed(container):
    X = np.random.default_rng(0).choice([0.0, 5.0], (900, 30))
    y = SignOfAProduct()._sides(X - 2.5)
    known, own = Supervision(400, labels=dict(enumerate(y[:400]))), SignOfAProduct()
    model = PairLikelihoodClassifier(learners=[LinearSVC(), own], random_state=0)
    with pytest.warns(UserWarning, match="no evidence"):  # that test knows nothing of it
        model.fit(container(X[:400]), known)
    assert max(model.learner_weights_, key=model.learner_weights_.get) == "learners[1]"
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(container(X[400:])), y[400:])
    assert not hasattr(own, "classes_")
    with pytest.raises(ValueError, match="no model file"):
        to_arrays(model.model_)


@pytest.mark.parametrize("learners", [LinearSVC(), [LinearSVC], [LinearRegression()], "trees"])
def test_what_is_no_list_of_classifiers_is_refused(learners):
    with pytest.raises(ValueError, match="list of scikit-learn classifiers"):
        PairLikelihoodClassifier(learners=learners).fit(noise()[0], Supervision(300))


def test_wrong_labels_are_doubted_and_kept(table):
    items = table((0.4, 0.3, 0.3), gap=6, n=500)
    given = np.where(np.arange(300) < 18, (items.classes[:300] + 1) % 3, items.classes[:300])
    known = items.known(labels=dict(enumerate(given)))
    model = PairLikelihoodClassifier(random_state=0).fit(items.X, known)
    doubts = np.array([model.doubtful_labels_[row] for row in range(300)])
    assert doubts[:18].mean() > 0.5
    assert doubts[:18].min() > 10 * doubts[18:].max()
    assert_array_equal(model.labels_[:300], given)
    assert agreement(model.predict(items.X), items.classes) > 0.99


def test_a_repeated_slip_is_not_taken_for_classes_that_overlap():
    rng, n_classes = np.random.default_rng(1), 3
    truth, is_wrong = rng.integers(n_classes, size=600), np.arange(300) % 20 == 1
    X = 6 * np.eye(10)[truth] + rng.normal(size=(600, 10))
    known = Supervision(600, labels=dict(enumerate((truth[:300] + is_wrong) % n_classes)))
    doubts = PairLikelihoodClassifier(random_state=0).fit(X, known).doubtful_labels_
    assert [doubts[row] > 0.9 for row in range(300)] == is_wrong.tolist()
