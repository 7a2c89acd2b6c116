"""Weigh two classes against one: the answers' evidence, a prior, and what fitting flatters."""

import numpy as np
from numba import njit
from scipy.special import expit

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.answers import LABEL_ERROR, USUAL_ERROR
from sulearn.pair_likelihood.graph import Graph

# The prior odds that two of K classes are one: over K² wherever they lie, and over K where the
# known classes sprawl or the two lie on top of each other.
_FAR_TWINS, _SPRAWLING_TWINS, _NEAR_TWINS = 7.0, 12.0, 30.0
# The closeness that gives half of the last: for clusters, which are cut at will, and for the
# classes that answers founded. Then how fast the odds rise with it.
_NEAR_CLUSTERS, _NEAR_CLASSES, _STEEPNESS = 0.57, 0.74, 11.5
# In nats, what a cluster gains by being fitted: see `Twins._optimism`.
_FREEDOM, _LUCK, _COINCIDENCE, _CLASS_COST = 1.5, 3.0, 4.0, 3.0
_BORDER = 0.04
_CROWDING = 0.4  # among many classes, the others take up most of the freedom that one gives back
_FEW_CLASSES = 12
_BATCH = 0.4  # the share of the classes that may seek a partner between two steps


class Twins:
    """Judges the classes of a graph's rows, given the ``kernel`` between ``some`` of them.

    Attributes
    ----------
    n_alike : each row's share of the "same" pairs
    implied : a low estimate of 1 / the share of "same", where the pairs look random, and else 0.
        With K classes, at least one random pair in K is alike.
    """

    def __init__(
        self, graph: Graph, kernel: Matrix, some: Indices, leverage: Vector, is_shown: bool
    ) -> None:
        self._graph, self._kernel, self._some = graph, kernel, some
        self._leverage, self._is_shown = leverage, is_shown
        pairs, alike = graph.signed_pairs()
        self.n_alike = np.bincount(pairs[alike].ravel(), minlength=len(graph.rows)) / 2
        is_random = not (is_shown or len(graph.links)) and alike.any()
        self.implied = is_random * len(alike) / (alike.sum() + np.sqrt(alike.sum() + 1))
        # Pairs that were gathered because they differ are bound to, however few the classes are.
        self._n_gathered = len(pairs) * (not alike.any() and not is_shown)
        if is_shown:
            self._is_far = (kernel < np.median(kernel[:300])).astype(np.float32)

    def log_odds(self, beliefs: Matrix, chances: Matrix, cavities: Matrix, odds: Vector) -> Matrix:
        """Return the log-odds that each two classes are one. ``odds`` are the answers'."""
        graph, n_classes, n_links = self._graph, beliefs.shape[1], len(self._graph.links)
        (nodes, names), shares = graph.labelled.T, chances.mean(axis=0) + 1e-9
        named = np.stack([chances[nodes], np.eye(n_classes, dtype=np.float32)[names]], axis=1)
        ends = np.r_[cavities.reshape(-1, 2, n_classes), named]
        odds = np.r_[[1 / USUAL_ERROR - 1] * n_links, odds, [1 / LABEL_ERROR] * len(nodes)]
        evidence = likelihood_gains(ends, odds, n_links, shares)
        evidence += 2 * self._n_gathered * np.outer(shares, shares) / (1.001 - shares @ shares)

        saved = self._optimism(chances) * (3 / n_classes) ** _CROWDING
        prior = self._prior(beliefs[self._some], chances)
        prior += np.where(shares[:, None] < shares, saved[:, None], saved)  # the smaller one's
        if n_classes <= self.implied:
            prior = np.minimum(prior, -1)
        elif 0 < self.implied < 2.3:
            # Half of the answers say "same", so a third class must clearly beat noise.
            prior += np.sqrt(len(graph.answered)) * max(0, _FEW_CLASSES - n_classes) / 9
        log_odds, n_names = evidence + prior, names.max(initial=-1) + 1
        log_odds[:n_names, :n_names] = -np.inf
        np.fill_diagonal(log_odds, -np.inf)
        return log_odds

    def price(self, chances: Matrix) -> float:
        """Return what to take off the facts' log-likelihood, to compare one search with another."""
        shares, n_classes = chances.mean(axis=0), chances.shape[1]
        # Classes that lie apart cost nothing, and fewer than the answers imply save nothing.
        vague = min(1, 4 * (1 - np.vecdot(chances, chances).mean()))
        price = _CLASS_COST * max(vague * n_classes, 2 * self.implied - n_classes)
        price += self._n_gathered * np.log(1.001 - shares @ shares)
        return float(price + self._optimism(chances).sum())

    def _prior(self, beliefs: Matrix, chances: Matrix) -> Matrix:
        """Judge by the cosine between the classes' means in the kernel's space."""
        members, n_classes = beliefs * beliefs, beliefs.shape[1]
        products = members.T @ (self._kernel @ members)
        lengths = np.sqrt(products.diagonal()) + 1e-9
        closeness = products / np.outer(lengths, lengths)
        # Two halves of one cluster share a border, along which items could be of either.
        sizes = chances.sum(axis=0) + 1e-9
        border = np.minimum(1, chances.T @ chances / np.minimum.outer(sizes, sizes) / _BORDER)
        far, middle = _FAR_TWINS / n_classes, _NEAR_CLUSTERS
        near = max(_NEAR_TWINS, 3 * n_classes) * border
        if self._is_shown:
            sprawl = np.sum(members * (self._is_far @ members)) / np.sum(members.sum(axis=0) ** 2)
            far, near, middle = far + _SPRAWLING_TWINS * sprawl, _NEAR_TWINS, _NEAR_CLASSES
        return np.log((far + near * expit(_STEEPNESS * (closeness - middle))) / n_classes)

    def _optimism(self, chances: Matrix) -> Vector:
        """Return the likelihood that each cluster owes to being fitted to the facts themselves.

        A vague one has as much freedom as its doubtful items have leverage, and gains by luck with
        the root of its number of pairs. And some small one or other always catches a few links.
        """
        doubts = chances * (1 - chances)
        vagueness = doubts.sum(axis=0) / (chances.sum(axis=0) + 1e-9)
        gain = _FREEDOM * self._leverage @ doubts + _COINCIDENCE * bool(len(self._graph.links))
        return (gain + _LUCK * vagueness * np.sqrt(self.n_alike @ chances)) * (not self._is_shown)


