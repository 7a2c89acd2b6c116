"""Turn beliefs into a round of questions."""

import warnings
from collections.abc import Iterator
from itertools import chain, product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.distances import squared_distances
from sulearn.questions.beliefs import Beliefs

_WORTH_ASKING = 0.45  # the bits that a follow-up must promise, to go before a new item
_DISCOVERY = 1.5  # what finding a class is worth, in bits
_EXPLORE_EVERY = 10
_CANDIDATES = 30  # for each new item to ask about
_FEW_MEMBERS = 2.5  # a class of this size needs more as much as an even doubt needs an answer
_TRIED_MEMBERS = 6
_MOST_AT_STAKE = 0.3


class Round:
    """Questions under way: at most ``size``, with none that is among ``closed`` or asked twice."""

    def __init__(self, size: int, closed: Indices) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._size = size
        self._closed = set(map(frozenset, closed.tolist()))

    @property
    def room(self) -> int:
        return self._size - len(self.pairs)

    def ask(self, subjects: Indices, references: Indices) -> bool:
        """Add one open pair of a subject and a reference, if there is room and there is one.

        After the first of each it tries the second of each, so that a check rests on other items.
        """
        firsts, seconds = subjects[:_TRIED_MEMBERS].tolist(), references[:_TRIED_MEMBERS].tolist()
        for pair in chain(zip(firsts, seconds, strict=False), product(firsts, seconds)):
            if self.room and pair[0] != pair[1] and frozenset(pair) not in self._closed:
                self._closed.add(frozenset(pair))
                self.pairs.append(pair)
                return True
        return False


def ask_first(questions: Round, points: Matrix, free: Indices, rng: np.random.Generator) -> None:
    """With nothing known, join typical items in a tree, in which no answer implies another."""
    typical = free[spread_out(points[free], np.ones(len(free)), questions.room + 1, rng)]
    for i in range(1, len(typical)):
        distances = squared_distances(points[typical[[i]]], points[typical[:i]])[0]
        questions.ask(typical[[i]], typical[distances.argsort()])


