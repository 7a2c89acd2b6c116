"""A Gaussian mixture with equivalence constraints (Shental et al., 2003)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from sklearn.utils import gen_batches

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_candidates, check_width
from sulearn.baselines.clusterer import SoftClusterer
from sulearn.baselines.clustering.gaussian_em import Mixture, Ties, fit_mixture, moments_of
from sulearn.baselines.held_out import choose_setting, quick_clusters
from sulearn.baselines.metric_learning.rca import relevant_components
from sulearn.errors import FitError
from sulearn.supervision import Supervision

_MAX_COMPONENTS = 30
_STARTS = ("k-means", "rca")
_RCA_SHRINKAGE = 0.1
_BATCH_ROWS = 4096


@dataclass(eq=False, repr=False, kw_only=True)
class ConstrainedMixture(SoftClusterer):
    """A Gaussian mixture in which linked rows share a component, and dissimilar rows don't.

    It models the rows' 30 leading principal components, and takes every answer to be right.
    Held-out pairs choose the start, and how alike the components' covariances are.

    Parameters
    ----------
    n_classes : int, default=2
    poolings : sequence of float
        The candidates, above 0 and at most 1, for how far each covariance moves towards the
        common one.
    n_folds : int, default=3
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    start_ : {"k-means", "rca"}
    pooling_ : float
    mixture_ : named tuple of ``shares``, ``means`` and ``covariances``
        In the coordinates ``(X - mean_) @ components_``.
    """

    takes = frozenset({"same", "different", "groups"})
    poolings: Sequence[float] = (1.0, 0.5, 0.05)
    n_folds: int = 3

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        check_width(self, X)
        poolings = check_candidates(self.poolings, "poolings", most=1)
        self.mean_ = X.mean(axis=0)
        self.components_ = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))[1][:, -_MAX_COMPONENTS:]
        rows = (X - self.mean_) @ self.components_
        moments = moments_of(rows)

        def relax(shown: Supervision, start: str) -> Iterator[tuple[float, Mixture, Matrix]]:
            """Fit at each pooling in turn, from the fit at the stronger one before it.

            Where EM does not settle, that fit stands.
            """
            ties, chances = Ties(shown), self._first_chances(rows, shown, start, seed)
            fit = poolings[0], *fit_mixture(rows, moments, ties, chances, poolings[0])
            yield fit
            for pooling in poolings[1:]:
                with suppress(FitError):
                    fit = pooling, *fit_mixture(rows, moments, ties, fit[2], pooling)
                yield fit

        def cluster(shown: Supervision) -> Iterator[Indices]:
            for start in _STARTS:
                for _, mixture, _ in relax(shown, start):
                    yield mixture.log_joint(moments).argmax(axis=1)

        settings = list(product(_STARTS, poolings))
        self.start_, pooling = choose_setting(settings, cluster, known, self.n_folds, seed)
        fits = islice(relax(known, self.start_), poolings.index(pooling), None)
        self.pooling_, self.mixture_, chances = next(fits)
        return chances.argmax(axis=1)

    def _first_chances(self, rows: Matrix, known: Supervision, start: str, seed: int) -> Matrix:
        if start == "rca":
            rows = rows @ relevant_components(rows, known, _RCA_SHRINKAGE)[:, : self.n_classes - 1]
        return np.eye(self.n_classes)[quick_clusters(rows, self.n_classes, seed)]

    def _scores(self, X: Matrix) -> Matrix:
        rows = (X - self.mean_) @ self.components_
        batches = (moments_of(rows[batch]) for batch in gen_batches(len(rows), _BATCH_ROWS))
        return np.concatenate([self.mixture_.log_joint(moments) for moments in batches])
