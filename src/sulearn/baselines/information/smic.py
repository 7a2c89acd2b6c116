"""3SMIC, semi-supervised information-maximisation clustering (Calandriello et al. 2014).

The formulas here were not checked against the original paper.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import aslinearoperator
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.utils import gen_batches

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.checks import check_size
from sulearn.baselines.clusterer import TwoClusterer
from sulearn.baselines.eigenvectors import top_eigenpairs
from sulearn.baselines.information.lsmi import lsmi
from sulearn.baselines.links import net_answers
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision

MAX_ROWS = 10_000
LINK_WEIGHTS = (0.01, 1.0, 100.0)  # γ
NEIGHBOUR_COUNTS = (4, 7, 10)  # t
_BATCH_ROWS = 512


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
        """Return new rows' scores, given their distances to the training rows."""
        linked, scales = _neighbours(distances, self.n_neighbours)
        kernel = _local_kernel(distances, linked | (distances <= self.scales), scales, self.scales)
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
        chunks = (cdist(X[batch], self._rows) for batch in gen_batches(len(X), _BATCH_ROWS))
        return np.concatenate([self._solution.scores(distances) for distances in chunks])


def solve_grid(rows: Matrix, partners: csr_array, seed: int) -> list[Candidate]:
    """Return the top two eigenvectors of K(2I + 2γM + γ²M²)K for each t, then each γ."""
    identity = eye_array(len(rows), format="csr")
    links = identity + partners
    distances = squareform(pdist(rows))
    np.fill_diagonal(distances, np.inf)

    candidates = []
    for n_neighbours in NEIGHBOUR_COUNTS:
        linked, scales = _neighbours(distances, n_neighbours)
        kernel = _local_kernel(distances, linked, scales, scales)
        kernel = kernel.maximum(kernel.T).maximum(links)
        for gamma in LINK_WEIGHTS:
            middle = 2 * identity + 2 * gamma * links + gamma**2 * (links @ links)
            outer = aslinearoperator(kernel)
            _, vectors = top_eigenpairs(outer @ aslinearoperator(middle) @ outer, 2, seed)
            vectors *= np.where(vectors.sum(axis=0) < 0, -1, 1)
            candidates.append(Candidate(n_neighbours, scales, kernel, vectors))
    return candidates


def select(information: Vector, n_split: Indices) -> int:
    """Return the index of the largest LSMI / max LSMI - split pairs / max split pairs."""
    unit = information.max() if information.max() > 0 else 1.0
    return int(np.argmax(information / unit - n_split / max(n_split.max(), 1)))


def _neighbours(distances: Matrix, count: int) -> tuple[np.ndarray, Vector]:
    """Return a mask of each row's ``count`` nearest columns, and the distance to the last.

    Where that is zero, it is the distance to the nearest other value.
    """
    rows, nearest = np.arange(len(distances)), np.argpartition(distances, count - 1)[:, :count]
    linked, scales = np.zeros(distances.shape, dtype=bool), distances[rows, nearest[:, -1]]
    linked[rows[:, None], nearest] = True
    repeated = distances[scales == 0]
    scales[scales == 0] = repeated.min(axis=1, where=repeated > 0, initial=np.inf)
    return linked, scales


def _local_kernel(
    distances: Matrix, linked: np.ndarray, row_scales: Vector, column_scales: Vector
) -> csr_array:
    i, j = np.divmod(np.flatnonzero(linked), linked.shape[1])
    values = np.exp(-(distances[i, j] ** 2) / (2 * row_scales[i] * column_scales[j]))
    return csr_array((values, (i, j)), shape=distances.shape)


def _shares(scores: Matrix, training_scores: Matrix) -> Matrix:
    """Return max(0, score_y) / Σ max(0, training score_y), times both denominators."""
    masses = np.maximum(training_scores, 0).sum(axis=0)
    return np.maximum(scores, 0) * masses[::-1]
