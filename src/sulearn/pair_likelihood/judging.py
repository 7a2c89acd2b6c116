"""Judge items by the facts about them as well as by their features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood import answers
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.propagation import propagate
from sulearn.pair_likelihood.sampling import Estimate

_N_SWEEPS = 10


class Judgement(NamedTuple):
    beliefs: Matrix  # (n_nodes, n_classes)
    together: Vector  # the chance that each edge's ends share a class


@dataclass(frozen=True)
class Judge:
    """``hard`` is the share of items that everyone takes for a random class."""

    graph: Graph
    estimate: Estimate
    hard: float

    def __call__(self, probabilities: Matrix, named: Indices | None = None) -> Judgement:
        """``named`` gives the class of each name; without it the labels are left out."""
        graph, estimate, n_classes = self.graph, self.estimate, probabilities.shape[1]
        own = np.maximum(probabilities, 1e-12)
        own[graph.members] *= estimate.pair_shares / estimate.shares
        if named is not None:
            nodes, names = graph.labelled.T
            own[nodes] *= answers.label_factors(named[names], n_classes)
        own = (own.T / own.sum(axis=1)).astype(np.float32)

        stray, rates = expit(estimate.noise[:1]), expit(estimate.noise[1:3]) / 2
        if len(graph.links):  # then a "same" answer is mostly a link that closes a loop
            rates[1] = np.clip(stray[0], rates[1], 0.45)
        link_odds = answers.link_odds(estimate.pair_shares[None], stray)
        odds = link_odds, answers.answer_odds(graph.tallies, rates[None])
        cavities = np.full((1, graph.edges.size, n_classes), 1 / n_classes, np.float32)
        seen = answers.as_seen(own, self.hard)[None]
        passed = propagate(graph.web, seen, *odds, cavities, _N_SWEEPS)
        beliefs = answers.as_true(own, passed.beliefs[0], self.hard).T.astype(np.float64)
        return Judgement(beliefs / beliefs.sum(axis=1, keepdims=True), passed.together[0])

    def chance_together(self, judgement: Judgement, beliefs: Matrix, pairs: Indices) -> Vector:
        """Return the chance that each pair shares a class, given ``beliefs`` about every row."""
        chances = np.vecdot(beliefs[pairs[:, 0]], beliefs[pairs[:, 1]])
        edges = self.graph.rows[self.graph.edges]
        wanted, held = (np.sort(rows, axis=1) @ [len(beliefs), 1] for rows in (pairs, edges))
        if len(held):
            order = held.argsort()
            places = order[np.minimum(held[order].searchsorted(wanted), len(held) - 1)]
            chances = np.where(held[places] == wanted, judgement.together[places], chances)
        return np.where(pairs[:, 0] == pairs[:, 1], 1.0, np.clip(chances, 0, 1))
