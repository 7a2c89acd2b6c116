"""Turn the classes that were found into a round of questions."""

from collections.abc import Iterator
from itertools import chain, product, takewhile

import numpy as np
from scipy.special import expit

from sulearn.arrays import Indices, Matrix
from sulearn.pair_likelihood.distances import nearest
from sulearn.pair_likelihood.geometry import Geometry
from sulearn.pair_likelihood.search import Found, cluster

# A doubt goes before a new item if its answer is expected to move this many answered items.
_WORTH_FOR_ITEMS, _WORTH_FOR_CLASSES = 0.17, 0.12
_TRIED_MEMBERS = 4
_NEARNESS = 0.5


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
    """Fills a round. An item is the subject of one question at most, and a ``busy`` one of none.

    ``reach`` holds how far an answer about each of the geometry's sample speaks for others.
    """

    def __init__(self, found: Found, reach: Matrix, busy: Indices) -> None:
        self._reach, self._busy = reach, busy
        self._sorter, self._classes = sorter, classes = found.sorter, found.open
        self._rows = sorter.graph.rows
        self._scores = np.where(classes.sizes > 0, sorter.sample_scores(classes), -1)
        won = np.bincount(self._scores.argmax(axis=1), minlength=len(classes))
        self._stakes = np.maximum(classes.sizes, won * len(self._rows) / won.sum())

    def plan(self, questions: Round, fresh: np.ndarray) -> None:
        """Settle the doubts that are worth it, then place some of the sample that are ``fresh``."""
        merging: set[int] = set()
        doubts = sorted(chain(self._item_doubts(), self._class_doubts()), reverse=True)
        for _, is_class, subject, k in doubts:
            if not questions.room:
                return
            if not is_class:
                self._ask(questions, self._rows[[subject]], k)
            elif not {subject, k} & merging:
                members = self._rows[self._classes.members(subject)]
                members = members[~np.isin(members, self._busy)]
                merging |= {subject, k} if self._ask(questions, members, k) else set()
        for place in takewhile(lambda _: questions.room, self.worth_placing(fresh)):
            self._ask(
                questions, self._sorter.geometry.sample[[place]], self._scores[place].argmax()
            )

    def _item_doubts(self) -> Iterator[tuple[float, bool, int, int]]:
        """Yield each answered item that may or may not be of some class, unless it is all of it."""
        classes = self._classes
        alone = classes.sizes[classes.labels] == 1
        beliefs = classes.beliefs * (classes.sizes > 0)
        beliefs[alone, classes.labels[alone]] = 0
        chance = beliefs.max(axis=1)
        worth = np.minimum(chance, 1 - chance) * np.where(alone, self._stakes[classes.labels], 1)
        graph = self._sorter.graph  # labels and groups are taken as true
        worth[np.isin(self._rows, self._busy) | graph.members] = worth[graph.labelled[:, 0]] = 0
        for node in np.flatnonzero(worth > _WORTH_FOR_ITEMS):
            yield worth[node], False, int(node), beliefs[node].argmax()

    def _class_doubts(self) -> Iterator[tuple[float, bool, int, int]]:
        """Yield each two classes that may be one."""
        chance = np.minimum(expit(self._sorter.twin_log_odds(self._classes)), 0.5)
        worth = np.triu(chance * np.minimum.outer(self._stakes, self._stakes))
        for a, b in np.argwhere(worth > _WORTH_FOR_CLASSES):
            yield worth[a, b], True, a, b

    def worth_placing(self, fresh: np.ndarray) -> Iterator[int]:
        """Yield unsure items of the sample, unlike those answered, that speak for many others."""
        geometry = self._sorter.geometry
        second, first = np.partition(np.pad(self._scores, ((0, 0), (0, 1))), -2)[:, -2:].T
        unsure = np.clip(1 - first + second, 1e-3, 1) ** 3 * fresh
        unknown = np.maximum(1 - self._sorter.sample_kernel.max(axis=1) ** 2, 1e-6)
        worth = (self._reach @ unsure[: self._reach.shape[1]] + 1e-9) * unknown * np.sqrt(unsure)
        while worth[place := worth.argmax()] > 0:
            yield place
            likeness = geometry.kernel(geometry.sample[[place]], geometry.sample)[0]
            worth *= np.clip(1 - likeness, 1e-3, 1) ** 4
            worth[place] = 0

    def _ask(self, questions: Round, subjects: Indices, k: int) -> bool:
        """Ask about one of the subjects and a sure member of class k that resembles it."""
        if not len(subjects):
            return False
        nodes = self._classes.members(k)
        likeness = self._sorter.geometry.kernel(subjects[:1], self._rows[nodes])[0]
        order = np.argsort(-self._classes.sureness[nodes] - _NEARNESS * likeness)
        return questions.ask(subjects, self._rows[nodes[order]])
