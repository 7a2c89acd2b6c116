"""The squared loss's closed form."""

import numpy as np

from sulearn.arrays import Vector
from sulearn.su.solvers.objective import TARGET_GAP, Objective, Solution

_MAX_REFINEMENTS = 30


def minimise_squared(objective: Objective) -> Solution:
    """Solve (Φ'Φ / (2 n_U) + alpha I) w = -(c + mean_U φ / 2).

    One solve is the closed form. Further ones remove what an ill-conditioned factor, or conjugate
    gradients on wide data, left of the residual.
    """
    design = objective.design
    solve = design.uniform_solver(0.5 / design.n_rows, objective.alpha)
    weights = np.zeros(design.n_weights)
    gradient: Vector = objective.linear + design.mean / 2
    for _ in range(_MAX_REFINEMENTS):
        weights -= solve(gradient)
        gradient = objective.gradient(weights, (design.scores(weights) + 1) / 2)
        gap = objective.gradient_gap(gradient)
        if gap <= TARGET_GAP:
            break
    return Solution(weights, gap)
