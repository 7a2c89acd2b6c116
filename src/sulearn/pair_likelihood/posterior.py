"""The posterior over the score's weights, their scales and the rest, in coordinates fit to sample.

A weight is normal with a scale σ, and log σ is a sum of terms that are normal too: one for its
block, and either one for its column or a tilt towards the block's fainter components. So the data
decide how much of the score is linear or curved, which columns matter, and how smooth it is.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood import basis, nuisance
from sulearn.pair_likelihood.likelihood import Evaluation, Likelihood

# The mean and standard deviation of each block's log scale.
_BLOCK_PRIORS = {
    basis.COMPONENTS: (0.25, 1.1),
    basis.COLUMNS: (-0.3, 0.9),
    basis.CURVES: (-0.3, 0.9),
    basis.WIDE_KERNEL: (0.5, 1.1),
    basis.NARROW_KERNEL: (0.0, 1.1),
    basis.CLUSTERS: (0.0, 1.1),
}
_TIE = 0.75
_COMMON_PRIOR = (0.0, 0.5)
_COLUMN_PRIOR = (0.0, 1.7)
# At a tilt of one, a block's faintest components count as much as its leading ones.
_TILT_PRIOR = (0.2, 0.35)
_TILTED = (basis.COMPONENTS, basis.WIDE_KERNEL, basis.NARROW_KERNEL, basis.CLUSTERS)
# The standard deviation of the log of the ratio between two classes' sizes.
_BALANCE_PRIOR, _BALANCE_PRIOR_IF_HELD = 2.0, 0.3
# A rough figure for the likelihood's curvature in one row's score. It only sets step sizes.
_ROW_CURVATURE = 0.05
_HEADROOM = 4.0


class Draw(NamedTuple):
    """The parameters at one position of each chain, and the log density's gradient there."""

    weights: Matrix  # (n_chains, n_classes - 1, n_features), less most of their random spread
    bias: Matrix
    sharpness: Vector
    logits: Matrix
    at: Evaluation
    force: Matrix


def _contrasts(n_classes: int) -> Matrix:
    """Return the map from K - 1 free scores to K, under which any two differ by a unit's worth."""
    return (helmert(n_classes).T / np.sqrt(2)).astype(np.float32)


