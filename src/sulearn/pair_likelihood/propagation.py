"""Pass beliefs about the items' classes along the pairs. It is exact where they hold no loop.

An edge weighs an assignment of classes by its *odds* if both ends are of one class, and by 1 if
they differ. The leading edges are links, whose odds depend on that class.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from sulearn.arrays import Indices, Matrix, Vector

_FLOOR = 1e-30


class Web(NamedTuple):
    """A graph whose edge e has the ends 2e and 2e + 1."""

    order: Indices  # of the nodes, outwards from a root of each component
    starts: Indices  # node v's ends are ends[starts[v] : starts[v + 1]]
    ends: Indices


class Passed(NamedTuple):
    """Each field's first axis runs over chains."""

    beliefs: Matrix  # (n_chains, n_classes, n_nodes)
    together: Matrix  # the chance that each edge's ends share a class
    linked: Matrix  # the expected number of links within each class
    value: Vector  # the log of the factors' product, summed over all assignments (Bethe)


def make_web(edges: Indices, n_nodes: int) -> Web:
    """Index ``edges``, of shape (n_edges, 2), by node."""
    roots = np.unique(components(edges, n_nodes), return_index=True)[1]
    rooted = np.r_[edges, np.column_stack([roots, np.full(len(roots), n_nodes)])]
    order = breadth_first_order(adjacency(rooted, n_nodes + 1), n_nodes, directed=False)[0][1:]
    starts = np.r_[0, np.cumsum(np.bincount(edges.ravel(), minlength=n_nodes))]
    ends = np.argsort(edges.ravel(), kind="stable")
    return Web(*(np.ascontiguousarray(part, np.uint32) for part in (order, starts, ends)))


def adjacency(edges: Indices, n_nodes: int) -> sparse.csr_array:
    """Return the symmetric matrix that counts the edges between each two nodes."""
    matrix = sparse.csr_array((np.ones(len(edges), np.float32), edges.T), (n_nodes, n_nodes))
    return matrix + matrix.T


def components(edges: Indices, n_nodes: int) -> Indices:
    """Number the sets of nodes that the edges connect."""
    return connected_components(adjacency(edges, n_nodes), directed=False)[1]


def propagate(
    web: Web,
    own: Matrix,
    link_odds: Matrix,
    answer_odds: Matrix,
    cavities: Matrix,
    sweeps: int,
    with_value: bool = False,
) -> Passed:
    """Sweep towards the roots and back, for several chains.

    Parameters
    ----------
    own : float32 array of shape (n_chains, n_classes, n_nodes or more)
        Each node's factor, for each of its classes.
    link_odds : array of shape (n_chains, n_classes)
    answer_odds : array of shape (n_chains, n_answered)
    cavities : float32 array of shape (n_chains, 2 n_edges, n_classes)
        The belief at each end, were the edge not there. Read and updated.
    """
    own, link_odds, answer_odds = map(np.ascontiguousarray, (own, link_odds, answer_odds))
    return Passed(*_sweep(web, own, link_odds, answer_odds, cavities, sweeps, with_value))


@njit(cache=True, fastmath=True, error_model="numpy")
def _sweep(
    web: Web,
    own: Matrix,
    link_odds: Matrix,
    answer_odds: Matrix,
    cavities: Matrix,
    sweeps: int,
    with_value: bool,
) -> tuple[Matrix, Matrix, Matrix, Vector]:
    order, starts, ends = web
    (n_chains, n_classes), n_edges = link_odds.shape, len(ends) // 2
    n_links = n_edges - answer_odds.shape[1]
    beliefs = np.empty((n_chains, n_classes, len(order)), np.float32)
    together, linked = np.empty((n_chains, n_edges)), np.zeros((n_chains, n_classes))
    value, belief = np.zeros(n_chains), np.empty(n_classes)
    heard = np.empty((np.diff(starts).max() if len(order) else 0, n_classes))
    for c in range(n_chains):
        cavity = cavities[c]
        for step in range(2 * sweeps):
            is_last = step == 2 * sweeps - 1
            for place in range(len(order)):
                v = order[place] if step % 2 else order[len(order) - 1 - place]
                first, degree = starts[v], starts[v + 1] - starts[v]
                total = 0.0
                for k in range(n_classes):
                    belief[k] = own[c, k, v]
                    total += belief[k]
                for i in range(degree):
                    if with_value and is_last:
                        value[c] += np.log(total)
                    end = ends[first + i]
                    e, scale, total = end >> 1, 1 / total, 0.0
                    for k in range(n_classes):
                        odds = link_odds[c, k] if e < n_links else answer_odds[c, e - n_links]
                        heard[i, k] = 1 + (odds - 1) * cavity[end ^ 1, k]
                        belief[k] *= heard[i, k] * scale
                        total += belief[k]
                if with_value and is_last:
                    value[c] += np.log(total)
                for k in range(n_classes):
                    belief[k] = belief[k] / total + _FLOOR
                    beliefs[c, k, v] = belief[k]
                for i in range(degree):
                    total = 0.0
                    for k in range(n_classes):
                        heard[i, k] = belief[k] / heard[i, k]
                        total += heard[i, k]
                    for k in range(n_classes):
                        cavity[ends[first + i], k] = heard[i, k] / total
        for e in range(n_edges):
            alike, inside = 0.0, 0.0
            for k in range(n_classes):
                both = np.float64(cavity[2 * e, k]) * cavity[2 * e + 1, k]
                belief[k] = both * (link_odds[c, k] if e < n_links else answer_odds[c, e - n_links])
                alike += both
                inside += belief[k]
            total = inside + max(1 - alike, 0.0)
            together[c, e] = inside / total
            if with_value:
                value[c] -= np.log(total)
            if e < n_links:
                for k in range(n_classes):
                    linked[c, k] += belief[k] / total
    return beliefs, together, linked, value
