"""Estimate the class prior from SU data."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, check_consistent_length

from sulearn.arrays import Features
from sulearn.pair_numbers import locate_rows
from sulearn.su.priors.kernel_mean import check_size, kernel_mean_prior


def estimate_prior(
    X: Features,
    y: ArrayLike,
    method: str = "pair-likelihood",
    *,
    random_state: int | np.random.RandomState | None = 0,
) -> float:
    """Estimate the larger class's share of the unlabeled rows.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n_rows, n_features)
    y : array of shape (n_rows,)
        Pair numbers, from ``stack_su``.
    method : {"pair-likelihood", "km1", "km2"}, default="pair-likelihood"
        The default is the ``prior_`` of a ``PairLikelihoodClassifier``. KM1 and KM2 are the
        paper's Algorithm 1: they are biased, use the features as given, and take 6,000 rows.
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
    if method == "pair-likelihood":
        return _pair_likelihood_prior(X, y, random_state)
    if method not in ("km1", "km2"):
        raise ValueError(f"method must be 'pair-likelihood', 'km1' or 'km2', not {method!r}.")
    rows = locate_rows(y)
    check_consistent_length(X, y)
    check_size(len(rows.members) + len(rows.unlabeled))
    X = check_array(X, accept_sparse="csr", input_name="X")
    return kernel_mean_prior(X[rows.members], X[rows.unlabeled], method)


def _pair_likelihood_prior(
    X: Features, y: ArrayLike, random_state: int | np.random.RandomState | None
) -> float:
    from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier

    model = PairLikelihoodClassifier(random_state=random_state).fit(X, y)
    if not model.prior_reliable_:
        warnings.warn(
            f"The estimated prior, {model.prior_:.2f}, is unreliable: the pairs say too little "
            "about the classes. Give the prior if you know it, or collect more pairs.",
            stacklevel=3,
        )
    return float(model.prior_)
