"""The logistic loss's minimiser."""

from operator import attrgetter

import numpy as np

from sulearn.arrays import Vector
from sulearn.su.losses import logistic
from sulearn.su.solvers.double_hinge import minimise_double_hinge
from sulearn.su.solvers.newton import newton, newton_along_path
from sulearn.su.solvers.objective import TARGET_GAP, Objective, Solution

_DIRECT_STEPS = 12
_EXCESS_OVER_DOUBLE_HINGE = float(logistic(1, 1))  # The most, reached at the kinks.


def minimise_logistic(objective: Objective) -> Solution:
    """Minimise J with the logistic loss, by Newton's method."""
    start: Vector = np.zeros(objective.design.n_weights)
    if objective.design.is_tall:
        guess = minimise_logistic(objective.pilot()).weights
        if objective.value(guess, logistic) < logistic(0, -1):
            start = guess
    solution = newton(objective, _derivatives, start, max_steps=_DIRECT_STEPS)
    if solution.gap <= TARGET_GAP:
        return solution
    solution = newton(objective, _derivatives, newton_along_path(objective, _derivatives))
    if solution.gap <= _EXCESS_OVER_DOUBLE_HINGE:
        return solution
    # The scores are so large that rounding hides the loss's bend. J is then vast, and the bounded
    # difference between the two losses is a negligible part of it.
    weights, gap = minimise_double_hinge(objective)
    return min(solution, Solution(weights, gap + _EXCESS_OVER_DOUBLE_HINGE), key=attrgetter("gap"))


def _derivatives(scores: Vector) -> tuple[Vector, Vector]:
    slopes = 0.5 + 0.5 * np.tanh(0.5 * scores)
    return slopes, slopes * (1 - slopes)
