"""Give the classes the names that the labels vote for, and say which are in doubt."""

from itertools import count, islice
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.base import names_by_size
from sulearn.pair_likelihood.answers import label_factors
from sulearn.pair_likelihood.facts import Facts

_EDGE, _EDGE_WEIGHT = 0.1, 0.5  # the least sure tenth of a class, and how much its votes count
_SAFE_ODDS = 75  # of the chosen naming against the best one that moves a name


def elect(beliefs: Matrix, facts: Facts) -> tuple[Indices, list[Any]]:
    """Return the class of each name, and the names in doubt. ``beliefs`` must ignore the labels."""
    if not facts.names:
        return np.empty(0, int), []
    rows, names = facts.labelled.T
    n_classes = beliefs.shape[1]
    # An item that looks like another class than its own lies at that class's edge, not its core.
    likeliest, confidence = beliefs.argmax(axis=1), beliefs.max(axis=1)
    edges = [
        np.quantile(confidence[likeliest == k], _EDGE) if k in likeliest else 0
        for k in range(n_classes)
    ]
    at_edge = confidence[rows] < np.take(edges, likeliest[rows])
    tempered = beliefs[rows] ** np.where(at_edge, _EDGE_WEIGHT, 1)[:, None]
    support = np.log(
        tempered
        / tempered.sum(axis=1, keepdims=True)
        @ label_factors(np.arange(n_classes), n_classes)
    )
    votes = np.eye(len(facts.names))[names].T @ support

    def best(votes: Matrix) -> tuple[Indices, float]:
        chosen = linear_sum_assignment(votes, maximize=True)
        return chosen[1], votes[chosen].sum()

    named, total = best(votes)
    in_doubt = []
    for k, name in enumerate(facts.names):
        barred = votes.copy()
        barred[k, named[k]] = -np.inf
        if total - best(barred)[1] < np.log(_SAFE_ODDS):
            in_doubt.append(name)
    return named, in_doubt


def name_classes(shares: Vector, names: list[Any], named: Indices, positive: str) -> np.ndarray:
    """Return every class's name, of one type. Those that no label names go by falling size."""
    if not names:
        return names_by_size(shares) * (-1 if positive == "smaller" and len(shares) == 2 else 1)
    by_size = np.argsort(-shares, kind="stable")
    unnamed = by_size[~np.isin(by_size, named)]
    spare: Any
    if isinstance(names[0], str):
        spare = (f"other {k}" if k else "other" for k in count(len(unnamed) > 1))
    elif len(shares) == 2:
        spare = [not names[0]] if isinstance(names[0], bool) else [1, -1]
    else:
        spare = count(1)
    fresh = list(islice((name for name in spare if name not in names), len(unnamed)))
    return np.array([*names, *fresh])[np.argsort(np.r_[named, unnamed])]
