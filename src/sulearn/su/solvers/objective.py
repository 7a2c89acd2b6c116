"""The SU objective of a linear model, and the test that decides whether it has been minimised."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sulearn.arrays import Vector
from sulearn.errors import FitError
from sulearn.risk import Loss, similar_share
from sulearn.su.solvers.design import Design

# Solvers aim for an absolute gap, because at a small alpha a few huge weights can dominate J and
# hide the error in the rest. Where rounding stops them short, a gap relative to J must do.
TARGET_GAP = 1e-9
ACCEPTED_RELATIVE_GAP = 1e-7

_PILOT_DIVISOR = 50
_PATH_RATIO = 10


def linear_term(member_mean: Vector, unlabeled_mean: Vector, prior: float) -> Vector:
    """Return c, the part of the SU objective that is linear in the weights (Eq. 10).

    As l(z, +1) - l(z, -1) = -z for each loss, the pairs enter only through their mean of φ.
    """
    return ((1 - prior) * unlabeled_mean - similar_share(prior) * member_mean) / (2 * prior - 1)


class Solution(NamedTuple):
    """Weights, intercept last, and a duality gap: J(weights) - min J is at most ``gap``."""

    weights: Vector
    gap: float


class Objective(NamedTuple):
    """J(w) = mean_U l(w·φ, -1) + linear·w + alpha |w|² / 2, for any of the losses (Eq. 10)."""

    design: Design
    linear: Vector
    alpha: float

    def value(self, weights: Vector, loss: Loss) -> float:
        """Return J(w)."""
        mean_loss = loss(self.design.scores(weights), -1).mean()
        return float(mean_loss + self.linear @ weights + self.alpha / 2 * (weights @ weights))

    def gradient(self, weights: Vector, slopes: Vector) -> Vector:
        """Return the gradient of J, given the loss's slope at each row."""
        mean_slope = self.design.weighted_sum(slopes) / self.design.n_rows
        return mean_slope + self.linear + self.alpha * weights

    def gradient_gap(self, gradient: Vector) -> float:
        """Return the bound on J(w) - min J that follows from J being alpha-strongly convex."""
        return float(gradient @ gradient) / (2 * self.alpha)

    def path(self) -> Iterator["Objective"]:
        """Yield easier objectives, as alpha falls from where scores are about one to its value.

        On huge scores every loss is a sharp hinge, and Newton's method crawls unless led there.
        """
        design = self.design
        alpha = np.abs(design.scores(self.linear + design.mean / 2)).mean() / _PATH_RATIO
        while self.alpha < alpha < np.inf:
            yield self._replace(alpha=alpha)
            alpha /= _PATH_RATIO

    def pilot(self) -> "Objective":
        """Return the objective on a fixed random sample of the rows, for a starting point."""
        n_rows = self.design.n_rows
        rows = np.random.default_rng(0).choice(n_rows, n_rows // _PILOT_DIVISOR, replace=False)
        return self._replace(design=self.design.take(np.sort(rows)))

    def certify(self, solution: Solution, loss: Loss) -> Vector:
        """Return the solution's weights, or raise FitError unless they provably minimise J."""
        weights, gap = solution
        if gap <= ACCEPTED_RELATIVE_GAP:
            return weights
        if gap / ACCEPTED_RELATIVE_GAP < abs(self.value(weights, loss)):
            return weights
        raise FitError(
            f"The solver did not converge: its objective may be {gap:.2g} above the minimum. "
            f"Scale the features, as with StandardScaler, or raise alpha from {self.alpha:g}."
        )
