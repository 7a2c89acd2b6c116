"""MPCK-means (Bilenko, Basu and Mooney 2004): PCK-means that learns a diagonal metric A.

With d the squared distance under A, and d_max that of the two farthest rows, it minimises

    Σ_rows (d(x, its centre) - log det A) + w Σ_split d(x, x') + w Σ_joined (d_max - d(x, x'))

over the similar pairs that it splits, and the dissimilar ones that it joins.
"""

import numpy as np
from scipy.sparse import triu

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.clustering.assignment import assign_linked
from sulearn.baselines.clustering.pck_means import PCKMeans
from sulearn.baselines.links import net_answers, pair_graph
from sulearn.baselines.lloyd import MAX_ITERATIONS, move_centres
from sulearn.errors import FitError
from sulearn.features.distances import squared_norms
from sulearn.supervision import Supervision

# The share of a column's variance that is added to its spread, which may otherwise be zero.
RIDGE = 1e-3


class MPCKMeans(PCKMeans):
    """From PCK-means' clusters, fit the metric and the clusters in turn until they recur.

    Parameters
    ----------
    n_classes : int, default=2
    link_cost : float, default=1.0
        w, the weight of a broken answer.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    scales_ : array of shape (n_features,)
        The square root of A's diagonal.
    """

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        deviations = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
        self.scales_ = 1 / deviations
        clusters = super()._cluster(self._embed(X), known, seed)
        answers = triu(net_answers(known))
        pairs, votes = np.column_stack(answers.coords), answers.data
        gaps = np.square(X[pairs[:, 0]] - X[pairs[:, 1]])
        seen = set()
        for _ in range(MAX_ITERATIONS):
            ends = farthest_pair(self._embed(X))
            if (state := (clusters.tobytes(), frozenset(ends))) in seen:
                return clusters
            seen.add(state)
            centres = move_centres(X, clusters, self.n_classes)
            span = np.square(np.subtract(*X[ends]))
            fines = self.link_cost * np.where(votes[:, None] > 0, gaps, span - gaps)
            broken = (clusters[pairs[:, 0]] == clusters[pairs[:, 1]]) != (votes > 0)
            scatter = np.square(X - centres[clusters]).sum(axis=0)
            # In one column a fine can be negative, and enough of those would leave no minimum.
            spread = np.maximum(scatter + (broken * np.abs(votes)) @ fines, scatter / 2)
            self.scales_ = (spread / len(X) + RIDGE * deviations**2) ** -0.5
            self.centres_ = self._embed(centres)
            graph = pair_graph(pairs, votes * (fines @ self.scales_**2).clip(0), len(X))
            clusters, _ = assign_linked(graph, -2 * self._scores(X), clusters)
        raise FitError(f"MPCK-means did not settle in {MAX_ITERATIONS} rounds.")

    def _embed(self, X: Matrix) -> Matrix:
        return X * self.scales_


def farthest_pair(rows: Matrix) -> list[int]:
    """Return two rows of which each is the other's farthest, in place of the costly maximum."""
    pair, longest = [0, int(squared_norms(rows - rows.mean(axis=0)).argmax())], -1.0
    while (distances := squared_norms(rows - rows[pair[1]])).max() > longest:
        pair, longest = [pair[1], int(distances.argmax())], distances.max()
    return pair
