"""The log-odds that two classes are one, for every two at once."""

import numpy as np
from numba import njit
from scipy.special import expit

from sulearn.arrays import Indices, Matrix, Vector

_FAR_TWINS = 7.0  # over K², the prior odds that two of K classes are one, wherever they lie
_SPRAWLING_TWINS = 12.0  # over K, what is added if every two members of a class lie far apart
_NEAR_TWINS = 30.0  # over K, the odds if they lie on top of each other
# The closeness that gives half of that: for clusters, which are cut at will, and for the classes
# that answers founded. Then how fast the odds rise with it.
_NEAR_CLUSTERS, _NEAR_CLASSES, _STEEPNESS = 0.57, 0.74, 11.5
_FREEDOM, _LUCK = 1.5, 3.0  # nats
CROWDING = 0.4  # among many classes, the others take up most of the freedom that one gives back
SPURIOUS = 1.0
COINCIDENCE = 4.0  # the nats that some small cluster or other gains from links that fell in it
_BATCH = 0.2  # the share of the classes that may merge between two steps


class TwinPrior:
    """The prior that two classes are one, from the kernel between the rows."""

    def __init__(self, kernel: Matrix, is_shown: bool) -> None:
        self._kernel, self._is_shown = kernel, is_shown
        if is_shown:
            self._is_far = (kernel < np.median(kernel[:300])).astype(np.float32)

    def log_odds(self, beliefs: Matrix) -> Matrix:
        """Judge by the cosine between the classes' means in the kernel's space."""
        members, n_classes = beliefs * beliefs, beliefs.shape[1]
        products = members.T @ (self._kernel @ members)
        lengths = np.sqrt(products.diagonal()) + 1e-9
        closeness = products / np.outer(lengths, lengths)
        far, near, middle = _FAR_TWINS / n_classes, max(_NEAR_TWINS, 3 * n_classes), _NEAR_CLUSTERS
        if self._is_shown:
            # Where the known classes sprawl, lying apart says little.
            sprawl = np.sum(members * (self._is_far @ members)) / np.sum(members.sum(axis=0) ** 2)
            far, near, middle = far + _SPRAWLING_TWINS * sprawl, _NEAR_TWINS, _NEAR_CLASSES
        return np.log((far + near * expit(_STEEPNESS * (closeness - middle))) / n_classes)


def optimism(chances: Matrix, leverage: Vector, n_alike: Vector) -> Vector:
    """Return the likelihood that each class owes to being fitted to the answers themselves.

    That is nothing for a class that lies apart. A vague one has as much freedom as its doubtful
    items have leverage, and gains by luck with the root of its number of pairs.
    """
    doubts = chances * (1 - chances)
    vagueness = doubts.sum(axis=0) / (chances.sum(axis=0) + 1e-9)
    return _FREEDOM * leverage @ doubts + _LUCK * vagueness * np.sqrt(n_alike)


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
    for a in np.argsort(-best, kind="stable")[: max(1, round(2 * _BATCH * n_classes))]:
        # An unlikely merge may rule out another, so those are taken more slowly.
        is_forced = best[a] > -np.inf and left > most and 2 * left > n_classes + most
        if left <= fewest or (best[a] < least and not is_forced):
            break
        if not busy[[a, partners[a]]].any():
            busy[[a, partners[a]]], left = True, left - 1
            target[max(a, partners[a])] = min(a, partners[a])
    return np.unique(target, return_inverse=True)[1]
