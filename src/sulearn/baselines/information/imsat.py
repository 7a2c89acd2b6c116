"""Linear IMSAT (Hu et al. 2017): confident, balanced predictions that agree within a pair."""

import numpy as np
from scipy.linalg import orth

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.clusterer import TwoClusterer
from sulearn.baselines.network import adam
from sulearn.errors import FitError
from sulearn.supervision import Supervision

INFORMATION_WEIGHT = 1.0  # λ
INITIAL_SCALE = 0.01  # zero weights are a stationary point
N_STEPS = 1_000
_LEAST_SHARE = 1e-8
COLLAPSED = 1e-3  # a spread of the logits at which the features play no part


class IMSAT(TwoClusterer):
    """Fit a logistic model with a bias to all rows; its sign gives the clusters.

    Where the pairs agree on no direction, the optimum is a constant, and every row gets class 1.
    """

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        rows = np.asfortranarray(np.column_stack([X, np.ones(len(X))]))
        self.weights_ = learn_weights(rows, known.same, seed)
        if (rows @ self.weights_).std() < COLLAPSED:
            if not constant_is_optimal(X, known.same):
                raise FitError(
                    "IMSAT stalled at a constant prediction. Scale the features, and centre them."
                )
            self.weights_[:-1] = 0  # What is left of them is rounding, and must decide no class.
        return (rows @ self.weights_ > 0).astype(np.intp)

    def _scores(self, X: Matrix) -> Matrix:
        return np.outer(X @ self.weights_[:-1] + self.weights_[-1], [0, 1])


def constant_is_optimal(X: Matrix, pairs: Indices) -> bool:
    """Whether the gradient leads back to zero weights from every direction near them.

    In whitened features its derivative there is proportional to mean x'(x' - x)ᵀ - λI.
    """
    whitened = orth(X - X.mean(axis=0)) * np.sqrt(len(X))
    first, second = whitened[pairs.T]
    disagreement = second.T @ (second - first) / len(pairs)
    return bool(np.linalg.eigvals(disagreement).real.min() >= INFORMATION_WEIGHT)


def learn_weights(rows: Matrix, pairs: Indices, seed: int) -> Vector:
    """Return the weights after a fixed number of full-batch Adam steps."""
    start = INITIAL_SCALE * np.random.default_rng(seed).standard_normal(int(rows.shape[1]))
    return adam(lambda weights: gradient(weights, rows, pairs), start, N_STEPS)


def gradient(weights: Vector, rows: Matrix, pairs: Indices) -> Vector:
    """Return the gradient of mean cross-entropy(p(x), p(x')) - λ(H(Y) - H(Y|X)).

    As in the original, the first member's prediction p(x) is a constant in the cross-entropy.
    """
    logits = rows @ weights
    p = (1 + np.tanh(logits / 2)) / 2
    share = min(max(p.mean(), _LEAST_SHARE), 1 - _LEAST_SHARE)
    slopes = INFORMATION_WEIGHT / len(rows) * p * (1 - p) * (np.log(share / (1 - share)) - logits)
    first, second = pairs.T
    slopes += np.bincount(second, (p[second] - p[first]) / len(pairs), len(rows))
    return slopes @ rows
