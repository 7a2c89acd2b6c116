"""Judge the training items by the facts about them as well as by their features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.likelihood import edge_factors, label_factors
from sulearn.pair_likelihood.propagation import edge_weights, propagate
from sulearn.pair_likelihood.sampling import Estimate

_N_SWEEPS = 10


class Judgement(NamedTuple):
    beliefs: Matrix  # (n_items, n_classes)
    edges: Indices  # (n_edges, 2), by row
    together: Vector  # the chance that each edge's ends share a class


def judge(
    probabilities: Matrix, facts: Facts, estimate: Estimate, named: Indices | None = None
) -> Judgement:
    """``named`` gives the class of each name; without it the labels are left out."""
    closing = np.column_stack([facts.loops, np.tile([1, 0], (len(facts.loops), 1))])
    graph = Graph.of(replace(facts, answered=np.r_[facts.answered, closing]), np.empty(0, int), 0)
    own = np.maximum(probabilities[graph.rows], 1e-12)
    own[graph.members] *= estimate.pair_shares / estimate.shares
    if named is not None:
        own[graph.labelled[:, 0]] *= label_factors(named[graph.labelled[:, 1]], own.shape[1])
    own = np.ascontiguousarray(own.T[None], np.float32)

    noise = expit(estimate.habits[-4:-1]) * [1, 0.5, 0.5]
    if not facts.answered[:, 2].any():  # then the only "same" answers are the links' loops
        noise[2] = np.clip(noise[0], 0.01, 0.45)
    together, apart = edge_factors(graph.tallies, estimate.pair_shares[None], noise[None])
    cavities = np.full((1, 2 * len(graph.web.kinds), own.shape[1]), 1 / own.shape[1], np.float32)
    at_nodes = np.empty_like(own)
    propagate(
        graph.web, own, together, apart, cavities, _N_SWEEPS, at_nodes, np.empty_like(together)
    )

    beliefs = probabilities.copy()
    beliefs[graph.rows] = at_nodes[0].T / at_nodes[0].sum(axis=0, dtype=np.float64)[:, None]
    weights = edge_weights(graph.web, together[0], apart[0], cavities[0])
    edges = graph.rows[np.r_[graph.links, graph.answered[:, :2]]]
    return Judgement(beliefs, edges, weights[0] / weights.sum(axis=0))


def chance_together(judgement: Judgement, pairs: Indices) -> Vector:
    """Return the chance that each pair of rows shares a class."""
    beliefs = judgement.beliefs
    chances = np.vecdot(beliefs[pairs[:, 0]], beliefs[pairs[:, 1]])
    wanted, held = (np.sort(rows, axis=1) @ [len(beliefs), 1] for rows in (pairs, judgement.edges))
    if len(held):
        order = held.argsort()
        places = order[np.minimum(held[order].searchsorted(wanted), len(held) - 1)]
        chances = np.where(held[places] == wanted, judgement.together[places], chances)
    return np.where(pairs[:, 0] == pairs[:, 1], 1.0, np.clip(chances, 0, 1))
