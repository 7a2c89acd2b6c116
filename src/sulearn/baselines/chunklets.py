"""Chunklets, the sets of rows that similar pairs and groups connect, and their scatter."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from sulearn.arrays import Indices, Matrix
from sulearn.supervision import Supervision


def find_chunklets(known: Supervision) -> tuple[Indices, csr_array]:
    """Return each row's chunklet, and the matrix that sums rows by chunklet.

    A row that nothing links is a chunklet of its own.
    """
    links, n = known.links(), len(known)
    graph = csr_array((np.ones(len(links)), links.T), shape=(n, n))
    chunklets = connected_components(graph, directed=False)[1]
    return chunklets, csr_array((np.ones(n), (chunklets, np.arange(n))))


def relevant_components(X: Matrix, known: Supervision, shrinkage: float) -> Matrix:
    """Return the map that whitens the covariance within chunklets, a column for each direction.

    That covariance is first moved, by the share ``shrinkage``, towards a sphere of the rows' mean
    variance. The directions in which the rows then vary most come first.
    """
    chunklets, add_up = find_chunklets(known)
    sizes = np.bincount(chunklets)
    linked = sizes[chunklets] > 1
    residuals = (X - (add_up @ X / sizes[:, None])[chunklets])[linked]
    within = residuals.T @ residuals / max(len(residuals), 1)
    sphere = X.var(axis=0).mean() * np.eye(X.shape[1])
    total = np.atleast_2d(np.cov(X.T))
    return eigh(total, (1 - shrinkage) * within + shrinkage * sphere)[1][:, ::-1]
