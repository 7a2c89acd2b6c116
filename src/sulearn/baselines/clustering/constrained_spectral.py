"""Spectral learning (Kamvar, Klein and Manning 2003): spectral clustering of an edited graph."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import kneighbors_graph

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_size
from sulearn.baselines.clusterer import Clusterer
from sulearn.baselines.eigenvectors import top_eigenpairs
from sulearn.baselines.links import pair_graph, signed_pairs
from sulearn.baselines.lloyd import k_means
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision

MAX_ROWS = 20_000
N_NEIGHBOURS = 10


class ConstrainedSpectral(Clusterer):
    """Cut a neighbour graph in which similar pairs are joined, and dissimilar ones are not.

    It is transductive: fit it with the rows to be labelled, outside ``known.sample``, and read
    ``labels_``. ``predict`` gives a row the class of the nearest fitted one.
    """

    takes = frozenset({"same", "different", "groups"})

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        check_size("Constrained spectral clustering", len(X), MAX_ROWS, "rows")
        # Repeated rows share a node, or they would be each other's only neighbours.
        nodes, node_of = np.unique(X, axis=0, return_inverse=True)
        if len(nodes) <= (least := max(N_NEIGHBOURS + 1, self.n_classes)):
            raise UnusableDataError(
                f"Constrained spectral clustering needs more than {least} distinct rows; "
                f"got {len(nodes)}."
            )
        pairs, signs = signed_pairs(known)
        answers = pair_graph(node_of[pairs], signs, len(nodes))
        clusters = cut(affinity(nodes, answers), self.n_classes, seed)
        self._members = [nodes[clusters == cluster] for cluster in range(self.n_classes)]
        return clusters[node_of]

    def _scores(self, X: Matrix) -> Matrix:
        scores = np.full((len(X), len(self._members)), -np.inf)
        for cluster, members in enumerate(self._members):
            if len(members):
                scores[:, cluster] = -pairwise_distances_argmin_min(X, members)[1]
        return scores


def affinity(nodes: Matrix, answers: csr_array) -> csr_array:
    """Return W: 1 where either node is among the other's nearest, unless the answers overrule."""
    nearest = csr_array(kneighbors_graph(nodes, N_NEIGHBOURS))
    return (nearest.maximum(nearest.T) + 2 * answers > 0).astype(np.float64)


def cut(weights: csr_array, n_clusters: int, seed: int) -> Indices:
    """Run k-means on the unit-length rows of the top eigenvectors of I + (W - D) / d_max."""
    n_components, component = connected_components(weights, directed=False)
    sizes = np.bincount(component)
    if n_components >= n_clusters:
        # Any union of components is a cut that costs nothing, so the smallest share a cluster.
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        return np.minimum(ranks[component], n_clusters - 1)
    # Each component has an eigenvector of eigenvalue 1. Lanczos could miss some of a repeated
    # eigenvalue, so they are written down, and moved to -1 for the search.
    flat = np.eye(n_components)[component] / np.sqrt(sizes)
    degrees = weights.sum(axis=1)
    walk = weights / degrees.max() + diags_array(1 - degrees / degrees.max())
    deflated = aslinearoperator(walk) - aslinearoperator(2 * flat) @ aslinearoperator(flat.T)
    _, others = top_eigenpairs(deflated, n_clusters - n_components, seed)
    embedding = np.hstack([flat, others])
    embedding /= np.linalg.norm(embedding, axis=1, keepdims=True)
    return k_means(embedding, n_clusters, seed)[1]
