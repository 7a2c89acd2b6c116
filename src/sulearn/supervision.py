"""What is known about the rows of a table: the one kind of input that every method takes."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components, depth_first_order

from sulearn.arrays import Indices
from sulearn.errors import UnusableDataError
from sulearn.pair_numbers import locate_rows

KINDS = {
    "same": "similar pairs",
    "different": "dissimilar pairs",
    "groups": "groups",
    "labels": "labels",
}


class Supervision:
    """What is known about the rows of a table that holds each item once.

    Pass it to an estimator in place of ``y``. Rows are named by position, from 0. A pair may be
    answered more than once, and the answers may disagree.

    Parameters
    ----------
    n_items : int
        The table's number of rows.
    same, different : array-like of shape (n_pairs, 2), optional
        Pairs said to share a class, and pairs said not to.
    groups : iterable of array-like, optional
        Sets of rows that each share a class. Two groups may be of one class.
    labels : mapping from position to class, optional
    sample : array-like of positions, optional
        The rows that are a random sample of the population, which the paper calls unlabeled. By
        default all are. Give it when some rows are in the table only because they were paired.
    who : array-like of names, optional
        Who gave each answer, in the order of ``answers()``. ``with_answers`` keeps that order.

    Examples
    --------
    >>> Supervision(10, same=[(0, 5)], different=[(2, 7)], labels={3: "dwarf"})
    Supervision(10 items: 1 same, 1 different, 1 labels)
    """

    n_items: int
    same: Indices
    different: Indices
    groups: list[Indices]
    labels: dict[int, Any]
    sample: Indices
    who: np.ndarray | None = None

    def __init__(
        self,
        n_items: int,
        *,
        same: ArrayLike | None = None,
        different: ArrayLike | None = None,
        groups: Iterable[ArrayLike] | None = None,
        labels: Mapping[int, Hashable] | None = None,
        sample: ArrayLike | None = None,
        who: ArrayLike | None = None,
    ) -> None:
        if not isinstance(n_items, Integral) or n_items < 0:
            raise ValueError("The first argument is the number of rows: pass len(items).")
        self.n_items = int(n_items)
        self.same = self._pairs(same, "same")
        self.different = self._pairs(different, "different")
        self.groups = [self._group(group) for group in (() if groups is None else groups)]
        self.labels = self._labels(labels)
        self.sample = (
            np.arange(self.n_items)
            if sample is None
            else np.flatnonzero(np.bincount(self._positions(sample, "sample")))
        )
        self.who = None if who is None else _names(who, len(self.same) + len(self.different))

    @property
    def kinds(self) -> frozenset[str]:
        """The names of the kinds of supervision that are present."""
        return frozenset(kind for kind in KINDS if len(getattr(self, kind)))

    @property
    def shape(self) -> tuple[int]:
        return (self.n_items,)

    def answers(self) -> tuple[Indices, np.ndarray]:
        """Return all pairs, the similar ones first, and whether each was called the same."""
        pairs = np.concatenate([self.same, self.different])
        return pairs, np.arange(len(pairs)) < len(self.same)

    def links(self) -> Indices:
        """Return the similar pairs, then a chain of pairs through each group."""
        chains = (np.column_stack([group[:-1], group[1:]]) for group in self.groups)
        return np.concatenate([self.same, *chains])

    def replace(self, **changes: Any) -> "Supervision":
        """Return a copy with some keywords changed, as in ``known.replace(labels=None)``.

        Changing the pairs forgets who answered them, unless ``who`` is given too.
        """
        if changes.keys() & {"same", "different"}:
            changes.setdefault("who", None)
        return Supervision(**{**vars(self), **changes})

    def with_answers(
        self, pairs: ArrayLike, same: ArrayLike, who: ArrayLike | None = None
    ) -> "Supervision":
        """Return a copy that also knows, for each of ``pairs``, whether it is the ``same``.

        ``who`` names the person behind each answer, or behind them all.
        """
        pairs, same = self._pairs(pairs, "pairs"), np.asarray(same)
        if same.shape != (len(pairs),) or not np.isin(same, (0, 1)).all():
            raise ValueError(f"Give True or False for each of the {len(pairs)} pairs.")
        old_pairs, old_same = self.answers()
        pairs, same = np.r_[old_pairs, pairs], np.r_[old_same, same == 1]
        if who is not None or self.who is not None:
            who = np.r_[_names(self.who, len(old_same)), _names(who, len(same) - len(old_same))]
            who = np.r_[who[same], who[~same]]
        return self.replace(same=pairs[same], different=pairs[~same], who=who)

    def check_kinds(self, takes: Collection[str], method: str) -> None:
        """Raise UnusableDataError if there is supervision that ``method`` would ignore."""
        if unusable := [kind for kind in KINDS if kind in self.kinds and kind not in takes]:
            taken = " and ".join(KINDS[kind] for kind in KINDS if kind in takes)
            raise UnusableDataError(
                f"{method} cannot use {' or '.join(KINDS[kind] for kind in unusable)}: it takes "
                f"{f'only {taken}' if taken else 'no supervision'}. Leave them out, or use pair "
                "likelihood, which takes every kind."
            )

    def folds(
        self, n_folds: int, rng: np.random.Generator | np.random.RandomState | None = None
    ) -> Indices:
        """Return each item's fold. Without ``rng``, folds are consecutive runs.

        Items that pairs or groups connect stay together. A web of them that would fill over half
        a fold is cut, and the pairs that then span two folds serve on neither side.
        """
        if not isinstance(n_folds, Integral) or n_folds < 2:
            raise ValueError(
                f"The number of folds must be an integer of 2 or more, not {n_folds!r}."
            )
        units, n_known = self._units(n_folds)
        n_loose = units.max(initial=-1) + 1 - n_known
        needs_loose = len(self.sample) < self.n_items and not self.labels
        if 0 < n_known < n_folds or (n_loose < n_folds and (needs_loose or not n_known)):
            raise UnusableDataError(
                f"Each of the {n_folds} folds needs a pair and an unlabeled row, but there are "
                f"only {n_known} pairs and {n_loose} unlabeled rows. Use fewer folds."
            )
        dealt = [np.arange(n) * n_folds // max(n, 1) for n in (n_known, n_loose)]
        if rng is not None:
            for folds in dealt:
                rng.shuffle(folds)
        return np.concatenate(dealt)[units]

    def __getitem__(self, rows: Any) -> "Supervision":
        """Return what is known among some rows, numbered in the order given."""
        rows = np.arange(self.n_items)[rows]
        if rows.ndim != 1:
            raise TypeError("Index a Supervision with a list of rows, a mask or a slice.")
        moved = np.full(self.n_items, -1)
        moved[rows] = np.arange(len(rows))
        if np.count_nonzero(moved >= 0) < len(rows):
            raise ValueError("A table holds each item once, so rows cannot be drawn twice.")
        same, different, sample = moved[self.same], moved[self.different], moved[self.sample]
        groups = [moved[group][moved[group] >= 0] for group in self.groups]
        return Supervision(
            len(rows),
            same=same[(same >= 0).all(axis=1)],
            different=different[(different >= 0).all(axis=1)],
            groups=[group for group in groups if len(group) > 1],
            labels={moved[row]: name for row, name in self.labels.items() if moved[row] >= 0},
            sample=sample[sample >= 0],
            who=None if self.who is None else self.who[(np.r_[same, different] >= 0).all(axis=1)],
        )

    def __len__(self) -> int:
        return self.n_items

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "A Supervision is not an array of class labels, which this tool needs. Use "
            "unsupervised steps in a pipeline, leave `scoring` unset, and pass cv=SUKFold()."
        )

    def __repr__(self) -> str:
        counts = [f"{len(getattr(self, kind))} {kind}" for kind in KINDS if kind in self.kinds]
        return f"Supervision({self.n_items} items: {', '.join(counts) or 'nothing known'})"

    def _units(self, n_folds: int) -> tuple[Indices, int]:
        """Number the sets of items that share a fold, and count those with something known.

        They come first, in the order of their pairs.
        """
        edges = np.concatenate([self.links(), self.different])
        graph = sparse.csr_array((np.ones(len(edges)), edges.T), shape=(self.n_items,) * 2)
        units = connected_components(graph, directed=False)[1].astype(np.intp)
        known = np.concatenate([edges.ravel(), np.fromiter(self.labels, np.intp)])
        largest = max(2, len(np.unique(known)) // (2 * n_folds))
        for web in np.flatnonzero(np.bincount(units) > largest):
            walk = depth_first_order(graph, np.argmax(units == web), directed=False)[0]
            units[walk] = units.max() + 1 + np.arange(len(walk)) // largest
        names, first_seen = np.unique(np.concatenate([units[known], units]), return_index=True)
        ranks = first_seen.argsort().argsort()
        return ranks[np.searchsorted(names, units)], int(np.sum(first_seen < len(known)))

    def _positions(self, values: Any, name: str) -> Indices:
        array = np.asarray(values if hasattr(values, "shape") else list(values))
        if not array.size:
            return np.empty(0, dtype=np.intp)
        if array.dtype.kind not in "iuf" or (array != np.round(array)).any():
            raise ValueError(
                f"{name} must hold the positions of rows, which are whole numbers. To turn ids "
                "into positions, use items.index.get_indexer(ids)."
            )
        if (outside := array[(array < 0) | (array >= self.n_items)]).size:
            raise ValueError(
                f"{name} names row {outside[0]}, which is out of range: the positions of "
                f"{self.n_items} items run from 0 to {self.n_items - 1}."
            )
        return array.astype(np.intp)

    def _pairs(self, values: Any, name: str) -> Indices:
        pairs = self._positions(() if values is None else values, name)
        if pairs.size and pairs.shape[1:] != (2,):
            raise ValueError(
                f"{name} has shape {pairs.shape}. Give a list of pairs, such as [(0, 5), (2, 7)]."
            )
        pairs = pairs.reshape(-1, 2)
        if name == "different" and (alone := pairs[pairs[:, 0] == pairs[:, 1]]).size:
            raise ValueError(f"different pairs row {alone[0, 0]} with itself. Remove that pair.")
        return pairs

    def _group(self, members: Any) -> Indices:
        if not isinstance(members, Iterable):
            raise ValueError("groups is a list of lists of positions, such as [[1, 4, 9], [2, 3]].")
        return np.unique(self._positions(members, "groups"))

    def _labels(self, labels: Any) -> dict[int, Any]:
        if labels is None or not len(labels):
            return {}
        entries = list(labels.items() if hasattr(labels, "items") else labels)
        if any(np.ndim(entry) != 1 or len(entry) != 2 for entry in entries):
            raise ValueError('labels maps positions to classes, such as {3: "dwarf"}.')
        rows = self._positions([row for row, _ in entries], "labels").tolist()
        names = [name.item() if isinstance(name, np.generic) else name for _, name in entries]
        found: dict[int, Any] = {}
        for row, name in zip(rows, names, strict=True):
            if name is None or (name == name) is not True:
                raise ValueError(f"The label of row {row} is missing. Leave that row out.")
            if found.setdefault(row, name) != name:
                raise ValueError(f"Row {row} is labelled both {found[row]!r} and {name!r}.")
        if len({isinstance(name, str) for name in names}) > 1:
            raise ValueError("labels mixes text and numbers as classes. Use one or the other.")
        return found


def _names(who: Any, n_answers: int) -> np.ndarray:
    """Return a name for each answer, as text. An answer by no one in particular has ""."""
    names = np.asarray(who, dtype=object)
    if names.shape not in ((), (n_answers,)):
        raise ValueError(f"who must be one name, or one for each of the {n_answers} answers.")
    given = ["" if n is None or (n == n) is False else str(n) for n in names.ravel().tolist()]
    return np.resize(np.array(given, dtype=str), n_answers)


def as_supervision(y: Supervision | ArrayLike | None, n_rows: int) -> Supervision:
    """Return ``y`` as what is known about ``n_rows`` rows, converting ``stack_su``'s numbers."""
    if not isinstance(y, Supervision):
        pairs, unlabeled = locate_rows(y)
        y = Supervision(pairs.size + len(unlabeled), same=pairs, sample=unlabeled)
    if len(y) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows, but the supervision is for {len(y)}: these are inconsistent "
            "numbers of samples. Build it from the same table."
        )
    return y
