"""Minimise the regularised SU risk of a linear model."""

from numbers import Real

import numpy as np

from sulearn.arrays import Features, Vector
from sulearn.risk import check_prior
from sulearn.su.losses import LOSSES
from sulearn.su.solvers.design import Design
from sulearn.su.solvers.double_hinge import minimise_double_hinge
from sulearn.su.solvers.logistic import minimise_logistic
from sulearn.su.solvers.objective import Objective, linear_term
from sulearn.su.solvers.squared import minimise_squared

_MINIMISERS = {
    "squared": minimise_squared,
    "logistic": minimise_logistic,
    "double_hinge": minimise_double_hinge,
}


def minimise_risk(
    first: Features, second: Features, unlabeled: Features, prior: float, loss: str, alpha: float
) -> Vector:
    """Return the minimiser of J (Eq. 10).

    Parameters
    ----------
    first, second : arrays or CSR matrices of shape (n_pairs, n_features)
    unlabeled : array or CSR matrix of shape (n_unlabeled, n_features)
    prior : float
    loss : {"squared", "logistic", "double_hinge"}
    alpha : float
        The paper's λ. It penalises the intercept too.

    Returns
    -------
    weights : array of shape (n_features + 1,)
        The intercept is last.

    Raises
    ------
    FitError
        If the duality gap does not prove the weights optimal.
    """
    check_settings(loss, alpha)
    objective = su_objective(first, second, unlabeled, prior, alpha)
    # Overflow ends in a gap that is not finite, which certify turns into an error.
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        return objective.certify(_MINIMISERS[loss](objective), LOSSES[loss])


def check_settings(loss: str, alpha: float) -> None:
    """Raise ValueError unless ``loss`` is known and ``alpha`` is positive."""
    if not isinstance(loss, str) or loss not in LOSSES:
        raise ValueError(f"loss must be one of {list(LOSSES)}, not {loss!r}.")
    if not isinstance(alpha, Real) or not 0 < float(alpha) < np.inf:
        raise ValueError(
            f"alpha must be a positive number, not {alpha!r}: without a penalty the SU risk "
            "can be unbounded below."
        )


@np.errstate(invalid="ignore")  # Infinite features are reported below.
def su_objective(
    first: Features, second: Features, unlabeled: Features, prior: float, alpha: float
) -> Objective:
    """Return J for these rows, in double precision."""
    member_mean = (Design(first).mean + Design(second).mean) / 2
    design = Design(unlabeled.astype(np.float64, copy=False))
    linear = linear_term(member_mean, design.mean, check_prior(prior))
    if not np.isfinite(linear).all():
        raise ValueError("The features contain NaN or infinity. Impute or drop those values.")
    return Objective(design, linear, float(alpha))
