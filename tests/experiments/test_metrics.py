from itertools import permutations

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from sulearn.experiments.metrics import Answer, measure


def noisy_answer(n_classes, n_rows=600, seed=0):
    """Classes drawn from the probabilities themselves, which are therefore calibrated."""
    rng = np.random.default_rng(seed)
    chances = softmax(2 * rng.normal(size=(n_rows, n_classes)) + np.arange(n_classes), axis=1)
    truth = rng.multinomial(1, chances).argmax(axis=1)
    return Answer(np.arange(n_classes), chances.argmax(axis=1), chances, chances), truth


def evenly(answer, truth, rename=False):
    return measure(answer, truth, np.full(len(truth), 1 / len(truth)), rename)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_are_scikit_learns(n_classes):
    answer, truth = noisy_answer(n_classes)
    scores = answer.scores if n_classes > 2 else answer.scores[:, 1]
    expected = {
        "accuracy": 100 * metrics.accuracy_score(truth, answer.labels),
        "error": metrics.zero_one_loss(truth, answer.labels),
        "balanced_accuracy": 100 * metrics.balanced_accuracy_score(truth, answer.labels),
        "adjusted_rand": metrics.adjusted_rand_score(truth, answer.labels),
        "auc": metrics.roc_auc_score(truth, scores, multi_class="ovr"),
    }
    found = evenly(answer, truth)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_is_the_overconfidence():
    answer, truth = noisy_answer(3, n_rows=50_000)
    assert evenly(answer, truth)["calibration_error"] < 0.01
    certain = Answer(answer.classes, answer.labels, None, np.eye(3)[answer.labels])
    found = evenly(certain, truth)
    assert found["calibration_error"] == pytest.approx(found["error"])


def test_renaming_undoes_any_permutation():
    answer, truth = noisy_answer(3)
    for order in map(np.array, permutations(range(3))):
        assert evenly(answer, order[truth], rename=True) == pytest.approx(evenly(answer, truth))


@pytest.mark.parametrize(("labels", "accuracy"), [([7, 8, 9, 9], 75), ([7, 7, 7, 7], 50)])
def test_split_and_merged_classes_cost_accuracy(labels, accuracy):
    found = evenly(Answer(np.unique(labels), np.array(labels)), np.array([1, 1, 2, 2]), rename=True)
    assert found["accuracy"] == accuracy
    assert not found.keys() & {"auc", "calibration_error"}
