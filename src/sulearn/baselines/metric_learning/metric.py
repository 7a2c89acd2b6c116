"""Clustering under a learned Mahalanobis metric."""

from abc import abstractmethod

import numpy as np

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.lloyd import k_means
from sulearn.supervision import Supervision


class MetricClusterer(CentreClusterer):
    """Learn a metric FF', with F kept as ``factor_``, then run k-means on all rows under it."""

    @abstractmethod
    def _learn_factor(self, X: Matrix, known: Supervision) -> Matrix:
        """Return the (d, rank) F."""

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        self.factor_ = self._learn_factor(X, known)
        self.centres_, clusters = k_means(self._embed(X), self.n_classes, seed)
        return clusters

    def _embed(self, X: Matrix) -> Matrix:
        return X @ self.factor_


def factorise(metric: Matrix) -> Matrix:
    """Return the (d, rank) F whose FF' is the positive semidefinite matrix nearest to `metric`."""
    values, vectors = np.linalg.eigh(metric)
    return vectors[:, values > 0] * np.sqrt(values[values > 0])
