"""A ceiling: logistic regression, given the true labels."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from sulearn.arrays import Indices, Labels, Matrix, Vector
from sulearn.baselines.ceilings.ceiling import ProbabilisticCeiling, held_out_accuracy
from sulearn.errors import FitError

COSTS = (1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0)  # ascending, so a tie goes to the stronger penalty
MAX_ITERATIONS = 10_000


class SupervisedLogistic(ProbabilisticCeiling):
    """Logistic regression on labels, with the ridge penalty chosen by cross-validation.

    Parameters
    ----------
    prior : float or None, default=None
        For two classes, the share of ``classes_[1]``; by default, that in ``known.sample``.
    random_state : int, RandomState or None, default=0
    """

    def _train(
        self, rows: Matrix, labels: Labels, weights: Vector, seed: int
    ) -> LogisticRegression:
        # One factor for all columns frees the grid from their unit and keeps their geometry.
        self._origin, self._unit = rows.mean(axis=0), np.sqrt(rows.var(axis=0).mean())
        rows = self._inputs(rows)

        def fit_predict(train: Indices, held_out: Indices) -> Labels:
            path = _path(rows[train], labels[train], weights[train], COSTS)
            return np.array([model.predict(rows[held_out]) for model in path])

        best = np.argmax(held_out_accuracy(fit_predict, labels, weights, seed))
        return next(_path(rows, labels, weights, [COSTS[best]]))

    def _inputs(self, X: Matrix) -> Matrix:
        return (X - self._origin) / self._unit


def _path(
    rows: Matrix, labels: Labels, weights: Vector, costs: Sequence[float]
) -> Iterator[LogisticRegression]:
    """Yield one model, refitted at each cost from its previous solution."""
    model = LogisticRegression(max_iter=MAX_ITERATIONS, warm_start=True)
    for cost in costs:
        try:
            with warnings.catch_warnings(action="error", category=ConvergenceWarning):
                model.set_params(C=cost).fit(rows, labels, weights)
        except ConvergenceWarning as warning:
            raise FitError(f"Logistic regression did not converge at C = {cost:g}.") from warning
        yield model
