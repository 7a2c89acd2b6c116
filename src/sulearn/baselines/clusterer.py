"""What the clustering baselines share: checking the input, and naming the clusters."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from sulearn.arrays import Features, Indices, Labels, Matrix
from sulearn.base import TwoClassEstimator, names_by_size
from sulearn.baselines.baseline import Baseline
from sulearn.baselines.checks import check_n_classes
from sulearn.baselines.lloyd import closeness, k_means
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)
class Clusterer(Baseline, ABC):
    """A method that finds clusters, and names them by their size in the unlabeled sample.

    Parameters
    ----------
    n_classes : int, default=2
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        -1 and 1 (the larger), or else 1 to K by falling size.
    labels_ : array of shape (n_items,)
        The classes of the rows that it was fitted on.
    """

    n_classes: int = field(default=2, kw_only=False)

    def fit(self, X: Features, y: Supervision | ArrayLike | None = None) -> Self:
        """Cluster the rows of ``X``, given a ``Supervision`` or ``stack_su``'s ``y``."""
        check_n_classes(self.n_classes)
        X, known = self._checked(X, y, min_pairs=1 if self.takes else 0)
        if len(X) < self.n_classes:
            raise UnusableDataError(f"{len(X)} rows cannot fill {self.n_classes} classes.")
        clusters = self._cluster(X, known, self._seed())
        self._names = names_by_size(np.bincount(clusters[known.sample], minlength=self.n_classes))
        self.classes_ = np.sort(self._names)
        self.labels_ = self._names[clusters]
        return self

    def predict(self, X: Features) -> Labels:
        """Return each row's class, judged by its columns alone."""
        clusters = self._scores(self.check_rows(X)).argmax(axis=1)
        return self._names[clusters]

    def decision_function(self, X: Features) -> Matrix:
        """Return a score for each of ``classes_`` or, for two, that of 1 less that of -1."""
        scores = self._scores(self.check_rows(X))[:, np.argsort(self._names)]
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    @abstractmethod
    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        """Fit, and return each row's cluster, from 0 to ``n_classes - 1``."""

    @abstractmethod
    def _scores(self, X: Matrix) -> Matrix:
        """Return how well each row suits each cluster; higher is better."""


class SoftClusterer(Clusterer):
    """A clusterer whose scores are log probabilities, up to a constant in each row."""

    def predict_proba(self, X: Features) -> Matrix:
        """Return each row's probability of each of ``classes_``."""
        return softmax(self._scores(self.check_rows(X))[:, np.argsort(self._names)], axis=1)


class CentreClusterer(Clusterer):
    """By default, k-means after ``_embed``. A new row gets the nearest of ``centres_``."""

    centres_: Matrix

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        self._learn_embedding(X, known, seed)
        self.centres_, clusters = k_means(self._embed(X), self.n_classes, seed)
        return clusters

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        """Fit what ``_embed`` uses."""

    def _embed(self, X: Matrix) -> Matrix:
        return X

    def _scores(self, X: Matrix) -> Matrix:
        return closeness(self._embed(X), self.centres_)


@dataclass(eq=False, repr=False, kw_only=True)
class TwoClusterer(TwoClassEstimator, Clusterer):
    """A clusterer for two classes only."""

    n_classes: int = field(default=2, init=False)
