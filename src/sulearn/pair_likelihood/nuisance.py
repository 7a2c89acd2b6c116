"""The parameters that describe how people pair rows and how often they err, and their prior.

They are held as one row of logits: of m, each class's chance of being in a link; of ε, the share of
stray links; of twice each error rate; and the log of the factor c that inflates "same" answers.
"""

import numpy as np
from scipy.special import expit, logit

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.graph import Graph

PAIRED, STRAY, RATES, INFLATION = slice(None, -4), -4, slice(-3, -1), -1
# Each way of pairing has a chance, and makes log s normal around a power of π, with a deviation.
PAIRINGS = {"matched": (0.7, 2.0, 0.15), "pick-a-row": (0.2, 1.0, 0.15), "uneven": (0.1, 1.0, 2.0)}
# The mean and deviation of the logits of ε and of twice each error rate.
_NOISE_MEAN, _NOISE_DEVIATION = np.array([-4.0, -3.5, -3.5]), 2.0
MOST_LOGIT = 12.0  # a step can overshoot far past it, to rates that single precision cannot hold
_PAIRED_DEVIATION = 3.0
# Most people keep every answer, so log c is near zero; the rest may inflate "same" severalfold.
_INFLATIONS = np.array([(0.7, 0.0, 0.1), (0.3, 1.0, 1.5)])


def error_rates(logits: Matrix) -> Matrix:
    """Return the rates of a false "no" and a false "yes", each under one half."""
    return expit(logits[..., RATES]) / 2


def log_prior(logits: Matrix, graph: Graph) -> tuple[Vector, Matrix]:
    """Return the log density, up to a constant, and its gradient."""
    paired = (logits[:, PAIRED] - _logit(graph.members.mean())) / _PAIRED_DEVIATION
    noise = (logits[:, STRAY:INFLATION] - _NOISE_MEAN) / _NOISE_DEVIATION
    chances, means, deviations = _INFLATIONS.T
    gaps = (logits[:, INFLATION, None] - means) / deviations
    inflation, weights = _mix(np.log(chances / deviations) - gaps**2 / 2)
    by_inflation = np.vecdot(weights, gaps / deviations)
    slopes = np.column_stack([paired / _PAIRED_DEVIATION, noise / _NOISE_DEVIATION, by_inflation])
    return inflation - (np.vecdot(paired, paired) + np.vecdot(noise, noise)) / 2, -slopes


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


def first_guess(graph: Graph, probabilities: Matrix, matched: np.ndarray, rates: Vector) -> Matrix:
    """Return logits that suit ``probabilities``, of shape (n_chains, n_classes, n_rows).

    In the ``matched`` chains m is that of matched pairs, and elsewhere what the members show.
    """
    logs = np.log(pooled := probabilities.mean(axis=2))
    if_matched = _logit(graph.members.mean()) + 0.6 * (logs - np.vecdot(pooled, logs)[:, None])
    shown = logit((1 + probabilities @ graph.members) / (2 + probabilities.sum(axis=2)))
    rest = np.tile([-3.0, *logit(2 * rates), 0.0], (len(pooled), 1))
    return np.hstack([np.where(matched[:, None], if_matched, shown), rest])


def units(graph: Graph, n_classes: int) -> Vector:
    """Return roughly the least posterior deviation of each logit, from the counts behind it."""
    n_answers = graph.tallies.sum()
    paired = 100 + 0.25 * graph.members.sum() / n_classes
    errors = 0.4 + 0.03 * np.array([len(graph.links), n_answers, n_answers])
    return np.r_[np.full(n_classes, paired), errors, 50 + 0.1 * n_answers] ** -0.5


def _logit(share: float) -> float:
    return logit(min(max(share, 0.01), 0.99))


def _mix(logs: Matrix) -> tuple[Vector, Matrix]:
    """Return the log of each row's sum of exponentials, and each term's share of it."""
    total = np.logaddexp.reduce(logs, axis=1)
    return total, np.exp(logs - total[:, None])
