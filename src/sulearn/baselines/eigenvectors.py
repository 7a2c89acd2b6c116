"""Leading eigenvectors of a symmetric matrix that is known only by its products."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError

TOLERANCE = 1e-10


def top_eigenvectors(
    multiply: Callable[[Vector], Vector], size: int, count: int, seed: int
) -> Matrix:
    """Return as columns the eigenvectors of the algebraically largest eigenvalues, in order."""
    operator = LinearOperator((size, size), matvec=multiply, dtype=np.float64)
    try:
        _, vectors = eigsh(operator, k=count, which="LA", tol=TOLERANCE, rng=seed)
    except ArpackError as error:
        raise FitError(f"The eigensolver did not converge: {error}") from error
    return vectors[:, ::-1]
