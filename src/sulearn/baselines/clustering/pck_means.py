"""PCK-means (Basu, Banerjee and Mooney 2004): k-means that pays for each answer that it breaks."""

from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.clustering.assignment import assign_linked
from sulearn.baselines.links import net_answers, partner_means
from sulearn.baselines.lloyd import k_means
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)
class PCKMeans(CentreClusterer):
    """Minimise Σ|x - its centre|²/2 + w · (the number of broken answers).

    Parameters
    ----------
    n_classes : int, default=2
    link_cost : float, default=1.0
        w. The default suits features of about unit scale.
    random_state : int, RandomState or None, default=0
    """

    takes = frozenset({"same", "different", "groups"})
    link_cost: float = 1.0

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        if not isinstance(self.link_cost, Real) or not 0 <= float(self.link_cost) < np.inf:
            raise ValueError(
                f"link_cost must be a finite number of 0 or more, not {self.link_cost!r}. For "
                "answers that may never be broken, use COPKMeans."
            )
        answers = net_answers(known)
        assign = partial(assign_linked, self.link_cost * answers)
        starts = partner_means(X, answers)
        self.centres_, clusters = k_means(X, self.n_classes, seed, assign, starts)
        return clusters
