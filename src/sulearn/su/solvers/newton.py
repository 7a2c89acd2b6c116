"""Newton's method for the SU objective with a differentiable loss."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from sulearn.arrays import Vector
from sulearn.su.solvers.objective import TARGET_GAP, Objective, Solution

# Maps scores z to the first and second derivatives of l(z, -1).
Derivatives: TypeAlias = Callable[[Vector], tuple[Vector, Vector]]

_MAX_STEPS = 200
_PATH_GAP = 1e-2
_MAX_LINE_STEPS = 60
_LINE_SLOPE_REDUCTION = 0.05
_FAST_PROGRESS = 0.02  # While the gap shrinks by this factor a step, the last Hessian will do.
_ROUNDING = np.finfo(np.float64).eps
_PATIENCE = 4  # Steps to allow once they no longer change J beyond rounding.


class _Point(NamedTuple):
    weights: Vector
    scores: Vector
    slopes: Vector
    curvature: Vector


def newton(
    objective: Objective,
    derivatives: Derivatives,
    start: Vector,
    target_gap: float = TARGET_GAP,
    max_steps: int = _MAX_STEPS,
) -> Solution:
    """Descend from ``start`` until the gap meets its target or rounding stops the progress."""
    design, _, alpha = objective

    def point_at(weights: Vector) -> _Point:
        scores = design.scores(weights)
        return _Point(weights, scores, *derivatives(scores))

    point, last_gap, patience = point_at(start), 0.0, _PATIENCE
    for steps_left in range(max_steps, -1, -1):
        gradient = objective.gradient(point.weights, point.slopes)
        gap = objective.gradient_gap(gradient)
        if not (gap > target_gap and steps_left and patience):
            break
        if gap > _FAST_PROGRESS * last_gap or not design.is_tall:
            solve = design.solver(point.curvature / design.n_rows, alpha)
        step = -solve(gradient)
        slope = float(gradient @ step)
        if -slope <= _ROUNDING * (1 + alpha * (point.weights @ point.weights)):
            patience -= 1
        full = point_at(point.weights + step)
        length = _line_search(derivatives, point, full, slope, alpha * float(step @ step))
        point, last_gap = full if length == 1 else point_at(point.weights + length * step), gap
    return Solution(point.weights, gap)


def newton_along_path(objective: Objective, derivatives: Derivatives) -> Vector:
    """Return a start for ``newton``, from rough minimisers at ever smaller alphas."""
    weights: Vector = np.zeros(objective.design.n_weights)
    for easier in objective.path():
        weights, gap = newton(easier, derivatives, weights, _PATH_GAP)
        if not gap <= _PATH_GAP:
            break
    return weights


def _line_search(
    derivatives: Derivatives,
    start: _Point,
    full: _Point,
    initial_slope: float,
    penalty_curvature: float,
) -> float:
    """Return the share of the step from ``start`` to ``full`` at which J's slope is nearly zero.

    Slopes stay accurate near the minimum, where differences of J are lost to rounding.
    """
    score_step, n_rows = full.scores - start.scores, len(start.scores)
    slopes, curvature = full.slopes, full.curvature
    low, high, length = 0.0, np.inf, 1.0
    for _ in range(_MAX_LINE_STEPS):
        loss_change = float((slopes - start.slopes) @ score_step) / n_rows
        slope = initial_slope + loss_change + length * penalty_curvature
        if abs(slope) <= _LINE_SLOPE_REDUCTION * abs(initial_slope):
            return length
        low, high = (length, high) if slope < 0 else (low, length)
        length -= float(slope / (curvature @ score_step**2 / n_rows + penalty_curvature))
        if not low < length < high:
            length = (low + high) / 2
        slopes, curvature = derivatives(start.scores + length * score_step)
    return low
