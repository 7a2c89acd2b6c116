"""The paper's model selection: choose alpha by the cross-validated zero-one SU risk."""

from collections.abc import Sequence

import numpy as np

from sulearn.arrays import Features, Vector
from sulearn.base import Seed
from sulearn.model_selection import SUKFold
from sulearn.risk import su_risk
from sulearn.su.classifier import SUClassifier
from sulearn.su.rows import split_rows
from sulearn.su.solvers.design import Design
from sulearn.su.solvers.minimise import check_settings, minimise_risk
from sulearn.supervision import Supervision

PAPER_ALPHAS = (1e-1, 1e-4, 1e-7)


class SUClassifierCV(SUClassifier):
    """``SUClassifier`` with ``alpha`` chosen without labels, as in the paper's experiments.

    With a given prior, the result is that of ``GridSearchCV`` over ``SUClassifier`` with
    ``SUKFold(n_folds, random_state=random_state)``. An estimated prior serves all folds.

    Parameters
    ----------
    loss : {"squared", "logistic", "double_hinge"}, default="squared"
    prior : float or None, default=None
        As in ``SUClassifier``.
    alphas : sequence of float, default=(0.1, 1e-4, 1e-7)
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0
        Seeds the folds and the estimate of the prior.

    Attributes
    ----------
    alpha_ : float
        The earliest of ``alphas`` with the least mean held-out risk.
    """

    def __init__(
        self,
        loss: str = "squared",
        *,
        prior: float | None = None,
        alphas: Sequence[float] = PAPER_ALPHAS,
        n_folds: int = 5,
        random_state: Seed = 0,
    ) -> None:
        self.loss = loss
        self.prior = prior
        self.alphas = alphas
        self.n_folds = n_folds
        self.random_state = random_state

    def _check_settings(self) -> None:
        if np.ndim(self.alphas) != 1 or not len(self.alphas):
            raise ValueError(f"alphas must be a list of positive numbers, not {self.alphas!r}.")
        for alpha in self.alphas:
            check_settings(self.loss, alpha)

    def _minimise(self, X: Features, known: Supervision, prior: float) -> Vector:
        rows = split_rows(X, known)
        splits = list(SUKFold(self.n_folds, random_state=self.random_state).split(X, known))
        scores = np.empty((len(self.alphas), len(splits)))
        for fold, sides in enumerate(splits):
            train, held_out = (split_rows(X[side], known[side]) for side in sides)
            for candidate, alpha in enumerate(self.alphas):
                weights = minimise_risk(*train, prior, self.loss, alpha)
                first, second, unlabeled = (Design(part).scores(weights) for part in held_out)
                scores[candidate, fold] = 1 - su_risk(first, second, unlabeled, prior)
        self.alpha_ = self.alphas[scores.mean(axis=1).argmax()]
        return minimise_risk(*rows, prior, self.loss, self.alpha_)
