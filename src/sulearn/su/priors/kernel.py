"""The Gaussian kernel that best tells two samples apart."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from sulearn.arrays import Features, Matrix, Vector
from sulearn.errors import UnusableDataError

WIDTH_FACTORS = 10.0 ** np.array([-1, -0.5, 0, 0.5, 1])
_BLOCK_ROWS = 64
_LEAST_EXPONENT = -100.0  # Smaller ones end in subnormal numbers, which are slow to compute with.


def most_discerning_kernel(points: Features, contrast: Vector) -> Matrix:
    """Return the kernel matrix K, among five widths, with the largest MMD² = contrast' K contrast.

    Parameters
    ----------
    points : array or CSR matrix of shape (n, n_features)
    contrast : array of shape (n,)
        1 / size on the rows of one sample, and -1 / size on those of the other.
    """
    triangle = _squared_distances(points)
    if not np.isfinite(triangle).all():
        raise ValueError("The features contain NaN, infinity or values too large to square.")
    median = _median_of_square(triangle, len(contrast))
    if not median > 0:
        raise UnusableDataError(
            "Most rows are identical, so the kernel width, their median distance, is zero. "
            "KM1 and KM2 need more varied rows."
        )
    distances = squareform(triangle)
    rates = -1 / (2 * median * WIDTH_FACTORS**2)
    best = max(rates, key=lambda rate: _squared_mmd(distances, rate, contrast))
    return _gaussian(distances, best)


def _squared_distances(points: Features) -> Vector:
    """Return the upper triangle, row by row, without the diagonal."""
    if not sparse.issparse(points):
        return pdist(points, "sqeuclidean")
    products = (points @ points.T).toarray()
    norms = products.diagonal()
    return np.maximum(squareform(norms + norms[:, None] - 2 * products, checks=False), 0)


def _median_of_square(triangle: Vector, n: int) -> float:
    """Return the median of the n×n matrix that holds n zeros and each of these values twice."""
    ranks = (np.array([(n * n - 1) // 2, n * n // 2]) - n) // 2
    low, high = np.maximum(ranks, 0)
    ordered = np.partition(triangle, high)
    return float(ordered[: low + 1].max() + ordered[high]) / 2


def _gaussian(distances: Matrix, rate: float) -> Matrix:
    exponents = rate * distances
    return np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=exponents)


def _squared_mmd(distances: Matrix, rate: float, contrast: Vector) -> float:
    """Sum over the upper triangle only, in blocks that fit the cache."""
    total = 0.0
    for start in range(0, len(contrast), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        sums = contrast[block] @ _gaussian(distances[block, start:], rate)
        total += float(2 * sums @ contrast[start:] - sums[:_BLOCK_ROWS] @ contrast[block])
    return total
