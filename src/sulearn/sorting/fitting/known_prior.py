"""Bring a two-class fit into line with a share of label 1 that the user knows."""

import warnings

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from sulearn.arrays import Vector

NEARLY_BALANCED = 0.1  # an estimated share this near 1/2 may be on the wrong side of it

_TOLERANCE = 0.2


def check_prior(prior: float, estimate: float, is_reliable: bool) -> None:
    """Compare the known share of label 1 with the estimated one.

    Only positive examples can put the two on opposite sides of a half.
    """
    towards_estimate = np.sign(estimate - 0.5) * (prior - 0.5)
    if abs(estimate - 0.5) >= NEARLY_BALANCED and towards_estimate < -NEARLY_BALANCED / 2:
        raise ValueError(
            f"The positive example falls in the {'larger' if estimate > 0.5 else 'smaller'} class, "
            f"but --prior gives its class a share of {prior:g}. Check both: the prior is the share "
            f"of the example's class, so you may mean {1 - prior:g}."
        )
    if is_reliable and abs(prior - estimate) > _TOLERANCE:
        warnings.warn(
            f"--prior is {prior:g}, but the pairs suggest {estimate:.2f}. Check the prior.",
            stacklevel=2,
        )


def shift_to_prior(log_odds: Vector, prior: float) -> float:
    """Return what to add to log-odds so that the mean probability is ``prior``."""
    low, high = logit(prior) - log_odds.max() - 1, logit(prior) - log_odds.min() + 1
    return float(brentq(lambda shift: np.mean(expit(log_odds + shift)) - prior, low, high))
