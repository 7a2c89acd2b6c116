"""Read the ``y`` of SU data, which numbers the pairs and holds no classes."""

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Indices

UNLABELED = -1

_MEANING = (
    "y must be a Supervision, or else hold each row's pair number and -1 for an unlabeled row, "
    "as from X, y = stack_su(pairs, unlabeled)."
)


def locate_rows(y: ArrayLike | None) -> tuple[Indices, Indices]:
    """Check ``y`` and return the rows of its pairs, in order of number, and the unlabeled rows."""
    numbers = _as_integers(y)
    unlabeled = np.flatnonzero(numbers == UNLABELED)
    members = np.flatnonzero(numbers != UNLABELED)
    if not members.size:
        raise ValueError(f"There are no pairs: every row is marked unlabeled. {_MEANING}")

    members = members[np.argsort(numbers[members], kind="stable")]
    pair_numbers, counts = np.unique(numbers[members], return_counts=True)
    if counts.min() > 2:
        raise ValueError(f"y looks like class labels, which SU learning does not use. {_MEANING}")
    if (counts != 2).any():
        broken = np.flatnonzero(counts != 2)[0]
        raise ValueError(
            f"Pair number {pair_numbers[broken]} occurs {counts[broken]} time(s) in y, not twice. "
            "If cross-validation split the pair, pass cv=SUKFold(), which keeps pairs whole. "
            f"Otherwise note that class labels are not accepted: {_MEANING}"
        )
    if not unlabeled.size:
        raise ValueError(
            "There are no unlabeled rows. If cross-validation left them out, pass cv=SUKFold(). "
            f"{_MEANING}"
        )
    return members.reshape(-1, 2), unlabeled


def _as_integers(y: ArrayLike | None) -> Indices:
    if y is None:
        raise ValueError(
            f"This estimator requires y to be passed, but the target y is None. {_MEANING}"
        )
    values = np.asarray(y)
    if values.ndim != 1:
        raise ValueError(f"y has shape {values.shape}, not one dimension. {_MEANING}")
    if values.dtype.kind not in "iuf":
        raise ValueError(f"y looks like class labels: its type is {values.dtype}. {_MEANING}")
    if not np.isfinite(values).all():
        raise ValueError(f"y contains NaN or infinity. {_MEANING}")
    numbers = values.astype(np.int64, copy=False)
    if (numbers != values).any() or (numbers < UNLABELED).any():
        raise ValueError(f"y contains fractions or numbers below -1. {_MEANING}")
    return numbers
