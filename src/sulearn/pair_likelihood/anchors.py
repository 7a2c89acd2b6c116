"""Recognise answers that sort the items into classes by themselves, as chosen questions do.

A well-chosen question is a coin toss given the earlier answers. So the evidence cannot tell the true
classes from fewer ones with many wrong answers, though the true ones contradict almost no answer.
"""

from typing import NamedTuple

import numpy as np

from sulearn.arrays import Indices, Matrix
from sulearn.pair_likelihood.answer_classes import AnswerClasses
from sulearn.pair_likelihood.graph import Graph
from sulearn.supervision import Supervision

_LEAST_MEMBERS = 1
_LEAST_PLACED = 0.6  # of the nodes
_MOST_ERROR = 0.1


class Anchors(NamedTuple):
    classes: Indices  # of each node, from 0, or -1 where the answers don't say
    error: float  # the share of the answers that those classes make wrong


def find_anchors(points: Matrix, graph: Graph) -> Anchors | None:
    """Return the classes that the answers show, if they place most nodes and seldom conflict."""
    pairs, (same, different) = graph.answered[:, :2], graph.answered[:, 2:].T
    if not (same.any() and different.any()):
        return None
    known = Supervision(
        graph.n_nodes,
        same=np.r_[graph.links, pairs[same > different]],
        different=pairs[different > same],
        labels=dict(graph.labelled.tolist()),
    )
    found = AnswerClasses(points, known)
    sizes = np.bincount(found.classes[found.classes >= 0], minlength=found.n_classes)
    kept = (sizes >= _LEAST_MEMBERS) & (found.twins.sum(axis=1) < 0.2)
    classes = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[found.classes]
    if kept.sum() < 2 or np.mean(classes >= 0) < _LEAST_PLACED or found.error > _MOST_ERROR:
        return None
    return Anchors(classes, found.error)
