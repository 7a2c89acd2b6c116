"""Monte Carlo measurements of Theorems 1, 2 and 4."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sulearn.arrays import Matrix, Vector
from sulearn.experiments.theory.gaussians import (
    MEAN,
    draw_su,
    error_rate,
    excess_squared_risk,
    pair_share,
)
from sulearn.risk import su_risk
from sulearn.su.solvers.minimise import minimise_risk

PRIOR = 0.7
SAMPLE_SIZE = 200
SIZES = (50, 100, 200, 400, 800, 1600)
AMPLE = 30_000  # makes the other sample's share of the error negligible
BATCHES = 20


class Measurement(NamedTuple):
    part: str
    series: str
    x: float
    mean: float
    stderr: float = 0.0
    expected: float = float("nan")  # what theory gives, where it gives a number


def unbiasedness(repeats: int, rng: np.random.Generator) -> Iterator[Measurement]:
    """Theorem 1: the mean SU estimate of random classifiers' error, beside their true error."""
    for prior in (0.3, 0.7, 0.9):
        for index in range(10):
            weights = rng.normal(size=len(MEAN) + 1)
            draws = (draw_su(prior, SAMPLE_SIZE, SAMPLE_SIZE, rng) for _ in range(repeats))
            estimates = [su_risk(*_scores(weights, draw), prior) for draw in draws]
            truth = error_rate(weights, prior)
            yield Measurement("unbiasedness", f"{prior}", index, *_average(estimates), truth)


def variance_by_weight(repeats: int, rng: np.random.Generator) -> Iterator[Measurement]:
    """Theorem 2: the estimate's variance against the first member's weight, and its minimum."""
    weights, grid = np.append(MEAN, 0.0), np.linspace(0, 1, 11)
    variances = []
    for _ in range(BATCHES):  # independent batches give the standard errors
        draws = (draw_su(PRIOR, SAMPLE_SIZE, 10 * SAMPLE_SIZE, rng) for _ in range(repeats))
        scores = (_scores(weights, draw) for draw in draws)
        estimates = [[su_risk(*z, PRIOR, first_weight=a) for a in grid] for z in scores]
        variances.append(np.var(estimates, axis=0, ddof=1))
    for weight, column in zip(grid, np.transpose(variances), strict=True):
        yield Measurement("variance", "variance", round(weight, 1), *_average(column))
    curvature, slope, _ = np.polyfit(grid, np.transpose(variances), 2)
    yield Measurement("best_weight", "best weight", 0, *_average(-slope / (2 * curvature)), 0.5)


def excess_risk(repeats: int, rng: np.random.Generator) -> Iterator[Measurement]:
    """Theorem 4: SU squared's excess risk, beside the bound without its constant."""
    sweeps = [
        *(("n_pairs", n, PRIOR, n, AMPLE) for n in SIZES),
        *(("n_unlabeled", n, PRIOR, AMPLE, n) for n in SIZES),
        *(("imbalance", gap, (1 + gap) / 2, 1000, 1000) for gap in (0.1, 0.2, 0.3, 0.4, 0.6, 0.8)),
    ]
    for series, x, prior, n_pairs, n_unlabeled in sweeps:
        draws = (draw_su(prior, n_pairs, n_unlabeled, rng) for _ in range(repeats))
        fits = (minimise_risk(*draw, prior, "squared", 1e-7) for draw in draws)
        excess = [excess_squared_risk(weights, prior) for weights in fits]
        rate = 2 * pair_share(prior) / np.sqrt(2 * n_pairs) + 1 / np.sqrt(n_unlabeled)
        yield Measurement("excess_risk", series, x, *_average(excess), rate / abs(2 * prior - 1))


def _scores(weights: Vector, draw: tuple[Matrix, ...]) -> tuple[Vector, Vector, Vector]:
    first, second, unlabeled = (rows @ weights[:-1] + weights[-1] for rows in draw)
    return first, second, unlabeled


def _average(values: ArrayLike) -> tuple[float, float]:
    sample = np.asarray(values)
    return float(sample.mean()), float(sample.std(ddof=1) / np.sqrt(sample.size))
