"""Deal pairs and unlabeled rows into cross-validation folds."""

from numbers import Integral

import numpy as np

from sulearn.arrays import Indices
from sulearn.errors import UnusableDataError


def assign_folds(
    n_pairs: int,
    n_unlabeled: int,
    n_folds: int,
    rng: np.random.Generator | np.random.RandomState | None,
) -> tuple[Indices, Indices]:
    """Return the fold of each pair and of each unlabeled row; consecutive runs without ``rng``."""
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise ValueError(f"The number of folds must be an integer of 2 or more, not {n_folds!r}.")
    if min(n_pairs, n_unlabeled) < n_folds:
        raise UnusableDataError(
            f"Each of the {n_folds} folds needs a pair and an unlabeled row, but there are only "
            f"{n_pairs} pairs and {n_unlabeled} unlabeled rows. Use fewer folds, or a fixed alpha."
        )
    pair_folds, unlabeled_folds = (np.arange(n) * n_folds // n for n in (n_pairs, n_unlabeled))
    if rng is not None:
        rng.shuffle(pair_folds)
        rng.shuffle(unlabeled_folds)
    return pair_folds, unlabeled_folds
