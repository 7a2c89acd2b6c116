"""Score a method's answer on the test rows, for any number of classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from sulearn.arrays import Labels, Matrix, Vector

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Answer:
    """A method's labels for the test rows. The columns of both matrices follow ``classes``."""

    classes: np.ndarray
    labels: np.ndarray
    scores: Matrix | None = None  # higher is likelier
    probabilities: Matrix | None = None

    def against_the_rest(self, positive: object) -> Self:
        """Call one class +1, and all others -1."""
        column = self.classes == positive
        scores = probabilities = None
        if self.scores is not None:
            scores = np.outer(self.scores[:, column].sum(axis=1), [-1, 1])
        if self.probabilities is not None:
            chance = self.probabilities[:, column].sum(axis=1)
            probabilities = np.column_stack([1 - chance, chance])
        labels = np.where(self.labels == positive, 1, -1)
        return type(self)(np.array([-1, 1]), labels, scores, probabilities)


def measure(answer: Answer, truth: Labels, weights: Vector, rename: bool) -> dict[str, float]:
    """Return every metric that the answer allows. ``weights`` weigh the rows, and sum to 1.

    With ``rename``, classes take the best one-to-one naming, and any left over count as wrong.
    """
    names = np.unique(truth)
    is_class = truth[:, np.newaxis] == names
    given = answer.labels[:, np.newaxis] == answer.classes
    confusion = (is_class.T * weights) @ given
    if rename:
        matched = np.zeros(confusion.shape, dtype=bool)
        matched[linear_sum_assignment(confusion, maximize=True)] = True
    else:
        matched = names[:, np.newaxis] == answer.classes

    correct = (confusion * matched).sum(axis=1)
    metrics = {
        "accuracy": 100 * correct.sum(),
        "error": max(1 - correct.sum(), 0),
        "balanced_accuracy": 100 * np.mean(correct / confusion.sum(axis=1)),
        "adjusted_rand": _adjusted_rand(confusion * len(truth)),
    }
    if answer.scores is not None and len(names) > 1:
        metrics["auc"] = _mean_auc(answer.scores @ matched.T, is_class)
    if answer.probabilities is not None:
        likeliest = answer.probabilities.argmax(axis=1)
        is_right = (is_class @ matched)[np.arange(len(truth)), likeliest]
        confidence = answer.probabilities.max(axis=1)
        metrics["calibration_error"] = _calibration_error(confidence, is_right, weights)
    return {name: float(value) for name, value in metrics.items()}


def _mean_auc(scores: Matrix, is_class: np.ndarray) -> float:
    """Each class against the rest, from the Mann-Whitney statistic."""
    inside, outside = is_class.sum(axis=0), (~is_class).sum(axis=0)
    wins = (rankdata(scores, axis=0) * is_class).sum(axis=0) - inside * (inside + 1) / 2
    return np.mean(wins / (inside * outside))


def _calibration_error(confidence: Vector, is_right: np.ndarray, weights: Vector) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, weights * (confidence - is_right))).sum()


def _adjusted_rand(counts: Matrix) -> float:
    """From a table of weighted counts, which scikit-learn's does not take."""
    both, true, given, total = (
        np.sum(n * (n - 1)) for n in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    chance = true * given / max(total, 1)
    best = (true + given) / 2
    return 1.0 if np.isclose(best, chance) else (both - chance) / (best - chance)
