"""Cope with pairs that were made among some of the rows only, such as the oldest.

The likelihood takes a row's chance of being paired to depend on its class alone. Where it depends
on a column too, "paired" and "not paired" would pass for two classes.
"""

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.likelihood import softmax

# In standard errors. Rough classes leave some gap, and a smaller one is too weak to draw the fit.
_GAP = 8.0


def selects_by_features(features: Matrix, graph: Graph, scores: Matrix) -> bool:
    """Whether the links' members differ from other rows in a way that their classes don't explain.

    ``scores``, of shape (n_classes, n_rows), must owe nothing to which rows are members.
    """
    classes = np.r_[softmax(scores), scores - scores.mean(axis=0)].T
    both = np.column_stack([graph.members, features])
    rest = both - classes @ np.linalg.lstsq(classes, both, rcond=1e-5)[0]
    rest /= rest.std(axis=0) + 1e-6
    return bool(np.abs(rest[:, 0] @ rest[:, 1:]).max() > _GAP * np.sqrt(len(rest)))


def shares_among(scores: Matrix, assumed: Vector) -> Vector:
    """Return the classes' shares of some rows, by EM, from scores that assumed other shares."""
    shares = assumed
    for _ in range(20):
        shares = softmax(scores + np.log(shares / assumed)[:, None]).mean(axis=1)
    return shares
