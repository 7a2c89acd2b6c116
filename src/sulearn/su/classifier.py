"""The paper's method as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from sulearn.arrays import Features, Labels, Vector
from sulearn.base import Seed, TwoClassEstimator
from sulearn.risk import su_risk
from sulearn.su.priors.estimate import given_or_estimated
from sulearn.su.rows import split_rows
from sulearn.su.solvers.minimise import check_settings, minimise_risk, su_objective
from sulearn.su.solvers.reference_qp import solve_reference_qp
from sulearn.supervision import Supervision, as_supervision

_FLOATS = [np.float64, np.float32]


class SUClassifier(TwoClassEstimator):
    """A linear classifier learned from similar pairs and unlabeled points (Bao et al., 2018).

    It minimises the unbiased SU risk plus ``alpha / 2`` times the squared norm of the weights and
    the intercept (Eq. 10). Features are used as given, so scale them first.

    Parameters
    ----------
    loss : {"squared", "logistic", "double_hinge"}, default="squared"
    prior : float or None, default=None
        The positive class's share of the unlabeled rows, at least 0.01 away from 1/2. None takes
        ``estimate_prior(X, y)``, which calls the larger class positive.
    alpha : float, default=0.1
        The strength of the penalty, the paper's λ.
    solver : {"auto", "cvxopt"}, default="auto"
        "cvxopt" solves the double hinge as a general QP. It is a slow reference, and takes at most
        4,000 unlabeled rows and weights together.
    random_state : int, RandomState or None, default=0
        Seeds the estimate of the prior. Keep it an integer in a grid search, so that all
        candidates on a fold are scored with the same prior.

    Attributes
    ----------
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    prior_ : float
        The prior given, or its estimate.
    classes_ : array of shape (2,)
        Always [-1, 1].

    Notes
    -----
    Write π for the prior, π_S = π² + (1 - π)² and D = 2π - 1. ``mean_S`` runs over both members of
    every pair, and ``mean_U`` over the unlabeled rows. For any loss l, this is an unbiased estimate
    of the classification risk (Theorem 1):

        R(f) = π_S/D mean_S[l(f, +1) - l(f, -1)] + 1/D mean_U[π l(f, -1) - (1 - π) l(f, +1)]

    At margin m the three losses are (m - 1)²/4, log(1 + exp(-m)) and max(-m, 0, (1 - m)/2). Each
    has l(z, +1) - l(z, -1) = -z (Theorem 3). With φ(x) = (x, 1) and f = w·φ, the penalised risk is
    then convex:

        J(w) = mean_U l(w·φ, -1) + c·w + λ|w|²/2,    c = [(1 - π) mean_U φ - π_S mean_S φ] / D

    The three are solved in closed form, by Newton's method and by an interior-point method. A d×d
    matrix is formed only up to 1,000 columns, or if it is no larger than the unlabeled rows. Beyond
    that, conjugate gradients and the method of multipliers take over. The solvers aim for a duality
    gap of 1e-9, and raise ``FitError`` if it stays above 1e-7 max(1, |J|).
    """

    def __init__(
        self,
        loss: str = "squared",
        *,
        prior: float | None = None,
        alpha: float = 0.1,
        solver: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.loss = loss
        self.prior = prior
        self.alpha = alpha
        self.solver = solver
        self.random_state = random_state

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Fit to similar pairs and the unlabeled sample.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_rows, n_features)
        y : Supervision, or the pair numbers from ``stack_su``
            S is its ``same``, and U its ``sample``.
        """
        self._check_settings()
        # The objective finds NaN in the column means, which saves a pass over the data.
        X, known = self.check_input(
            X, y, accept_sparse="csr", dtype=_FLOATS, ensure_all_finite=False
        )
        prior = given_or_estimated(self.prior, X, known, self.random_state)
        weights = self._minimise(X, known, prior)
        self.coef_, self.intercept_ = weights[None, :-1], weights[-1:]
        self.prior_ = prior
        self.classes_ = np.array([-1, 1])
        return self

    def decision_function(self, X: Features) -> Vector:
        """Return each row's score, of shape (n_rows,); a positive score means class +1."""
        X = self.check_rows(X, accept_sparse="csr", dtype=_FLOATS)
        return X @ self.coef_[0] + self.intercept_[0]

    def predict(self, X: Features) -> Labels:
        """Return each row's class, +1 or -1."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    def score(self, X: Features, y: Supervision | ArrayLike) -> float:
        """Estimate the accuracy without labels, as one minus the zero-one SU risk at ``prior_``.

        ``y`` is as in ``fit``. The estimate is unbiased on held-out rows, and so can exceed 1.
        Scores are comparable only between models with the same prior.
        """
        scores = self.decision_function(X)
        known = as_supervision(y, len(scores))
        known.check_kinds(self.takes, type(self).__name__)
        return 1 - su_risk(*split_rows(scores, known), self.prior_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _check_settings(self) -> None:
        check_settings(self.loss, self.alpha)
        if self.solver not in ("auto", "cvxopt"):
            raise ValueError(f"solver must be 'auto' or 'cvxopt', not {self.solver!r}.")
        if self.solver == "cvxopt" and self.loss != "double_hinge":
            raise ValueError(
                f"solver='cvxopt' is for loss='double_hinge'; use solver='auto' with {self.loss!r}."
            )

    def _minimise(self, X: Features, known: Supervision, prior: float) -> Vector:
        rows = split_rows(X, known)
        if self.solver == "cvxopt":
            return solve_reference_qp(su_objective(*rows, prior, self.alpha))
        return minimise_risk(*rows, prior, self.loss, self.alpha)
