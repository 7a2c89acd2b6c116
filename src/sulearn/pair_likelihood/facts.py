"""What is known, as a graph whose nodes are rows of the table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from sulearn.arrays import Features, Indices
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.look_alikes import find_look_alikes
from sulearn.pair_likelihood.propagation import Schedule, components
from sulearn.supervision import Supervision

MAX_CLASSES = 500
MIN_PAIRS = 10
MOST_FACTS, _MOST_LINKS = 30_000, 100_000  # to guess the classes from, and to look at
_NONE = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Facts:
    """The facts are the pairs and then the labels. Each kind is in random order.

    Attributes
    ----------
    rows : the table's row behind each node
    pairs : array of shape (n_pairs, 2)
        Distinct pairs of nodes: first the links, then the loops, then the answered pairs.
    n_links : similar pairs whose members were drawn from their class independently
    n_similar : those, and the loops, which are such pairs that the links imply
    votes : array of shape (n_answers, 3)
        Each answer's place in ``pairs``, whether it was "same", and its answerer's number.
    labelled : array of shape (n_labels, 2)
        Nodes, and the place of each one's label in ``names``.
    """

    rows: Indices
    pairs: Indices
    n_links: int
    n_similar: int
    votes: Indices
    labelled: Indices
    names: list[Any]
    n_people: int = 1
    n_look_alikes: int = 0

    def __len__(self) -> int:
        return len(self.pairs) + len(self.labelled)

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule.of(self.pairs, len(self.rows))

    @cached_property
    def alike(self) -> np.ndarray:
        """Whether each pair was called the same more often than not."""
        balance = np.bincount(self.votes[:, 0], 2 * self.votes[:, 1] - 1, len(self.pairs))
        return (balance > 0) | (np.arange(len(self.pairs)) < self.n_similar)

    @cached_property
    def degrees(self) -> Indices:
        """The number of facts about each node."""
        return np.bincount(np.r_[self.pairs.ravel(), self.labelled[:, 0]], None, len(self.rows))

    @cached_property
    def n_alike(self) -> Indices:
        """The number of each node's partners that are alike."""
        return np.bincount(self.pairs[self.alike].ravel(), None, len(self.rows))

    @cached_property
    def as_asked(self) -> Indices:
        """The pairs, each with its less connected member first."""
        return np.take_along_axis(self.pairs, self.degrees[self.pairs].argsort(stable=True), 1)

    @property
    def were_chosen(self) -> bool:
        """Whether the answers return to a few items, as random pairs never do."""
        degrees = np.bincount(self.pairs[self.n_similar :].ravel(), None, len(self.rows) + 1)
        return len(self.votes) > self.n_similar and degrees.var() > 2 * degrees.mean()

    @cached_property
    def in_link(self) -> np.ndarray:
        return np.bincount(self.pairs[: self.n_links].ravel(), None, len(self.rows)) > 0

    def as_pairs(self) -> tuple[Indices, np.ndarray]:
        """Return pairs that stand for the labels too, and whether each is alike."""
        nodes, names = self.labelled.T
        order = np.r_[np.argsort(names, kind="stable"), : len(names)]
        steps = np.column_stack([order[:-1], order[1:]])
        steps = steps[np.not_equal(*steps.T)]
        return np.r_[self.pairs, nodes[steps]], np.r_[self.alike, np.equal(*names[steps].T)]

    def with_names(self, classes: Indices) -> Indices:
        """Put each labelled node in its name's class, and number the other classes after those."""
        classes = classes + len(self.names)
        classes[self.labelled[:, 0]] = self.labelled[:, 1]
        return self.renumbered(classes)

    def renumbered(self, classes: Indices) -> Indices:
        """Close the gaps between the classes' numbers, but for those that names hold."""
        n_names = len(self.names)
        return np.unique(np.r_[:n_names, classes], return_inverse=True)[1][n_names:]

    def only(self, kept: np.ndarray) -> Self:
        """Keep the facts that a mask marks, and all the nodes."""
        on_pairs, on_labels = np.split(kept, [len(self.pairs)])
        votes = self.votes[on_pairs[self.votes[:, 0]]]
        votes[:, 0] = on_pairs.cumsum()[votes[:, 0]] - 1
        return replace(
            self,
            pairs=self.pairs[on_pairs],
            n_links=int(kept[: self.n_links].sum()),
            n_similar=int(kept[: self.n_similar].sum()),
            votes=votes,
            labelled=self.labelled[on_labels],
        )

    def among(self, others: Indices = _NONE, count: int = 0) -> Self:
        """Keep the nodes that have a fact, and add ``count`` rows of ``others`` that have none."""
        known = self.rows[self.degrees > 0]
        rows = np.r_[known, others[~np.isin(others, known)][: max(count, 0)]]
        moved = np.cumsum(self.degrees > 0) - 1
        labelled = np.column_stack([moved[self.labelled[:, 0]], self.labelled[:, 1]])
        return replace(self, rows=rows, pairs=moved[self.pairs], labelled=labelled)

    def first(self, share: float) -> Self:
        """Keep a leading share of the facts, and their nodes."""
        return self.only(self.leading(share)).among()

    def leading(self, share: float) -> np.ndarray:
        """Mark a share of each kind of fact and of each name's labels, but a hundred of each."""
        kinds = np.searchsorted([self.n_links, self.n_similar], range(len(self.pairs)), "right")
        kinds = np.r_[kinds, 3 + self.labelled[:, 1]]
        kept = np.zeros(len(self), bool)
        for places in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds)):
            kept[places[: max(100, round(share * len(places)))]] = True
        return kept

    def check_enough(self) -> None:
        """Raise UnusableDataError if there is too little to find classes by."""
        n_left, n_alike = self.n_similar, self.n_look_alikes
        if len(self.names) > 1 or not self.votes[:, 1].all():
            return
        # The few pairs left over from many look-alikes are likely to be look-alikes too.
        if n_alike and n_left < np.clip(n_alike / 4, MIN_PAIRS, 10 * MIN_PAIRS):
            raise UnusableDataError(
                f"{n_alike} of the {n_left + n_alike} pairs are look-alikes, which leaves too few "
                "to learn from. Their members are far closer to each other than two rows of one "
                "class would be, as near-duplicates and nearest neighbours are, so they show which "
                "rows resemble each other and not where the classes part. Pair rows whether or not "
                "they look alike, or add the pairs that you found to differ. If there "
                "are hundreds of small classes, give their number."
            )
        if n_left < MIN_PAIRS:
            raise UnusableDataError(
                f"Pair likelihood needs at least {MIN_PAIRS} distinct similar pairs, and got "
                f"{n_left}. Collect more (a few hundred is typical), or add pairs that differ, or "
                "labels of two classes."
            )


