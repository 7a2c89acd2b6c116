"""The facts, renumbered for the rows that one fit looks at."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sulearn.arrays import Indices
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.propagation import Web, make_web


@dataclass(frozen=True)
class Graph:
    """Facts about nodes, which are the leading ``n_nodes`` of some rows.

    Attributes
    ----------
    rows : the table's row behind each node, then other rows of the sample
    links, answered, labelled : as in ``Facts``, by node
    web : the links, of kind 0, then the answered pairs
    tallies : array of shape (n_kinds, 2)
        How often a pair of each kind was called same and different.
    members : bool array, like ``rows``
        Which are in a link.
    member_weight : float
        How many rows of the population a member stands for, where any other row stands for one.
    error : float or None
        The share of wrong answers, where their own conflicts show it.
    """

    rows: Indices
    n_nodes: int
    links: Indices
    answered: Indices
    labelled: Indices
    web: Web
    tallies: Indices
    members: np.ndarray
    member_weight: float
    error: float | None = None

    @classmethod
    def of(cls, facts: Facts, sample: Indices, n_others: int) -> Self:
        """Add up to ``n_others`` rows of ``sample``, which is in random order, to the nodes."""
        nodes = facts.rows
        others = sample[~np.isin(sample, nodes, kind="table")]
        rows = np.r_[nodes, others[:n_others]]
        links, answered, labelled = facts.links.copy(), facts.answered.copy(), facts.labelled.copy()
        for part in (links, answered[:, :2], labelled[:, 0]):
            part[:] = np.searchsorted(nodes, part)
        tallies, kinds = np.unique(answered[:, 2:], axis=0, return_inverse=True)
        web = make_web(
            np.r_[links, answered[:, :2]], np.r_[np.zeros(len(links), int), kinds + 1], len(nodes)
        )
        members = np.bincount(links.ravel(), minlength=len(rows)) > 0
        in_sample = np.isin(rows[members], sample, kind="table").sum() / max(members.sum(), 1)
        weight = in_sample * min(1, n_others / len(others)) if len(others) and n_others else 1.0
        tallies = np.r_[[[0, 0]], tallies]
        return cls(rows, len(nodes), links, answered, labelled, web, tallies, members, weight)

    def signed_pairs(self) -> tuple[Indices, np.ndarray]:
        """Return pairs of nodes that sum up the facts, and whether each is held to be alike."""
        nodes, names = self.labelled.T
        by_name = np.argsort(names, kind="stable")
        steps = np.r_[
            np.column_stack([by_name[:-1], by_name[1:]]),
            np.column_stack([np.arange(len(nodes) - 1), np.arange(1, len(nodes))]),
        ]
        alike = np.r_[
            np.ones(len(self.links), bool),
            self.answered[:, 2] > self.answered[:, 3],
            names[steps[:, 0]] == names[steps[:, 1]],
        ]
        return np.r_[self.links, self.answered[:, :2], nodes[steps]], alike
