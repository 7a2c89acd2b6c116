"""Turn beliefs into a round of questions."""

import warnings
from collections.abc import Iterator
from itertools import chain, product

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.questions.beliefs import Beliefs
from sulearn.questions.space import squared_distances

_WORTH_ASKING = 0.45  # the bits that a follow-up must promise, to go before a new item
_DISCOVERY = 5.0  # what finding a class is worth, in bits
_EXPLORE_EVERY = 10
_CANDIDATES = 30  # for each new item to ask about
_POWER = 2
_TRIED_MEMBERS = 6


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


def ask_next(questions: Round, beliefs: Beliefs, busy: Indices, rng: np.random.Generator) -> None:
    """Settle the doubts that are worth it, look for a new class, then place new items.

    An item or a block is the subject of one question at most, and ``busy`` ones of none.
    """
    members = [beliefs.members(k) for k in range(len(beliefs.class_blocks))]
    is_member = beliefs.classes >= 0
    new = beliefs.chances[:, -1]
    # One item speaks for a block that is no class. A class's only member is a matter for `twins`.
    free = is_member & (beliefs.sizes[beliefs.blocks] > 1)
    free[busy] = False
    speakers = np.unique(beliefs.blocks, return_index=True)[1]
    free[
        speakers[~is_member[speakers] & ~np.isin(beliefs.blocks[speakers], beliefs.blocks[busy])]
    ] = True

    def place(item: int) -> None:
        block = (
            [item] if is_member[item] else np.flatnonzero(beliefs.blocks == beliefs.blocks[item])
        )
        free[item] = False
        for k in np.argsort(-beliefs.chances[item, :-1])[:2]:
            if questions.ask(np.asarray(block), members[k]):
                return

    worth = _worth(beliefs)
    begun = beliefs.support.any(axis=1)
    follow_ups = np.flatnonzero(free & begun & (worth > _WORTH_ASKING))
    agenda = [(worth[item], item, None) for item in follow_ups] + list(_twin_checks(beliefs))
    for _, subject, twin in sorted(agenda, key=lambda entry: -entry[0])[: 2 * questions.room]:
        if twin is None:
            place(subject)
        else:
            questions.ask(members[subject], members[twin])

    seekers = np.flatnonzero(free & ~is_member)
    n_answers = beliefs.votes.nnz // 2 + len(questions.pairs)
    if seekers.size and -n_answers % _EXPLORE_EVERY < questions.room:
        place(seekers[new[seekers].argmax()])

    fresh = np.flatnonzero(free & ~begun)
    top = np.sort(beliefs.chances[fresh], axis=1)
    doubt = (1 - top[:, -1] + top[:, -2] + _DISCOVERY * new[fresh]) * np.sqrt(
        beliefs.sizes[beliefs.blocks[fresh]]
    )
    best = np.argsort(-doubt)[: max(_CANDIDATES * questions.room, len(fresh) // 10)]
    for i in spread_out(beliefs.points[fresh[best]], doubt[best] ** _POWER, questions.room, rng):
        place(fresh[best[i]])

    for item in (
        sorted(np.flatnonzero(free), key=lambda item: -worth[item]) if questions.room else ()
    ):
        place(item)


def _worth(beliefs: Beliefs) -> Vector:
    """Return the worth of asking whether each item, with its block, is of its likeliest class."""
    chance = beliefs.chances[:, :-1].max(axis=1)
    size = np.where(beliefs.classes >= 0, 1, beliefs.sizes[beliefs.blocks])
    # A block with a "same" to a class was kept out because its columns disagree.
    chance[(size > 1) & (beliefs.support.max(axis=1) > 0)] = 0.5
    return size * beliefs.information(chance) + _DISCOVERY * beliefs.chances[:, -1]


def _twin_checks(beliefs: Beliefs) -> Iterator[tuple[float, int, int]]:
    """Yield the worth of asking whether two classes are one, and the two.

    Once a class has even odds of being joined to another, its other questions wait for the answer.
    """
    twins = np.minimum(beliefs.twins, 0.5)
    worth = beliefs.information(twins) * beliefs.sizes[beliefs.class_blocks].mean()
    at_stake = np.zeros(len(twins))
    for a, b in sorted(np.argwhere(worth > _WORTH_ASKING).tolist(), key=lambda ab: -worth[*ab]):
        if max(at_stake[a], at_stake[b]) < 0.3:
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
