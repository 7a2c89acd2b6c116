"""The checks that the methods since the paper make before they fit."""

from collections.abc import Sequence

import numpy as np

from sulearn.arrays import Matrix
from sulearn.baselines.checks import check_size
from sulearn.errors import UnusableDataError
from sulearn.supervision import KINDS, Supervision

MAX_COLUMNS = 3_000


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
