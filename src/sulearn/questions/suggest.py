"""Choose which pairs to ask about next."""

import pickle
from collections.abc import Hashable
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from sulearn.arrays import Features, Indices, Vector
from sulearn.base import Seed
from sulearn.features.distances import first_copies
from sulearn.features.encoder import FrameEncoder
from sulearn.features.frames import as_frame
from sulearn.pair_likelihood.clusters import find_clusters
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.pair_likelihood.facts import MOST_FACTS, gather_facts
from sulearn.pair_likelihood.placement import Placement, show_classes
from sulearn.pair_likelihood.task import Items
from sulearn.questions.choice import Planner, Round, ask_first, typical
from sulearn.supervision import Supervision, as_supervision

_MOST_SPOKEN_FOR = 3000
_PLACED = 0.8  # the belief at which an item counts as placed


def suggest_pairs(
    items: Features, known: Supervision | None = None, n: int = 10, random_state: Seed = 0
) -> Indices:
    """Return the pairs whose answers, "same" or "different", would teach the most.

    The number of classes need not be known, and some answers may be wrong. To ask many rounds
    about one table, :class:`Suggester` prepares its features only once.

    Parameters
    ----------
    items : array, sparse matrix or data frame of shape (n_items, n_columns)
    known : Supervision, optional
        The pairs, groups and labels so far, from any source. It may be empty.
    n : int
        The number of questions. Small rounds learn more from each answer.
    random_state : int, RandomState or None

    Returns
    -------
    array of shape (n, 2)
        Positions of rows, to be answered in any order. There are fewer than ``n`` only when the
        table has no more pairs that are unanswered.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> items, species = load_iris(return_X_y=True)
    >>> known = Supervision(len(items))
    >>> for _ in range(3):
    ...     pairs = suggest_pairs(items, known)
    ...     known = known.with_answers(pairs, species[pairs[:, 0]] == species[pairs[:, 1]])
    >>> len(known.same) + len(known.different)
    30
    """
    return Suggester(items, random_state).suggest(known, n)


@dataclass(frozen=True, eq=False)
class Progress:
    """The classes that the answers have shown so far, the largest first.

    A fit with the same seed starts from these classes, and only moves their boundaries.

    Attributes
    ----------
    members : list of arrays
        The positions of each class's known members, the surest first.
    names : list
        Each class's label, or None.
    shares : array of shape (n_classes,)
    labels : array
        The likeliest class of each of ``items``.
    unplaced : float
        The share of the answered items that are in no class yet. While it is large, as after
        answers about random pairs, the classes are incomplete.
    items : array of positions
        All the items, or a fixed sample from a long table.
    confidence : array
        The chance of each of ``labels``, in the model's own opinion.
    """

    members: list[Indices]
    names: list[Hashable]
    shares: Vector
    labels: Indices
    unplaced: float = 0.0
    items: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    confidence: Vector = field(default_factory=lambda: np.empty(0))

    def changed_since(self, earlier: "Progress") -> float:
        """Return the share of items that changed class, with the classes matched one to one."""
        return 1 - agreement(earlier.labels, self.labels)


