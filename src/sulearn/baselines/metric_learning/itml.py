"""Information-theoretic metric learning (Davis et al. 2007), then k-means."""

import numpy as np
from numba import njit
from sklearn.metrics import euclidean_distances

from sulearn.arrays import Matrix, Vector
from sulearn.baselines.checks import check_size
from sulearn.baselines.links import signed_pairs
from sulearn.baselines.metric_learning.metric import MetricClusterer, factorise
from sulearn.errors import FitError, UnusableDataError
from sulearn.supervision import Supervision

MAX_PAIRS = 5_000
MAX_FEATURES = 2_000
SLACK = 1.0  # γ
BOUND_PERCENTILES = (5, 95)
TOLERANCE = 1e-3
MAX_SWEEPS = 1_000


class ITML(MetricClusterer):
    """Learn a metric under which similar pairs are close and dissimilar ones far; cluster in it."""

    takes = frozenset({"same", "different", "groups"})

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        pairs, signs = signed_pairs(known)
        check_size("ITML", len(pairs), MAX_PAIRS, "pairs")
        check_size("ITML", X.shape[1], MAX_FEATURES, "features")
        near, far = distance_bounds(X[np.unique(pairs)])
        bounds = np.where(signs > 0, near, far)
        metric = learn_metric(X[pairs[:, 0]] - X[pairs[:, 1]], signs, bounds, TOLERANCE)
        if not np.isfinite(metric).all():
            raise FitError("ITML's metric overflowed. Scale the features.")
        self.factor_ = factorise(metric)


def distance_bounds(members: Matrix) -> Vector:
    """Return u and l, a low and a high percentile of the distances among distinct pair members.

    They are not squared, though they bound squared distances: that is metric-learn's convention.
    """
    distances = euclidean_distances(np.unique(members - members.mean(axis=0), axis=0))
    if not distances.any():
        raise UnusableDataError("ITML needs pairs that hold at least two different rows.")
    return np.percentile(distances[distances > 0], BOUND_PERCENTILES)


@njit(cache=True, fastmath={"reassoc", "contract"})
def learn_metric(differences: Matrix, signs: Vector, bounds: Vector, tolerance: float) -> Matrix:
    """Return the (d, d) A nearest to I in LogDet divergence that keeps the bounds, up to slack.

    They are v'Av ≤ bound where the sign is +1, and v'Av ≥ bound where it is -1.
    Each step is a Bregman projection onto the constraint of one row v of `differences`.
    """
    n_pairs, n_features = differences.shape
    metric = np.eye(n_features)
    duals = np.zeros(n_pairs)
    inverse_bounds = 1 / bounds
    image = np.empty(n_features)
    for _ in range(MAX_SWEEPS):
        previous = duals.copy()
        for pair in range(n_pairs):
            distance = np.dot(metric, differences[pair], image) @ differences[pair]
            if distance <= 0:
                continue
            excess = SLACK / (SLACK + 1) * (1 / distance - inverse_bounds[pair])
            step = signs[pair] * min(duals[pair], signs[pair] * excess)
            if step == 0:
                continue
            duals[pair] -= signs[pair] * step
            inverse_bounds[pair] += step / SLACK
            for i in range(n_features):
                weight = step / (1 - step * distance) * image[i]
                for j in range(n_features):
                    metric[i, j] += weight * image[j]
        size = np.sqrt(np.sum(duals**2)) + np.sqrt(np.sum(previous**2))
        if np.abs(duals - previous).sum() <= tolerance * size:
            break
    return metric
