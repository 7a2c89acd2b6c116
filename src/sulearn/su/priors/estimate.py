"""Estimate the class prior from SU data."""

import warnings

from numpy.typing import ArrayLike

from sulearn.arrays import Features
from sulearn.base import Seed
from sulearn.errors import UnusableDataError
from sulearn.registry import METHODS
from sulearn.risk import check_prior
from sulearn.su.priors.estimator import KernelMeanPrior
from sulearn.supervision import Supervision

# About the error of an estimated prior. Nearer to 1/2 than this, the classes may well be balanced,
# and then the pair members and the unlabeled rows differ only by noise.
MIN_ESTIMATE_DISTANCE_FROM_HALF = 0.03


def estimate_prior(
    X: Features,
    y: Supervision | ArrayLike,
    method: str = "pair-likelihood",
    *,
    random_state: Seed = 0,
) -> float:
    """Estimate the larger class's share of the unlabeled rows.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n_rows, n_features)
    y : Supervision, or the pair numbers from ``stack_su``
    method : {"pair-likelihood", "km1", "km2"}, default="pair-likelihood"
        The default is the ``prior_`` of a two-class ``PairLikelihoodClassifier``. KM1 and KM2 are
        the paper's Algorithm 1: they are biased, use the features as given, and take 6,000 rows.
    random_state : int, RandomState or None, default=0
        Seeds the default method. KM1 and KM2 are deterministic.

    Returns
    -------
    float
        At least 1/2, since pairs cannot tell which class is the positive one.

    Warns
    -----
    UserWarning
        If the default method marks its estimate as unreliable.
    """
    if method in ("km1", "km2"):
        return KernelMeanPrior(method).fit(X, y).prior_
    if method != "pair-likelihood":
        raise ValueError(f"method must be 'pair-likelihood', 'km1' or 'km2', not {method!r}.")
    model = METHODS[method].build(n_classes=2, random_state=random_state).fit(X, y)
    if not model.prior_reliable_:
        warnings.warn(
            f"The estimated prior, {model.prior_:.2f}, is unreliable: the pairs say too little "
            "about the classes. Give the prior if you know it, or collect more pairs.",
            stacklevel=2,
        )
    return float(max(model.prior_, 1 - model.prior_))


def given_or_estimated(
    prior: float | None, X: Features, known: Supervision, random_state: Seed
) -> float:
    """Return a prior that the SU risk can use: ``prior`` or, if that is None, its estimate."""
    if prior is not None:
        return check_prior(prior)
    prior = estimate_prior(X, known, random_state=random_state)
    if abs(prior - 0.5) < MIN_ESTIMATE_DISTANCE_FROM_HALF:
        raise UnusableDataError(
            f"The estimated prior, {prior:.3f}, cannot be told from 1/2, where the SU risk is "
            "undefined. Use PairLikelihoodClassifier, which takes balanced classes, or pass "
            "prior if you know it."
        )
    return prior
