"""COP-k-means (Wagstaff et al. 2001): k-means in which the answers are hard constraints."""

import numpy as np

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.clustering.assignment import assign_linked
from sulearn.baselines.links import find_chunklets, net_answers, pair_graph, partner_means
from sulearn.baselines.lloyd import k_means
from sulearn.supervision import Supervision


class COPKMeans(CentreClusterer):
    """k-means in which rows that are linked move as one block, and dissimilar blocks stay apart.

    Where the original gives up, because it cannot keep every dissimilar pair apart, this breaks
    as few of them as it can.
    """

    takes = frozenset({"same", "different", "groups"})

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        answers = net_answers(known)
        block_of, members = find_chunklets(np.column_stack((answers > 0).nonzero()), len(X))
        leaders = np.unique(block_of, return_index=True)[1]
        apart = block_of[np.column_stack((answers < 0).nonzero())]
        # A broken pair costs more than all the rows' spread, so no gain in distance pays for it.
        graph = pair_graph(apart, np.full(len(apart), -len(X) * X.var(axis=0).sum()), len(leaders))

        def assign(costs: Matrix, present: Indices) -> tuple[Indices, float]:
            clusters, penalty = assign_linked(graph, members @ costs, present[leaders])
            return clusters[block_of], penalty

        starts = partner_means(X, answers)
        self.centres_, clusters = k_means(X, self.n_classes, seed, assign, starts)
        return clusters
