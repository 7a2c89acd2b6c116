"""The bases of the methods since the paper that label a row by the sign of one score."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Features, Indices, Labels, Matrix, Vector
from sulearn.base import TwoClassEstimator
from sulearn.baselines.baseline import Baseline
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)
class TwoClassScorer(TwoClassEstimator, Baseline, ABC):
    """A method that labels a row by the sign of one score, and is tuned on held-out folds."""

    n_folds: int = 5

    def decision_function(self, X: Features) -> Vector:
        """Return each row's score; a positive one means ``classes_[1]``."""
        return self._scores(self.check_rows(X))

    def predict(self, X: Features) -> Labels:
        """Return each row's class."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(np.intp)]

    def _start(
        self, X: Features, y: Supervision | ArrayLike
    ) -> tuple[Matrix, Supervision, Indices, np.random.Generator]:
        """Start a fit: return the checked input, each row's fold, and the source of randomness."""
        X, known = self._checked(X, y)
        rng = np.random.default_rng(self._seed())
        return X, known, known.folds(self.n_folds, rng), rng

    @abstractmethod
    def _scores(self, X: Matrix) -> Vector:
        """Score rows that have been checked."""


class LinearScorer(TwoClassScorer):
    """A two-class method whose score is linear in the columns."""

    def _keep(self, weights: Vector) -> None:
        """End a fit with these weights, the intercept last."""
        self.coef_, self.intercept_ = weights[None, :-1], weights[-1:]
        self.classes_ = np.array([-1, 1])

    def _scores(self, X: Matrix) -> Vector:
        return X @ self.coef_[0] + self.intercept_[0]
