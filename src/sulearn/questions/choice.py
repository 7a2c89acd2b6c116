"""Turn the classes that were found into a round of questions."""

from collections.abc import Iterator
from itertools import chain, combinations, product, takewhile

import numpy as np

from sulearn.arrays import Features, Indices, Matrix
from sulearn.features.distances import nearest
from sulearn.pair_likelihood.clusters import cluster
from sulearn.pair_likelihood.geometry import Geometry
from sulearn.pair_likelihood.learners import Learners
from sulearn.pair_likelihood.placement import Placement
from sulearn.pair_likelihood.task import Items

_TRIED_MEMBERS = 4


class Round:
    """Questions under way: at most ``size``, with none that is among ``closed`` or asked twice."""

    def __init__(self, size: int, closed: Indices) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._size = size
        self._closed = set(map(frozenset, closed.tolist()))

    @property
    def room(self) -> int:
        return self._size - len(self.pairs)

    def fill(self, rows: Indices) -> None:
        """Complete a round that is too large for the table with any pairs that are left."""
        for pair in takewhile(lambda _: self.room, combinations(rows, 2)):
            self.ask(*np.array(pair)[:, None])

    def ask(self, subjects: Indices, references: Indices) -> None:
        """Add one open pair of a subject and a reference, if there is room and there is one.

        After the first of each it tries the second of each, so that a check rests on other items.
        """
        firsts, seconds = subjects[:_TRIED_MEMBERS].tolist(), references[:_TRIED_MEMBERS].tolist()
        for pair in chain(zip(firsts, seconds, strict=False), product(firsts, seconds)):
            if self.room and pair[0] != pair[1] and frozenset(pair) not in self._closed:
                self._closed.add(frozenset(pair))
                self.pairs.append(pair)
                return


def typical(geometry: Geometry, rows: Indices, count: int, rng: np.random.Generator) -> Indices:
    """Return the central row of each of at most ``count`` clusters, the largest first."""
    if not (count and len(rows)):
        return rows[:0]
    points = geometry.coordinates(rows)
    sizes = np.bincount(clusters := cluster(points, count, rng))
    means = [points[clusters == k].mean(axis=0) for k in np.argsort(-sizes)[: np.sum(sizes > 0)]]
    return rows[nearest(np.array(means), points, 1)[:, 0]]


def ask_first(
    questions: Round, geometry: Geometry, free: Indices, rng: np.random.Generator
) -> None:
    """With nothing known, join typical items in a tree, in which no answer implies another."""
    rows = typical(geometry, free, questions.room + 1, rng)
    likeness = geometry.kernel(rows, rows)
    for i in range(1, len(rows)):
        questions.ask(rows[[i]], rows[np.argsort(-likeness[i, :i])])


class Planner:
    """Fills a round. An item is the subject of one question at most.

    ``scaled`` holds the columns of the geometry's sample, and ``reach`` how far an answer about
    each of those items speaks for others.
    """

    def __init__(self, items: Items, scaled: Features, reach: Matrix, placement: Placement) -> None:
        self._placement, self._reach = placement, reach
        self._classes = placement.classes(placement.is_class)
        self._sample, beliefs = items.geometry.sample, self._classes.beliefs
        scores = placement.spreader.predict(beliefs, self._sample)
        learners, n_classes = Learners(items, placement.facts.rows, beliefs), beliefs.shape[1]
        # Until the classes have a dozen members each, no column can be seen to matter.
        if learners.suits_trees and 1 < n_classes < len(beliefs) / 12:
            by_relevant_columns = np.exp(learners.relevant_kernel().part()(scaled, n_classes))
            scores = 0.2 * scores + 0.8 * by_relevant_columns
        self._scores = np.where(placement.sizes[self._classes.groups] > 0, scores, -1)

    def plan(self, questions: Round, fresh: np.ndarray, busy: Indices) -> None:
        """Go on with the items and classes in doubt, then place ``fresh`` ones of the sample."""
        members = self._placement.members
        for group, other in self._placement.doubts.items():
            questions.ask(np.setdiff1d(members(group), busy, assume_unique=True), members(other))
        for place in takewhile(lambda _: questions.room, self.worth_placing(fresh)):
            likeliest = self._classes.groups[self._scores[place].argmax()]
            questions.ask(self._sample[[place]], members(likeliest))

    def worth_placing(self, fresh: np.ndarray) -> Iterator[int]:
        """Yield unsure items of the sample, unlike those answered, that speak for many others."""
        sample, spreader = self._sample, self._placement.spreader
        second, first = np.partition(np.pad(self._scores, ((0, 0), (0, 1))), -2)[:, -2:].T
        unsure = (np.clip(1 - first + second, 1e-3, 1) ** 4 * fresh).astype(np.float32)
        unknown = np.maximum(1 - spreader.kernel(sample).max(axis=1) ** 2, 1e-6)
        spoken_for = (self._reach @ unsure[: self._reach.shape[1]]).astype(float) + 1e-9
        worth = spoken_for**1.5 * unknown * unsure**0.4
        while worth[place := worth.argmax()] > 0:
            yield place
            worth *= np.clip(1 - spreader.geometry.kernel(sample[[place]], sample)[0], 1e-3, 1) ** 4
            worth[place] = 0
