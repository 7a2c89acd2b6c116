"""The checks that a baseline makes before it starts."""

from numbers import Integral

import numpy as np

from sulearn.arrays import Matrix
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision


def check_training(X: Matrix, known: Supervision, min_pairs: int = 1) -> None:
    """Refuse too few pairs or unlabeled rows, and rows that are all equal."""
    pairs = np.concatenate([known.links(), known.different])
    n_pairs = np.count_nonzero(pairs[:, 0] != pairs[:, 1])
    if n_pairs < min_pairs or len(known.sample) < 2:
        raise UnusableDataError(
            f"This method needs at least {min_pairs} pair(s) and 2 unlabeled rows; "
            f"got {n_pairs} pair(s) and {len(known.sample)} sample rows."
        )
    check_varies(X)


def check_varies(X: Matrix) -> None:
    """Refuse rows that are all equal."""
    if not np.ptp(X, axis=0).any():
        raise UnusableDataError("All training rows are equal. Add a feature that varies.")


def check_n_classes(n_classes: int) -> None:
    """Refuse a number of classes that is not an integer of 2 or more."""
    if not isinstance(n_classes, Integral) or n_classes < 2:
        raise ValueError(
            f"n_classes must be an integer of 2 or more, not {n_classes!r}. If you don't know "
            "the number, use PairLikelihoodClassifier, which finds it."
        )


def check_size(method: str, count: int, limit: int, what: str) -> None:
    """Refuse input on which a method of quadratic cost would take too much time or memory."""
    if count > limit:
        raise UnusableDataError(
            f"{method} takes at most {limit:,} {what}, since its cost grows at least with their "
            f"square; got {count:,}. Use fewer, or another method."
        )
