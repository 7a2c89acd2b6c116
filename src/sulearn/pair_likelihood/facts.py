"""Sort what is known into the three kinds of fact that the likelihood has a term for."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from sulearn.arrays import Features, Indices
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.look_alikes import find_look_alikes
from sulearn.supervision import Supervision

MIN_PAIRS = 10
MAX_PAIRS = 50_000
_ENOUGH_LEFT_OVER = 100


@dataclass(frozen=True)
class Facts:
    """Each kind is in random order, so that a leading part of it is a random sample.

    Attributes
    ----------
    links : array of shape (n_links, 2)
        Similar pairs whose members were drawn from their class independently. They hold no loop.
    answered : array of shape (n_answered, 4)
        Pairs that were chosen in any way, and how often each was called same and different.
    labelled : array of shape (n_labelled, 2)
        Rows, and the position of each one's label in ``names``.
    names : list
    loops : array of shape (n_loops, 2)
        Similar pairs that others imply. They say nothing new about the classes' features.
    n_look_alikes : int
    """

    links: Indices
    answered: Indices
    labelled: Indices
    names: list[Any]
    loops: Indices
    n_look_alikes: int

    @property
    def rows(self) -> Indices:
        """The rows about which something is known."""
        return np.unique(
            np.r_[self.links.ravel(), self.answered[:, :2].ravel(), self.labelled[:, 0]]
        )

    @property
    def n_pairs(self) -> int:
        return len(self.links) + len(self.answered)

    def thinned(self, share: float) -> Self:
        """Keep a share of the facts, but no fewer than a hundred of a kind, or of a label."""

        def lead(facts: Indices) -> Indices:
            return facts[: max(100, round(share * len(facts)))]

        by_name = [self.labelled[self.labelled[:, 1] == k] for k in range(len(self.names))]
        labelled = np.concatenate([self.labelled[:0], *map(lead, by_name)])
        return replace(
            self, links=lead(self.links), answered=lead(self.answered), labelled=labelled
        )


def gather_facts(
    X: Features,
    known: Supervision,
    scaling: FeatureScaling,
    most_classes: int,
    rng: np.random.Generator,
) -> Facts:
    """Return the facts, or raise UnusableDataError if they are too few to learn from."""
    names = sorted(set(known.labels.values()))
    position = {name: k for k, name in enumerate(names)}
    labelled = np.array([(row, position[name]) for row, name in sorted(known.labels.items())], int)
    stars = [
        np.column_stack(np.broadcast_arrays(g[:1], g[1:]))
        for g in map(rng.permutation, known.groups)
    ]
    grouped = np.concatenate([known.same[:0], *stars])
    same = known.same

    def without_look_alikes(pairs: Indices) -> tuple[Indices, int]:
        pairs = rng.permutation(_count(pairs, len(known))[0])[:MAX_PAIRS]
        first, second = (scaling.transform(X[members]) for members in pairs.T)
        alike = find_look_alikes(first, second, most_classes, rng)
        return pairs[~alike], int(alike.sum())

    # Only the "different" answers can show how pairs that were chosen by their features part.
    as_answers = _has_enough_different(same, known)
    links, n_alike = without_look_alikes(grouped if as_answers else np.r_[same, grouped])
    if n_alike and len(known.different) and not as_answers:
        as_answers, (links, n_alike) = True, without_look_alikes(grouped)
    if not len(known.different) and len(names) < 2:
        _check_enough(len(links), n_alike)

    links, same = (pairs[pairs[:, 0] != pairs[:, 1]] for pairs in (links, same))
    answers = np.concatenate([same if as_answers else same[:0], known.different])
    pairs, which = _count(answers, len(known))
    is_different = np.arange(len(answers)) >= len(answers) - len(known.different)
    counts = [np.bincount(which[is_different == kind], minlength=len(pairs)) for kind in (0, 1)]
    in_forest = _spanning_forest(links, len(known))
    return Facts(
        links[in_forest],
        rng.permutation(np.column_stack([pairs, *counts])),
        rng.permutation(labelled.reshape(-1, 2)),
        names,
        links[~in_forest],
        n_alike,
    )


def _has_enough_different(same: Indices, known: Supervision) -> bool:
    """Whether the "different" answers are enough to contrast the "same" ones with.

    A few of them beside hundreds of similar pairs are not, and then the items at large serve.
    """
    members, edges = np.unique(same, return_inverse=True)
    graph = sparse.coo_array((np.ones(len(same)), edges.reshape(-1, 2).T), (len(members),) * 2)
    n_webs = connected_components(graph, directed=False)[0]
    return len(known.different) >= max(1, len(same) / 20, n_webs / 2)


def _count(pairs: Indices, n_items: int) -> tuple[Indices, Indices]:
    """Return the distinct pairs, whatever their members' order, and which one each pair is."""
    keys = pairs.min(axis=1) * n_items + pairs.max(axis=1)
    distinct, which = np.unique(keys, return_inverse=True)
    return np.column_stack(np.divmod(distinct, n_items)), which


def _spanning_forest(pairs: Indices, n_items: int) -> np.ndarray:
    """Mark each of the distinct pairs that closes no loop with the earlier ones."""
    ranks = np.arange(1.0, len(pairs) + 1)
    graph = sparse.csr_array((ranks, pairs.T.astype(np.int32)), (n_items, n_items))
    return np.isin(ranks, minimum_spanning_tree(graph).data)


def _check_enough(n_left: int, n_alike: int) -> None:
    # The few pairs left over from many look-alikes are likely to be look-alikes too.
    if n_alike and n_left < np.clip(n_alike / 4, MIN_PAIRS, _ENOUGH_LEFT_OVER):
        raise UnusableDataError(
            f"{n_alike} of the {n_left + n_alike} pairs are look-alikes, which leaves too few to "
            "learn from. Their members are far closer to each other than two rows of one class "
            "would be, as near-duplicates and nearest neighbours are, so they show which rows "
            "resemble each other and not where the classes part. Pair rows whether or not they "
            "look alike, or add the pairs that you found to differ."
        )
    if n_left < MIN_PAIRS:
        raise UnusableDataError(
            f"Pair likelihood needs at least {MIN_PAIRS} distinct similar pairs, and got {n_left}. "
            "Collect more (a few hundred is typical), or add pairs that differ, or labels of two "
            "classes."
        )
