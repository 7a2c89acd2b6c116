"""Relevant component analysis (Bar-Hillel et al., 2005), then k-means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import eigh

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_candidates, check_width
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.held_out import choose_setting, quick_clusters
from sulearn.baselines.links import find_chunklets
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)
class RCA(CentreClusterer):
    """k-means on rows whitened by the covariance within chunklets of similar rows.

    Held-out pairs choose the shrinkage, and how many of the whitened directions to keep.

    Parameters
    ----------
    n_classes : int, default=2
    shrinkages : sequence of float
        The candidates, above 0 and at most 1, for how far the covariance moves towards a sphere.
    n_folds : int, default=3
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    components_ : array of shape (n_features, n_kept)
        The whitening map.
    shrinkage_ : float
    """

    takes = frozenset({"same", "groups"})
    shrinkages: Sequence[float] = (0.5, 0.1, 0.001)
    n_folds: int = 3

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        check_width(self, X)
        shrinkages = check_candidates(self.shrinkages, "shrinkages", most=1)
        widths = self.n_classes - 1, X.shape[1]

        def cluster(shown: Supervision) -> Iterator[Indices]:
            for shrinkage in shrinkages:
                whitened = X @ relevant_components(X, shown, shrinkage)
                for width in widths:
                    yield quick_clusters(whitened[:, :width], self.n_classes, seed)

        settings = list(product(shrinkages, widths))
        self.shrinkage_, width = choose_setting(settings, cluster, known, self.n_folds, seed)
        self.components_ = relevant_components(X, known, self.shrinkage_)[:, :width]

    def _embed(self, X: Matrix) -> Matrix:
        return X @ self.components_


def relevant_components(X: Matrix, known: Supervision, shrinkage: float) -> Matrix:
    """Return the map that whitens the covariance within chunklets, a column for each direction.

    That covariance is first moved, by the share ``shrinkage``, towards a sphere of the rows' mean
    variance. The directions in which the rows then vary most come first.
    """
    chunklets, add_up = find_chunklets(known.links(), len(X))
    sizes = np.bincount(chunklets)
    linked = sizes[chunklets] > 1
    residuals = (X - (add_up @ X / sizes[:, None])[chunklets])[linked]
    within = residuals.T @ residuals / max(len(residuals), 1)
    sphere = X.var(axis=0).mean() * np.eye(X.shape[1])
    total = np.atleast_2d(np.cov(X.T))
    return eigh(total, (1 - shrinkage) * within + shrinkage * sphere)[1][:, ::-1]
