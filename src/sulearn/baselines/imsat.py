"""Linear IMSAT (Hu et al. 2017): confident, balanced predictions that agree within a pair."""

import numpy as np

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.clusterer import TwoClusterer
from sulearn.errors import FitError
from sulearn.supervision import Supervision

INFORMATION_WEIGHT = 1.0  # λ
INITIAL_SCALE = 0.01  # zero weights are a stationary point
N_STEPS = 1_000
LEARNING_RATE = 0.01
MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual constants
COLLAPSED = 1e-3  # a spread of the logits at which the features play no part


class IMSAT(TwoClusterer):
    """Fit a logistic model with a bias to all rows; its sign gives the clusters.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
    """

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        rows = np.asfortranarray(np.column_stack([X, np.ones(len(X))]))
        self.weights_ = learn_weights(rows, known.same, seed)
        logits = rows @ self.weights_
        if logits.std() < COLLAPSED:
            raise FitError("IMSAT collapsed: its prediction is the same for all training rows.")
        return (logits > 0).astype(np.intp)

    def _scores(self, X: Matrix) -> Matrix:
        return np.outer(X @ self.weights_[:-1] + self.weights_[-1], [0, 1])


def learn_weights(rows: Matrix, pairs: Indices, seed: int) -> Vector:
    """Return the weights after a fixed number of full-batch Adam steps."""
    weights = INITIAL_SCALE * np.random.default_rng(seed).standard_normal(int(rows.shape[1]))
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, N_STEPS + 1):
        slope = gradient(weights, rows, pairs)
        mean += (1 - MEAN_DECAY) * (slope - mean)
        square += (1 - SQUARE_DECAY) * (slope**2 - square)
        spread = np.sqrt(square / (1 - SQUARE_DECAY**step))
        weights -= LEARNING_RATE / (1 - MEAN_DECAY**step) * mean / (spread + EPSILON)
    return weights


def gradient(weights: Vector, rows: Matrix, pairs: Indices) -> Vector:
    """Return the gradient of mean cross-entropy(p(x), p(x')) - λ(H(Y) - H(Y|X)).

    As in the original, the first member's prediction p(x) is a constant in the cross-entropy.
    """
    logits = rows @ weights
    p = (1 + np.tanh(logits / 2)) / 2
    share = min(max(p.mean(), EPSILON), 1 - EPSILON)
    slopes = INFORMATION_WEIGHT / len(rows) * p * (1 - p) * (np.log(share / (1 - share)) - logits)
    first, second = pairs.T
    slopes += np.bincount(second, (p[second] - p[first]) / len(pairs), len(rows))
    return slopes @ rows