class Suggester:
    """Chooses round after round of questions about one table.

    It remembers no answers, so they can be withdrawn or changed freely.

    Parameters
    ----------
    items : array, sparse matrix or data frame of shape (n_items, n_columns)
    random_state : int, RandomState or None, default=0
    encoder : FrameEncoder, optional
        To use for a frame in place of the default one. A copy is fitted, unless it already is.
    """

    def __init__(
        self, items: Features, random_state: Seed = 0, *, encoder: FrameEncoder | None = None
    ) -> None:
        if (frame := as_frame(items)) is None:
            items, encoder = check_array(items, "csr", input_name="items"), None
        elif not hasattr(encoder, "columns_"):
            encoder = (copy(encoder) or FrameEncoder()).fit(frame)

        table: Features = items if frame is None else frame

        def take(rows: Indices) -> Features:
            return table[rows] if encoder is None else encoder.encode(table.iloc[rows])

        self._n_items = np.shape(items)[0]
        self._items = Items(take, self._n_items, encoder, random_state)
        geometry = self._items.geometry
        reach = geometry.kernel(geometry.sample, geometry.sample[:_MOST_SPOKEN_FOR]) ** 2
        scaled = geometry.scaled(geometry.sample).astype(np.float32)
        self._planner = partial(Planner, self._items, scaled, reach)
        self._found: tuple[bytes, Placement | None] = b"", None

    def suggest(
        self, known: Supervision | None = None, n: int = 10, avoid: ArrayLike | None = None
    ) -> Indices:
        """Return ``n`` questions, as :func:`suggest_pairs` does.

        ``avoid`` holds pairs that were skipped or still await an answer. They are not asked again,
        and the items that they were meant to place are set aside.
        """
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n is the number of questions: a whole number from 0, not {n!r}.")
        known, avoided = self._checked(known), Supervision(self._n_items, same=avoid).same
        closed = np.r_[known.answers()[0], avoided]
        found, rng = self._find(known), self._items.generator("questions", len(closed))
        questions, geometry = Round(int(n), closed), self._items.geometry
        fresh = self._fresh(found, avoided.ravel())
        if found:
            self._planner(found).plan(questions, fresh, avoided.ravel())
        else:
            ask_first(questions, geometry, geometry.sample[fresh], rng)
        questions.fill(rng.permutation(geometry.sample))
        return np.array(questions.pairs, dtype=np.intp).reshape(-1, 2)

    def suggest_items(
        self, known: Supervision | None = None, n: int = 10, avoid: ArrayLike = ()
    ) -> Indices:
        """Return at most ``n`` items, none in ``avoid``, whose classes would teach the most."""
        found, geometry = self._find(self._checked(known)), self._items.geometry
        fresh = self._fresh(found, np.asarray(avoid, dtype=np.intp).ravel())
        if not found:
            return typical(geometry, geometry.sample[fresh], n, self._items.generator("items"))
        return geometry.sample[list(islice(self._planner(found).worth_placing(fresh), n))]

    def rank_classes(self, known: Supervision | None, item: int) -> Indices:
        """Return the places of an item's likeliest classes among those of ``progress(known)``."""
        if not (found := self._find(self._checked(known))):
            return np.empty(0, dtype=np.intp)
        return np.argsort(-found.by_share.beliefs_of(np.array([item]))[0], kind="stable")

    def label(self, known: Supervision | None, rows: Indices) -> Indices:
        """Return the likeliest class of any rows, as numbers that say only which rows share one."""
        found = self._find(self._checked(known))
        return found.by_share.beliefs_of(rows).argmax(axis=1) if found else np.zeros_like(rows)

    def progress(self, known: Supervision | None) -> Progress:
        """Return the classes found so far."""
        known, items = self._checked(known), np.sort(self._items.geometry.sample)
        if not (found := self._find(known)):
            return Progress([], [], np.empty(0), 0 * items, 0.0, items, np.zeros(len(items)))
        classes = found.by_share
        beliefs, names = classes.beliefs_of(items), dict(enumerate(found.facts.names))
        labels, placed = beliefs.argmax(axis=1), classes.beliefs.argmax(axis=1)
        members = []
        for k, group in enumerate(classes.groups):  # those that wait to be placed come last
            ranked, held = classes.placement.members(group), found.facts.rows[placed == k]
            members.append(np.r_[ranked[np.isin(ranked, held)], np.setdiff1d(held, ranked)])
        return Progress(
            members=members,
            names=[names.get(group) for group in classes.groups],
            shares=np.bincount(labels, minlength=len(members)) / len(items),
            labels=labels,
            unplaced=float(np.mean(classes.beliefs.max(axis=1) < _PLACED)),
            items=items,
            confidence=beliefs.max(axis=1),
        )

    def _fresh(self, found: Placement | None, avoided: Indices) -> np.ndarray:
        """Mark the sample's items that are no copy of an earlier one, nor of one asked about."""
        geometry = (found.spreader if found else self._items).geometry.including(avoided)
        used = np.r_[avoided, found.facts.rows] if found else avoided
        originals = first_copies(geometry.at(np.r_[used, geometry.sample]).round(4))
        return (originals == np.arange(len(originals)))[len(used) :]

    def _checked(self, known: Supervision | None) -> Supervision:
        return Supervision(self._n_items) if known is None else as_supervision(known, self._n_items)

    def _find(self, known: Supervision) -> Placement | None:
        """Return the classes, or None if nothing is known. The last result is kept."""
        if (key := pickle.dumps(known)) != self._found[0]:
            self._found = key, self._place(known)
        return self._found[1]

    def _place(self, known: Supervision) -> Placement | None:
        facts = gather_facts(self._items.scaled, known, None, self._items.generator("facts"), True)
        if not len(facts := facts.first(MOST_FACTS / max(len(facts), 1))):
            return None
        if show_classes(self._items, facts):
            return Placement.of(self._items, facts)
        groups = facts.renumbered(find_clusters(self._items, facts, None).argmax(axis=1))
        # The search has weighed the similar pairs that span two clusters, and kept those apart.
        kept = np.ones(len(facts), bool)
        kept[: facts.n_similar] = np.equal(*groups[facts.pairs[: facts.n_similar].T])
        return Placement.of(self._items, facts.only(kept), groups)
