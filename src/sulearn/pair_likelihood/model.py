"""All that prediction needs, as plain arrays. ``tabular.model_file`` gives the formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.features.distances import bend, gaussian_kernel
from sulearn.features.scaling import FeatureScaling

_CHUNK_ROWS = 512
_SOFTNESS = 0.06


def log_score(shares: Matrix) -> Matrix:
    """Return the log of estimated probabilities, bent so that those under zero have one too."""
    return np.log((shares + np.sqrt(shares * shares + _SOFTNESS**2)) / 2)


def bump(values: Matrix, knot: float | Vector) -> Matrix:
    """Return the bell curve around a knot, from which each column's own curve is built."""
    return np.exp(np.square(values - knot) / -2)


@dataclass(frozen=True, eq=False)
class NearScores:
    """Kernel ridge regression of the classes."""

    axes: Matrix
    origin: Vector
    flat: float
    gamma: float
    centres: Matrix
    coef: Matrix
    shares: Vector
    weight: float = 1.0

    def __call__(self, rows: Matrix, n_classes: int) -> Matrix:
        points = bend(rows @ self.axes - self.origin, self.flat)
        kernel = gaussian_kernel(points, self.centres, self.gamma)
        return self.weight * log_score(kernel @ self.coef + self.shares)


@dataclass(frozen=True, eq=False)
class ForestScores:
    """The votes of some trees. A leaf is its own child, and every other node's come after it."""

    roots: Indices
    columns: Indices
    thresholds: Vector
    children: Indices
    classes: Indices
    weight: float = 1.0

    def __call__(self, rows: Matrix, n_classes: int) -> Matrix:
        row, node = np.arange(len(rows)).repeat(len(self.roots)), np.tile(self.roots, len(rows))
        values, moving = rows.astype(np.float32), np.arange(len(node))
        while moving.size:
            at = node[moving]
            side = values[row[moving], self.columns[at]] > self.thresholds[at]
            node[moving] = self.children[at, side.view(np.int8)]
            moving = moving[node[moving] > at]
        votes = np.bincount(row * n_classes + self.classes[node], minlength=len(rows) * n_classes)
        return self.weight * log_score(votes.reshape(-1, n_classes) / len(self.roots))


@dataclass(frozen=True, eq=False)
class OutsideScores:
    """A fitted scikit-learn classifier, whose classes are places among the model's."""

    estimator: Any
    weight: float = 1.0

    def __call__(self, rows: Matrix, n_classes: int) -> Matrix:
        shares = np.zeros((len(rows), n_classes))
        if hasattr(self.estimator, "predict_proba"):
            shares[:, self.estimator.classes_] = self.estimator.predict_proba(rows)
        else:
            shares[np.arange(len(rows)), self.estimator.predict(rows)] = 1
        return self.weight * log_score(shares)


@dataclass(frozen=True, eq=False)
class PairModel:
    """The classes' log-odds against the first: a line, a curve for each column, and experts.

    ``order`` then picks each class's score from among those.
    """

    scaling: FeatureScaling
    intercept: Vector
    coef: Matrix
    knots: Vector
    bump_coef: Matrix
    order: Indices
    experts: tuple[Callable[[Matrix, int], Matrix], ...] = ()

    def probabilities(self, X: Features) -> Matrix:
        """Return the classes' probabilities for finite, unscaled rows, a column for each class."""
        return softmax(self.scores(X), axis=1)

    def scores(self, X: Features) -> Matrix:
        """Return every class's log-odds against the first, of shape (n_rows, n_classes)."""
        X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        scores = np.zeros((X.shape[0], len(self.order)))
        if sparse.issparse(X) and not (self.knots.size or self.experts):
            scores[:, 1:] = self.scaling.transform(X) @ self.coef + self.scaling.origin @ self.coef
        else:
            for start in range(0, len(scores), _CHUNK_ROWS):
                chunk = X[start : start + _CHUNK_ROWS]
                rows = np.ascontiguousarray(chunk.toarray() if sparse.issparse(chunk) else chunk)
                self._add_scores(self.scaling.transform(rows), scores[start : start + _CHUNK_ROWS])
        scores[:, 1:] += self.intercept
        return scores[:, self.order] - scores[:, self.order[:1]]

    def _add_scores(self, rows: Matrix, scores: Matrix) -> None:
        scores[:, 1:] += rows @ self.coef
        for knot, weights in zip(self.knots, self.bump_coef, strict=True):
            scores[:, 1:] += bump(rows, knot) @ weights
        for expert in self.experts:
            scores += expert(rows, len(self.order))