def gather_facts(
    scaled: Callable[[Indices], Features],
    known: Supervision,
    n_classes: int | None,
    rng: np.random.Generator,
    chosen: bool = False,
) -> Facts:
    """Return the facts, whatever their order. ``scaled`` gives some rows' scaled columns.

    ``chosen`` pairs were asked about, so look-alikes among them are answers like any other.
    """
    names = sorted(set(known.labels.values()))
    check_n_classes(len(names), "The labels name")
    place = {name: k for k, name in enumerate(names)}
    labelled = np.array([(row, place[name]) for row, name in sorted(known.labels.items())], int)
    stars = (np.broadcast_arrays(g[:1], g[1:]) for g in map(rng.permutation, known.groups))
    grouped = np.concatenate([known.same[:0], *map(np.column_stack, stars)])

    def without_look_alikes(pairs: Indices) -> tuple[Indices, int]:
        pairs = rng.permutation(_distinct(pairs, len(known))[0])[:_MOST_LINKS]
        alike = find_look_alikes(scaled, pairs, n_classes, rng)
        return pairs[~alike & np.not_equal(*pairs.T)], int(alike.sum())

    # Only the "different" answers can show how pairs that were chosen by their features part.
    as_answers = _has_enough_different(known)
    similar, n_alike = without_look_alikes(grouped if as_answers else np.r_[known.same, grouped])
    if n_alike and (chosen or len(known.different)) and not as_answers:
        as_answers, (similar, n_alike) = True, without_look_alikes(grouped)
    is_link = _spanning_forest(similar, len(known))

    answers, same = known.answers()
    people = np.unique([""] * len(answers) if known.who is None else known.who, return_inverse=True)
    counted = (as_answers | ~same) & np.not_equal(*answers.T)
    answered, which = _distinct(answers[counted], len(known))
    order = rng.permutation(len(answered))
    votes = np.c_[len(similar) + order.argsort()[which], same[counted], people[1][counted]]

    pairs = np.r_[similar[is_link], similar[~is_link], answered[order]]
    labelled = rng.permutation(labelled.reshape(-1, 2))
    rows: Any = np.union1d(pairs, labelled[:, 0])
    labelled[:, 0] = rows.searchsorted(labelled[:, 0])
    n_links, votes = int(is_link.sum()), votes[np.lexsort(votes.T)]
    graph = rows, rows.searchsorted(pairs), n_links, len(similar), votes
    return Facts(*graph, labelled, names, len(people[0]), n_alike)


def check_n_classes(n_classes: int, source: str) -> None:
    if n_classes > MAX_CLASSES:
        raise UnusableDataError(
            f"{source} {n_classes} classes, and the limit is {MAX_CLASSES}. Sort the items into "
            "broader classes first, and then each of those by itself."
        )


def _has_enough_different(known: Supervision) -> bool:
    """Whether the "different" answers are enough to contrast the "same" ones with.

    A few of them beside hundreds of similar pairs are not, and then the items at large serve.
    """
    members, edges = np.unique(known.same, return_inverse=True)
    n_components = components(edges.reshape(-1, 2), len(members)).max(initial=-1) + 1
    # Chosen questions grow trees, and on easy data seldom meet a "different".
    least = 1 if len(known.same) <= 1.2 * len(members) else len(known.same) / 20
    return len(known.different) >= max(least, n_components / 2)


def _distinct(pairs: Indices, n_items: int) -> tuple[Indices, Indices]:
    """Return the distinct pairs, whatever their members' order, and which one each pair is."""
    keys, which = np.unique(np.sort(pairs, axis=1) @ [n_items, 1], return_inverse=True)
    return np.column_stack(np.divmod(keys, n_items)), which


def _spanning_forest(pairs: Indices, n_items: int) -> np.ndarray:
    """Mark each of the distinct pairs that closes no loop with the earlier ones."""
    ranks = np.arange(1.0, len(pairs) + 1)
    graph = sparse.csr_array((ranks, pairs.T.astype(np.int32)), (n_items, n_items))
    return np.isin(ranks, minimum_spanning_tree(graph).data)
