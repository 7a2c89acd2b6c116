"""Recognise answers that sort the items into classes by themselves, as chosen questions do.

A well-chosen question is a coin toss given the earlier answers. So the evidence cannot tell the
true classes from fewer ones with many wrong answers, though the true ones contradict almost none.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sulearn.arrays import Indices, Matrix
from sulearn.pair_likelihood.answer_classes import AnswerClasses
from sulearn.pair_likelihood.graph import Graph
from sulearn.supervision import Supervision

_N_PINNED = 3
_SURE_SIZE = 4
_STRAYS_PER_ERROR = 0.4
_MOST_DOUBT = 0.4  # that a class is the same as another
_LEAST_PLACED = 0.6  # of the nodes
_MOST_ERROR = 0.1


class Anchors(NamedTuple):
    classes: Indices  # of each node, the labels' first; -1 where the answers don't say
    error: float  # the share of the answers that those classes make wrong

    def pin(self, graph: Graph, n_classes: int) -> Graph:
        """Return the graph with that error, and labels on a few members of each unnamed class.

        They keep a class from dissolving into wrong answers, from which a chain would not find its
        way back. One is not enough, since a single label can itself be taken for wrong.
        """
        ends = graph.answered[graph.answered[:, 2] > 0, :2].ravel()
        best_linked = np.argsort(-np.bincount(ends, minlength=graph.n_nodes), kind="stable")
        pins = [
            (node, k)
            for k in range(graph.labelled[:, 1].max(initial=-1) + 1, n_classes)
            for node in best_linked[self.classes[best_linked] == k][:_N_PINNED]
        ]
        labelled = np.vstack([graph.labelled, *np.array(pins)])
        return replace(graph, error=self.error, labelled=labelled)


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
    sizes = np.bincount(found.classes[found.classes >= 0])
    # Two items that a wrong "same" joins can differ from every class, so look like a new one.
    is_credible = sizes >= min(_SURE_SIZE, _STRAYS_PER_ERROR * found.error * sizes.sum())
    kept = is_credible & (found.twins.sum(axis=1) < _MOST_DOUBT)
    classes = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[found.classes]
    if kept.sum() < 2 or np.mean(classes >= 0) < _LEAST_PLACED or found.error > _MOST_ERROR:
        return None
    return Anchors(classes, found.error)
