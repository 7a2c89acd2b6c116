"""All that prediction needs, as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from sulearn.arrays import Features, Matrix, Vector
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.distances import squared_norms

_CHUNK_ROWS = 512
_SHAPES = {
    "center": ("features",),
    "width": ("features",),
    "gain": ("features",),
    "offset": ("features",),
    "intercept": ("odds",),
    "coef": ("features", "odds"),
    "knots": ("knots",),
    "bump_coef": ("knots", "features", "odds"),
    "landmarks": ("landmarks", "features"),
    "gammas": ("kernels",),
    "dual_coef": ("kernels", "landmarks", "odds"),
}


def bump(values: Matrix, knot: float | Vector) -> Matrix:
    """Return the bell curve around a knot, from which each column's own curve is built."""
    bell = values - knot
    bell *= bell
    bell *= -0.5
    return np.exp(bell, out=bell)


@dataclass(frozen=True, eq=False)
class PairModel:
    """Each class's log-odds against the first: a line, a curve for each column, and kernels.

    With ``z = gain * arcsinh((x - center) / width) - offset``, the log-odds of a row x are::

        intercept + Σ_j coef[j] z[j]
                  + Σ_k Σ_j bump_coef[k, j] exp(-(z[j] - knots[k])² / 2)
                  + Σ_g Σ_m dual_coef[g, m] exp(-gammas[g] |z - landmarks[m]|²)

    ``to_arrays`` gives these eleven float64 arrays, by these names. A linear model has no knots,
    landmarks or kernels, so those dimensions have length zero.

    Attributes
    ----------
    scaling : FeatureScaling
        Holds ``center``, ``width``, ``gain`` and ``offset``, each of shape (n_features,).
    intercept : array of shape (n_classes - 1,)
    coef : array of shape (n_features, n_classes - 1)
    knots : array of shape (n_knots,)
    bump_coef : array of shape (n_knots, n_features, n_classes - 1)
    landmarks : array of shape (n_landmarks, n_features)
        Points among the scaled training rows, none of which is one of them.
    gammas : array of shape (n_kernels,)
    dual_coef : array of shape (n_kernels, n_landmarks, n_classes - 1)
    """

    scaling: FeatureScaling
    intercept: Vector
    coef: Matrix
    knots: Vector
    bump_coef: Matrix
    landmarks: Matrix
    gammas: Vector
    dual_coef: Matrix

    def probabilities(self, X: Features) -> Matrix:
        """Return the classes' probabilities for finite, unscaled rows, a column for each class."""
        return softmax(self.scores(X), axis=1)

    def scores(self, X: Features) -> Matrix:
        """Return every class's log-odds against the first, of shape (n_rows, n_classes)."""
        return np.pad(self._log_odds(X), ((0, 0), (1, 0)))

    def _log_odds(self, X: Features) -> Matrix:
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        if X.shape[1:] != self.coef.shape[:1]:
            raise ValueError(f"X has shape {X.shape}, but the model has {len(self.coef)} columns.")
        if sparse.issparse(X) and not (self.knots.size or self.gammas.size):
            return (
                self.scaling.transform(X) @ self.coef
                + self.scaling.origin @ self.coef
                + self.intercept
            )
        scores = np.empty((X.shape[0], len(self.intercept)))
        for start in range(0, len(scores), _CHUNK_ROWS):
            chunk = X[start : start + _CHUNK_ROWS]
            rows = np.ascontiguousarray(chunk.toarray() if sparse.issparse(chunk) else chunk)
            scores[start : start + _CHUNK_ROWS] = self._score(self.scaling.transform(rows))
        return scores

    def _score(self, rows: Matrix) -> Matrix:
        scores = rows @ self.coef + self.intercept
        for knot, weights in zip(self.knots, self.bump_coef, strict=True):
            scores += bump(rows, knot) @ weights
        # One product of these two gives minus the squared distances.
        left = np.column_stack([rows, squared_norms(rows), np.ones(len(rows))])
        right = np.c_[
            2 * self.landmarks, -np.ones(len(self.landmarks)), -squared_norms(self.landmarks)
        ]
        for gamma, weights in zip(self.gammas, self.dual_coef, strict=True):
            kernel = left @ (gamma * right.T)
            scores += np.exp(kernel, out=kernel) @ weights
        return scores

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return copies of the arrays that the class docstring describes."""
        values = vars(self.scaling) | vars(self)
        return {name: np.array(values[name], dtype=np.float64) for name in _SHAPES}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild a model from ``to_arrays``; raise ValueError if the arrays don't form one."""
        if missing := [name for name in _SHAPES if name not in arrays]:
            raise ValueError(f"The model lacks the arrays {missing}.")
        values = {name: np.array(arrays[name], dtype=np.float64) for name in _SHAPES}
        sizes: dict[str, int] = {}
        for name, axes in _SHAPES.items():
            shape = values[name].shape
            if len(shape) != len(axes) or shape != tuple(map(sizes.setdefault, axes, shape)):
                raise ValueError(
                    f"The model's {name!r} has shape {shape}, unlike its other arrays."
                )
            if not np.isfinite(values[name]).all():
                raise ValueError(f"The model's {name!r} contains NaN or infinity.")
        scaling = FeatureScaling(*(values.pop(field.name) for field in fields(FeatureScaling)))
        return cls(scaling, **values)
