"""The checks that a baseline makes before it starts."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from sulearn.arrays import Matrix
from sulearn.errors import UnusableDataError
from sulearn.supervision import KINDS, Supervision

MAX_COLUMNS = 3_000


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


def require(method: object, known: Supervision, *kinds: str) -> None:
    """Refuse supervision that lacks one of ``kinds``. Groups count as similar pairs."""
    present = known.kinds | ({"same"} if len(known.links()) else set())
    if missing := [KINDS[kind] for kind in kinds if kind not in present]:
        raise UnusableDataError(
            f"{type(method).__name__} needs {' and '.join(missing)}, and there are none. "
            "Add some, or use pair likelihood, which learns from any one kind of answer."
        )


def check_width(method: object, X: Matrix) -> None:
    """Refuse a table too wide for a method that factors a matrix of columns by columns."""
    check_size(type(method).__name__, X.shape[1], MAX_COLUMNS, "columns")


def check_candidates(values: Sequence[float], name: str, most: float = np.inf) -> list[float]:
    """Return the candidates for a positive setting, largest first."""
    array = np.atleast_1d(values)
    is_numeric = array.ndim == 1 and array.size and array.dtype.kind in "iuf"
    if not (is_numeric and np.isfinite(array).all() and 0 < array.min() <= array.max() <= most):
        limit = f" of at most {most}" if np.isfinite(most) else ""
        raise ValueError(f"{name} must be one or more positive numbers{limit}, not {values!r}.")
    return sorted(array.astype(float).tolist(), reverse=True)
