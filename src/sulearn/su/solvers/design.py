"""Linear algebra with the design matrix Φ = (X, 1), which is never formed."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.errors import FitError

Solve: TypeAlias = Callable[[Vector], Vector]

# Up to this many columns a d×d matrix is cheap, whatever the size of the data.
MAX_FACTORED_COLUMNS = 1000
_BLOCK_ROWS = 2048  # Weighted rows are copied a block at a time, so that they stay in cache.
_JITTERS = (1e-14, 1e-11, 1e-8)
_CG_REDUCTION = 1e-3
_CG_MAX_STEPS = 1000


class Design:
    """Rows of features, dense or CSR, with an implied last column of ones."""

    def __init__(self, features: Features) -> None:
        self.features = features
        self.is_sparse = sparse.issparse(features)
        self.n_rows: int = features.shape[0]
        self.n_weights: int = features.shape[1] + 1

    @property
    def is_wide(self) -> bool:
        """Whether a d×d matrix would be both large and larger than the data."""
        n_columns = self.n_weights - 1
        return n_columns > MAX_FACTORED_COLUMNS and n_columns**2 > self.features.size

    @property
    def is_tall(self) -> bool:
        """Whether a small sample of the rows is enough for a good first guess."""
        return self.n_rows >= max(20_000, 500 * self.n_weights)

    def take(self, rows: Indices | slice) -> "Design":
        """Return the design of some of the rows."""
        return Design(self.features[rows])

    def scores(self, weights: Vector) -> Vector:
        """Return Φw."""
        scores = self.features @ weights[:-1]
        scores += weights[-1]
        return scores

    def weighted_sum(self, row_weights: Vector) -> Vector:
        """Return Φ'v."""
        total = np.empty(self.n_weights)
        total[:-1] = row_weights @ self.features
        total[-1] = row_weights.sum()
        return total

    @cached_property
    def mean(self) -> Vector:
        """The mean of φ over the rows."""
        return self.weighted_sum(np.ones(self.n_rows)) / self.n_rows

    def solver(self, curvature: Vector, ridge: float) -> Solve:
        """Return a function that solves (Φ' diag(curvature) Φ + ridge I) x = b.

        The answer is approximate on wide or nearly singular data, so callers iterate.
        """
        design = self
        if np.count_nonzero(curvature) < self.n_rows / 2:
            curved = np.flatnonzero(curvature)
            design, curvature = self.take(curved), curvature[curved]
        if self.is_wide:
            return design._conjugate_gradients(curvature, ridge)
        return _direct_solver(design._gram(curvature), ridge)

    def uniform_solver(self, curvature: float, ridge: float) -> Solve:
        """Return ``solver`` for one curvature on all rows, which needs no weighted copy of them."""
        if self.is_sparse or self.is_wide:
            return self.solver(np.full(self.n_rows, curvature), ridge)
        gram = np.empty((self.n_weights, self.n_weights))
        gram[:-1, :-1] = self.features.T @ self.features
        gram[-1] = gram[:, -1] = self.n_rows * self.mean
        return _direct_solver(curvature * gram, ridge)

    def _gram(self, curvature: Vector) -> Matrix:
        roots = np.sqrt(curvature)[:, None]
        if self.is_sparse:
            rows = sparse.hstack([self.features.multiply(roots), roots], format="csr")
            return (rows.T @ rows).toarray()
        gram = np.zeros((self.n_weights, self.n_weights))
        buffer = np.empty((min(self.n_rows, _BLOCK_ROWS), self.n_weights))
        for start in range(0, self.n_rows, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            rows = buffer[: len(roots[block])]
            np.multiply(self.features[block], roots[block], out=rows[:, :-1])
            rows[:, -1:] = roots[block]
            gram += rows.T @ rows
        return gram

    def _conjugate_gradients(self, curvature: Vector, ridge: float) -> Solve:
        from scipy.sparse.linalg import LinearOperator, cg

        operator = LinearOperator(
            (self.n_weights, self.n_weights),
            matvec=lambda x: self.weighted_sum(curvature * self.scores(x)) + ridge * x,
            dtype=np.float64,
        )
        return lambda target: cg(operator, target, rtol=_CG_REDUCTION, maxiter=_CG_MAX_STEPS)[0]


def _direct_solver(gram: Matrix, ridge: float) -> Solve:
    gram.flat[:: len(gram) + 1] += ridge
    factor = _cholesky(gram)
    return lambda target: lapack.dpotrs(factor, target, lower=True)[0]


def _cholesky(matrix: Matrix) -> Matrix:
    """Factor a matrix that is positive definite but for rounding, as with repeated columns."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
    for jitter in _JITTERS:
        if not failed:
            break
        factor, failed = lapack.dpotrf(matrix + np.diag(jitter * matrix.diagonal()), lower=True)
    if failed:
        raise FitError("The features overflow floating point. Scale them, as with StandardScaler.")
    return factor
