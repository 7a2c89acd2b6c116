"""The SU risk kept from going negative, for a flexible model (after Lu et al., 2020)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from sulearn.arrays import Features, Matrix, Vector
from sulearn.baselines.network import Network, Objective
from sulearn.baselines.penalty_path import Mask, Problem, train_network
from sulearn.baselines.risks.row_risks import bounded_risk, count_samples, row_costs, su_table
from sulearn.baselines.scorers import TwoClassScorer
from sulearn.su.priors.estimate import given_or_estimated
from sulearn.supervision import Supervision

_SIGNS = np.array([1, -1], dtype=np.float32)


@dataclass(eq=False, repr=False, kw_only=True)
class CorrectedSU(TwoClassScorer):
    """A small network that minimises |R+| + |R-|, the SU risk's parts for the two classes.

    Neither part can be negative in the population. A flexible model would drive their estimates
    below zero by overfitting, and the absolute values take that reward away.

    Parameters
    ----------
    prior : float or None, default=None
        The positive class's share of the unlabeled rows. None estimates it as ``SUClassifier``
        does.
    alphas : sequence of float
        The weight decays to choose from.
    n_hidden : int, default=64
    n_steps : int, default=50
        The Adam steps for each weight decay.
    n_folds : int, default=3
        Each fold also gives a start.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    prior_, alpha_ : float
    """

    prior: float | None = None
    alphas: Sequence[float] = (0.001, 0.003, 0.01, 0.03, 0.1)
    n_hidden: int = 64
    n_steps: int = 50
    n_folds: int = 3

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Fit to the rows ``X`` and the similar pairs ``y``."""
        X, known, folds, rng = self._start(X, y)
        self.network_ = Network(X.shape[1], self.n_hidden, 1)
        self.prior_ = given_or_estimated(self.prior, X, known, self.random_state)
        problem = CorrectedProblem(self.network_, X, known, self.prior_)
        self.weights_, self.alpha_, _ = train_network(
            problem, self.alphas, self.n_steps, folds, rng
        )
        self.classes_ = np.array([-1, 1])
        return self

    def _scores(self, X: Matrix) -> Vector:
        return self.network_.outputs(self.weights_, X)[:, 0]


class CorrectedProblem(Problem):
    """|R+| + |R-|.

    The loss is the square of the wrong class's chance. With an unbounded one, large scores can
    turn the samples' noise into a risk of zero.
    """

    def __init__(self, network: Network, X: Matrix, known: Supervision, prior: float) -> None:
        self._network, self._X = network, X.astype(np.float32)
        self._counts, self._table = count_samples(known), su_table(prior)
        self.penalised = network.penalised

    def start(self, rows: Mask, rng: np.random.Generator) -> Vector:
        return self._network.start(rng)

    def objective(self, rows: Mask) -> Objective:
        X, costs = self._X[rows], row_costs(self._counts[rows], self._table)

        def loss(weights: Vector) -> tuple[float, Vector]:
            scores, backward = self._network.forward(weights, X)
            wrong = expit(-_SIGNS * scores)
            losses = costs * wrong**2
            parts = losses.sum(axis=0)
            slopes = 2 * (losses * (wrong - 1)) @ (_SIGNS * np.sign(parts))
            return float(np.abs(parts).sum()), backward(slopes[:, None])[0]

        return loss

    def held_out_loss(self, weights: Vector, rows: Mask) -> float:
        scores = self._network.outputs(weights, self._X[rows])[:, 0]
        return bounded_risk(np.tanh(scores / 2), row_costs(self._counts[rows], self._table))
