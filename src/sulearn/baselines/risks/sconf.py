"""Learning from the confidence that each pair shares a class (Cao et al., 2021)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.baselines.risks.linear_risk import LinearRisk
from sulearn.baselines.risks.row_risks import count_samples, prior_from_answers, sd_table
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision


class Sconf(LinearRisk):
    """The SD risk with a confidence in place of each answer.

    The confidences are given to ``fit``, or else come from a logistic regression on true labels,
    which makes the method a ceiling. The pairs must be drawn at random; their answers are unused.

    Parameters
    ----------
    alphas : sequence of float
        The penalties to choose from.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0
        Seeds the folds.

    Attributes
    ----------
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    prior_ : float
        The share of ``classes_[1]``, from the mean confidence.
    alpha_ : float
    classes_ : array of shape (2,)
        The labels' names. With given confidences, -1 and 1 (the larger).
    """

    takes = frozenset({"same", "different", "labels"})

    def fit(self, X: Features, y: Supervision, confidences: ArrayLike | None = None) -> Self:
        """Fit to the rows ``X`` and the pairs of ``y``.

        Parameters
        ----------
        X : array of shape (n_items, n_features)
        y : Supervision
            Pairs, and labels of both classes unless ``confidences`` is given.
        confidences : array of shape (n_pairs,), optional
            For each pair of ``y.answers()``, the chance that it shares a class.
        """
        X, known, folds, _ = self._start(X, y)
        pairs, _ = known.answers()
        if (confidences is None) != bool(known.labels):
            raise UnusableDataError("Sconf needs confidences or labels, but not both.")
        if confidences is None:
            same, names, larger_is_second = _learn_confidences(X, known, pairs)
        else:
            same, names, larger_is_second = _check(confidences, pairs), np.array([-1, 1]), True

        larger = prior_from_answers(same)
        self.prior_ = larger if larger_is_second else 1 - larger
        self._minimise(X, count_samples(known, same), [sd_table(self.prior_)], folds)
        self.classes_ = names
        return self


def _learn_confidences(
    X: Matrix, known: Supervision, pairs: Indices
) -> tuple[Vector, np.ndarray, bool]:
    """Return the confidences, the two classes, and whether the second is the larger."""
    labels = list(known.labels.values())
    names = np.unique(labels)
    if len(names) != 2:
        raise UnusableDataError(f"Sconf needs labels of two classes, not {len(names)}.")
    teacher = LogisticRegression(solver="newton-cholesky").fit(
        X[list(known.labels)], np.searchsorted(names, labels)
    )
    chances = teacher.predict_proba(X)
    return chances[pairs].prod(axis=1).sum(axis=1), names, chances[:, 1].mean() >= 0.5


def _check(confidences: ArrayLike, pairs: Indices) -> Vector:
    same = np.asarray(confidences, dtype=float)
    if same.shape != (len(pairs),) or not ((same >= 0) & (same <= 1)).all():
        raise ValueError(f"Give a confidence from 0 to 1 for each of the {len(pairs)} pairs.")
    return same
