"""Pass beliefs about the items' classes along the pairs. It is exact where they hold no loop."""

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
    kinds: Indices  # of each edge


def make_web(edges: Indices, kinds: Indices, n_nodes: int) -> Web:
    """Index ``edges``, of shape (n_edges, 2), by node."""

    def graph(edges: Indices) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(edges)), edges.T), (n_nodes + 1,) * 2)

    roots = np.unique(connected_components(graph(edges), directed=False)[1], return_index=True)[1]
    rooted = graph(np.r_[edges, np.column_stack([roots, np.full(len(roots), n_nodes)])])
    order = breadth_first_order(rooted, n_nodes, directed=False)[0][1:]
    starts = np.r_[0, np.cumsum(np.bincount(edges.ravel(), minlength=n_nodes))]
    ends = np.argsort(edges.ravel(), kind="stable")
    return Web(*(np.ascontiguousarray(part, np.uint32) for part in (order, starts, ends, kinds)))


@njit(cache=True, fastmath=True, error_model="numpy")
def propagate(
    web: Web,
    own: Matrix,
    together: Matrix,
    apart: Matrix,
    cavities: Matrix,
    sweeps: int,
    beliefs: Matrix,
    agreed: Matrix,
) -> None:
    """Sweep towards the roots and back, for several chains.

    Parameters
    ----------
    own : array of shape (n_chains, n_classes, n_nodes or more)
        Each node's factor, for each of its classes.
    together : array of shape (n_chains, n_kinds, n_classes)
        An edge's factor if both ends are of that class.
    apart : array of shape (n_chains, n_kinds)
        Its factor if they differ.
    cavities : array of shape (n_chains, 2 n_edges, n_classes)
        The belief at each end, were the edge not there. Read and updated.
    beliefs : array like ``own``
        Output.
    agreed : array like ``together``
        Output: the expected number of edges of each kind with both ends in each class.
    """
    order, starts, ends, kinds = web
    n_chains, _, n_classes = together.shape
    belief = np.empty(n_classes)
    heard = np.empty((np.diff(starts).max(), n_classes))
    for c in range(n_chains):
        cavity = cavities[c]
        for step in range(2 * sweeps):
            for place in range(len(order)):
                v = order[place] if step % 2 else order[len(order) - 1 - place]
                first, degree = starts[v], starts[v + 1] - starts[v]
                total = 0.0
                for k in range(n_classes):
                    belief[k] = own[c, k, v]
                    total += belief[k]
                for i in range(degree):
                    end = ends[first + i]
                    kind, scale, total = kinds[end >> 1], 1 / total, 0.0
                    for k in range(n_classes):
                        other = cavity[end ^ 1, k]
                        heard[i, k] = together[c, kind, k] * other + apart[c, kind] * (1 - other)
                        belief[k] *= heard[i, k] * scale
                        total += belief[k]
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
        agreed[c] = 0
        for e in range(len(kinds)):
            kind, total, alike = kinds[e], 0.0, 0.0
            for k in range(n_classes):
                both = np.float64(cavity[2 * e, k]) * cavity[2 * e + 1, k]
                belief[k] = together[c, kind, k] * both
                total += belief[k]
                alike += both
            total += apart[c, kind] * max(1 - alike, 0.0)
            for k in range(n_classes):
                agreed[c, kind, k] += belief[k] / total


def edge_weights(web: Web, together: Matrix, apart: Vector, cavities: Matrix) -> Matrix:
    """Return, for one chain, how much each edge weighs with its ends together and apart."""
    both = cavities[0::2].astype(np.float64) * cavities[1::2]
    alike = np.einsum("ek,ek->e", both, together[web.kinds])
    return np.array([alike, apart[web.kinds] * np.maximum(1 - both.sum(axis=1), 0)])


def log_partition(
    web: Web, own: Matrix, together: Matrix, apart: Vector, cavities: Matrix
) -> float:
    """Return, for one chain, the log of the factors' product summed over all classes (Bethe)."""
    kinds, other = web.kinds[web.ends >> 1], cavities[web.ends ^ 1].astype(np.float64)
    heard = np.log(together[kinds] * other + apart[kinds, None] * (1 - other))
    sums = np.cumsum(np.r_[np.zeros((1, len(own))), heard], axis=0)[web.starts]
    logs = np.log(own[:, : len(web.order)]) + np.diff(sums, axis=0).T
    peaks = logs.max(axis=0)
    at_nodes = peaks.sum() + np.log(np.exp(logs - peaks).sum(axis=0)).sum()
    return float(at_nodes - np.log(edge_weights(web, together, apart, cavities).sum(axis=0)).sum())