@njit(cache=True, fastmath=True, error_model="numpy")
def likelihood_gains(ends: Matrix, odds: Vector, n_links: int, shares: Vector) -> Matrix:
    """Return the change in the facts' log-likelihood from merging each two classes.

    ``ends``, of shape (n_edges, 2, n_classes), holds what would be believed without each edge. The
    leading edges are links, whose odds are ``1 + odds / share``. Classes that both ends of an edge
    all but rule out add nothing to it.
    """
    n_classes = len(shares)
    gains = np.zeros((n_classes, n_classes))
    for e in range(len(ends)):
        a, b, total = ends[e, 0], ends[e, 1], 1.0
        for k in range(n_classes):
            total += a[k] * b[k] * (odds[e] / shares[k] if e < n_links else odds[e] - 1)
        total = max(total, min(odds[e], 1.0))
        for k in range(n_classes):
            if a[k] + b[k] < 0.05:
                continue
            for j in range(n_classes):
                if (a[j] + b[j], j) >= (a[k] + b[k], k):
                    continue
                change = (odds[e] - 1) * (a[k] * b[j] + a[j] * b[k])
                if e < n_links:
                    joined = (a[k] + a[j]) * (b[k] + b[j]) / (shares[k] + shares[j])
                    change = odds[e] * (joined - a[k] * b[k] / shares[k] - a[j] * b[j] / shares[j])
                ratio = change / total
                gains[k, j] += ratio if abs(ratio) < 0.01 else np.log(max(1 + ratio, 1e-6))
    return gains + gains.T


def choose_merges(log_odds: Matrix, least: float, fewest: int, most: int) -> Indices:
    """Return each class's new number, after the best disjoint merges of at ``least`` log-odds.

    Beyond ``most`` classes the best are taken however unlikely.
    """
    n_classes = len(log_odds)
    partners, best = log_odds.argmax(axis=1), log_odds.max(axis=1)
    target, busy, left = np.arange(n_classes), np.zeros(n_classes, bool), n_classes
    for a in np.argsort(-best, kind="stable")[: max(1, round(_BATCH * n_classes))]:
        # An unlikely merge may rule out another, so those are taken more slowly.
        is_forced = best[a] > -np.inf and left > most and 2 * left > n_classes + most
        if left <= fewest or (best[a] < least and not is_forced):
            break
        if not busy[[a, partners[a]]].any():
            busy[[a, partners[a]]], left = True, left - 1
            target[max(a, partners[a])] = min(a, partners[a])
    return np.unique(target, return_inverse=True)[1]
