"""3SMIC, semi-supervised information-maximisation clustering (Calandriello et al. 2014).

The formulas here were not checked against the original paper.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array
from sklearn.utils import gen_batches

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.checks import check_size
from sulearn.baselines.clusterer import TwoClusterer
from sulearn.baselines.distances import BLOCK, ROUNDING, squared_distances
from sulearn.baselines.eigenvectors import top_eigenvectors
from sulearn.baselines.information.lsmi import lsmi
from sulearn.baselines.links import net_answers
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision

MAX_ROWS = 10_000
LINK_WEIGHTS = (0.01, 1.0, 100.0)  # γ
NEIGHBOUR_COUNTS = (4, 7, 10)  # t


class Candidate(NamedTuple):
    """The solution at one point of the grid."""

    n_neighbours: int
    scales: Vector  # (n,): each training row's s
    kernel: csr_array  # (n, n)
    vectors: Matrix  # (n, 2)

    def clusters(self) -> Indices:
        """Return the training rows' clusters, 0 or 1."""
        return _shares(self.vectors, self.vectors).argmax(axis=1)

    def scores(self, distances: Matrix) -> Matrix:
        """Return new rows' scores, given their squared distances to the training rows."""
        nearest = _nearest(distances, self.n_neighbours)
        linked = distances <= self.scales**2 * (1 + ROUNDING)
        np.put_along_axis(linked, nearest, True, axis=1)
        kernel = _local_kernel(distances, linked, _scales(distances, nearest), self.scales)
        return _shares(kernel @ self.vectors, self.kernel @ self.vectors)


class SMIC(TwoClusterer):
    """Solve for each γ and t, and keep the most informative clustering that splits few pairs."""

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        check_size("3SMIC", len(X), MAX_ROWS, "training rows")
        if len(X) <= max(NEIGHBOUR_COUNTS):
            raise UnusableDataError(
                f"3SMIC needs more than {max(NEIGHBOUR_COUNTS)} training rows; got {len(X)}."
            )
        candidates = solve_grid(X, net_answers(known).sign(), seed)
        clusterings = np.array([candidate.clusters() for candidate in candidates])
        first, second = known.same.T
        n_split = (clusterings[:, first] != clusterings[:, second]).sum(axis=1)
        best = select(lsmi(X, clusterings, seed), n_split)
        self._rows, self._solution = X.copy(), candidates[best]
        return clusterings[best]

    def _scores(self, X: Matrix) -> Matrix:
        blocks = (squared_distances(X[block], self._rows) for block in gen_batches(len(X), BLOCK))
        return np.concatenate([self._solution.scores(distances) for distances in blocks])


def solve_grid(rows: Matrix, partners: csr_array, seed: int) -> list[Candidate]:
    """Return the top two eigenvectors of K(2I + 2γM + γ²M²)K for each t, then each γ."""
    identity = eye_array(len(rows), format="csr")
    links = identity + partners
    distances = squared_distances(rows, rows)
    np.fill_diagonal(distances, np.inf)
    ranked = _nearest(distances, max(NEIGHBOUR_COUNTS))

    candidates = []
    for n_neighbours in NEIGHBOUR_COUNTS:
        nearest = ranked[:, :n_neighbours]
        scales = _scales(distances, nearest)
        linked = np.zeros(distances.shape, dtype=bool)
        np.put_along_axis(linked, nearest, True, axis=1)
        kernel = _local_kernel(distances, linked, scales, scales)
        kernel = kernel.maximum(kernel.T).maximum(links)
        for gamma in LINK_WEIGHTS:
            middle = 2 * identity + 2 * gamma * links + gamma**2 * (links @ links)
            vectors = _signed_eigenvectors(kernel, middle, seed)
            candidates.append(Candidate(n_neighbours, scales, kernel, vectors))
    return candidates


def select(information: Vector, n_split: Indices) -> int:
    """Return the index of the largest LSMI / max LSMI - split pairs / max split pairs."""
    unit = information.max() if information.max() > 0 else 1.0
    return int(np.argmax(information / unit - n_split / max(n_split.max(), 1)))


def _signed_eigenvectors(kernel: csr_array, middle: csr_array, seed: int) -> Matrix:
    vectors = top_eigenvectors(lambda v: kernel @ (middle @ (kernel @ v)), kernel.shape[0], 2, seed)
    return vectors * np.where(vectors.sum(axis=0) < 0, -1, 1)


def _nearest(distances: Matrix, count: int) -> Indices:
    """Return the columns of each row's `count` least distances, nearest first."""
    nearest = np.argpartition(distances, count - 1)[:, :count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(kind="stable")
    return np.take_along_axis(nearest, order, axis=1)


def _scales(distances: Matrix, nearest: Indices) -> Vector:
    """Return the distance to the last neighbour or, if that is zero, to the nearest other value."""
    squares = distances[np.arange(len(distances)), nearest[:, -1]]
    repeated = distances[squares == 0]
    squares[squares == 0] = repeated.min(axis=1, where=repeated > 0, initial=np.inf)
    return np.sqrt(squares)


def _local_kernel(
    distances: Matrix, linked: np.ndarray, row_scales: Vector, column_scales: Vector
) -> csr_array:
    i, j = np.divmod(np.flatnonzero(linked), linked.shape[1])
    values = np.exp(-distances[i, j] / (2 * row_scales[i] * column_scales[j]))
    return csr_array((values, (i, j)), shape=distances.shape)


def _shares(scores: Matrix, training_scores: Matrix) -> Matrix:
    """Return max(0, score_y) / Σ max(0, training score_y), times both denominators."""
    masses = np.maximum(training_scores, 0).sum(axis=0)
    return np.maximum(scores, 0) * masses[::-1]
