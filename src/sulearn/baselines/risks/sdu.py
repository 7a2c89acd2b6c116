"""Learning from similar pairs, dissimilar pairs and unlabeled rows (Shimada et al., 2021)."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sulearn.arrays import Features
from sulearn.baselines.checks import require
from sulearn.baselines.risks.linear_risk import LinearRisk
from sulearn.baselines.risks.row_risks import (
    count_samples,
    du_table,
    prior_from_answers,
    sd_table,
    su_table,
)
from sulearn.risk import check_prior
from sulearn.supervision import Supervision

# Weights of the SD, DU and SU risks. The first of a list also judges the held-out rows.
_MIXTURES: dict[str, list[tuple[float, float, float]]] = {
    "sd": [(1, 0, 0)],
    "du": [(0, 1, 0)],
    "sdu": [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5)],
}


@dataclass(eq=False, repr=False, kw_only=True)
class SDU(LinearRisk):
    """A linear classifier that minimises an unbiased squared risk from both answers.

    The pairs must be drawn at random, and the classes must differ in size.

    Parameters
    ----------
    risk : {"sd", "du", "sdu"}, default="sdu"
        The samples that the risk uses: similar pairs, dissimilar pairs, unlabeled rows. "sdu"
        chooses a mixture of the SD, DU and SU risks on held-out pairs.
    prior : float or None, default=None
        The positive class's share. None estimates it from the share of "same" answers, and calls
        the larger class positive.
    alphas : sequence of float
        The penalties to choose from.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0
        Seeds the folds.

    Attributes
    ----------
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    prior_, alpha_ : float
    mixture_ : tuple of three floats
        The weights of the SD, DU and SU risks.
    """

    takes = frozenset({"same", "different"})
    risk: str = field(default="sdu", kw_only=False)
    prior: float | None = None

    def fit(self, X: Features, y: Supervision) -> Self:
        """Fit to the rows ``X`` and the answers ``y``."""
        if self.risk not in _MIXTURES:
            raise ValueError(f"risk must be 'sd', 'du' or 'sdu', not {self.risk!r}.")
        X, known, folds, _ = self._start(X, y)
        require(self, known, "different")
        if self.risk != "du" or self.prior is None:
            require(self, known, "same")
        _, same = known.answers()
        self.prior_ = prior_from_answers(same) if self.prior is None else check_prior(self.prior)

        mixtures = _MIXTURES[self.risk]
        pure = [table(self.prior_) for table in (sd_table, du_table, su_table)]
        tables = list(np.tensordot(mixtures, pure, 1))
        self.mixture_ = mixtures[self._minimise(X, count_samples(known), tables, folds)]
        return self
