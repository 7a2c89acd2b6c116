"""The paper's risk on pair likelihood's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from sulearn.arrays import Features, Matrix, Vector
from sulearn.baselines.risks.linear_risk import LinearRisk
from sulearn.baselines.risks.row_risks import count_samples, su_table
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.basis import Basis
from sulearn.su.priors.estimate import given_or_estimated
from sulearn.supervision import Supervision


@dataclass(eq=False, repr=False, kw_only=True)
class KernelSU(LinearRisk):
    """The squared SU risk, minimised over the curves and kernels that pair likelihood uses.

    Beside the linear pair likelihood, it shows what the likelihood gains and what the kernels do.
    Like pair likelihood, it scales the columns itself.

    Parameters
    ----------
    prior : float or None, default=None
        The positive class's share of the unlabeled rows. None estimates it as ``SUClassifier``
        does.
    alphas : sequence of float
        The penalties to choose from.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    prior_, alpha_ : float
    """

    prior: float | None = None
    alphas: Sequence[float] = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003)

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Fit to the rows ``X`` and the similar pairs ``y``."""
        X, known, folds, rng = self._start(X, y)
        self.prior_ = given_or_estimated(self.prior, X, known, self.random_state)
        self.scaling_ = FeatureScaling.fit(X)
        X = self.scaling_.transform(X)
        self.basis_ = Basis(X, False, rng)
        features = self.basis_.transform(X)
        self.mean_ = features.mean(axis=0)
        self._minimise(features - self.mean_, count_samples(known), [su_table(self.prior_)], folds)
        return self

    def _scores(self, X: Matrix) -> Vector:
        return super()._scores(self.basis_.transform(self.scaling_.transform(X)) - self.mean_)
