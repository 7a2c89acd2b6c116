"""Where the chains start: the search's best candidate, in terms of the full set of features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.anchors import Anchors, find_anchors
from sulearn.pair_likelihood.basis import COMPONENTS, Basis
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.likelihood import softmax
from sulearn.pair_likelihood.search import Search

_N_AXES = 150
_BLOCK_SCALES = np.array([3.0, 0.0, 1.5, 6.0, 4.0, 4.0])
_N_PINS = 12
_CLEAR = 10.0  # nats of evidence, under which a mode may well be noise


class Start(NamedTuple):
    weights: Matrix  # (n_classes, n_features)
    bias: Vector | None  # None where the classes' sizes are an open question
    noise: Vector  # the last four habits
    is_clear: bool  # whether the evidence for these classes, against none, is beyond doubt
    anchors: Anchors | None
    found: Matrix  # the scores of the best candidate, of shape (n_classes, n_rows)

    def pin(self, graph: Graph) -> Graph:
        """Return the graph with labels on the most typical members of these classes.

        With few facts a class, a chain would let classes dissolve and form others in their place,
        and their average would blur. Two classes need no such help, since many chains share them.
        """
        n_classes = len(self.weights)
        if self.anchors:
            return self.anchors.pin(graph, n_classes)
        if n_classes == 2:
            return graph
        free = np.setdiff1d(np.arange(graph.n_nodes), graph.labelled[:, 0])
        chances = softmax(self.found[:, free])
        pins = [graph.labelled]
        for k in range(n_classes):
            members = np.flatnonzero(chances.argmax(axis=0) == k)
            typical = members[np.argsort(-chances[k, members])[:_N_PINS]]
            pins.append(np.column_stack([free[typical], np.full(len(typical), k)]))
        return replace(graph, labelled=np.concatenate(pins))


def find_start(
    features: Matrix, basis: Basis, graph: Graph, fewest: int, most: int, rng: np.random.Generator
) -> Start:
    """Choose the classes. ``features`` are of the graph's nodes, then of other rows."""
    mean = features[: graph.n_nodes].mean(axis=0)
    nodes = features[: graph.n_nodes] - mean
    pairs, alike = graph.signed_pairs()
    signs = (alike - (0 if alike.all() or not alike.any() else alike.mean())).astype(np.float32)
    signs -= not alike.any()
    axes = _search_axes(nodes, basis, pairs, signs)
    points = nodes @ axes

    if anchors := find_anchors(points, graph):
        graph = anchors.pin(graph, most)
        shown = np.eye(anchors.classes.max() + 1, dtype=np.float32)[:, anchors.classes]
        shown *= anchors.classes >= 0
        best = Search(points, graph, rng).run(int(np.clip(len(shown), fewest, most)), most, shown)
    else:
        search = Search(points, graph, rng)
        best = search.run(fewest, most)
        implied = min(most, _implied_classes(graph, len(best.weights)))
        if best.evidence - _evidence_of_nothing(graph) < _CLEAR and implied > len(best.weights):
            best = search.run(implied, implied)

    weights = best.weights[:, :-1] @ axes.T
    bias, gain = best.weights[:, -1] - weights @ mean, best.evidence - _evidence_of_nothing(graph)
    found = weights @ features.T + bias[:, None]
    start = Start(weights, bias, best.habits[-4:], gain >= _CLEAR, anchors, found)
    if start.is_clear or len(weights) > 2 or anchors or len(graph.labelled):
        return start
    return start._replace(weights=_leading_direction(features, pairs, signs), bias=None)


def _search_axes(nodes: Matrix, basis: Basis, pairs: Indices, signs: Vector) -> Matrix:
    """Return the map to uncorrelated features whose weights have a standard normal prior."""
    products, variances = nodes[pairs[:, 0]] * nodes[pairs[:, 1]], nodes.var(axis=0)
    z_scores = signs @ products / np.sqrt(signs**2 @ products**2 + 1e-12)
    # The sampler learns which columns matter. Here, those on which partners clearly agree do.
    merit = np.maximum(z_scores - 2, 0) * (basis.columns >= 0) / (variances + 1e-3)
    scales = np.sqrt(_BLOCK_SCALES[basis.blocks] ** 2 + 4 * merit / max(merit @ variances, 1))
    used, n_axes = np.flatnonzero(scales), max(_N_AXES, np.sum(basis.blocks == COMPONENTS))
    scaled = nodes[:, used] * scales[used].astype(np.float32)
    axes = np.zeros((len(scales), min(n_axes, len(used))), np.float32)
    axes[used] = scales[used, None] * np.linalg.eigh(scaled.T @ scaled)[1][:, -n_axes:]
    return axes


def _leading_direction(features: Matrix, pairs: Indices, signs: Vector) -> Matrix:
    """Return gentle weights along the direction in which partners agree most."""
    spread = np.sqrt(features.var(axis=0) + 0.01)
    covariance = (features[pairs[:, 0]].T * signs) @ features[pairs[:, 1]]
    weights = np.linalg.eigh((covariance + covariance.T) / np.outer(spread, spread))[1][:, -1]
    scores = features @ (weights := weights / spread)
    # Rows that are called the same hold more of the larger class than the others do.
    weights *= np.copysign(0.75 / max(scores.std(), 0.1), signs @ scores[pairs].sum(axis=1))
    return np.array([-weights, weights])


def _implied_classes(graph: Graph, n_classes: int) -> int:
    """Return how many classes the share of "same" calls for, if it is too low for ``n_classes``.

    With K classes at least one random pair in K is the same. Where the answers are too few to show
    each class, that is the best guide to their number.
    """
    same, different = graph.answered[:, 2:].sum(axis=0)
    if not same or bdtr(same, same + different, 1 / n_classes) > 0.01:
        return n_classes
    return round((same + different + 2) / (same + 1))


def _evidence_of_nothing(graph: Graph) -> float:
    """Return the log-likelihood of answers and labels that are drawn at their own rates."""
    tallies = graph.answered[:, 2:].sum(axis=0), np.bincount(graph.labelled[:, 1])
    return sum(float(n @ np.log(np.maximum(n, 1) / max(n.sum(), 1))) for n in tallies)
