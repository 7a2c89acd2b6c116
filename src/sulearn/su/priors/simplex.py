"""Find the nearest point of a convex hull in a kernel's feature space, by an active-set method."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.errors import FitError

# Keeps nearly singular kernels factorable. It adds at most this much to a squared distance.
_RIDGE = 1e-10
_ABSOLUTE_GAP = 1e-9
_DISTANCE_TOLERANCE = 1e-6
_MAX_ROUNDS = 5000
_FIRST_BATCH = 32


def nearest_in_simplex(kernel: Matrix, target: Vector, start: Vector) -> Vector:
    """Minimise (v - target)' K (v - target) over the probability simplex.

    Each round admits a batch of the points that the gradient favours, and solves exactly on the
    support. Batches grow while they lower the objective. A batch of one is Wolfe's step, which
    always does, so the method ends however singular K is.

    Parameters
    ----------
    kernel : array of shape (n, n)
        Positive semi-definite, with entries of order one.
    target : array of shape (n,)
    start : array of shape (n,)
        A point of the simplex. The nearer its support is to the answer's, the less work is left.

    Returns
    -------
    array of shape (n,)
    """
    pull = kernel @ target
    point = _solve_dropping_all(kernel, pull, np.flatnonzero(start))
    gradient = _gradient(kernel, pull, point)
    batch = _FIRST_BATCH
    for _ in range(_MAX_ROUNDS):
        advantage = point @ gradient - gradient
        # Twice the largest advantage bounds the objective's distance from its minimum.
        distance = np.sqrt(np.maximum((point - target) @ gradient, 0))
        tolerance = _ABSOLUTE_GAP / 2 + _DISTANCE_TOLERANCE * distance
        if advantage.max() <= tolerance:
            return point
        favoured = np.flatnonzero((advantage > tolerance) & (point == 0))
        admitted = favoured[np.argsort(-advantage[favoured])[:batch]]
        support = np.union1d(np.flatnonzero(point), admitted)
        if batch == 1:
            trial = _solve_dropping_one(kernel, pull, support, point)
        else:
            trial = _solve_dropping_all(kernel, pull, support)
        trial_gradient = _gradient(kernel, pull, trial)
        if batch == 1 or (trial - point) @ (trial_gradient + gradient) < 0:
            point, gradient, batch = trial, trial_gradient, 2 * max(1, len(admitted))
        else:
            batch = max(1, len(admitted) // 4)
    raise FitError(f"The kernel-mean projection did not converge in {_MAX_ROUNDS} rounds.")


def _gradient(kernel: Matrix, pull: Vector, point: Vector) -> Vector:
    """Return half the gradient, reading only the support's rows of the kernel."""
    return (sparse.csr_array(point[None]) @ kernel)[0] - pull + _RIDGE * point


def _solve_dropping_all(kernel: Matrix, pull: Vector, support: Indices) -> Vector:
    """Solve on the support, dropping every point of negative weight until there is none."""
    block = kernel[np.ix_(support, support)]
    while (weights := _solve_affine(block, pull[support])).min() <= 0:
        kept = weights > 0
        support, block = support[kept], block[kept][:, kept]
    return _spread(weights, support, len(pull))


def _solve_dropping_one(kernel: Matrix, pull: Vector, support: Indices, point: Vector) -> Vector:
    """Walk from ``point`` towards the solution on the support, dropping weights as they reach 0."""
    current = point[support]
    while (weights := _solve_affine(kernel[np.ix_(support, support)], pull[support])).min() < 0:
        falling = np.flatnonzero(weights < 0)
        lengths = current[falling] / (current - weights)[falling]
        current = current + lengths.min() * (weights - current)
        dropped = falling[lengths.argmin()]
        support, current = np.delete(support, dropped), np.delete(current, dropped)
    return _spread(weights, support, len(pull))


def _spread(weights: Vector, support: Indices, size: int) -> Vector:
    point = np.zeros(size)
    point[support] = weights
    return point


def _solve_affine(block: Matrix, pull: Vector) -> Vector:
    """Minimise v' (block + ridge) v - 2 pull·v over weights of any sign that sum to one."""
    matrix = block.copy()
    matrix.flat[:: len(matrix) + 1] += _RIDGE
    targets = np.column_stack([pull, np.ones_like(pull)])
    _, solutions, failed = lapack.dposv(matrix.T, targets, lower=True, overwrite_a=True)
    if failed:
        raise FitError("The kernel matrix is not positive semi-definite.")
    free, correction = solutions.T
    return free + correction * (1 - free.sum()) / correction.sum()
