"""The losses l(z, t) of a score z against a label t = ±1 (Table 2).

Those in ``LOSSES`` satisfy l(z, +1) - l(z, -1) = -z, which makes the SU objective convex
(Theorem 3). The zero-one loss of ``sulearn.risk`` does not, and serves for validation only.
"""

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Vector
from sulearn.risk import Loss


def squared(z: ArrayLike, t: ArrayLike) -> Vector:
    """Return (tz - 1)² / 4."""
    return (np.multiply(t, z) - 1) ** 2 / 4


def logistic(z: ArrayLike, t: ArrayLike) -> Vector:
    """Return log(1 + exp(-tz))."""
    margin = np.multiply(t, z)
    return np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)


def double_hinge(z: ArrayLike, t: ArrayLike) -> Vector:
    """Return max(-tz, 0, (1 - tz) / 2)."""
    margin = np.multiply(t, z)
    return np.maximum(np.maximum(-margin, 0), (1 - margin) / 2)


LOSSES: dict[str, Loss] = {"squared": squared, "logistic": logistic, "double_hinge": double_hinge}
