"""Classification with inner-product similarity (Bao et al., 2022)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sulearn.arrays import Features, Matrix, Vector
from sulearn.baselines.checks import check_candidates, check_width, require
from sulearn.baselines.network import Objective
from sulearn.baselines.pair_losses.answered_pairs import AnsweredPairs
from sulearn.baselines.penalty_path import Mask, Problem, fit_along_path
from sulearn.baselines.scorers import LinearScorer
from sulearn.errors import FitError
from sulearn.su.losses import logistic
from sulearn.supervision import Supervision

_MAX_STEPS = 5000


@dataclass(eq=False, repr=False, kw_only=True)
class CIPS(LinearScorer):
    """A linear score f that minimises the logistic loss of f(x) f(x') against each answer.

    The loss is the same for -f. The sign is the one that makes the larger class +1, as the
    answers estimate it, for which the pairs must be drawn at random.

    Parameters
    ----------
    alphas : sequence of float
        The penalties to choose from.
    n_folds : int, default=5
        Each fold also gives a start.
    random_state : int, RandomState or None, default=0
        Seeds the folds.

    Attributes
    ----------
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    alpha_ : float
    """

    takes = frozenset({"same", "different", "groups"})
    alphas: Sequence[float] = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.001)

    def fit(self, X: Features, y: Supervision) -> Self:
        """Fit to the rows ``X`` and the answers ``y``."""
        X, known, folds, rng = self._start(X, y)
        require(self, known, "same", "different")
        check_width(self, X)
        alphas = check_candidates(self.alphas, "alphas")
        centre = X.mean(axis=0)
        problem = ProductProblem(X - centre, known)
        weights, self.alpha_, _ = fit_along_path(problem, _minimise, alphas, folds, rng)
        weights[-1] -= centre @ weights[:-1]
        # The mean of τ h(x) is (2π - 1)(1 - 2 error), where τ is the answer and h the label.
        labels = np.sign(X @ weights[:-1] + weights[-1])
        agreement = labels[known.links()].sum() - labels[known.different].sum()
        self._keep(weights if agreement >= 0 else -weights)
        return self


class ProductProblem(Problem):
    """The loss of CIPS."""

    def __init__(self, X: Matrix, known: Supervision) -> None:
        self._design = np.column_stack([X, np.ones(len(X))])
        self._known = known
        self.penalised = np.append(np.ones(X.shape[1]), 0)

    def start(self, rows: Mask, rng: np.random.Generator) -> Vector:
        """Zero is stationary, so start on the loss's steepest way down from there."""
        pairs = AnsweredPairs(self._known, rows)
        design = self._design[pairs.items]
        _, pulls = pairs.mean_loss(design, lambda products, same: (products, 2.0 * same - 1))
        return np.linalg.eigh(design.T @ pulls)[1][:, -1]

    def objective(self, rows: Mask) -> Objective:
        pairs = AnsweredPairs(self._known, rows)
        design = self._design[pairs.items]

        def loss(weights: Vector) -> tuple[float, Vector]:
            value, by_scores = pairs.mean_loss(design @ weights[:, None], _logistic_loss)
            return value, by_scores[:, 0] @ design

        return loss


def _logistic_loss(products: Vector, same: np.ndarray) -> tuple[Vector, Vector]:
    signs = np.where(same, 1, -1)
    return logistic(products, signs), -signs * expit(-signs * products)


def _minimise(objective: Objective, start: Vector) -> Vector:
    options = {"maxiter": _MAX_STEPS, "ftol": 1e-7}
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    if not result.success:
        raise FitError(f"CIPS did not converge ({result.message}). Scale the features.")
    return result.x
