"""The one small network of the neural methods, and its optimiser."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import TypeAlias

import numpy as np
from sklearn.utils import check_scalar

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError

Objective: TypeAlias = Callable[[Vector], tuple[float, Vector]]  # a loss, and its gradient
Backward: TypeAlias = Callable[[Matrix], tuple[Vector, Matrix]]

_LEARNING_RATE = 0.02
_MOMENTUM, _MEMORY = 0.9, 0.99
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Network:
    """The shape of a network with one layer of rectified units. Its weights are one flat vector.

    It computes in the precision of its weights, which start as float32.
    """

    n_inputs: int
    n_hidden: int
    n_outputs: int

    def __post_init__(self) -> None:
        check_scalar(self.n_hidden, "n_hidden", Integral, min_val=1)

    @property
    def size(self) -> int:
        return (self.n_inputs + 1) * self.n_hidden + (self.n_hidden + 1) * self.n_outputs

    @property
    def penalised(self) -> Vector:
        """One for each weight, and zero for each bias."""
        mask = np.ones(self.size, dtype=np.float32)
        for layer in self.layers(mask):
            layer[-1] = 0
        return mask

    def layers(self, weights: Vector) -> tuple[Matrix, Matrix]:
        """Return views of the two layers, each with its biases as the last row."""
        cut = (self.n_inputs + 1) * self.n_hidden
        return weights[:cut].reshape(-1, self.n_hidden), weights[cut:].reshape(-1, self.n_outputs)

    def start(self, rng: np.random.Generator) -> Vector:
        """Draw weights uniformly, within one over the root of each layer's number of inputs."""
        weights = rng.uniform(-1, 1, self.size).astype(np.float32)
        for layer in self.layers(weights):
            layer /= len(layer) ** 0.5
        return weights

    def outputs(self, weights: Vector, rows: Matrix) -> Matrix:
        """Return the outputs in double precision, so that a row's don't depend on its batch."""
        return self.forward(weights.astype(np.float64), rows)[0]

    def forward(self, weights: Vector, rows: Matrix) -> tuple[Matrix, Backward]:
        """Return the outputs, and the function that carries a gradient back from them.

        That gives the gradients by the weights and by the hidden units' inputs.
        """
        lower, upper = self.layers(weights)
        rows = rows.astype(weights.dtype, copy=False)
        hidden = rows @ lower[:-1]
        hidden += lower[-1]
        active = hidden > 0
        hidden *= active

        def backward(by_outputs: Matrix) -> tuple[Vector, Matrix]:
            by_outputs = by_outputs.astype(weights.dtype, copy=False)
            by_hidden = np.dot(by_outputs, upper[:-1].T)
            by_hidden *= active
            parts = rows.T @ by_hidden, by_hidden.sum(0), hidden.T @ by_outputs, by_outputs.sum(0)
            return np.concatenate(parts, axis=None), by_hidden

        return hidden @ upper[:-1] + upper[-1], backward


class Projection:
    """Onto the leading principal axes, scaled together to a mean variance of one.

    With no ``n_components``, or no more columns than that, it leaves rows as they are.
    """

    def __init__(self, X: Matrix, n_components: int | None) -> None:
        self._axes = None
        if n_components is None:
            return
        if check_scalar(n_components, "n_components", Integral, min_val=1) < X.shape[1]:
            variances, axes = np.linalg.eigh(np.cov(X, rowvar=False))
            self._axes = axes[:, -n_components:] / np.sqrt(variances[-n_components:].mean())
            self._origin = X.mean(axis=0) @ self._axes

    def __call__(self, X: Matrix) -> Matrix:
        return X if self._axes is None else X @ self._axes - self._origin


def adam(gradient_at: Callable[[Vector], Vector], start: Vector, n_steps: int) -> Vector:
    """Take full-batch Adam steps (Kingma and Ba, 2015), at a rate that falls to zero."""
    weights = start.copy()
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, n_steps + 1):
        gradient = gradient_at(weights)
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * (gradient**2 - square)
        rate = _LEARNING_RATE * min(1, 2 * (1 - step / (n_steps + 1)))
        rate *= (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
        weights -= rate * mean / (np.sqrt(square) + _NEGLIGIBLE)
    if not np.isfinite(weights).all():
        raise FitError("The weights overflowed. Scale the features.")
    return weights
