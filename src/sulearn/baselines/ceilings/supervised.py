"""A ceiling: logistic regression, given the true labels."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from sulearn.arrays import Labels, Matrix, Vector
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
        model = LogisticRegression(max_iter=MAX_ITERATIONS, warm_start=True)
        try:
            with warnings.catch_warnings(action="error", category=ConvergenceWarning):
                best = held_out_accuracy(model, COSTS, rows, labels, weights, seed).argmax()
                return model.set_params(C=COSTS[best]).fit(rows, labels, weights)
        except ConvergenceWarning as warning:
            raise FitError("Logistic regression did not converge.") from warning
