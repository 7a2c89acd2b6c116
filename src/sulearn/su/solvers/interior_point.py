"""A primal-dual interior-point method for the double hinge, at one d×d system a step.

The loss is a sum of two hinges, l(z, -1) = [max(0, z + 1) + max(0, z - 1)] / 2. Write each hinge's
argument as above - below, with both parts non-negative, and its slope as on = 1 - off, in [0, 1].
The weights are optimal when the gradient with these slopes is zero and on·below = off·above = 0.
The method drives those products to zero together, with Mehrotra's predictor and corrector.
"""

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.su.solvers.objective import TARGET_GAP, Objective, Solution

_OFFSETS = np.array([[1.0], [-1.0]])
_MAX_STEPS = 150
_TO_BOUNDARY = 0.999
_NEARLY_DONE = 1e-7  # Until the products are this small against J, the gap is not worth computing.
_EXHAUSTED = 1e-4 * TARGET_GAP  # Products this small leave only rounding in the gap.


def interior_point(objective: Objective) -> tuple[Solution, Vector]:
    """Minimise J with the double hinge; also return the loss's slope at each row."""
    design = objective.design
    weights = np.zeros(design.n_weights)
    # Both are indexed by (side, hinge, row): on and off, and below and above.
    slopes = np.full((2, 2, design.n_rows), 0.5)
    # At a small alpha the scores can end up near 1 / alpha. The parts shrink a hundredfold a step
    # but grow slowly, so they start near the scores that the starting slopes imply.
    implied_scores = design.scores(objective.gradient(weights, slopes[0, 0])) / objective.alpha
    parts = np.full_like(slopes, 1 + np.abs(implied_scores).mean() / 3)
    best = Solution(weights, np.inf), np.full(design.n_rows, 0.5)

    for _ in range(_MAX_STEPS):
        arguments = design.scores(weights) + _OFFSETS
        products = slopes * parts
        mean_product = products.sum() / products.size
        if not mean_product > _NEARLY_DONE * (1 + objective.alpha * (weights @ weights)):
            row_slopes = (slopes[0, 0] + slopes[0, 1]) / 2
            slackness = np.vdot((arguments > 0) - slopes[0], arguments) / arguments.size
            gap = slackness + objective.gradient_gap(objective.gradient(weights, row_slopes))
            if gap < best[0].gap:
                best = Solution(weights, gap), row_slopes
            if gap <= TARGET_GAP or not mean_product > _EXHAUSTED:
                break

        system = _NewtonSystem(objective, weights, slopes, parts)
        # The predictor aims every product at zero. How far it gets sets the corrector's aim.
        _, slope_rates = system.step(arguments)
        length = 1 / max(1, -slope_rates.min(), 1 + slope_rates.max())
        aims = products * slope_rates * (1 + slope_rates)
        predicted = 1 - length - length**2 * aims.sum() / (mean_product * aims.size)
        aims += mean_product * predicted**3

        aimed_parts = aims / slopes
        weight_step, slope_rates = system.step(arguments + aimed_parts[0] - aimed_parts[1])
        part_rates = aims / products - 1 - slope_rates
        length = _TO_BOUNDARY / max(_TO_BOUNDARY, -slope_rates.min(), -part_rates.min())
        weights = weights + length * weight_step
        slopes *= 1 + length * slope_rates
        parts *= 1 + length * part_rates
    return best


class _NewtonSystem:
    """The optimality conditions, linearised at one point and reduced to the weights."""

    def __init__(
        self, objective: Objective, weights: Vector, slopes: Matrix, parts: Matrix
    ) -> None:
        self.objective, self.weights, self.slopes = objective, weights, slopes
        ratios = parts / slopes
        self.curvature = 1 / (ratios[0] + ratios[1])
        row_curvature = (self.curvature[0] + self.curvature[1]) / self.curvature.size
        self.solve = objective.design.solver(row_curvature, objective.alpha)

    def step(self, drive: Matrix) -> tuple[Vector, Matrix]:
        """Return the weights' step and each slope's step as a share of that slope.

        A hinge's slope moves by its curvature times its ``drive`` plus the change in its score.
        """
        moved = self.slopes[0] + self.curvature * drive
        weight_step = -self.solve(self.objective.gradient(self.weights, (moved[0] + moved[1]) / 2))
        slope_step = self.curvature * (drive + self.objective.design.scores(weight_step))
        rates = slope_step / self.slopes
        rates[1] *= -1
        return weight_step, rates
