"""The paper's prior estimators, KM1 and KM2 (Algorithm 1; Ramaswamy, Scott and Tewari, 2016).

They extrapolate from the pair members' kernel mean through that of the unlabeled rows, by a
factor L, and find where the result starts to leave the set of distributions. They are here to
reproduce the paper, and are not consistent: on separable classes they tend to too large a prior.
"""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import euclidean_distances

from sulearn.arrays import Features, Matrix, Vector
from sulearn.errors import UnusableDataError
from sulearn.su.priors.simplex import nearest_in_simplex

MAX_POINTS = 6000
WIDTH_FACTORS = np.logspace(-1, 1, 5)  # times the median distance

# d(1) is exactly zero, but cvxopt at its default tolerance returns about this much, and the
# published estimates depend on it through KM2's threshold.
DISTANCE_AT_ONE = 1e-4

_SEARCH_INTERVAL = (2.0, 8.0)
_SEARCH_RESOLUTION = 0.04
_SLOPE_STEP = 0.02
_INITIAL_SLOPE_STEP = 0.05
_LEAST_EXPONENT = -100.0  # Smaller ones end in subnormal numbers, which are slow to compute with.


def kernel_mean_prior(members: Features, unlabeled: Features, method: str) -> float:
    """Estimate the larger class's share by Algorithm 1.

    Parameters
    ----------
    members : array or CSR matrix of shape (2 * n_pairs, n_features)
        Both members of every pair, in any order.
    unlabeled : array or CSR matrix of shape (n_unlabeled, n_features)
    method : {"km1", "km2"}
        The rule for the slope's threshold.

    Returns
    -------
    float
        From 0.538 to 0.933, the ends of the search.
    """
    similar_share = mixture_proportion(members, unlabeled, method)
    return float(1 + np.sqrt(2 * similar_share - 1)) / 2


def mixture_proportion(
    component: Features,
    mixture: Features,
    method: str = "km2",
    interval: tuple[float, float] = _SEARCH_INTERVAL,
) -> float:
    """Estimate one sample's share in another, as 1 - 1/L for an L in ``interval``."""
    if method not in ("km1", "km2"):
        raise ValueError(f"method must be 'km1' or 'km2', not {method!r}.")
    sizes = component.shape[0], mixture.shape[0]
    if sum(sizes) > MAX_POINTS:
        raise UnusableDataError(
            f"KM1 and KM2 take at most {MAX_POINTS} rows, pair members and unlabeled together, "
            f"not {sum(sizes)}. Subsample, or use method='pair-likelihood'."
        )
    curve = DistanceCurve(component, mixture)
    threshold = 1 / np.sqrt(min(sizes))
    if method == "km2" or threshold > 0.9 * curve.mmd:
        initial_slope = (curve(1 + _INITIAL_SLOPE_STEP) - DISTANCE_AT_ONE) / _INITIAL_SLOPE_STEP
        threshold = 0.8 * initial_slope + 0.2 * curve.mmd
    return 1 - 1 / _find_bend(curve, threshold, *interval)


class DistanceCurve:
    """d(L): the distance of L·unlabeled + (1 - L)·members from the nearest distribution."""

    def __init__(self, members: Features, unlabeled: Features) -> None:
        stack = sparse.vstack if sparse.issparse(unlabeled) else np.vstack
        points = stack([unlabeled, members], dtype=np.float64)
        n, m = unlabeled.shape[0], members.shape[0]
        self._unlabeled = np.repeat([1 / n, 0], [n, m])
        self._contrast = np.repeat([1 / n, -1 / m], [n, m])
        self._kernel = most_discerning_kernel(points, self._contrast)
        self._nearest = self._unlabeled
        self.mmd = self._norm(self._contrast)

    def __call__(self, factor: float) -> float:
        """Return d(factor), starting from the previous call's solution."""
        target = self._unlabeled + (factor - 1) * self._contrast
        self._nearest = nearest_in_simplex(self._kernel, target, self._nearest)
        return self._norm(target - self._nearest)

    def _norm(self, weights: Vector) -> float:
        return float(np.sqrt(np.maximum(weights @ self._kernel @ weights, 0)))


def most_discerning_kernel(points: Features, contrast: Vector) -> Matrix:
    """Return the Gaussian kernel K, among five widths, with the largest MMD² = c'Kc.

    The ``contrast`` c is 1 / size on the rows of one sample, and -1 / size on those of the other.
    """
    if sparse.issparse(points):
        distances = squareform(euclidean_distances(points, squared=True), checks=False)
    else:
        distances = pdist(points, "sqeuclidean")
    if not np.isfinite(distances).all():
        raise ValueError("The features contain NaN, infinity or values too large to square.")
    if not (median := _median_of_square(distances, len(contrast))) > 0:
        raise UnusableDataError(
            "Most rows are identical, so the kernel width, their median distance, is zero. "
            "KM1 and KM2 need more varied rows."
        )
    # All of these are upper triangles, since the diagonal adds the same at every width.
    products = squareform(np.outer(contrast, contrast), checks=False)
    rates = -1 / (2 * median * WIDTH_FACTORS**2)
    kernels = (np.exp((rate * distances).clip(_LEAST_EXPONENT)) for rate in rates)
    kernel = squareform(max(kernels, key=products.dot))
    np.fill_diagonal(kernel, 1)
    return kernel


def _median_of_square(triangle: Vector, n: int) -> float:
    """Return the median of the n×n matrix that holds n zeros and each of these values twice."""
    low, high = ((np.array([(n * n - 1) // 2, n * n // 2]) - n) // 2).clip(0)
    ordered = np.partition(triangle, high)
    return float(ordered[: low + 1].max() + ordered[high]) / 2


def _find_bend(curve: DistanceCurve, threshold: float, low: float, high: float) -> float:
    """Bisect for the L at which the slope of d passes the threshold."""

    def is_steep(factor: float) -> bool:
        here = curve(factor)
        return (curve(factor + _SLOPE_STEP) - here) / _SLOPE_STEP > threshold

    last_width = (high - low) / 2 ** np.ceil(np.log2((high - low) / _SEARCH_RESOLUTION))
    # d is convex, so this one slope settles the common case of a search that only moves left.
    if is_steep(low + last_width):
        return low + last_width / 2
    while high - low > _SEARCH_RESOLUTION:
        middle = (low + high) / 2
        low, high = (low, middle) if is_steep(middle) else (middle, high)
    return (low + high) / 2