class Posterior:
    """The log density's gradient, in coordinates whose spread is about one.

    A position holds the weights' coordinates, the log scales, the balance and the nuisances. Each
    weight is measured in its approximate posterior deviation, so that steps stay stable and the
    scales mix well whether the data or the prior dominates it. The bias is the balance times the
    scores' sharpness, so the balance sets the classes' sizes however large the weights are.

    Parameters
    ----------
    features : float32 array of shape (n_rows, n_features)
        Centered features of the graph's rows.
    layout : Basis
    offset : array of shape (n_classes, n_rows)
        Scores that are added. If they are all zero, nothing holds the classes.
    """

    def __init__(
        self,
        features: Matrix,
        layout: basis.Basis,
        likelihood: Likelihood,
        offset: Matrix,
    ) -> None:
        graph, n_classes = likelihood.graph, len(offset)
        self._balance_prior = _BALANCE_PRIOR_IF_HELD if offset.any() else _BALANCE_PRIOR
        self._features, self._transposed = features, np.ascontiguousarray(features.T)
        self._likelihood, self._offset = likelihood, offset
        self.contrasts = _contrasts(n_classes)

        gram = (self._transposed @ features).astype(np.float64)
        energy = gram.diagonal() + 1e-9
        self._spreads = energy / len(features)
        # Near-copies of a feature move the score together, which makes each of them stiffer.
        copies = (gram**2 / np.outer(energy, energy)).sum(axis=1)
        per_row = _ROW_CURVATURE * min(1, 1.5 * graph.n_nodes / len(features)) / (n_classes - 1)
        self._curvature = (per_row * energy * np.maximum(1, copies / 8)).astype(np.float32)

        loadings, self._scale_mean, self._scale_deviation = _scale_terms(
            layout.blocks, layout.columns, energy, n_classes
        )
        self._loadings = loadings.astype(np.float32)
        stiffness = 3 + 0.6 * (n_classes - 1) * (loadings**2).sum(axis=0)
        units = [
            (self._scale_deviation**-2 + stiffness) ** -0.5,
            np.full(n_classes - 1, max(graph.n_nodes / 10, 20) ** -0.5),
            nuisance.units(graph, n_classes),
        ]
        self._units = np.concatenate(units)
        self._cuts = np.cumsum([len(unit) for unit in units[:-1]])

    def position(self, weights: Matrix, bias: Matrix, logits: Matrix) -> Matrix:
        """Place one chain at ``weights``, of shape (n_classes, n_features), and ``bias``."""
        weights, bias = 2 * self.contrasts.T @ weights, 2 * bias @ self.contrasts
        # Under scales too small for them, the weights would dissolve before the scales had grown.
        variances = np.exp(2 * self._loadings @ self._scale_mean)
        centered = weights @ self._transposed
        growth = max(1.0, _HEADROOM * np.mean(centered**2) / (variances @ self._spreads))
        terms = np.eye(len(self._scale_mean))[0] * np.log(growth) / 2
        coordinates = weights * np.sqrt(1 / (growth * variances) + self._curvature)
        rest = np.r_[terms, bias / _sharpness(centered[None]), logits] / self._units
        return np.r_[np.clip(coordinates, -20, 20).ravel(), rest].astype(np.float32)

    def __call__(self, position: Matrix, with_value: bool = False) -> Draw:
        n_chains, n_free = len(position), self.contrasts.shape[1]
        coordinates = position[:, : -len(self._units)].reshape(n_chains, n_free, -1)
        terms, balance, logits = np.split(
            position[:, -len(self._units) :] * self._units, self._cuts, 1
        )
        variances = np.exp(2 * (terms + self._scale_mean).astype(np.float32) @ self._loadings.T)
        share = 1 / (1 + variances * self._curvature)  # the prior's, of each weight's precision
        units = np.sqrt(variances * share)[:, None]
        weights = units * coordinates
        centered = (weights.reshape(n_chains * n_free, -1) @ self._transposed).reshape(
            n_chains, n_free, -1
        )
        sharpness = _sharpness(centered)
        bias = (sharpness[:, None] * balance).astype(np.float32)
        scores = self._offset + self.contrasts @ (centered + bias[:, :, None])
        logits = np.clip(logits, -nuisance.MOST_LOGIT, nuisance.MOST_LOGIT)
        at = self._likelihood(scores, logits, with_value=with_value)

        by_score = self.contrasts.T @ at.by_score
        by_bias = by_score.sum(axis=2)
        via_sharpness = np.vecdot(by_bias, balance) * np.pi / 8 / centered[0].size / sharpness
        by_score += centered * via_sharpness.astype(np.float32)[:, None, None]
        by_weight = (by_score.reshape(n_chains * n_free, -1) @ self._features).reshape(
            weights.shape
        )
        by_log_scale = share * (by_weight * weights).sum(axis=1)
        by_log_scale += (1 - share) * (share * (coordinates**2).sum(axis=1) - n_free)
        by_rest = [
            by_log_scale @ self._loadings - terms / self._scale_deviation**2,
            by_bias * sharpness[:, None] - balance / self._balance_prior**2,
            at.by_nuisance,
        ]
        by_coordinate = (by_weight * units - share[:, None] * coordinates).reshape(n_chains, -1)
        force = np.hstack([by_coordinate, np.hstack(by_rest) * self._units], dtype=np.float32)
        # The force averages to zero, and adding it cancels most of the weights' random spread.
        steadied = weights + units * by_coordinate.reshape(weights.shape)
        return Draw(steadied, bias @ self.contrasts.T, sharpness, logits, at, force)


def _sharpness(centered: Matrix) -> Vector:
    flat = centered.reshape(len(centered), -1)
    return np.sqrt(1 + np.pi / 8 * np.vecdot(flat, flat) / flat.shape[1])


def _scale_terms(
    blocks: Indices, columns: Indices, energy: Vector, n_classes: int
) -> tuple[Matrix, Vector, Vector]:
    """Return how much each term adds to each weight's log σ, and the terms' prior moments."""
    terms = [(np.ones(len(blocks)), *_COMMON_PRIOR)]
    for block in np.unique(blocks):
        inside = blocks == block
        terms.append((inside, *_BLOCK_PRIORS[block]))
        if block in _TILTED:
            faintness = np.average(np.log(energy), weights=inside * energy) - np.log(energy)
            terms.append((inside * faintness / 2, *_TILT_PRIOR))
    terms += [
        (columns == j, *_COLUMN_PRIOR) for j in np.unique(columns[columns != basis.NO_COLUMN])
    ]
    loadings, means, deviations = (np.array(part, np.float64) for part in zip(*terms, strict=True))
    # Each of many classes has needs of its own, so scales that they share must not be too choosy.
    deviations[1:] /= (n_classes - 1) ** _TIE
    return loadings.T, means, deviations
