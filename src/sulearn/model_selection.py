"""Cross-validation that never puts one item on both sides."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from sulearn.arrays import Features, Indices
from sulearn.supervision import Supervision, as_supervision


class SUKFold(BaseCrossValidator):
    """K-fold splits that keep pairs whole and put pairs and unlabeled rows in every fold.

    See ``Supervision.folds`` for items that are in many pairs.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=True
        Without it folds are consecutive runs, which misleads if the rows are sorted.
    random_state : int, RandomState or None, default=0
        Seeds the shuffle. With an integer, every call of ``split`` gives the same folds.
    """

    def __init__(
        self,
        n_splits: int = 5,
        *,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def split(
        self, X: Features, y: Supervision | ArrayLike | None = None, groups: None = None
    ) -> Iterator[tuple[Indices, Indices]]:
        """Yield each fold's training and test row numbers."""
        folds = as_supervision(y, np.shape(X)[0]).folds(self.n_splits, self._generator())
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def get_n_splits(
        self, X: Features = None, y: Supervision | ArrayLike | None = None, groups: None = None
    ) -> int:
        """Return the number of folds."""
        return self.n_splits

    def _generator(self) -> np.random.Generator | np.random.RandomState | None:
        if not self.shuffle:
            return None
        if isinstance(self.random_state, np.random.RandomState):
            return self.random_state
        return np.random.default_rng(self.random_state)
