"""EM for a Gaussian mixture in which some rows must share a component, and some must not."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Matrix, Vector
from sulearn.baselines.links import find_chunklets
from sulearn.errors import FitError
from sulearn.supervision import Supervision

RIDGE = 0.01  # of the columns' mean variance
_TOLERANCE = 2e-3  # the share of the rows that an iteration may still move
_MAX_ITERATIONS = 2000
_MESSAGE_ROUNDS = 5
_SLACK = 1e-3  # the weight of breaking a dissimilar pair, without which odd cycles never settle
# Dissimilar pairs that no assignment obeys can make EM swing, and then it takes shorter steps.
_SHORTEST_STEP = 0.002


class Mixture(NamedTuple):
    shares: Vector
    means: Matrix
    covariances: Matrix

    def log_densities(self, moments: Matrix) -> Matrix:
        """Return each row's log density in each component, up to a constant, from its moments."""
        precisions = np.linalg.inv(self.covariances)
        linear = np.einsum("kij,kj->ki", precisions, self.means)
        constant = np.linalg.slogdet(self.covariances)[1] + np.sum(linear * self.means, axis=1)
        i, j = np.triu_indices(self.means.shape[1])
        quadratic = precisions[:, i, j] * np.where(i == j, -0.5, -1)
        return moments @ np.hstack([linear, quadratic]).T - constant / 2

    def log_joint(self, moments: Matrix) -> Matrix:
        return self.log_densities(moments) + np.log(self.shares)


class Ties:
    """The chunklets, which each share a component, and the pairs of them that must not.

    A "different" answer within a chunklet can't be obeyed, and is left out.
    """

    def __init__(self, known: Supervision) -> None:
        self._chunklets, self._add_up = find_chunklets(known.links(), len(known))
        self.row_weights = 1 / np.bincount(self._chunklets)[self._chunklets]
        apart = np.unique(np.sort(self._chunklets[known.different], axis=1), axis=0)
        apart = apart[apart[:, 0] != apart[:, 1]]
        self._senders, self._receivers = np.concatenate([apart, apart[:, ::-1]]).T

    def posterior(self, log_densities: Matrix, shares: Vector) -> Matrix:
        """Return each row's chance of each component.

        Dissimilar pairs act by belief propagation, which is exact where they form small trees.
        """
        own = self._add_up @ log_densities + np.log(shares)
        beliefs, messages = own, np.zeros((len(self._senders), len(shares)))
        for _ in range(_MESSAGE_ROUNDS if len(messages) else 0):
            replies = np.roll(messages, len(messages) // 2, axis=0)
            messages = np.log(1 + _SLACK - softmax(beliefs[self._senders] - replies, axis=1))
            beliefs = own.copy()
            np.add.at(beliefs, self._receivers, messages)
        return softmax(beliefs, axis=1)[self._chunklets]


def moments_of(rows: Matrix) -> Matrix:
    """Return each row, then its products x_i x_j for i ≤ j. Both steps of EM are linear in them."""
    i, j = np.triu_indices(rows.shape[1])
    return np.hstack([rows, rows[:, i] * rows[:, j]])


def fit_mixture(
    rows: Matrix, moments: Matrix, ties: Ties, chances: Matrix, pooling: float
) -> tuple[Mixture, Matrix]:
    """Run EM from each row's ``chances`` of each component; return the mixture and their last.

    Each covariance moves towards the components' common one by the share ``pooling``.
    """
    n_columns = rows.shape[1]
    ridge = RIDGE * rows.var(axis=0).mean() * np.eye(n_columns)
    i, j = np.triu_indices(n_columns)
    step, last_move = 1.0, np.zeros_like(chances)
    for _ in range(_MAX_ITERATIONS):
        weights = chances.T + 1e-10
        sizes, shares = weights.sum(axis=1), weights @ ties.row_weights
        means, products = np.hsplit(weights @ moments / sizes[:, None], [n_columns])
        own = np.empty((len(means), n_columns, n_columns))
        own[:, i, j] = own[:, j, i] = products - means[:, i] * means[:, j]
        common = np.average(own, axis=0, weights=sizes)
        mixture = Mixture(shares / shares.sum(), means, own + pooling * (common - own) + ridge)
        previous, chances = chances, ties.posterior(mixture.log_densities(moments), mixture.shares)
        if np.abs(chances - previous).sum() / (2 * len(rows)) < _TOLERANCE:
            return mixture, chances
        move = chances - previous
        step = np.clip(step * (0.5 if np.vdot(move, last_move) < 0 else 1.2), _SHORTEST_STEP, 1)
        chances, last_move = previous + step * move, move
    raise FitError(f"The mixture's EM did not converge in {_MAX_ITERATIONS} iterations.")
