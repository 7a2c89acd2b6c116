"""Algorithm 1 step by step on cvxopt: the slow oracle that KM1 and KM2 are checked against."""

from typing import Literal

import cvxopt
import numpy as np
from scipy.spatial.distance import cdist

from sulearn.arrays import Matrix


class ReferenceEstimator:
    """KM1 and KM2 on one draw, with no code or shortcut in common with ``kernel_mean_prior``."""

    def __init__(self, members: Matrix, unlabeled: Matrix) -> None:
        self.sizes = n, m = len(unlabeled), len(members)
        points = np.concatenate([unlabeled, members])
        distances = cdist(points, points, "sqeuclidean")
        widths = np.sqrt(np.median(distances)) * np.logspace(-1, 1, 5)
        contrast = np.repeat([1 / n, -1 / m], self.sizes)
        kernels = (np.exp(-distances / (2 * width**2)) for width in widths)
        self.kernel = max(kernels, key=lambda kernel: contrast @ kernel @ contrast)
        self.mmd = np.sqrt(contrast @ self.kernel @ contrast)
        self._distances: dict[float, float] = {}

    def distance(self, factor: float) -> float:
        """Return d(factor)."""
        if factor not in self._distances:
            n, m = self.sizes
            target = np.repeat([factor / n, (1 - factor) / m], self.sizes)
            self._distances[factor] = reference_distance(self.kernel, target)
        return self._distances[factor]

    def prior(self, method: Literal["km1", "km2"], distance_at_one: float) -> float:
        """Return the estimate. ``self.distance(1)`` is cvxopt's own value for the exact zero."""
        threshold = 1 / np.sqrt(min(self.sizes))
        if method == "km2" or threshold > 0.9 * self.mmd:
            threshold = 0.8 * (self.distance(1.05) - distance_at_one) / 0.05 + 0.2 * self.mmd
        low, high = 2.0, 8.0
        while high - low > 0.04:
            middle = (low + high) / 2
            if (self.distance(middle + 0.02) - self.distance(middle)) / 0.02 > threshold:
                high = middle
            else:
                low = middle
        similar_share = 1 - 2 / (low + high)
        return float(1 + np.sqrt(2 * similar_share - 1)) / 2


def reference_distance(kernel: Matrix, target: Matrix) -> float:
    """Return the kernel distance from ``target`` to the simplex, at cvxopt's default tolerance."""
    size = len(target)
    result = cvxopt.solvers.qp(
        P=cvxopt.matrix(2 * kernel),
        q=cvxopt.matrix(-2 * kernel @ target),
        G=cvxopt.spmatrix(-1.0, range(size), range(size)),
        h=cvxopt.matrix(np.zeros(size)),
        A=cvxopt.matrix(np.ones((1, size))),
        b=cvxopt.matrix(1.0),
        options={"show_progress": False},
    )
    residual = target - np.ravel(result["x"])
    return float(np.sqrt(np.maximum(residual @ kernel @ residual, 0)))
