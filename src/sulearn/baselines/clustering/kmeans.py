"""k-means on the unlabeled rows alone."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Features, Indices, Matrix
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.lloyd import k_means
from sulearn.supervision import Supervision


class KMeans(CentreClusterer):
    """k-means on the rows in ``known.sample``. It takes no pairs, and shows what they add."""

    takes = frozenset()

    def fit(self, X: Features, y: Supervision | ArrayLike | None = None) -> Self:
        """Cluster ``X``. A ``Supervision`` may say which rows are the sample, and nothing else."""
        return super().fit(X, Supervision(np.shape(X)[0]) if y is None else y)

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        self.centres_, _ = k_means(X[known.sample], self.n_classes, seed)
        return self._scores(X).argmax(axis=1)
