"""The paper's prior estimators under the contract that every method follows."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from sulearn.arrays import Features
from sulearn.base import PairEstimator
from sulearn.su.priors.kernel_mean import kernel_mean_prior
from sulearn.su.rows import split_rows
from sulearn.supervision import Supervision


class KernelMeanPrior(PairEstimator):
    """Estimate the larger class's share by the paper's Algorithm 1. It gives no labels.

    Parameters
    ----------
    method : {"km1", "km2"}, default="km2"

    Attributes
    ----------
    prior_ : float
    """

    # With no labels to give, it has nothing to score.
    score = available_if(lambda _: False)(PairEstimator.score)

    def __init__(self, method: str = "km2") -> None:
        self.method = method

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Compare the members of the similar pairs with the unlabeled sample."""
        X, known = self.check_input(X, y, accept_sparse="csr")
        _, _, unlabeled = split_rows(X, known)
        self.prior_ = kernel_mean_prior(X[known.same.T.ravel()], unlabeled, self.method)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = tags.classifier_tags = None
        tags.input_tags.sparse = True
        return tags
