"""Choose the penalty of a non-convex method on held-out pairs, from several starts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np
from sklearn.utils import check_scalar

from sulearn.arrays import Indices, Vector
from sulearn.baselines.checks import check_candidates
from sulearn.baselines.network import Objective, adam

Mask: TypeAlias = np.ndarray


class Problem(ABC):
    """A method's loss on one table, of which a mask picks some rows."""

    penalised: Vector  # one for each weight that the penalty applies to, and zero for the others

    @abstractmethod
    def start(self, rows: Mask, rng: np.random.Generator) -> Vector:
        """Return weights to start from."""

    @abstractmethod
    def objective(self, rows: Mask) -> Objective:
        """Return the training loss."""

    def held_out_loss(self, weights: Vector, rows: Mask) -> float:
        """Judge weights that were fitted to other rows."""
        return self.objective(rows)(weights)[0]


class PathFit(NamedTuple):
    weights: Vector
    alpha: float
    held_out_loss: float


def fit_along_path(
    problem: Problem,
    minimise: Callable[[Objective, Vector], Vector],
    alphas: Sequence[float],
    folds: Indices,
    rng: np.random.Generator,
) -> PathFit:
    """Choose the alpha of a penalty alpha·|w|²/2, and fit to all rows with it.

    Each fold has its own start, which goes through ``alphas`` in turn. At the alpha of least
    held-out loss, every fold's weights go on to all the rows, and the lowest objective wins.
    """
    paths, losses = [], np.zeros(len(alphas))
    for fold in np.unique(folds):
        rows = folds != fold
        objective, path = problem.objective(rows), [problem.start(rows, rng)]
        for alpha in alphas:
            path.append(minimise(penalise(objective, alpha * problem.penalised), path[-1]))
        paths.append(path[1:])
        losses += [problem.held_out_loss(weights, ~rows) for weights in path[1:]]
    best = int(losses.argmin())
    everything = problem.objective(np.ones(len(folds), dtype=bool))
    objective = penalise(everything, alphas[best] * problem.penalised)
    finalists = [minimise(objective, path[best]) for path in paths]
    weights = min(finalists, key=lambda weights: objective(weights)[0])
    return PathFit(weights, alphas[best], losses[best])


def train_network(
    problem: Problem,
    alphas: Sequence[float],
    n_steps: int,
    folds: Indices,
    rng: np.random.Generator,
) -> PathFit:
    """Follow the path by Adam, weakest penalty first: a strong one kills units for good."""
    check_scalar(n_steps, "n_steps", Integral, min_val=1)
    rising = check_candidates(alphas, "alphas")[::-1]

    def minimise(objective: Objective, start: Vector) -> Vector:
        return adam(lambda weights: objective(weights)[1], start, n_steps)

    return fit_along_path(problem, minimise, rising, folds, rng)


def penalise(objective: Objective, strengths: Vector) -> Objective:
    """Add half the sum of each weight's square times its strength."""

    def penalised(weights: Vector) -> tuple[float, Vector]:
        loss, gradient = objective(weights)
        pull = strengths * weights
        return loss + float(pull @ weights) / 2, gradient + pull

    return penalised
