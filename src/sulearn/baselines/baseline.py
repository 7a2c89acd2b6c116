"""What the baselines share: their seed, and the first checks of a fit."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from sulearn.arrays import Features, Matrix
from sulearn.base import PairEstimator, Seed
from sulearn.baselines.checks import check_varies
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)  # scikit-learn has its own equality and repr
class Baseline(PairEstimator):
    """An estimator whose parameters are its fields."""

    random_state: Seed = 0

    def _seed(self) -> int:
        """Return an integer as it is, and otherwise draw one."""
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _checked(
        self, X: Features, y: Supervision | ArrayLike | None, min_pairs: int = 1
    ) -> tuple[Matrix, Supervision]:
        """Also refuse too few pairs or unlabeled rows, and rows that are all equal."""
        X, known = self.check_input(X, y, ensure_min_samples=2)
        pairs = np.concatenate([known.links(), known.different])
        n_pairs = np.count_nonzero(pairs[:, 0] != pairs[:, 1])
        if n_pairs < min_pairs or (len(known.sample) < 2 and "labels" not in self.takes):
            raise UnusableDataError(
                f"This method needs at least {min_pairs} pair(s) and 2 unlabeled rows; "
                f"got {n_pairs} pair(s) and {len(known.sample)} sample rows."
            )
        check_varies(X)
        return X, known
