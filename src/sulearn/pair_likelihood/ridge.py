"""Kernel ridge regression, with each row's prediction from all the others in closed form.

So an item never vouches for itself. Targets have a column for each class, and are centered first.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack, solve_triangular

from sulearn.arrays import Matrix, Vector

_CHUNK_ROWS = 4096


class ExactRidge:
    """From the kernel between all the rows, each of which gets a weight."""

    def __init__(self, kernel: Matrix, penalty: float) -> None:
        shifted = kernel + np.float32(penalty) * np.eye(len(kernel), dtype=np.float32)
        lower = lapack.spotri(np.linalg.cholesky(shifted), lower=True)[0]
        self._inverse = lower + np.tril(lower, -1).T
        self.leverage: Vector = 1 - penalty * self._inverse.diagonal()

    def weights(self, targets: Matrix) -> Matrix:
        return self._inverse @ (targets - targets.mean(axis=0))

    def left_out(self, targets: Matrix) -> Matrix:
        return targets - self.weights(targets) / self._inverse.diagonal()[:, None]


class LandmarkRidge:
    """From the rows' kernel to some landmarks, and that between the landmarks, which get weights.

    ``left_out`` gives the leading ``n_judged`` rows, since each costs as much as its fit.
    """

    def __init__(
        self, kernel: Matrix, between: Matrix, penalty: float, n_judged: int | None = None
    ) -> None:
        self._kernel, self._judged = kernel, kernel[:n_judged]
        gram = penalty * (between + 1e-3 * np.eye(len(between)))
        for start in range(0, len(kernel), _CHUNK_ROWS):
            part = kernel[start : start + _CHUNK_ROWS].astype(np.float64)
            gram += part.T @ part
        self._factor = cho_factor(gram, lower=True)
        roots = solve_triangular(self._factor[0].astype(np.float32), self._judged.T, lower=True)
        self.leverage: Vector = np.minimum(np.einsum("ij,ij->j", roots, roots), 0.99)

    def weights(self, targets: Matrix) -> Matrix:
        sums = self._kernel.T @ (targets - targets.mean(axis=0))
        return cho_solve(self._factor, sums, check_finite=False).astype(np.float32)

    def left_out(self, targets: Matrix) -> Matrix:
        fitted = self._judged @ self.weights(targets) + targets.mean(axis=0)
        own = targets[: len(fitted)]
        return own - (own - fitted) / (1 - self.leverage[:, None])
