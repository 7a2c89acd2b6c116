"""The double hinge's minimiser, by the method that suits the data's shape.

The loss l(z, -1) has slope 0, 1/2 and 1 on either side of its kinks at z = -1 and z = 1. A slope
for each row is the dual variable, so weights and slopes together give a duality gap.
"""

from functools import partial

import numpy as np

from sulearn.arrays import Vector
from sulearn.su.losses import double_hinge
from sulearn.su.solvers.interior_point import interior_point
from sulearn.su.solvers.newton import newton, newton_along_path
from sulearn.su.solvers.objective import TARGET_GAP, Objective, Solution

_ON_KINK = 1e-5
_SMOOTHED_SHARE = 0.1
_MAX_SMOOTHED_STEPS = 8
_WORKING_SHARE = 0.02
_MAX_WORKING_SHARE = 0.5
_MAX_MULTIPLIER_ROUNDS = 60
_STIFFNESS_GROWTH = 2
_MAX_STIFFNESS = 1e4


def minimise_double_hinge(objective: Objective) -> Solution:
    """Minimise J with the double hinge."""
    if objective.design.is_wide:
        return _method_of_multipliers(objective)
    if objective.design.is_tall:
        guess = minimise_double_hinge(objective.pilot()).weights
        return _constant_solution(objective, guess) or _working_set(objective, guess)
    return interior_point(objective)[0]


def _constant_solution(objective: Objective, guess: Vector) -> Solution | None:
    """Return the constant score ±1 if the guess is that and it proves optimal.

    It is the minimiser when the signal is weak. Every row is then on a kink, which leaves a
    working set nothing to choose by.
    """
    weights = np.zeros_like(guess)
    weights[-1] = np.sign(guess[-1])
    if not np.allclose(guess, weights, atol=_ON_KINK):
        return None
    rounded = partial(_rounded_derivatives, width=_ON_KINK)
    nearby = newton(objective, rounded, weights, TARGET_GAP / 2, _MAX_SMOOTHED_STEPS).weights
    slopes = rounded(objective.design.scores(nearby))[0]
    gap = _slackness(weights[-1:], slopes).mean()
    gap += objective.gradient_gap(objective.gradient(weights, slopes))
    return Solution(weights, gap) if gap <= TARGET_GAP else None


def _working_set(objective: Objective, guess: Vector) -> Solution:
    """Solve exactly on the rows near a kink, with the other rows' slopes held fixed.

    Rows whose slope was guessed wrong join the set, until the gap closes.
    """
    design = objective.design
    scores = _approximate_scores(objective, guess)
    guessed, to_kink = _slopes(scores), _distance_to_kink(scores)
    working = np.zeros(design.n_rows, dtype=bool)
    share = _WORKING_SHARE
    while share < _MAX_WORKING_SHARE:
        working |= to_kink <= np.quantile(to_kink, share)
        if working.mean() > _MAX_WORKING_SHARE:
            break
        rows, slopes = np.flatnonzero(working), np.where(working, 0, guessed)
        scale = design.n_rows / len(rows)
        linear = objective.linear + design.weighted_sum(slopes) / design.n_rows
        (weights, reduced_gap), slopes[rows] = interior_point(
            Objective(design.take(rows), scale * linear, scale * objective.alpha)
        )
        # Not a comparison of slopes, since a row exactly on a kink may have any of a range.
        errors = np.where(working, 0, _slackness(design.scores(weights), slopes))
        if errors.mean() <= TARGET_GAP:
            return Solution(weights, reduced_gap / scale + errors.mean())
        wrong = errors > TARGET_GAP
        # Many wrong rows mean that the set was too small to say anything about them.
        if wrong.sum() < len(rows):
            working |= wrong
            share *= 1.25
        else:
            share *= 3
    return interior_point(objective)[0]


def _approximate_scores(objective: Objective, weights: Vector) -> Vector:
    """Improve the minimiser on a sample by Newton steps on all rows, with the kinks rounded."""
    scores = objective.design.scores(weights)
    for _ in range(_MAX_SMOOTHED_STEPS):
        width = max(float(np.quantile(_distance_to_kink(scores), _SMOOTHED_SHARE)), _ON_KINK)
        rounded = partial(_rounded_derivatives, width=width)
        weights = newton(objective, rounded, weights, max_steps=1).weights
        previous, scores = scores, objective.design.scores(weights)
        if np.mean(_slopes(scores) != _slopes(previous)) < _WORKING_SHARE:
            break
    return scores


def _method_of_multipliers(objective: Objective) -> Solution:
    """Solve a sequence of smooth problems, each centred on the last one's slopes.

    Unlike an interior-point method's, their systems stay well enough conditioned for conjugate
    gradients, so no d×d matrix is needed.
    """
    design = objective.design
    slopes, stiffness, slackness = np.full(design.n_rows, 0.5), 0.25, 1.0
    derivatives = partial(_proximal_derivatives, centre=slopes, stiffness=stiffness)
    weights = newton_along_path(objective, derivatives)
    for _ in range(_MAX_MULTIPLIER_ROUNDS):
        derivatives = partial(_proximal_derivatives, centre=slopes, stiffness=stiffness)
        inner_gap = max(TARGET_GAP / 2, slackness / 10)
        weights, gradient_gap = newton(objective, derivatives, weights, inner_gap)
        scores = design.scores(weights)
        slopes = derivatives(scores)[0]
        slackness = float(_slackness(scores, slopes).mean())
        if slackness + gradient_gap <= TARGET_GAP or not gradient_gap <= inner_gap:
            break
        stiffness = min(_STIFFNESS_GROWTH * stiffness, _MAX_STIFFNESS)
    return Solution(weights, slackness + gradient_gap)


def _proximal_derivatives(
    scores: Vector, centre: Vector, stiffness: float
) -> tuple[Vector, Vector]:
    """Return the derivatives of the loss, smoothed by a pull of its slopes towards ``centre``."""
    shifted = centre - 0.5 + stiffness * scores
    excess = np.abs(shifted) - stiffness
    slopes = 0.5 + np.copysign(np.clip(excess, 0, 0.5), shifted)
    return slopes, stiffness * ((excess > 0) & (excess < 0.5))


def _rounded_derivatives(scores: Vector, width: float) -> tuple[Vector, Vector]:
    """Return the derivatives of the loss with a parabola within ``width`` of each kink."""
    lower, upper = (np.clip((scores - kink) / width, -1, 1) for kink in (-1, 1))
    curvature = np.add(np.abs(lower) < 1, np.abs(upper) < 1, dtype=float) / (4 * width)
    return 0.5 + (lower + upper) / 4, curvature


def _slackness(scores: Vector, slopes: Vector) -> Vector:
    """Return how far the loss lies above its tangent of each slope: a row's share of the gap."""
    return double_hinge(scores, -1) - slopes * scores - np.minimum(slopes, 1 - slopes)


def _slopes(scores: Vector) -> Vector:
    return 0.5 * (scores > -1) + 0.5 * (scores > 1)


def _distance_to_kink(scores: Vector) -> Vector:
    return np.abs(np.abs(scores) - 1)
