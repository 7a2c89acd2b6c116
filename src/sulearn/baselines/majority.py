"""The floor: always the largest class."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Features, Labels
from sulearn.base import PairEstimator, names_by_size
from sulearn.baselines.checks import check_n_classes
from sulearn.supervision import Supervision


class Majority(PairEstimator):
    """Answer 1, the name of the largest class, for every row.

    Parameters
    ----------
    n_classes : int, default=2
        It decides only ``classes_``.
    """

    takes = frozenset()

    def __init__(self, n_classes: int = 2) -> None:
        self.n_classes = n_classes

    def fit(self, X: Features, y: Supervision | ArrayLike | None = None) -> Self:
        """Check the input; there is nothing to learn."""
        check_n_classes(self.n_classes)
        self.check_input(X, y)
        self.classes_ = np.sort(names_by_size(np.ones(self.n_classes)))
        return self

    def predict(self, X: Features) -> Labels:
        """Return 1 for each row."""
        return np.ones(len(self.check_rows(X)), dtype=np.int64)
