"""Margin sampling (Scheffer, Decomain and Wrobel 2001), with pairs in place of labels."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from sulearn.arrays import Features, Indices, Matrix
from sulearn.base import names_by_size
from sulearn.baselines.askers.cobras import COBRAS
from sulearn.baselines.askers.neighbourhoods import Neighbourhoods
from sulearn.baselines.checks import check_size
from sulearn.baselines.learner import MAX_ROWS, Learner, least_certain, medoids
from sulearn.features.distances import squared_distances
from sulearn.questioner import Interview, OutOfQuestionsError, Questioner
from sulearn.supervision import Supervision

_ROUND_SIZE = 5


@dataclass(eq=False, repr=False, kw_only=True)
class MarginSampling(Questioner, Learner):
    """Place typical rows in classes, and then those whose two likeliest classes are closest.

    To place a row, it asks about one member of each class, likeliest first. A row that joins none
    founds a class, so the number of classes need not be given. From given answers, ``fit`` learns
    the classes that COBRAS makes of the answered rows.

    Parameters
    ----------
    start_share : float, default=0
        It starts with 20 k-means medoids, or with this many for each question if that is more.
    patience : int or None, default=None
        The most classes that a row is tried against. Among many classes, trying all would spend
        every question on the first few dozen.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        -1 and 1 (the larger), or else 1 to K by falling size.
    labels_ : array of shape (n_items,)
    """

    takes = COBRAS.takes
    start_share: float = 0
    patience: int | None = None

    def fit(self, X: Features, y: Supervision | ArrayLike | None) -> Self:
        """Learn from given answers."""
        X, known = self.check_input(X, y, ensure_min_samples=2)
        answered = np.unique(np.concatenate([known.links(), known.different]))
        self._learn_and_name(X, answered, COBRAS().fit(X, known).labels_[answered])
        return self

    def _ask_and_fit(self, X: Features, interview: Interview) -> None:
        if self.patience is not None:
            check_scalar(self.patience, "patience", Integral, min_val=1)
        check_size(type(self).__name__, interview.left, MAX_ROWS, "questions")
        X, _ = self._checked(X, interview.known, min_pairs=0)
        n_starts = max(20, int(self.start_share * interview.left))
        first, *others = medoids(X, n_starts, self._seed())
        placed = Neighbourhoods(interview, first)
        with suppress(OutOfQuestionsError):
            for row in others:
                distances = squared_distances(X[[row]], X[placed.rows])[0]
                likeliest = [*dict.fromkeys(placed.classes[distances.argsort()])]
                placed.place(row, likeliest[: self.patience])
            while len(placed.rows) < len(X):
                order, scores = least_certain(X, placed.rows, placed.classes)
                for row in order[:_ROUND_SIZE]:
                    founded_since = range(scores.shape[1], len(placed))
                    placed.place(row, [*np.argsort(-scores[row]), *founded_since][: self.patience])
        self._learn_and_name(X, placed.rows, placed.classes)

    def _learn_and_name(self, X: Matrix, rows: Indices, classes: Indices) -> None:
        self._learn(X, rows, np.unique(classes, return_inverse=True)[1])
        self._names = names_by_size(np.bincount(self.labels_))
        self.classes_, self.labels_ = np.sort(self._names), self._names[self.labels_]
