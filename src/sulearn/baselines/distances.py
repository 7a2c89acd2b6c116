"""Euclidean distances between the rows of two matrices."""

import numpy as np

from sulearn.arrays import Matrix

# Far above the rounding error of |a|² + |b|² - 2a·b, relative to the terms that cancel.
ROUNDING = 1e-13
BLOCK = 512  # rows whose distances a caller holds at a time


def squared_distances(rows: Matrix, others: Matrix) -> Matrix:
    """Return the (len(rows), len(others)) squared distances, exactly zero for repeated rows."""
    origin = others.mean(axis=0)
    rows, others = rows - origin, others - origin
    norms = np.add.outer(np.square(rows).sum(axis=1), np.square(others).sum(axis=1))
    distances = (-2 * rows) @ others.T
    distances += norms
    norms *= ROUNDING
    distances[distances <= norms] = 0
    return distances
