"""Learning from noisy similar pairs and unlabeled rows (Wu et al., 2022)."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Features, Matrix
from sulearn.baselines.risks.linear_risk import LinearRisk
from sulearn.baselines.risks.row_risks import count_samples, su_table
from sulearn.risk import MIN_DISTANCE_FROM_HALF, check_prior, similar_share
from sulearn.su.priors.kernel_mean import mixture_proportion
from sulearn.supervision import Supervision

_MAX_PAIRS = 500  # of each kind, for KM2, whose cost grows faster than their square
_MAX_GAMMA = 0.88  # as in the authors' code


@dataclass(eq=False, repr=False, kw_only=True)
class NoisySU(LinearRisk):
    """A linear classifier for similar pairs of which a share really differ.

    It minimises the squared SU risk, corrected for that share.

    Parameters
    ----------
    prior, noise : float or None, default=None
        The positive class's share of the unlabeled rows, and the share of the pairs that differ.
        Give both or neither. KM2 estimates them, and calls the larger class positive.
    alphas : sequence of float
        The penalties to choose from.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    coef_ : array of shape (1, n_features)
    intercept_ : array of shape (1,)
    prior_, noise_, alpha_ : float
    """

    prior: float | None = None
    noise: float | None = None

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Fit to the rows ``X`` and the similar pairs ``y``."""
        X, known, folds, rng = self._start(X, y)
        if self.prior is None and self.noise is None:
            self.prior_, self.noise_ = _estimate_rates(X, known, rng)
        else:
            self.prior_, self.noise_ = _check_rates(self.prior, self.noise)
        self._minimise(X, count_samples(known), [su_table(self.prior_, self.noise_)], folds)
        return self


def rates_from_proportions(gamma: float, kappa: float) -> tuple[float, float]:
    """Return the prior and the noise, from γ = π_S / (1 - noise) and κ = noise / π_D."""
    share = gamma * (1 - kappa) / (1 - gamma * kappa)
    return (1 + max(2 * share - 1, 0) ** 0.5) / 2, kappa * (1 - share)


def _estimate_rates(X: Matrix, known: Supervision, rng: np.random.Generator) -> tuple[float, float]:
    """Run KM2 on pairs: γ is the given ones' share in random ones, and κ the reverse."""
    ring = rng.permutation(known.sample)
    given, random = (
        X[pairs[:_MAX_PAIRS]].reshape(-1, 2 * X.shape[1])
        for pairs in (rng.permutation(known.same), np.column_stack([ring, np.roll(ring, 1)]))
    )
    # KM2 searches for 1 / (1 - proportion). These intervals keep π_S above 1/2.
    gamma = mixture_proportion(given, random, interval=(2, 1 / (1 - _MAX_GAMMA)))
    kappa = mixture_proportion(random, given, interval=(1, gamma / (1 - gamma)))
    prior, noise = rates_from_proportions(gamma, kappa)
    return max(float(prior), 0.5 + MIN_DISTANCE_FROM_HALF), float(noise)


def _check_rates(prior: float | None, noise: float | None) -> tuple[float, float]:
    if prior is None or noise is None:
        raise ValueError("Give both prior and noise, or leave both to be estimated.")
    limit = 1 - similar_share(check_prior(prior))
    if not isinstance(noise, Real) or not 0 <= noise < limit:
        raise ValueError(
            f"noise must be at least 0 and under {limit:.3g}, the share of random pairs that "
            f"differ at this prior, not {noise!r}."
        )
    return float(prior), float(noise)
