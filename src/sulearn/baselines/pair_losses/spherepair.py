"""SpherePair (2025): constrained clustering by angles on a sphere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.baselines.checks import require
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.network import Network, Objective, Projection
from sulearn.baselines.pair_losses.answered_pairs import AnsweredPairs
from sulearn.baselines.penalty_path import Mask, Problem, train_network
from sulearn.supervision import Supervision

_DIMENSIONS = 10
_REBUILDING_WEIGHT = 0.02
_LEAST_LIKELIHOOD = 1e-6
_MOST_REBUILT = 5_000  # evenly spaced rows, besides the paired ones


@dataclass(eq=False, repr=False, kw_only=True)
class SpherePair(CentreClusterer):
    """k-means on a sphere, where a small network puts alike rows close and others at right angles.

    A decoder must also rebuild each row from its point. The sphere has 10 dimensions, or one for
    each class if there are more.

    Parameters
    ----------
    n_classes : int, default=2
    alphas : sequence of float
        The weight decays to choose from.
    n_components : int or None, default=None
        The network sees only this many principal components, which suits pixels.
    n_hidden : int, default=64
    n_steps : int, default=40
        The Adam steps for each weight decay.
    n_folds : int, default=3
        Each fold also gives a start.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    alpha_ : float
    centres_ : array of shape (n_classes, n_dimensions)
    """

    takes = frozenset({"same", "different", "groups"})
    alphas: Sequence[float] = (0.01, 0.1, 1.0, 10.0)
    n_components: int | None = None
    n_hidden: int = 64
    n_steps: int = 40
    n_folds: int = 3

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        require(self, known, "same", "different")
        rng = np.random.default_rng(seed)
        folds = known.folds(self.n_folds, rng)
        self.projection_ = Projection(X, self.n_components)
        inputs = self.projection_(X)
        self.network_ = Network(inputs.shape[1], self.n_hidden, max(_DIMENSIONS, self.n_classes))
        problem = SphereProblem(self.network_, inputs, known)
        weights, self.alpha_, _ = train_network(problem, self.alphas, self.n_steps, folds, rng)
        self.weights_ = weights[: self.network_.size]

    def _embed(self, X: Matrix) -> Matrix:
        outputs = self.network_.outputs(self.weights_, self.projection_(X))
        return outputs / _lengths(outputs)


def angular_loss(cosines: Vector, same: np.ndarray) -> tuple[Vector, Vector]:
    """Return each answer's loss, and its slope by cos θ.

    "Same" costs -log((1 + cos θ) / 2). "Different" costs -log((1 - cos 2θ) / 2), which is
    -log(1 - cos² θ), up to a right angle and nothing beyond.
    """
    acute = np.maximum(cosines, 0)
    likelihood = np.where(same, (1 + cosines) / 2, 1 - acute**2).clip(0) + _LEAST_LIKELIHOOD
    return -np.log(likelihood), np.where(same, -0.5, 2 * acute) / likelihood


class SphereProblem(Problem):
    """The angular loss plus the decoder's squared error.

    The encoder's weights come first, then the decoder's.
    """

    def __init__(self, encoder: Network, X: Matrix, known: Supervision) -> None:
        self._encoder, self._X, self._known = encoder, X.astype(np.float32), known
        self._decoder = Network(encoder.n_outputs, encoder.n_hidden, encoder.n_inputs)
        self.penalised = np.pad(encoder.penalised, (0, self._decoder.size))

    def start(self, rows: Mask, rng: np.random.Generator) -> Vector:
        return np.concatenate([self._encoder.start(rng), self._decoder.start(rng)])

    def objective(self, rows: Mask) -> Objective:
        pairs, positions = AnsweredPairs(self._known, rows), np.flatnonzero(rows)
        rebuilt = np.union1d(pairs.items, positions[:: 1 + len(positions) // _MOST_REBUILT])
        X, paired = self._X[rebuilt], np.searchsorted(rebuilt, pairs.items)

        def loss(weights: Vector) -> tuple[float, Vector]:
            of_encoder, of_decoder = np.split(weights, [self._encoder.size])
            outputs, backward = self._encoder.forward(of_encoder, X)
            lengths = _lengths(outputs)
            points = outputs / lengths
            error, by_decoder, by_points = self._rebuild(of_decoder, points, X)
            angular, by_paired = pairs.mean_loss(points[paired], angular_loss)
            by_points[paired] += by_paired
            by_points -= points * np.einsum("ij,ij->i", points, by_points)[:, None]
            return angular + error, np.concatenate([backward(by_points / lengths)[0], by_decoder])

        return loss

    def held_out_loss(self, weights: Vector, rows: Mask) -> float:
        """Return the cosines' squared error: a few sure mistakes would rule the angular loss."""
        pairs = AnsweredPairs(self._known, rows)
        outputs = self._encoder.outputs(weights[: self._encoder.size], self._X[pairs.items])
        return pairs.mean_loss(outputs / _lengths(outputs), _squared_error)[0]

    def _rebuild(self, weights: Vector, points: Matrix, X: Matrix) -> tuple[float, Vector, Matrix]:
        """Return the weighted error, and its gradients by the decoder and by the points."""
        errors, backward = self._decoder.forward(weights, points)
        errors -= X
        scale = _REBUILDING_WEIGHT / errors.size
        by_weights, by_hidden = backward(2 * scale * errors)
        by_points = by_hidden @ self._decoder.layers(weights)[0][:-1].T
        return scale * float(np.vdot(errors, errors)), by_weights, by_points


def _squared_error(cosines: Vector, same: np.ndarray) -> tuple[Vector, Vector]:
    errors = np.maximum(cosines, 0) - same
    return errors**2, 2 * errors * (cosines > 0)


def _lengths(outputs: Matrix) -> Matrix:
    return np.sqrt(np.einsum("ij,ij->i", outputs, outputs) + 1e-12)[:, None]
