"""Allow for classes that are only parts of one, which checks on single items can't show."""

import numpy as np

from sulearn.arrays import Indices, Vector
from sulearn.supervision import Supervision

# The odds that a class is part of a larger one: if it was never told apart from any class, if it
# is tiny, and otherwise among a few classes. Each "different" between two multiplies them,
# and two that were more often called the same are one at even odds.
_UNTOLD, _TINY, _FEW, _PER_ANSWER = 1.0, 1.5, 1.0, 0.15


def split_odds(classes: Indices, shares: Vector, known: Supervision, checks: Supervision) -> Vector:
    """Return the odds that each class is only a part of a larger one, given the answers."""
    n_classes, order = len(shares), np.argsort(-shares, kind="stable").argsort()
    if n_classes == 2:  # were they one, the checks would show what else there is
        return np.zeros(2)
    classes, labelled = classes.copy(), np.fromiter(known.labels, np.intp)
    classes[checks.same[:, 0]] = classes[checks.same[:, 1]]
    pairs, same = known.answers()
    is_tied = np.isin(pairs, np.r_[known.links().ravel(), labelled]).all(axis=1)
    named = np.unique(classes[labelled])
    votes = np.zeros((n_classes, n_classes))
    np.add.at(votes, tuple(classes[pairs[is_tied]].T), np.where(same[is_tied], -1, 1))
    votes += votes.T
    votes[np.ix_(named, named)] = np.inf
    np.fill_diagonal(votes, 0)
    is_larger = order < order[:, None]
    called_one, votes = np.sum(is_larger & (votes < 0), axis=1), votes.clip(0)
    still_open = np.sum(is_larger * _PER_ANSWER**votes, axis=1) / order.clip(1)
    is_tiny = np.clip(1 - shares * n_classes / 0.6, 0, 1)
    untold = _UNTOLD * _PER_ANSWER ** votes.sum(axis=1)
    return called_one + still_open * (untold + _TINY * is_tiny + _FEW * still_open / n_classes)
