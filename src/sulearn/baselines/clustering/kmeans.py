"""k-means on the unlabeled rows alone."""

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.lloyd import k_means
from sulearn.supervision import Supervision


class KMeans(CentreClusterer):
    """k-means on the rows in ``known.sample``. It takes no pairs, and shows what they add."""

    takes = frozenset()

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        self.centres_, _ = k_means(X[known.sample], self.n_classes, seed)
        return self._scores(X).argmax(axis=1)
