"""Sample a softmax model's weights and their scales, by Langevin dynamics with momentum.

A weight is normal with a scale σ, and log σ is a sum of terms that are normal too: one for all, one
for its block, and either one for its column or a tilt towards the block's fainter components. So
the data decide how much of the score is curved, which columns matter, and how smooth it is.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import helmert

from sulearn.arrays import Matrix
from sulearn.errors import FitError
from sulearn.pair_likelihood.basis import NO_COLUMN, Basis
from sulearn.pair_likelihood.likelihood import Evaluation, Likelihood

_BLOCK_MEANS = {"components": 0.25, "columns": -0.3, "curves": -0.3, "wide": 0.5, "narrow": 0.0}
_DEVIATIONS = 1.0, 1.7, 0.35  # of a block's term, a column's, and a tilt
_ROW_CURVATURE = 0.05  # roughly that of the likelihood in one row's score. It only sets step sizes
_N_STEPS, _WARM_UP, _STEPS_PER_DRAW = 200, 0.4, 5
_STEP_SIZE = 0.35
_PERSISTENCE = 0.9  # the share of its momentum that a chain keeps at each step
_HOT = 1.5  # the mean squared momentum is near one when the steps are stable


class Posterior:
    """The log density's gradient, in coordinates whose spread is about one.

    A position holds the weights' coordinates, the log scales, the balance and m's logits. Each
    weight is measured in its approximate posterior deviation, so that steps stay stable and the
    scales mix well whether the data or the prior dominates it. The bias is the balance times the
    scores' sharpness, so the balance sets the classes' sizes however large the weights are.
    """

    def __init__(self, features: Matrix, basis: Basis, likelihood: Likelihood) -> None:
        self._features = features = features - features.mean(axis=0)
        self._transposed, self._likelihood = np.ascontiguousarray(features.T), likelihood
        n_free, n_known = likelihood.n_classes - 1, np.count_nonzero(likelihood.facts.degrees)
        # From K - 1 free scores to K, so that any two differ by a unit's worth.
        self._contrasts = (helmert(n_free + 1).T / np.sqrt(2)).astype(np.float32)
        self._balance_deviation = 2 / min(n_free, 2)

        gram = (self._transposed @ features).astype(np.float64)
        energy = gram.diagonal() + 1e-9
        # Near-copies of a feature move the score together, which makes each of them stiffer.
        copies = (gram**2 / np.outer(energy, energy)).sum(axis=1)
        per_row = _ROW_CURVATURE * min(1, 1.5 * n_known / len(features)) / n_free
        self._curvature = (per_row * energy * np.maximum(1, copies / 8)).astype(np.float32)

        blocks = basis.blocks[:, None] == np.unique(basis.blocks)
        columns = basis.columns[:, None] == np.setdiff1d(basis.columns, NO_COLUMN)
        mixed = blocks[:, (basis.columns == NO_COLUMN) @ blocks]
        usual = (energy * np.log(energy)) @ mixed / (energy @ mixed)
        tilts = mixed * (usual - np.log(energy)[:, None]) / 2
        self._loadings = np.column_stack([np.ones(len(gram)), blocks, columns, tilts]).astype("f4")
        # More classes take larger scores to part, and need the scales that they share less choosy.
        means = np.array([_BLOCK_MEANS[block] for block in basis.blocks]) + 0.3 * np.log(n_free)
        self._log_scale = (means + 0.2 * tilts.sum(axis=1)).astype(np.float32)
        deviations = np.repeat(_DEVIATIONS, [each.shape[1] for each in (blocks, columns, tilts)])
        self._deviations = np.r_[0.5, deviations / n_free**0.75]
        precisions = (
            self._deviations**-2 + 3 + 0.6 * n_free * (self._loadings**2).sum(axis=0),
            np.full(n_free, max(n_known / 10, 20)),
            np.full(n_free + 1, 100 + likelihood.facts.in_link.sum() / 8),
        )
        self._units = np.concatenate(precisions) ** -0.5
        self._cuts = np.cumsum([len(part) for part in precisions[:-1]])

    def sample(
        self, start: Matrix, rng: np.random.Generator, report: Callable[[], None]
    ) -> tuple[Matrix, Matrix]:
        """From each chain's weights, return its mean beliefs, and its shares at each draw."""
        n_chains, n_free = self._likelihood.n_chains, self._contrasts.shape[1]
        position = np.zeros((n_chains, n_free * len(self._curvature) + len(self._units)), "f4")
        precisions = np.exp(-2 * self._log_scale) + self._curvature
        coordinates = (start[:, :n_free] * np.sqrt(precisions)).reshape(n_chains, -1)
        position[:, : coordinates.shape[1]] = np.clip(coordinates, -20, 20)
        # Two classes may be of any sizes, and the smaller is less often in a similar pair.
        if n_free == 1 and self._likelihood.facts.alike.any():
            imbalances = np.linspace(2, 0, n_chains)
            position[:, -3:] = np.outer(imbalances, [1, 0, -0.5]) / self._units[-3:]
        momentum, step_sizes = np.zeros_like(position), np.full((n_chains, 1), _STEP_SIZE, "f4")
        beliefs, shares, n_steps = np.zeros(1, "f4"), [], _N_STEPS * (3 if n_free == 1 else 1)
        for step in range(1, n_steps + 1):
            at, force = self(position)
            if step % _STEPS_PER_DRAW == 0:
                report()
                temperatures = np.mean(momentum**2, axis=1)
                self._likelihood.update_errors(at)
                step_sizes[temperatures > _HOT] *= 0.85
                if step > _WARM_UP * n_steps:
                    beliefs = beliefs + at.beliefs
                    shares.append(at.shares)
            momentum *= _PERSISTENCE
            momentum += (1 - _PERSISTENCE**2) ** 0.5 * rng.standard_normal(momentum.shape, "f4")
            momentum += step_sizes * np.clip(force, -10, 10)  # far out, a full step would overshoot
            position += step_sizes * momentum
        if not temperatures.max() < 4 * _HOT:
            raise FitError("Sampling the pair likelihood was unstable. Try fewer columns.")
        return np.swapaxes(beliefs, 1, 2) / len(shares), np.array(shares)

    def __call__(self, position: Matrix) -> tuple[Evaluation, Matrix]:
        """Return the likelihood's evaluation at each chain's position, and the force there."""
        n_chains, n_free = len(position), self._contrasts.shape[1]
        coordinates = position[:, : -len(self._units)].reshape(n_chains, n_free, -1)
        rest = position[:, -len(self._units) :] * self._units
        terms, balance, selection = np.split(rest, self._cuts, axis=1)
        variances = np.exp(2 * (terms.astype(np.float32) @ self._loadings.T + self._log_scale))
        share = 1 / (1 + variances * self._curvature)  # the prior's, of each weight's precision
        units = np.sqrt(variances * share)[:, None]
        weights = units * coordinates
        centered = _times(weights, self._transposed)
        sharpness = np.sqrt(1 + np.pi / 8 * np.mean(centered**2, axis=(1, 2)))
        bias = (sharpness[:, None] * balance).astype(np.float32)
        at = self._likelihood(self._contrasts @ (centered + bias[:, :, None]), selection)

        by_score = self._contrasts.T @ at.by_score
        by_bias = by_score.sum(axis=2)
        via_sharpness = np.vecdot(by_bias, balance) * np.pi / 8 / centered[0].size / sharpness
        by_score += centered * via_sharpness.astype(np.float32)[:, None, None]
        by_weight = _times(by_score, self._features)
        by_log_scale = share * (by_weight * weights).sum(axis=1)
        by_log_scale += (1 - share) * (share * (coordinates**2).sum(axis=1) - n_free)
        by_terms = by_log_scale @ self._loadings - terms / self._deviations**2
        by_balance = by_bias * sharpness[:, None] - balance / self._balance_deviation**2
        by_rest = np.hstack([by_terms, by_balance, at.by_selection]) * self._units
        by_coordinate = (by_weight * units - share[:, None] * coordinates).reshape(n_chains, -1)
        return at, np.hstack([by_coordinate, by_rest], dtype=np.float32)


def _times(stack: Matrix, matrix: Matrix) -> Matrix:
    """Multiply all the chains at once, which reads the matrix only once."""
    return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:2], -1)
