"""Read the classes off the answers, as chosen questions and labels allow, and find the doubts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import logit, softmax

from sulearn.arrays import Indices, Matrix
from sulearn.features.distances import squared_distances
from sulearn.pair_likelihood.beliefs import ErrorRates, infer
from sulearn.pair_likelihood.clusters import POWER
from sulearn.pair_likelihood.facts import MAX_CLASSES, Facts
from sulearn.pair_likelihood.merging import choose_merges, membership
from sulearn.pair_likelihood.model import log_score
from sulearn.pair_likelihood.propagation import components
from sulearn.pair_likelihood.ridge import Spreader
from sulearn.pair_likelihood.task import Items

_POWERS = np.geomspace(0.5, 5, 8, dtype=np.float32)
_CAUTIOUS = ErrorRates(0.05, 0.05, 0.05, 0.05)
_FEW = 3  # members, beyond which a group counts as a class whatever the doubts
_SURE = 8.0  # the odds, for each root of a member, at which a merge needs no second answer
_MISFIT = 0.4  # an item's chance of its class, over an even one, under which one answer won't do
# A doubt is worth a question at these odds, which rise by one with so many classes to go through.
_LEAST_ODDS, _COSTLY_CLASSES = 0.15, 200
_LONG_SHOT = 0.25  # a class's chance, over that of a new class
_STRAY = 0.25  # of an average class's items, which must resemble a class of one


def show_classes(items: Items, facts: Facts) -> bool:
    """Whether questions were chosen, or most groups were told apart from one of their nearest."""
    pairs, alike = facts.as_pairs()
    whole = components(pairs[alike], len(facts.rows))
    if not 0 < whole.max(initial=-1) + 1 <= 8 * MAX_CLASSES:
        return False
    if facts.were_chosen:
        return True
    members, points = membership(whole).T, items.whitened(facts).coordinates(facts.rows)
    distances = squared_distances(*[members @ points / members.sum(axis=1)[:, None]] * 2)
    reach = np.sort(distances, axis=1)[:, min(3, len(distances) - 1)]
    denied = whole[pairs[~alike]]
    near = denied[distances[*denied.T] <= reach[denied].max(axis=1)]
    return len(np.union1d(near, whole[facts.labelled[:, 0]])) + 1 >= 0.6 * len(distances)


def _nearest_partners(points: Matrix, facts: Facts) -> Indices:
    """Group each node with its nearest alike partner, unless it is some node's only one.

    So one wrong answer joins no classes.
    """
    pairs = facts.pairs[facts.alike]
    ranked = pairs[np.square(np.subtract(*points[pairs.T])).sum(axis=1).argsort(kind="stable")]
    both = np.column_stack([ranked.ravel(), ranked[:, ::-1].ravel()])
    nearest = both[np.unique(both[:, 0], return_index=True)[1]]
    is_lone = facts.n_alike[nearest[:, 0]] == 1
    nearest = nearest[is_lone | ~np.isin(nearest[:, 0], nearest[is_lone, 1])]
    return facts.with_names(components(nearest, len(points)))


@dataclass(frozen=True, eq=False)
class Placement:
    """Groups of nodes, each of which is a class unless it is small and still in doubt.

    Attributes
    ----------
    groups : each node's group; those that labels name come first
    left_out : each node's estimated chance of each group, from the other nodes
    """

    facts: Facts
    spreader: Spreader
    groups: Indices
    left_out: Matrix

    @classmethod
    def of(cls, items: Items, facts: Facts, groups: Indices | None = None) -> Self:
        """Make the merges that are sure, and take out the items that may have been misplaced."""
        spreader = Spreader(items.whitened(facts), facts.rows)
        if groups is None:
            groups = _nearest_partners(spreader.geometry.coordinates(facts.rows), facts)

        def merged(groups: Indices) -> Any:
            members = np.eye(max(groups.max() + 1, len(facts.names)), dtype=np.float32)[groups]
            return cls(facts, spreader, groups, spreader.left_out(members)).merged(_SURE, 1)

        first = merged(groups)
        own = first.chances[np.arange(len(groups)), first.groups]
        own[facts.as_asked[~facts.alike & np.equal(*first.groups[facts.pairs.T]), 0]] = 0  # denied
        misfits = (own * len(first) < _MISFIT) & (facts.n_alike <= 1)
        misfits &= first.sizes[first.groups] > 1
        misfits[facts.labelled[:, 0]] &= first.sizes[facts.labelled[:, 1]] > _FEW
        apart = np.where(misfits, len(first) + misfits.cumsum(), first.groups)
        return merged(facts.renumbered(apart)) if misfits.any() else first

    def __len__(self) -> int:
        return self.left_out.shape[1]

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.groups, minlength=len(self))

    @cached_property
    def power(self) -> float:
        """That of the scores which best foretells the groups, allowing for misplaced nodes."""
        nodes = np.flatnonzero(self.sizes[self.groups] > 1)
        weights = np.exp(_POWERS[:, None, None] * log_score(self.left_out[nodes]))
        chances = weights[:, np.arange(len(nodes)), self.groups[nodes]] / weights.sum(axis=2)
        logs = np.log(chances + 0.1 / len(self)).sum(axis=1)
        return float(softmax(logs - 2 * np.log(_POWERS / POWER) ** 2) @ _POWERS)

    @cached_property
    def chances(self) -> Matrix:
        return softmax(self.power * log_score(self.left_out), axis=1)

    @cached_property
    def novelty(self) -> float:
        """The chance that an item is of a new class, by Good and Turing's estimate."""
        return (np.sum(self.sizes == 1) + 1) / (len(self.groups) + 1)

    @cached_property
    def _votes(self) -> Matrix:
        """The log-odds that the facts between each two groups add for their being one."""
        facts, (nodes, names) = self.facts, self.facts.labelled.T
        votes = np.zeros((len(self), len(self)))
        np.add.at(votes, tuple(self.groups[facts.pairs.T]), np.log1p(_CAUTIOUS.excess(facts)))
        np.add.at(votes, (self.groups[nodes], names), -logit(_CAUTIOUS.label))
        return (votes + votes.T).round(6)  # so that opposite answers cancel

    @cached_property
    def _order(self) -> Indices:
        """The named groups first, then the largest, and then those most asked about."""
        n_facts = np.bincount(self.groups, self.facts.degrees, len(self))
        return np.lexsort([-n_facts, -self.sizes, ~self._is_named])

    @cached_property
    def _odds(self) -> Matrix:
        """The log-odds that a group is part of each earlier one, rather than a class."""
        members = np.eye(len(self), dtype=np.float32)[self.groups]
        confusion = members.T @ self.chances / np.maximum(self.sizes, 1)[:, None]
        either_way, ranks = self.sizes[:, None] >= self.sizes, self._order.argsort()
        prior = np.log(np.maximum(confusion, confusion.T * either_way) / self.novelty + 1e-9)
        may_join = (ranks[:, None] > ranks) & ~self._is_named[:, None]
        return np.where(may_join, prior + self._votes, -np.inf)

    @property
    def _is_named(self) -> np.ndarray:
        return np.arange(len(self)) < len(self.facts.names)

    @cached_property
    def is_class(self) -> np.ndarray:
        return (self.sizes > _FEW) | (np.exp(self._odds.max(axis=1)) * self.sizes <= 1)

    def merged(self, sure: float, fewest: int, most: int | None = None) -> Self:
        """Join the groups that facts call one, at ``sure`` odds and with no likelier partner."""
        odds, votes, sizes = self._odds, self._votes, self.sizes[:, None]
        bars = np.log(np.maximum(sure * np.sqrt(sizes), 1))
        # Groups that were never compared are one if the columns take most of one for the other.
        may_guess = (sizes > 1) | ((self.sizes == 1) & (sure == 0))  # lone items, only at the end
        is_alike = (votes == 0) & (odds > -np.log(2 * self.novelty)) & may_guess
        is_called = ((votes > 0) | is_alike) & (odds >= odds.max(axis=1, keepdims=True) - 1)
        margins = np.where(is_called, odds - bars, np.minimum(odds, 0) - 1)
        join = choose_merges(margins, len(self.facts.names), fewest, most or len(self))
        if join.shape[1] == len(self):
            return self
        joined = replace(self, groups=join.indices[self.groups], left_out=self.left_out @ join)
        return joined.merged(sure, fewest, most)

    @cached_property
    def doubts(self) -> dict[int, int]:
        """For each group that may be part of a class, the likeliest one that is worth asking."""
        facts, stakes = self.facts, np.sqrt(np.maximum(self.sizes, 1))[:, None]
        # Each wrong "no" sends an item on to its class's double, so a large group has some anyway.
        odds = np.exp(self._odds - np.minimum(self._votes, 0) * (1 - stakes**-0.5))
        cost = len(self) / _COSTLY_CLASSES
        # Classes that the columns all but rule out are tried as long as such questions pay.
        # Those about a class's founder were bound to fail, and don't count.
        items, references = facts.as_asked.T
        is_long = self.chances[items, self.groups[references]] < _LONG_SHOT * self.novelty
        came_off = facts.alike[is_long & (facts.n_alike[items] <= 1)]
        pays = (self._votes == 0) & (stakes * (came_off.sum() + 1) / (len(came_off) + 5) > cost)
        odds *= self.is_class & ((stakes * odds > _LEAST_ODDS + cost) | pays | (self._votes > 0))
        # When many doubts wait among many classes, the surer ones are left to the columns.
        backlog = 2 * min(odds.any(axis=1).sum(), self.is_class.sum()) / _COSTLY_CLASSES
        best = odds.max(axis=1)
        is_open = stakes[:, 0] * (1 + odds.sum(axis=1) - best) > backlog * best
        is_open |= (self._votes > 0).any(axis=1, where=odds > 0)  # unless facts belie those
        return {a: odds[a].argmax() for a in self._order if is_open[a] and best[a]}

    def members(self, group: int) -> Indices:
        """Return a group's rows of the table, those that can best stand for it first."""
        nodes = np.flatnonzero(self.groups == group)
        sureness = self.left_out[nodes, group] + 0.2 * np.log1p(self.facts.n_alike[nodes])
        return self.facts.rows[nodes[np.argsort(-sureness, kind="stable")]]

    def classes(self, kept: np.ndarray) -> "Classes":
        """Share the nodes among the ``kept`` groups. A small one holds on to its few members."""
        groups = np.flatnonzero(kept)
        members = (self.groups[:, None] == groups).astype(np.float32)
        chances = self.chances[:, groups] + members / np.maximum(self.sizes[groups], 1) ** 2 + 1e-9
        start = softmax(np.log(chances) + 5 * members, axis=1)
        return Classes(self, groups, infer(self.facts, chances, ErrorRates(), start).beliefs)

    def decided(self, n_classes: int | None = None) -> "Classes":
        """Settle the doubts by what is likelier."""
        settled, sample = self.merged(0, n_classes or 1, n_classes), self.spreader.geometry.sample
        classes = settled.classes(settled.is_class | bool(n_classes))
        # A few items amid another class were more likely misjudged.
        winners = classes.groups[classes.beliefs_of(sample).argmax(axis=1)]
        shares = np.bincount(winners, minlength=len(settled)) / len(sample)
        is_kept = (shares > _STRAY / len(classes.groups)) | (settled.sizes > _FEW)
        return classes if n_classes else settled.classes(is_kept | settled._is_named)

    @cached_property
    def by_share(self) -> "Classes":
        """The decided classes that have members, the commonest in the sample first."""
        classes = self.decided()
        won = classes.beliefs_of(self.spreader.geometry.sample).argmax(axis=1)
        order = np.argsort(-np.bincount(won, minlength=len(classes.groups)), kind="stable")
        order = order[np.isin(order, classes.beliefs.argmax(axis=1))]
        return Classes(classes.placement, classes.groups[order], classes.beliefs[:, order])


@dataclass(frozen=True, eq=False)
class Classes:
    """Those of a placement's groups that count as classes, and each node's chance of each."""

    placement: Placement
    groups: Indices
    beliefs: Matrix

    def beliefs_of(self, rows: Indices) -> Matrix:
        """Return any rows' chances of each class, by their facts too."""
        scores = log_score(self.placement.spreader.predict(self.beliefs, rows))
        beliefs = softmax(self.placement.power * scores, axis=1)
        _, here, there = np.intersect1d(rows, self.placement.facts.rows, return_indices=True)
        beliefs[here] = self.beliefs[there]
        return beliefs
