"""The facts, renumbered for the rows that one step of the fit looks at."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.answers import tally
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.propagation import Web, make_web

_NONE = np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Graph:
    """Facts about nodes, which are the leading ``n_nodes`` of some rows.

    Attributes
    ----------
    rows : the table's row behind each node, then other rows of the sample
    links, answered, votes, labelled : as in ``Facts``, by node
    tallies : array of shape (n_answered, 2)
        Each pair's weight of "same" and of "different".
    web : the links, then the answered pairs
    members : bool array, like ``rows``
        Which are in a link.
    member_weight : float
        How many rows of the population a member stands for, where any other row stands for one.
    """

    rows: Indices
    n_nodes: int
    links: Indices
    answered: Indices
    votes: Indices
    labelled: Indices
    tallies: Matrix
    web: Web
    members: np.ndarray
    member_weight: float

    @classmethod
    def of(
        cls, facts: Facts, sample: Indices = _NONE, n_others: int = 0, trust: Vector | None = None
    ) -> Self:
        """Add up to ``n_others`` rows of ``sample``, which is in random order, to the nodes."""
        nodes = facts.rows
        others = sample[~np.isin(sample, nodes, kind="table")]
        rows = np.r_[nodes, others[:n_others]]
        links, answered = nodes.searchsorted(facts.links), nodes.searchsorted(facts.answered)
        labelled = np.column_stack([nodes.searchsorted(facts.labelled[:, 0]), facts.labelled[:, 1]])
        tallies = tally(facts.votes, len(answered), trust)
        web = make_web(np.r_[links, answered], len(nodes))
        members = np.bincount(links.ravel(), minlength=len(rows)) > 0
        in_sample = np.isin(rows[members], sample, kind="table").sum() / max(members.sum(), 1)
        weight = in_sample * min(1, n_others / len(others)) if len(others) and n_others else 1.0
        parts = links, answered, facts.votes, labelled, tallies, web, members, weight
        return cls(rows, len(nodes), *parts)

    @property
    def edges(self) -> Indices:
        return np.r_[self.links, self.answered]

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
            np.greater(*self.tallies.T),
            np.equal(*names[steps].T),
        ]
        return np.r_[self.edges, nodes[steps]], alike
