"""Cross-validation that never puts one item on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from sulearn.arrays import Features, Indices
from sulearn.supervision import Supervision, as_supervision


@dataclass(eq=False, repr=False, kw_only=True)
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

    n_splits: int = field(default=5, kw_only=False)
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = 0

    def split(
        self, X: Features, y: Supervision | ArrayLike | None = None, groups: None = None
    ) -> Iterator[tuple[Indices, Indices]]:
        """Yield each fold's training and test row numbers."""
        known, seed = as_supervision(y, np.shape(X)[0]), self.random_state
        rng = seed if isinstance(seed, np.random.RandomState) else np.random.default_rng(seed)
        folds = known.folds(self.n_splits, rng if self.shuffle else None)
        for fold in range(self.n_splits):
            yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

    def get_n_splits(
        self, X: Features = None, y: Supervision | ArrayLike | None = None, groups: None = None
    ) -> int:
        """Return the number of folds."""
        return self.n_splits
