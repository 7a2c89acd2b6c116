"""Clustering under a learned Mahalanobis metric."""

import numpy as np

from sulearn.arrays import Matrix
from sulearn.baselines.clusterer import CentreClusterer


class MetricClusterer(CentreClusterer):
    """k-means on all rows under a learned metric FF', whose (d, rank) F is ``factor_``."""

    factor_: Matrix

    def _embed(self, X: Matrix) -> Matrix:
        return X @ self.factor_


def factorise(metric: Matrix) -> Matrix:
    """Return the (d, rank) F whose FF' is the positive semidefinite matrix nearest to `metric`."""
    values, vectors = np.linalg.eigh(metric)
    return vectors[:, values > 0] * np.sqrt(values[values > 0])
