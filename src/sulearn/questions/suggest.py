"""Choose which pairs to ask about next."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import check_random_state

from sulearn.arrays import Features, Indices, Vector
from sulearn.errors import UnusableDataError
from sulearn.features.encoder import FrameEncoder
from sulearn.pair_likelihood.answer_classes import MAX_CLASSES
from sulearn.pair_likelihood.blocks import net_votes
from sulearn.questions.beliefs import Beliefs
from sulearn.questions.choice import Planner, Round, ask_first
from sulearn.questions.space import ItemSpace
from sulearn.supervision import Supervision, as_supervision

Seed = int | np.random.RandomState | None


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

    This is the view of the light model that chooses questions. A fit may differ from it.

    Attributes
    ----------
    members : list of arrays
        The positions of each class's known members, the surest first.
    names : list
        Each class's label, or None.
    shares : array of shape (n_classes,)
    labels : array
        The likeliest class of each item, or of a fixed sample from a long table.
    unplaced : float
        The share of the answered items that are in no class yet. While it is large, as after
        answers about random pairs, the classes are incomplete.
    """

    members: list[Indices]
    names: list[Hashable]
    shares: Vector
    labels: Indices
    unplaced: float = 0.0

    def changed_since(self, earlier: "Progress") -> float:
        """Return the share of items that changed class, with the classes matched one to one."""
        counts = contingency_matrix(earlier.labels, self.labels)
        return float(1 - counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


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
        self._seed = check_random_state(random_state).randint(2**31)
        self._space = ItemSpace(items, encoder, np.random.default_rng(self._seed))

    def suggest(
        self, known: Supervision | None = None, n: int = 10, avoid: ArrayLike | None = None
    ) -> Indices:
        """Return ``n`` questions, as :func:`suggest_pairs` does.

        ``avoid`` holds pairs that were skipped or still await an answer. They are not asked again,
        and the items that they were meant to place are set aside.
        """
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n is the number of questions: a whole number from 0, not {n!r}.")
        avoided = Supervision(self._space.n_items, same=avoid).same
        rows, known = self._narrow(known, avoided)
        avoided = np.searchsorted(rows, avoided)
        points = self._space.points(rows)
        rng = np.random.default_rng([self._seed, len(known.same), len(known.different)])

        answered = np.column_stack(sparse.triu(net_votes(known)).nonzero())
        questions = Round(int(n), closed=np.concatenate([answered, avoided]))
        if known.kinds:
            Planner(questions, Beliefs(points, known, rng), avoided.ravel()).plan(rng)
        else:
            ask_first(questions, points, np.setdiff1d(np.arange(len(rows)), avoided), rng)
        _fill(questions, rng.permutation(len(rows)))
        return rows[np.array(questions.pairs, dtype=np.intp).reshape(-1, 2)]

    def progress(self, known: Supervision | None) -> Progress:
        """Return the classes found so far."""
        rows, known = self._narrow(known, np.empty((0, 2), dtype=np.intp))
        if not known.kinds:
            return Progress([], [], np.empty(0), np.zeros(len(rows), dtype=np.intp))
        beliefs = Beliefs(self._space.points(rows), known, np.random.default_rng(self._seed))
        labels = np.where(beliefs.placed, beliefs.classes, beliefs.chances.argmax(axis=1))
        labels = labels[np.searchsorted(rows, self._space.pool)]
        shares = np.bincount(labels, minlength=beliefs.n_classes) / len(labels)
        order = np.argsort(-shares, kind="stable")
        names = {beliefs.classes[row]: name for row, name in known.labels.items()}
        answered = (beliefs.sizes > 1) | (abs(beliefs.votes).sum(axis=1) > 0)
        return Progress(
            members=[rows[beliefs.members(k)] for k in order],
            names=[names.get(k) for k in order],
            shares=shares[order],
            labels=order.argsort()[labels],
            unplaced=float(np.mean(~beliefs.placed[beliefs.placed | answered])),
        )

    def _narrow(self, known: Supervision | None, avoided: Indices) -> tuple[Indices, Supervision]:
        """Return the rows that matter, which are the pool and those named, and what is known."""
        n_items = self._space.n_items
        known = Supervision(n_items) if known is None else as_supervision(known, n_items)
        if (n_names := len(set(known.labels.values()))) > MAX_CLASSES:
            raise UnusableDataError(
                f"The labels name {n_names} classes, and questions can be chosen for at most "
                f"{MAX_CLASSES}. Join the rare classes, or leave their labels out."
            )
        named = [known.same, known.different, avoided, list(known.labels), *known.groups]
        rows = np.unique(np.concatenate([self._space.pool, *named], axis=None)).astype(np.intp)
        return rows, known[rows]


def _fill(questions: Round, rows: Indices) -> None:
    """Complete a round that is too large for the table with any pairs that are left."""
    for step in range(1, len(rows) // 2 + 1):
        for first, second in zip(rows, np.roll(rows, step), strict=True):
            if not questions.room:
                return
            questions.ask(np.array([first]), np.array([second]))