class Planner:
    """Fills a round from the beliefs.

    An item or an unplaced block is the subject of one question at most, so that no answer of the
    round settles another. ``busy`` items are the subject of none.
    """

    def __init__(self, questions: Round, beliefs: Beliefs, busy: Indices) -> None:
        self._questions, self._beliefs = questions, beliefs
        self._members = [beliefs.members(k) for k in range(beliefs.n_classes)]
        self._begun = beliefs.support.any(axis=1)
        # One item speaks for an unplaced block. A class's only member is checked as a class.
        speaks = np.zeros(len(beliefs.blocks), dtype=bool)
        speaks[np.unique(beliefs.blocks, return_index=True)[1]] = True
        speaks[np.isin(beliefs.blocks, beliefs.blocks[busy])] = False
        self._free = np.where(beliefs.placed, beliefs.sizes > 1, speaks)
        self._free[busy] = False

    def plan(self, rng: np.random.Generator) -> None:
        """Settle the doubts that are worth it, look for a new class, then place new items."""
        worth = self._worth_of_placing()
        self._follow_up(worth)
        self._explore()
        self._place_new(rng)
        rest = np.flatnonzero(self._free)
        for item in rest[np.argsort(-worth[rest])]:
            if not self._questions.room:
                break
            self._place(item)

    def _follow_up(self, worth: Vector) -> None:
        items = np.flatnonzero(self._free & self._begun & (worth > _WORTH_ASKING))
        agenda: list[tuple[float, int, int | None]] = [(worth[i], int(i), None) for i in items]
        agenda += self._twin_checks()
        for _, subject, twin in sorted(agenda, key=lambda entry: -entry[0]):
            if not self._questions.room:
                break
            if twin is not None:
                self._questions.ask(self._members[subject], self._members[twin])
            else:
                self._place(subject)

    def _explore(self) -> None:
        """Spend every tenth question, if still free, on the likeliest item of a new class."""
        unplaced = np.flatnonzero(self._free & ~self._beliefs.placed)
        n_asked = self._beliefs.votes.nnz // 2 + len(self._questions.pairs)
        if unplaced.size and -n_asked % _EXPLORE_EVERY < self._questions.room:
            self._place(unplaced[self._beliefs.new[unplaced].argmax()])

    def _place_new(self, rng: np.random.Generator) -> None:
        """Ask about a spread of the items that the columns alone would most likely get wrong."""
        beliefs, room = self._beliefs, self._questions.room
        likeliest = beliefs.chances.argmax(axis=1)
        is_likeliest = likeliest[:, None] == np.arange(beliefs.n_classes)
        margin = beliefs.by_columns[is_likeliest] - (beliefs.by_columns * ~is_likeliest).max(axis=1)
        smallness = _FEW_MEMBERS / np.array([len(members) for members in self._members])
        need = 1 - margin + _DISCOVERY * beliefs.new + smallness[likeliest] ** 2
        weights = need**2 * beliefs.sizes

        fresh = np.flatnonzero(self._free & ~self._begun)
        fresh = fresh[np.argsort(-weights[fresh])[: max(_CANDIDATES * room, len(fresh) // 10)]]
        for item in fresh[spread_out(beliefs.points[fresh], weights[fresh], room, rng)]:
            self._place(item)

    def _place(self, item: int) -> None:
        """Ask about an item, or its block, against a member of its likeliest class."""
        beliefs = self._beliefs
        self._free[item] = False
        block = np.flatnonzero(beliefs.blocks == beliefs.blocks[item])
        subjects = np.array([item]) if beliefs.placed[item] else block
        for k in np.argsort(-beliefs.chances[item])[:2]:
            if self._questions.ask(subjects, self._members[k]):
                return

    def _worth_of_placing(self) -> Vector:
        """Return the bits gained by asking about each item, or block, and its likeliest class."""
        beliefs = self._beliefs
        chance, size = beliefs.chances.max(axis=1), np.where(beliefs.placed, 1, beliefs.sizes)
        # A block with a "same" to a class was kept out because its columns disagree.
        chance[(size > 1) & (beliefs.support.max(axis=1) > 0)] = 0.5
        return size * beliefs.information(chance) + _DISCOVERY * beliefs.new

    def _twin_checks(self) -> Iterator[tuple[float, int, int]]:
        """Yield the worth of asking whether two classes are one, and the two.

        Once a class may well be joined to another, its other questions wait for the answer.
        """
        beliefs = self._beliefs
        twins = np.minimum(beliefs.twins, 0.5)
        worth = beliefs.information(twins) * beliefs.placed.sum() / beliefs.n_classes
        at_stake = np.zeros(len(twins))
        for a, b in sorted(np.argwhere(worth > _WORTH_ASKING).tolist(), key=lambda ab: -worth[*ab]):
            if max(at_stake[a], at_stake[b]) < _MOST_AT_STAKE:
                at_stake[[a, b]] += twins[a, b]
                yield worth[a, b], a, b


def spread_out(points: Matrix, weights: Vector, count: int, rng: np.random.Generator) -> Indices:
    """Return a heavy and central point from each of ``count`` clusters, the heaviest first."""
    count = min(count, len(points))
    if not count:
        return np.empty(0, dtype=np.intp)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated rows
        k_means = KMeans(count, n_init=1, max_iter=10, random_state=rng.integers(2**31))
        clusters = k_means.fit_predict(points, sample_weight=weights)
    offsets = np.square(points - k_means.cluster_centers_[clusters]).sum(axis=1)
    ranked = np.argsort(-weights * np.exp(-offsets / (offsets.mean() or 1)), kind="stable")
    found, first = np.unique(clusters[ranked], return_index=True)
    return ranked[first[np.argsort(-np.bincount(clusters, weights)[found], kind="stable")]]
