"""Dirty inductive matrix completion (Chiang, Hsieh and Dhillon 2015).

With Z the rows, it minimises over M and N

    Σ_similar ((ZMZ' + N)_ij - 1)² + λ_M |M|_* + λ_N |N|_*,

counting both (i, j) and (j, i). N has one block for each web of rows that pairs connect.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.checks import check_size
from sulearn.baselines.clusterer import CentreClusterer, TwoClusterer
from sulearn.baselines.eigenvectors import top_eigenpairs
from sulearn.baselines.links import distinct_links, pair_graph
from sulearn.baselines.lloyd import k_means
from sulearn.errors import FitError
from sulearn.supervision import Supervision

MAX_PAIRS = 5_000
MAX_FEATURES = 2_000
MAX_WEB = 1_000
FEATURE_PENALTY = 0.01  # λ_M
RESIDUAL_PENALTY = 0.01  # λ_N
N_STEPS = 200


class DIMC(TwoClusterer, CentreClusterer):
    """Complete the matrix of similarities, and run 2-means on its top two eigenvectors.

    It is transductive: fit it with the rows to be labelled, outside ``known.sample``, and read
    ``labels_``. ``predict`` places a row among the eigenvectors as if it were in no pair.
    """

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        pairs = distinct_links(known)
        check_size("DIMC", len(pairs), MAX_PAIRS, "pairs")
        check_size("DIMC", X.shape[1], MAX_FEATURES, "features")
        bilinear, residuals = complete(X, pairs)
        if not bilinear.any():
            raise FitError("DIMC collapsed: M is zero, so it says nothing of unpaired rows.")
        completed = aslinearoperator(X @ bilinear) @ aslinearoperator(X.T)
        values, vectors = top_eigenpairs(completed + aslinearoperator(residuals), 2, seed)
        # N is zero on a row in no pair, so the eigenvectors there are linear in the row.
        self.projection_ = bilinear @ X.T @ vectors @ np.linalg.pinv(np.diag(values))
        self.centres_, clusters = k_means(vectors, 2, seed)
        return clusters

    def _embed(self, X: Matrix) -> Matrix:
        return X @ self.projection_


def complete(rows: Matrix, pairs: Indices) -> tuple[Matrix, csr_array]:
    """Return M (d, d) and N (n, n), by alternating proximal steps from zero."""
    residuals = _Residuals(pairs, len(rows))
    first, second = rows[pairs[:, 0]], rows[pairs[:, 1]]
    bilinear: Matrix = np.zeros((rows.shape[1],) * 2)
    lipschitz = lipschitz_constant(first, second)
    shortfalls = np.ones(len(pairs))  # 1 - x'Mx' for each pair
    for _ in range(N_STEPS if lipschitz else 0):
        half_gradient = 2 * (first.T * (residuals.on_pairs() - shortfalls)) @ second
        moved = bilinear - (half_gradient + half_gradient.T) / lipschitz
        bilinear = _shrink(moved, FEATURE_PENALTY / lipschitz)
        shortfalls = 1 - np.einsum("ij,ij->i", first @ bilinear, second)
        residuals.step_to(shortfalls)
    return bilinear, residuals.matrix()


def lipschitz_constant(first: Matrix, second: Matrix) -> float:
    """Return the largest curvature of the squared error over symmetric M."""
    cross = first @ second.T
    gram = (first @ first.T) * (second @ second.T) + cross * cross.T
    return 2 * float(np.linalg.eigvalsh(gram)[-1])


class _Residuals:
    """N's blocks, end to end in one vector. Those of one size are decomposed together."""

    def __init__(self, pairs: Indices, n_rows: int) -> None:
        _, web = connected_components(pair_graph(pairs, np.ones(len(pairs)), n_rows))
        sizes = np.bincount(web)[web]
        check_size("DIMC", sizes.max(), MAX_WEB, "rows in one web of pairs")
        order = np.lexsort((web, sizes))
        webs = [order[sizes[order] == size].reshape(-1, size) for size in np.unique(sizes[pairs])]
        cells = [rows[:, :, None] * n_rows + rows[:, None, :] for rows in webs]
        self.shape = (n_rows, n_rows)
        self.cells = np.concatenate([stack.ravel() for stack in cells])
        self.values = np.zeros(len(self.cells))
        parts = np.split(self.values, np.cumsum([stack.size for stack in cells])[:-1])
        self.stacks = [part.reshape(stack.shape) for part, stack in zip(parts, cells, strict=True)]
        by_cell = np.argsort(self.cells)
        observed = pairs * n_rows + pairs[:, ::-1]
        self.observed = by_cell[np.searchsorted(self.cells, observed, sorter=by_cell)]

    def on_pairs(self) -> Vector:
        return self.values[self.observed[:, 0]]

    def step_to(self, targets: Vector) -> None:
        self.values[self.observed] = targets[:, None]
        for stack in self.stacks:
            stack[:] = _shrink(stack, RESIDUAL_PENALTY / 2)

    def matrix(self) -> csr_array:
        return csr_array((self.values, np.unravel_index(self.cells, self.shape)), self.shape)


def _shrink(matrices: Matrix, amount: float) -> Matrix:
    """Move the eigenvalues of one or more symmetric matrices towards zero."""
    values, vectors = np.linalg.eigh(matrices)
    values = np.sign(values) * np.maximum(np.abs(values) - amount, 0)
    return (vectors * values[..., None, :]) @ vectors.mT
