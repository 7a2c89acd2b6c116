"""Leading eigenvectors of a symmetric matrix that is known only by its products."""

from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError

TOLERANCE = 1e-10


def top_eigenpairs(operator: LinearOperator, count: int, seed: int) -> tuple[Vector, Matrix]:
    """Return the algebraically largest eigenvalues, in order, and their vectors as columns."""
    try:
        values, vectors = eigsh(operator, k=count, which="LA", tol=TOLERANCE, rng=seed)
    except ArpackError as error:
        raise FitError(f"The eigensolver did not converge: {error}") from error
    return values[::-1], vectors[:, ::-1]
