"""Allow for classes that are parts of one, or hold two, which a check alone may not show."""

import numpy as np

from sulearn.arrays import Indices, Vector
from sulearn.pair_likelihood.propagation import components
from sulearn.supervision import Supervision

_PER_ANSWER = 0.15  # what each "different" between two classes does to the odds that they are one


def find_merged(classes: Indices, known: Supervision) -> np.ndarray:
    """Mark the sets of alike items that answers tell apart from a larger set in their own class."""
    links, denials = (
        pairs[np.equal(*classes[pairs.T])] for pairs in (known.links(), known.different)
    )
    sets = components(links, len(classes))
    sizes, told_apart = np.bincount(sets), np.sort(sets[denials], axis=1)
    told_apart = told_apart[np.not_equal(*told_apart.T) & (sizes[told_apart] > 1).all(axis=1)]
    return np.isin(sets, np.where(np.less(*sizes[told_apart.T]), *told_apart.T))


def find_splits(
    classes: Indices, shares: Vector, known: Supervision, checks: Supervision
) -> tuple[Vector, Indices]:
    """Return the odds that each class is part of a larger one, and the pairs that answers join.

    Those are called the same at least as often as different, and the fit has doubted that.
    """
    n_classes, rank = len(shares), np.argsort(-shares, kind="stable").argsort()
    classes, labelled = classes.copy(), np.fromiter(known.labels, np.intp)
    classes[checks.same[:, 0]] = classes[checks.same[:, 1]]  # that is where they were put
    # An item that only its columns put in a class says little about that class.
    tied = np.r_[known.links().ravel(), labelled]
    yes, no = counts = np.zeros((2, n_classes, n_classes))
    for count, pairs in zip(counts, (known.same, known.different), strict=True):
        np.add.at(count, tuple(classes[pairs[np.isin(pairs, tied).all(axis=1)]].T), 1)
    counts += counts.mT
    no[np.ix_(*[np.unique(classes[labelled])] * 2)] += 2  # two names
    np.fill_diagonal(no, 0)

    # Were two classes of two really one, the checks would show what else there is.
    is_larger = (rank < rank[:, None]) & (n_classes > 2)
    joined, apart = is_larger & (yes >= no.clip(1)), (no - yes).clip(0)
    still_open = np.sum(is_larger * _PER_ANSWER**apart, axis=1) / rank.clip(1)
    never_told_apart = _PER_ANSWER ** apart.sum(axis=1)
    odds = joined.sum(axis=1) + still_open * (never_told_apart + still_open / n_classes)
    return odds, np.argwhere(joined)
