"""What is believed, before the data, about how people pair rows and how often they err."""

import numpy as np
from scipy.special import logit

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.graph import Graph

# Each way of pairing has a chance, and makes log s normal around a power of π, with a deviation.
PAIRINGS = {"matched": (0.7, 2.0, 0.15), "pick-a-row": (0.2, 1.0, 0.15), "uneven": (0.1, 1.0, 2.0)}
# The mean and deviation of the logits of ε and of twice each error rate.
_NOISE_MEAN, _NOISE_DEVIATION = np.array([-4.0, -3.5, -3.5]), 2.0
_SHOWN_ERROR_DEVIATION = 0.3
MOST_LOGIT = 12.0  # a step can overshoot far past it, to rates that single precision cannot hold
_JOINS_DEVIATION = 3.0
# Most people keep every answer, so log c is near zero; the rest may inflate "same" severalfold.
_INFLATIONS = np.array([(0.7, 0.0, 0.1), (0.3, 1.0, 1.5)])


def log_prior(habits: Matrix, graph: Graph) -> tuple[Vector, Matrix]:
    """Return the habits' log density, up to a constant, and its gradient."""
    joins = (habits[:, :-4] - _logit(graph.members.mean())) / _JOINS_DEVIATION
    centre, spread = _NOISE_MEAN.copy(), np.full(3, _NOISE_DEVIATION)
    if graph.error:
        centre[1:], spread[1:] = logit(2 * graph.error), _SHOWN_ERROR_DEVIATION
    noise = (habits[:, -4:-1] - centre) / spread
    chances, means, deviations = _INFLATIONS.T
    gaps = (habits[:, -1:] - means) / deviations
    inflation, weights = _mix(np.log(chances / deviations) - gaps**2 / 2)
    by_inflation = np.vecdot(weights, gaps / deviations)
    slopes = np.column_stack([joins / _JOINS_DEVIATION, noise / spread, by_inflation])
    return inflation - (np.vecdot(joins, joins) + np.vecdot(noise, noise)) / 2, -slopes


def pairing_prior(
    pair_shares: Matrix, shares: Matrix, pairing: str
) -> tuple[Vector, Matrix, Matrix, Matrix]:
    """Return the log density of s given π, its slopes in their logs, and each pairing's chance."""
    chances, powers, deviations = np.array(list(PAIRINGS.values())).T
    gaps = np.log(pair_shares)[:, None] - powers[:, None] * np.log(shares)[:, None]
    gaps -= gaps.mean(axis=2, keepdims=True)
    pulls = gaps * (2 / deviations[:, None] ** 2)  # the deviation is of a gap between two classes
    volumes = (shares.shape[1] - 1) * np.log(deviations)
    logs = np.log(chances) - volumes - np.vecdot(gaps, pulls) / 2
    value, weights = _mix(np.where([pairing in ("auto", name) for name in PAIRINGS], logs, -np.inf))
    pulls *= weights[:, :, None]
    return value, -pulls.sum(axis=1), powers @ pulls, weights


def usual_habits(graph: Graph, n_classes: int) -> Vector:
    """Return habits to start from, with enough noise that no fact is final."""
    return np.r_[np.full(n_classes, _logit(graph.members.mean())), -3.0, -2.0, -2.0, 0.0]


def matching_joins(graph: Graph, probabilities: Matrix, matched: bool) -> Matrix:
    """Return logits of m that suit ``probabilities``, of shape (n_chains, n_classes, n_rows).

    They are those of matched pairs if asked, or else what the links' members show.
    """
    if matched:
        logs = np.log(pooled := probabilities.mean(axis=2))
        return _logit(graph.members.mean()) + 0.6 * (logs - np.vecdot(pooled, logs)[:, None])
    return logit((1 + probabilities @ graph.members) / (2 + probabilities.sum(axis=2)))


def habit_units(graph: Graph, n_classes: int) -> Vector:
    """Return roughly the least posterior deviation of each habit, from the counts behind it."""
    n_answers = graph.answered[:, 2:].sum()
    joins = 100 + 0.25 * graph.members.sum() / n_classes
    errors = 0.4 + 0.03 * np.array([len(graph.links), n_answers, n_answers]) + 4 * bool(graph.error)
    return np.r_[np.full(n_classes, joins), errors, 50 + 0.1 * n_answers] ** -0.5


def _logit(share: float) -> float:
    return logit(min(max(share, 0.01), 0.99))


def _mix(logs: Matrix) -> tuple[Vector, Matrix]:
    """Return the log of each row's sum of exponentials, and each term's share of it."""
    total = np.logaddexp.reduce(logs, axis=1)
    return total, np.exp(logs - total[:, None])
