"""The peers that gather the classes of some rows: by asking for labels, or about pairs."""

from itertools import product

import numpy as np
import pytest
from questions.simulation import Person, accuracy, blobs
from sklearn.kernel_ridge import KernelRidge

from sulearn.baselines import ChosenLabels, MarginSampling, RandomLabels
from sulearn.baselines.learner import GAMMAS, RIDGES, kernel_ridge, tune_kernel_ridge
from sulearn.errors import UnusableDataError

LINE = np.linspace(-1, 1, 400)[:, None]


class Labeller:
    def __init__(self, classes):
        self.classes, self.asked = classes, []

    def __call__(self, rows):
        self.asked += rows.tolist()
        return self.classes[rows]


@pytest.mark.parametrize("gap", [0.5, 2, 6])
def test_the_kernel_learner_is_scikit_learn_s_tuned_by_leaving_each_row_out(gap):
    X, classes = blobs([9, 7, 5], gap)
    indicators, spread = np.eye(3)[classes], X.var(axis=0).sum()
    targets = indicators - indicators.mean(axis=0)

    def reference(setting, rows):
        model = KernelRidge(setting[1], kernel="rbf", gamma=setting[0] / spread)
        return model.fit(X[rows], targets[rows]).predict(X)

    def error(setting):
        left_out = [reference(setting, np.arange(len(X)) != i)[i] for i in range(len(X))]
        return np.square(left_out - targets).sum()

    best = min(product(GAMMAS, RIDGES), key=error)
    every = np.arange(len(X))
    assert tune_kernel_ridge(X, every, classes) == best
    expected = reference(best, slice(None)) + indicators.mean(axis=0)
    np.testing.assert_allclose(
        kernel_ridge(X, every, classes, *best).predict(X), expected, atol=1e-9
    )


@pytest.mark.parametrize("method", [RandomLabels, ChosenLabels])
@pytest.mark.parametrize("n_labels", [1, 47, 1000])
def test_the_budget_goes_on_distinct_rows_which_keep_their_labels(method, n_labels):
    X, classes = blobs([40, 30, 1], gap=1)
    X[:30] = X[30]
    person = Labeller(np.array(["a", "b", "c"])[classes])
    model = method().fit_by_labelling(X, person, n_labels)
    assert len(person.asked) == len(set(person.asked)) == min(n_labels, len(X))
    np.testing.assert_array_equal(model.labels_[person.asked], person.classes[person.asked])


def test_random_labels_come_from_the_sample_first():
    RandomLabels().fit_by_labelling(LINE, person := Labeller(LINE[:, 0] > 0), 12, range(50, 60))
    assert set(person.asked[:10]) == set(range(50, 60))


def test_chosen_labels_and_questions_close_in_on_the_boundary():
    classes = LINE[:, 0] > 0.3
    labelled = ChosenLabels().fit_by_labelling(LINE, labeller := Labeller(classes), 40)
    asked = MarginSampling().fit_by_asking(LINE, person := Person(classes), 60)
    for model, rows in ((labelled, labeller.asked), (asked, [row for row, _ in person.asked])):
        assert np.median(np.abs(LINE[rows[-15:]] - 0.3)) < 0.08  # 0.5 at random
        assert accuracy(classes, model.labels_) > 0.99


def test_among_many_classes_margin_sampling_needs_little_patience():
    X, classes = blobs([8] * 40, gap=12)
    patient, brisk = (
        MarginSampling(start_share=0.3, patience=patience).fit_by_asking(X, Person(classes), 200)
        for patience in (None, 2)
    )
    # Telling K classes apart takes K(K - 1)/2 questions.
    assert len(patient.classes_) <= 20
    assert accuracy(classes, brisk.labels_) > 0.9


def test_too_many_labels_or_questions_are_refused_before_any_is_asked_for():
    X = np.arange(3001.0)[:, None]
    with pytest.raises(UnusableDataError, match="at most 3,000"):
        ChosenLabels().fit_by_labelling(X, None, 3001)
    with pytest.raises(UnusableDataError, match="at most 3,000"):
        MarginSampling().fit_by_asking(X, None, 3001)
