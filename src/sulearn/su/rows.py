"""Take the paper's two samples, S and U, from a table."""

import numpy as np

from sulearn.arrays import Features, Indices
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision


def split_rows(X: Features, known: Supervision) -> tuple[Features, Features, Features]:
    """Return the similar pairs' first members, their second members, and the unlabeled sample."""
    if not len(known.same) or not len(known.sample):
        raise UnusableDataError(
            "SU learning needs similar pairs and unlabeled rows, but there are "
            f"{len(known.same)} pairs and {len(known.sample)} sample rows."
        )
    return _take(X, known.same[:, 0]), _take(X, known.same[:, 1]), _take(X, known.sample)


def _take(X: Features, rows: Indices) -> Features:
    """Return X[rows], without a copy where they are consecutive, as ``stack_su`` leaves them."""
    return X[rows[0] : rows[-1] + 1] if (np.diff(rows) == 1).all() else X[rows]
