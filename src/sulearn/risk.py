"""The unbiased estimate of the classification risk from pairs and unlabeled points."""

from collections.abc import Callable
from numbers import Real
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Vector
from sulearn.errors import UnusableDataError

Loss: TypeAlias = Callable[[ArrayLike, ArrayLike], Vector]

# The risk divides by 2π - 1, so nearer to 1/2 than this its noise is amplified over 50 times.
MIN_DISTANCE_FROM_HALF = 0.01


def zero_one(z: ArrayLike, t: ArrayLike) -> Vector:
    """Return 1 for a wrong sign, 0 for a right one and 1/2 for a score of zero."""
    return (1 - np.sign(np.multiply(t, z))) / 2


def check_prior(prior: float) -> float:
    """Return ``prior`` as a float, or raise ValueError if the SU risk cannot use it."""
    if not isinstance(prior, Real) or not 0 < float(prior) < 1:
        raise ValueError(
            "prior is the positive class's share of the unlabeled rows, so it must be a number "
            f"strictly between 0 and 1, not {prior!r}."
        )
    if 0.5 - MIN_DISTANCE_FROM_HALF < prior < 0.5 + MIN_DISTANCE_FROM_HALF:
        raise UnusableDataError(
            f"prior={prior} is within {MIN_DISTANCE_FROM_HALF} of 1/2, where the SU risk is "
            "undefined: it divides by 2 * prior - 1. For balanced classes use "
            "PairLikelihoodClassifier."
        )
    return float(prior)


def similar_share(prior: float) -> float:
    """Return π_S = π² + (1 - π)², the chance that two independent points share a class."""
    return prior**2 + (1 - prior) ** 2


def su_risk(
    first_scores: Vector,
    second_scores: Vector,
    unlabeled_scores: Vector,
    prior: float,
    loss: Loss = zero_one,
    first_weight: float = 0.5,
) -> float:
    """Estimate a classifier's risk without labels (Theorem 1, Eq. 5).

    Parameters
    ----------
    first_scores, second_scores : arrays of shape (n_pairs,)
        The classifier's scores on the two members of each pair.
    unlabeled_scores : array of shape (n_unlabeled,)
    prior : float
        The positive class's share, π.
    loss : callable ``loss(z, t)``
    first_weight : float
        The weight of a pair's first member; the second gets the rest. Every weight is unbiased
        (Lemma 2), and 1/2 has the least variance (Theorem 2).

    Returns
    -------
    float
        It is not clipped, which would bias it, so it can be negative.
    """
    prior = check_prior(prior)
    first, second = (
        np.mean(loss(scores, 1) - loss(scores, -1)) for scores in (first_scores, second_scores)
    )
    on_pairs = similar_share(prior) * (first_weight * first + (1 - first_weight) * second)
    on_unlabeled = np.mean(
        prior * loss(unlabeled_scores, -1) - (1 - prior) * loss(unlabeled_scores, 1)
    )
    return float((on_pairs + on_unlabeled) / (2 * prior - 1))
