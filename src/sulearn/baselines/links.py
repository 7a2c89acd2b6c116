"""The answers about pairs as a graph over the rows."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.supervision import Supervision


def signed_pairs(known: Supervision) -> tuple[Indices, Vector]:
    """Return every link and dissimilar pair, with +1 for each of the former and -1 otherwise."""
    links = known.links()
    signs = np.repeat([1.0, -1.0], [len(links), len(known.different)])
    return np.concatenate([links, known.different]), signs


def pair_graph(pairs: Indices, weights: Vector, size: int) -> csr_array:
    """Return the symmetric matrix of each pair's summed weights, with an empty diagonal."""
    apart = pairs[:, 0] != pairs[:, 1]
    half = csr_array((weights[apart], pairs[apart].T), shape=(size, size))
    return half + half.T


def net_answers(known: Supervision) -> csr_array:
    """Return, for each two rows, their "same" answers less their "different" ones."""
    return pair_graph(*signed_pairs(known), len(known))


def distinct_links(known: Supervision) -> Indices:
    """Return each similar pair once, as (i, j) with i < j, sorted."""
    links = np.sort(known.links(), axis=1)
    return np.unique(links[links[:, 0] != links[:, 1]], axis=0)


def find_chunklets(links: Indices, size: int) -> tuple[Indices, csr_array]:
    """Return each row's chunklet, the set that links connect, and the matrix that sums by chunklet.

    A row that nothing links is a chunklet of its own.
    """
    chunklets = connected_components(pair_graph(links, np.ones(len(links)), size))[1]
    return chunklets, csr_array((np.ones(size), (chunklets, np.arange(size))))


def partner_means(rows: Matrix, answers: csr_array) -> Matrix:
    """Average each row with its similar partners: a steadier first centre than the row alone."""
    partners = (answers > 0).astype(np.float64)
    return (rows + partners @ rows) / (1 + partners.sum(axis=1))[:, None]
