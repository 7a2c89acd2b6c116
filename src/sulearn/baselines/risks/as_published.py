"""The classifier that, by inference, produced the double-hinge column of the paper's Table 4."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Features, Labels, Vector
from sulearn.base import PairEstimator
from sulearn.su.rows import split_rows
from sulearn.supervision import Supervision


class PublishedDoubleHinge(PairEstimator):
    """A linear classifier whose weights are the mean of the pair members' (x, 1).

    The paper's QP is unbounded, and a solver's last iterate on it points this way. The direction
    minimises no SU risk: it is here to explain a published number, and not for use.
    """

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Take the mean of the similar pairs' members."""
        first, second, _ = split_rows(*self.check_input(X, y))
        self.direction_ = np.concatenate([first, second]).mean(axis=0)
        self.classes_ = np.array([-1, 1])
        return self

    def decision_function(self, X: Features) -> Vector:
        """Return each row's score; a positive one means class +1."""
        return self.check_rows(X) @ self.direction_ + 1

    def predict(self, X: Features) -> Labels:
        """Return each row's class, +1 or -1."""
        return np.where(self.decision_function(X) > 0, 1, -1)
