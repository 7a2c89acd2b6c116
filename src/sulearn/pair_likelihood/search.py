"""Find the classes, for asking and fitting alike: where to start from, and how often."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sulearn.arrays import Indices, Matrix
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.answers import MUCH_ASKED, share_of_hard_items
from sulearn.pair_likelihood.classes import Classes, Sorter
from sulearn.pair_likelihood.distances import squared_distances
from sulearn.pair_likelihood.facts import MAX_CLASSES, Facts
from sulearn.pair_likelihood.geometry import Geometry
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.propagation import adjacency, components

_MOST_FACTS = 30_000
_ROWS_PER_CLASS = 32  # to sort, if the classes' number is given and the facts name fewer
_NEAR_WEBS, _MOST_WEBS = 3, 4000
_SHOWN = 0.5  # the share of nodes in founding webs, at which the answers show the classes
_NEARER = 0.85  # than two random items, as the members of chosen questions are
_EXCESS = 2.5  # clusters to start from, for each class that is expected
_USUAL_CLASSES = 16  # expected where the facts give no hint
_N_ROUNDS = 3
_ALIKE_PER_CUT = 4
_SURE = 2.5  # log-odds under which a merge is left open, so that it can be asked about
_SMOOTHINGS = 4


@dataclass(frozen=True, eq=False)
class Found:
    """``open`` keeps apart the stray items and the likely twins, for further answers to decide."""

    sorter: Sorter
    open: Classes
    classes: Classes

    def beliefs(self, rows: Indices) -> Matrix:
        """Return the chance of each of ``classes`` for any rows, by their answers too."""
        beliefs = softmax(self.sorter.log_chances(self.classes, rows), axis=1)
        _, here, there = np.intersect1d(rows, self.sorter.graph.rows, return_indices=True)
        beliefs[here] = self.classes.beliefs[there]
        return beliefs

    def share_of_hard_items(self) -> float:
        counts = np.bincount(self.sorter.graph.answered.ravel())
        nodes = np.flatnonzero(counts >= MUCH_ASKED)
        return share_of_hard_items(self.classes.chances[nodes], self.classes.beliefs[nodes])

    @cached_property
    def sample_beliefs(self) -> Matrix:
        return self.beliefs(self.sorter.geometry.sample)

    @cached_property
    def by_share(self) -> Indices:
        """The classes that have members, the commonest in the sample first."""
        counts = np.bincount(self.sample_beliefs.argmax(axis=1), minlength=len(self.classes))
        order = np.argsort(-counts, kind="stable")
        return order[self.classes.sizes[order] > 0]


def find_classes(
    geometry: Geometry, facts: Facts, n_classes: int | None, rng: np.random.Generator
) -> Found:
    """Start from too many classes and merge them, then learn the metric and start again.

    Raises UnusableDataError if there are more than the limit.
    """
    facts = facts.thinned(_MOST_FACTS).closed()
    fewest, most = n_classes or max(2, len(facts.names)), n_classes or len(geometry.rows) + 1
    n_others = max(0, _ROWS_PER_CLASS * (n_classes or 0) - len(facts.rows))
    graph = Graph.of(facts, geometry.pool, n_others)
    pairs, alike = graph.signed_pairs()
    geometry = geometry.including(graph.rows)
    geometry = geometry.whitened(np.subtract(*geometry.at(graph.rows[pairs[alike]].T)))
    expected = _USUAL_CLASSES
    if alike.any() and not len(graph.links):  # one random pair in K or more is alike
        expected = (len(alike) + 2) / (alike.sum() + 1)

    expected = n_classes or expected

    best: tuple[Sorter, Classes] | None = None
    starts: list[Indices] = []
    for done in range(2 * _N_ROUNDS):
        points = geometry.coordinates(graph.rows)
        founded, is_shown = _founded_classes(points[: graph.n_nodes], graph)
        # Only "same" answers can heal a needless cut, so there are no more cuts than those allow.
        count = np.clip(
            alike.sum() / _ALIKE_PER_CUT,
            expected * (1 if n_classes else 2),
            _EXCESS * max(expected, _USUAL_CLASSES),
        )
        count = int(max(min(count, len(points) / 6), fewest + min(fewest, alike.sum() // 8)))
        founded = np.pad(founded, (0, len(points) - len(founded)), constant_values=-1)
        starts = [_with_clusters(founded, _smooth(points, pairs[alike]), count, rng), *starts]
        sorter = Sorter(geometry, graph, count, is_shown)
        begun = (sorter.begin(_named(start, graph), fewest) for start in starts)
        settled = (sorter.merge(each, _SURE * is_shown, fewest, len(points)) for each in begun)
        if not is_shown:
            settled = (_decide(sorter, each, fewest, most) for each in settled)
        classes = max(settled, key=lambda classes: classes.value)
        is_better = best is None or classes.value > best[1].value
        if best is None or is_better:
            best = sorter, classes
        is_growing = is_better and len(classes) > 0.7 * count and len(classes) <= MAX_CLASSES
        # Two classes are left to the posterior, which learns a metric of its own.
        n_rounds = _N_ROUNDS if len(best[1]) > 2 else 1 + (expected > 2.5)
        if is_shown or not (done + 1 < n_rounds or is_growing):
            break
        expected = max(expected, is_better * len(classes))
        geometry = geometry.whitened_within(graph.rows, classes.beliefs).rewalked()
        starts = [_halves(classes.labels, geometry.at(graph.rows) @ geometry.metric, pairs, alike)]

    assert best is not None
    sorter, classes = best
    established = _decide(sorter, classes, fewest, most) if is_shown else classes
    if len(established) > MAX_CLASSES:
        raise UnusableDataError(
            f"The pairs show over {MAX_CLASSES} classes, which is the limit. Sort the items into "
            "broader classes first, and then each of those by itself."
        )
    return Found(sorter, classes, established)


def _decide(sorter: Sorter, classes: Classes, fewest: int, most: int) -> Classes:
    """Settle what is still in doubt, by what is likelier."""
    if fewest < most:  # but if the number is given, strays must not use it up
        classes = sorter.merge(classes, 0, fewest, most)
    return sorter.merge(sorter.without_strays(classes, fewest), 0, fewest, most)


def _founded_classes(points: Matrix, graph: Graph) -> tuple[Indices, bool]:
    """Return the class that the answers found for each node, or -1, and whether they found all.

    A web of "same" answers founds a class if it was said to differ from one of the webs nearest it.
    But each node starts with its nearest partner only, so that one wrong answer joins no classes.
    """
    pairs, alike = graph.signed_pairs()
    gaps = np.square(np.subtract(*points[pairs.T])).sum(axis=1)
    ranked = pairs[alike][gaps[alike].argsort(kind="stable")]
    both = np.column_stack([ranked.ravel(), ranked[:, ::-1].ravel()])
    blocks = components(both[np.unique(both[:, 0], return_index=True)[1]], len(points))
    # Questions that were chosen come back to a few reference items, as random pairs never do.
    degrees = np.bincount(graph.answered.ravel(), minlength=len(points))
    usual = graph.answered.size / max(len(points), 1)
    if (degrees[graph.answered] > usual + 3 * usual**0.5).any(axis=1).sum() > _SHOWN * len(pairs):
        return blocks, True
    webs = components(ranked, len(points))
    founds = np.zeros(webs.max(initial=-1) + 1, bool)
    first, second = webs[pairs[~alike]].T
    if len(first) and len(founds) <= _MOST_WEBS:
        members = sparse.csr_array((np.ones(len(webs), "f4"), (webs, np.arange(len(webs)))))
        distances = squared_distances(*[members @ points / members.sum(axis=1)[:, None]] * 2)
        rank = min(_NEAR_WEBS, len(founds) - 1)
        reach = np.partition(distances, rank, axis=1)[:, rank]
        near = distances[first, second] <= reach[[first, second]].max(axis=0)
        founds[first[near]] = founds[second[near]] = True
    if founds[webs].sum() <= _SHOWN * len(points):
        return np.where(founds[webs], blocks, -1), False
    # Among very many random answers, every web has one about a near web by chance.
    is_shown = bool(gaps.mean() < _NEARER * 2 * points.var(axis=0, ddof=1).sum())
    return np.where(is_shown, blocks, -1), is_shown


def _smooth(points: Matrix, links: Indices) -> Matrix:
    """Draw each point towards those that it was said to be alike."""
    graph = adjacency(links, len(points)) + sparse.eye_array(len(points), dtype=np.float32)
    for _ in range(_SMOOTHINGS):
        points = graph @ points / graph.sum(axis=1)[:, None]
    return points


def _with_clusters(
    classes: Indices, points: Matrix, count: int, rng: np.random.Generator
) -> Indices:
    """Put the rows that have no class into ``count`` new ones."""
    classes, free = classes.copy(), classes < 0
    if free.any():
        classes[free] = classes.max() + 1 + cluster(points[free], count, rng)
    return classes


def _halves(classes: Indices, points: Matrix, pairs: Indices, alike: np.ndarray) -> Indices:
    """Cut each class in two, across the direction in which the pairs within it agree most."""
    halves, owners = 2 * classes, np.where(np.equal(*classes[pairs.T]), classes[pairs[:, 0]], -1)
    for k in np.flatnonzero(np.bincount(owners + 1)[1:] > 2 * _ALIKE_PER_CUT):
        members, signs = classes == k, np.where(alike[owners == k], 1, -1)
        mean = points[members].mean(axis=0)
        first, second = points[pairs[owners == k].T] - mean
        agreement, spread = (first.T * signs) @ second, np.cov(points[members].T, ddof=0)
        doubt = (np.trace(np.atleast_2d(spread)) + 1e-9) / len(signs) * np.eye(len(mean))
        direction = eigh(agreement + agreement.T, spread + doubt)[1][:, -1]
        halves[members] += (points[members] - mean) @ direction > 0
    return halves


def cluster(points: Matrix, count: int, rng: np.random.Generator) -> Indices:
    """Return each point's cluster, by one short run of k-means."""
    k_means = KMeans(
        min(count, len(points)), n_init=1, max_iter=20, random_state=rng.integers(2**31)
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated rows
        return k_means.fit_predict(points)


def _named(classes: Indices, graph: Graph) -> Indices:
    """Number the classes from 0, giving each name's number to the one that its labels favour."""
    classes, (nodes, names) = np.unique(classes, return_inverse=True)[1], graph.labelled.T
    n_names, n_classes = names.max(initial=-1) + 1, classes.max() + 1
    votes = np.zeros((n_names, n_classes + n_names))
    votes[:, n_classes:] = 0.5  # a name whose items are all in taken classes starts a new one
    np.add.at(votes, (names, classes[nodes]), 1)
    numbers = n_names + np.arange(n_classes + n_names)
    numbers[linear_sum_assignment(votes, maximize=True)[1]] = np.arange(n_names)
    classes = numbers[classes]
    classes[nodes] = names
    return np.unique(classes, return_inverse=True)[1]
