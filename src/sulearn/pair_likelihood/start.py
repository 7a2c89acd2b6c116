"""Where the chains start: the search's best candidate, in terms of the full set of features."""

from typing import NamedTuple

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.search import Search

_N_AXES = 150
_BLOCK_SCALES = np.array([3.0, 0.0, 1.5, 6.0, 4.0])
_CLEAR = 10.0  # nats of evidence, under which a mode may well be noise


class Start(NamedTuple):
    weights: Matrix  # (n_classes, n_features)
    bias: Vector
    noise: Vector  # the last four habits
    gain: float  # the evidence for these classes against none, in nats


def find_start(
    features: Matrix, basis: Basis, graph: Graph, fewest: int, most: int, rng: np.random.Generator
) -> Start:
    """Choose the classes. ``features`` are of the graph's nodes, then of other rows."""
    mean = features[: graph.n_nodes].mean(axis=0)
    nodes = features[: graph.n_nodes] - mean
    pairs, alike = graph.signed_pairs()
    signs = (alike - (alike.mean() if not alike.all() else 0)).astype(np.float32)
    products = nodes[pairs[:, 0]] * nodes[pairs[:, 1]]
    z_scores = signs @ products / np.sqrt(signs**2 @ products**2 + 1e-12)
    # The sampler learns which columns matter. Here, those on which partners clearly agree count more.
    merit = np.maximum(z_scores - 2, 0) * (basis.columns >= 0) / (nodes.var(axis=0) + 1e-3)
    scales = np.sqrt(
        _BLOCK_SCALES[basis.blocks] ** 2 + 4 * merit / max(merit @ nodes.var(axis=0), 1)
    )

    scaled = nodes * scales.astype(np.float32)
    used = np.flatnonzero(scales)
    axes = np.zeros((len(scales), min(_N_AXES, len(used))), np.float32)
    axes[used] = np.linalg.eigh(scaled[:, used].T @ scaled[:, used])[1][:, -_N_AXES:]
    best = Search(scaled @ axes, graph, rng).run(fewest, most)
    weights = best.weights[:, :-1] @ axes.T * scales
    gain = best.evidence - _evidence_of_nothing(graph)
    if gain < _CLEAR and len(weights) == 2:
        return Start(
            _leading_direction(features, pairs, signs), np.zeros(2), best.habits[-4:], gain
        )
    return Start(weights, 3 * best.weights[:, -1] - weights @ mean, best.habits[-4:], gain)


def _leading_direction(features: Matrix, pairs: np.ndarray, signs: Vector) -> Matrix:
    """Return gentle weights along the direction in which partners agree most."""
    spread = np.sqrt(features.var(axis=0) + 0.01)
    covariance = (
        (features[pairs[:, 0]].T * signs) @ features[pairs[:, 1]] / np.outer(spread, spread)
    )
    weights = np.linalg.eigh(covariance + covariance.T)[1][:, -1] / spread
    scores = features @ weights
    # Rows that are called the same hold more of the larger class than the others do.
    weights *= np.copysign(0.75 / max(scores.std(), 0.1), signs @ scores[pairs].sum(axis=1))
    return np.array([-weights, weights])


def _evidence_of_nothing(graph: Graph) -> float:
    """Return the log-likelihood of answers and labels that are drawn at their own rates."""
    tallies = graph.answered[:, 2:].sum(axis=0), np.bincount(graph.labelled[:, 1])
    return float(
        sum(counts @ np.log(np.maximum(counts, 1) / max(counts.sum(), 1)) for counts in tallies)
    )
