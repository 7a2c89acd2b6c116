"""Unbiased risks that treat the members of pairs as three samples of single rows.

The samples are S and D, the members of the similar and the dissimilar pairs, and U, the unlabeled
rows. Each risk is a (3, 2) table: the coefficients of each sample's mean of l(f, +1) and of
l(f, -1). With a the positive share and b = 1 - a, the tables are built from

    L(f, t) = [a l(f, t) - b l(f, -t)] / (a - b)        L~(f) = [l(f, +1) - l(f, -1)] / (a - b)
"""

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Matrix, Vector
from sulearn.risk import similar_share
from sulearn.su.losses import squared
from sulearn.supervision import Supervision


def su_table(prior: float, noise: float = 0.0) -> Matrix:
    """Return π_S E_S[L~(f)] + E_U[L(f, -1)], where a share ``noise`` of S really differ.

    The noisy members are a mixture of clean S and U, which is solved for S (Wu et al., 2022).
    """
    positive, negative, share = _terms(prior)
    from_unlabeled = noise / (1 - share)
    clean = share * (positive - negative) / (1 - from_unlabeled)
    return np.array([clean, [0, 0], negative - from_unlabeled * clean])


def du_table(prior: float) -> Matrix:
    """Return -π_D E_D[L~(f)] + E_U[L(f, +1)]."""
    positive, negative, share = _terms(prior)
    return np.array([[0, 0], (share - 1) * (positive - negative), positive])


def sd_table(prior: float) -> Matrix:
    """Return π_S E_S[L(f, +1)] + π_D E_D[L(f, -1)]."""
    positive, negative, share = _terms(prior)
    return np.array([share * positive, (1 - share) * negative, [0, 0]])


def count_samples(known: Supervision, same: Vector | None = None) -> Matrix:
    """Return how often each row is in S, D and U, with shape (n_items, 3).

    ``same`` replaces the answers, in the order of ``known.answers()``, by confidences.
    """
    pairs, answers = known.answers()
    chances = (answers if same is None else same).astype(float)
    counts = np.zeros((len(known), 3))
    np.add.at(counts[:, :2], pairs.T, np.column_stack([chances, 1 - chances]))
    counts[known.sample, 2] = 1
    return counts


def row_costs(counts: Matrix, table: Matrix) -> Matrix:
    """Return each row's weights of l(f, +1) and l(f, -1) in a risk. An empty sample adds none."""
    totals = counts.sum(axis=0)
    return counts / np.where(totals > 0, totals, 1) @ table


def bounded_risk(scores: Vector, costs: Matrix) -> float:
    """Return the squared risk of scores cut to [-1, 1], by which held-out rows judge a model.

    It ranks models much as the zero-one risk does, with less noise.
    """
    cut = np.clip(scores, -1, 1)
    return float(costs[:, 0] @ squared(cut, 1) + costs[:, 1] @ squared(cut, -1))


def prior_from_answers(same: Vector) -> float:
    """Estimate the larger class's share from the answers on random pairs, whose mean is π_S.

    This is the posterior mean under a flat prior. With many pairs it is (1 + √(2π_S - 1)) / 2, and
    unlike that it exists, and exceeds 1/2, when under half of the answers are "same".
    """
    priors = np.linspace(0.5, 1, 502)[1:-1]
    shares = priors**2 + (1 - priors) ** 2
    n_same = np.sum(same)
    return float(
        softmax(n_same * np.log(shares) + (len(same) - n_same) * np.log1p(-shares)) @ priors
    )


def _terms(prior: float) -> tuple[Vector, Vector, float]:
    """Return the coefficients of L(f, +1) and L(f, -1), whose difference is L~(f), and π_S."""
    positive = np.array([prior, prior - 1]) / (2 * prior - 1)
    return positive, positive[::-1], similar_share(prior)
