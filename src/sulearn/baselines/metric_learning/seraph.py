"""SERAPH (Niu et al. 2012), metric learning with entropy regularisation, then 2-means.

With d_ij the squared distance under A and p_ij = sigmoid(η - d_ij), it maximises

    Σ_similar log p_ij - μ Σ_other H(p_ij) - λ tr A,    μ = (similar pairs) / (other pairs).
"""

import numpy as np
from scipy.linalg import orth

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_size
from sulearn.baselines.clusterer import TwoClusterer
from sulearn.baselines.links import distinct_links
from sulearn.baselines.metric_learning.metric import MetricClusterer, factorise
from sulearn.errors import FitError
from sulearn.supervision import Supervision

MAX_ROWS = 10_000
MAX_FEATURES = 2_000
THRESHOLD = 1.0  # η
TRACE_PENALTY = 1.0  # λ
# Without dissimilar pairs A = 0 is a local maximum. Few, short steps keep the ascent out of it.
N_STEPS = 50
MAX_RELATIVE_STEP = 0.1
MAX_HALVINGS = 20
RANK_TOLERANCE = 1e-5  # above float32's rounding
# Outside these variances under A, nearly every p_ij is the same: sigmoid(η) below, and 0 above.
MIN_VARIANCE, MAX_VARIANCE = 1e-6, 1e6
SATURATED = 30.0  # a logit past which the entropy is nil; clipping there avoids slow subnormals
BLOCK = 96  # rows at a time, so that the temporaries stay in the cache


class SERAPH(TwoClusterer, MetricClusterer):
    """Learn a metric under which pairs are likely and other rows clear-cut, and cluster in it."""

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        check_size("SERAPH", len(X), MAX_ROWS, "training rows")
        check_size("SERAPH", X.shape[1], MAX_FEATURES, "features")
        factor = learn_factor((X - X.mean(axis=0)).astype(np.float32), distinct_links(known))
        variance = (X @ factor).var(axis=0).sum()
        if variance < MIN_VARIANCE:
            raise FitError("SERAPH's metric collapsed: under it all training rows coincide.")
        if variance > MAX_VARIANCE:
            raise FitError("SERAPH's steps left the rows far out of its range. Scale the features.")
        self.factor_ = factor


def learn_factor(rows: Matrix, pairs: Indices) -> Matrix:
    """Return F, where A = FF' ends a projected gradient ascent from the identity."""
    # Directions that no row spans would only inflate |A|, and with it the cap on a step.
    factor: Matrix = orth(rows.T, rcond=RANK_TOLERANCE).astype(np.float64)
    value, gradient = objective(factor, rows, pairs)
    step = np.inf
    for _ in range(N_STEPS):
        metric = factor @ factor.T
        cap = MAX_RELATIVE_STEP * float(np.linalg.norm(metric) / np.linalg.norm(gradient))
        step = min(2 * step, cap)
        for _ in range(MAX_HALVINGS):
            candidate = factorise(metric + step * gradient)
            new_value, new_gradient = objective(candidate, rows, pairs)
            if new_value > value:
                factor, value, gradient = candidate, new_value, new_gradient
                break
            step /= 2
        else:
            break  # No step improves the objective: this is a maximum.
    return factor


def objective(factor: Matrix, rows: Matrix, pairs: Indices) -> tuple[float, Matrix]:
    """Return the objective at A = FF' and its (d, d) gradient in A.

    `pairs` are distinct, with i < j. The dtype of `rows` is that of the sum over all pairs.
    """
    differences = rows[pairs[:, 0]].astype(np.float64) - rows[pairs[:, 1]]
    logits = THRESHOLD - np.square(differences @ factor).sum(axis=1)
    log_likelihood = -np.logaddexp(0, -logits).sum()
    misses = np.exp(-np.logaddexp(0, logits))
    entropy, entropy_gradient = _entropy_of_others(factor, rows, pairs)
    mu = len(pairs) / max(len(rows) * (len(rows) - 1) / 2 - len(pairs), 1)

    value = log_likelihood - mu * entropy - TRACE_PENALTY * np.square(factor).sum()
    gradient = -(differences.T * misses) @ differences - mu * entropy_gradient
    return float(value), gradient - TRACE_PENALTY * np.eye(len(factor))


def _entropy_of_others(factor: Matrix, rows: Matrix, pairs: Indices) -> tuple[float, Matrix]:
    """Return Σ H(p_ij) over the i < j that are not a similar pair, and its gradient in A."""
    mapped = rows @ factor.astype(rows.dtype)
    norms = np.square(mapped).sum(axis=1, keepdims=True)
    ones = np.ones_like(norms)
    # left_i · right_j = η - d_ij, so one product gives a block of logits.
    left = np.hstack([2 * mapped, THRESHOLD - norms, ones])
    right = np.hstack([mapped, ones, -norms])
    lower = np.tri(BLOCK, dtype=bool)

    entropy = 0.0
    degrees = np.zeros(len(rows), dtype=rows.dtype)
    pulled = np.empty_like(rows)
    for start in range(0, len(rows), BLOCK):
        block = slice(start, start + BLOCK)
        logits = left[block] @ right[start:].T
        np.clip(logits, -SATURATED, THRESHOLD, out=logits)
        odds = np.exp(logits)
        # Odds of zero add nothing to either sum, which leaves out j ≤ i and the similar pairs.
        size = len(odds)
        odds[:, :size][lower[:size, :size]] = 0
        first, second = pairs[pairs[:, 0] // BLOCK == start // BLOCK].T - start
        odds[first, second] = 0

        total = odds + 1
        slopes = np.divide(odds, total, out=odds)
        slopes *= logits
        entropy += float(np.log(total).sum()) - float(slopes.sum())
        slopes /= total  # dH/dd = p(1 - p)(η - d)
        degrees[block] += slopes.sum(axis=1)
        degrees[start:] += slopes.sum(axis=0)
        pulled[block] = slopes @ rows[start:]

    half = (rows.T @ (degrees[:, None] / 2 * rows - pulled)).astype(np.float64)
    return entropy, half + half.T
