"""Ridge regression, with each row's prediction from all the others in closed form.

So an item never vouches for itself. Targets have a column for each class.
"""

import numpy as np
from scipy.linalg import eigh, lapack

from sulearn.arrays import Indices, Matrix
from sulearn.features.distances import in_chunks
from sulearn.pair_likelihood.geometry import Geometry

_PENALTIES = 10.0 ** np.arange(2, -4, -0.5)  # over the features' total variance
_SPREADING_PENALTY = 0.3
_MOST_EXACT = 2500


class Ridge:
    """Regression on some rows' features. Without a ``penalty``, left-out errors choose one."""

    def __init__(self, features: Matrix, penalty: float | None = None) -> None:
        self.mean = features.mean(axis=0)
        centered = features - self.mean
        variances, self._axes = eigh(centered.T @ centered, driver="evd", check_finite=False)
        self._variances = np.maximum(variances, 0)[:, None] + 1e-6 * variances[-1] + 1e-9
        self._components = centered @ self._axes
        penalties = _PENALTIES * self._variances.sum() / len(features)
        self._penalties = np.array([penalty] if penalty else penalties, np.float32)
        leverages = self._components**2 @ (1 / (self._variances + self._penalties))
        self._leverages = np.minimum(leverages + 1 / len(features), 0.999)  # the mean's too

    def fit(self, targets: Matrix) -> tuple[Matrix, Matrix]:
        """Return the centered features' weights and the left-out predictions."""
        centered, least, judged = targets - targets.mean(axis=0), np.inf, predictable(targets)
        sums = self._components.T @ centered
        for penalty, leverage in zip(self._penalties, self._leverages.T, strict=True):
            trial = sums / (self._variances + penalty)
            missed = (centered - self._components @ trial) / (1 - leverage[:, None])
            missed -= centered / len(centered)  # or leaving a row out would count against its class
            if (error := np.square(missed[judged]).sum()) > 1.02 * least:
                break
            if error < least:
                least, weights, left_out = error, trial, targets - missed
        return self._axes @ weights, left_out


class Spreader:
    """Kernel ridge regression on some rows, which the geometry must include.

    Each row has a weight, unless they are very many. Then only some landmarks do.
    """

    def __init__(self, geometry: Geometry, rows: Indices) -> None:
        self.geometry, self._landmarks, self._ridge = geometry, rows, None
        if len(rows) <= _MOST_EXACT:
            shifted = self.kernel(rows) + _SPREADING_PENALTY * np.eye(len(rows), dtype=np.float32)
            lower = lapack.spotri(np.linalg.cholesky(shifted), lower=True)[0]
            self._map = lower + np.tril(lower, -1).T
        else:
            self._landmarks = rows[np.linspace(0, len(rows) - 1, _MOST_EXACT // 2, dtype=int)]
            self._map = whitening(self.kernel(self._landmarks))
            features = in_chunks(lambda part: self.kernel(part) @ self._map, rows)
            self._ridge = Ridge(features, _SPREADING_PENALTY)

    def kernel(self, rows: Indices) -> Matrix:
        return self.geometry.including(rows).kernel(rows, self._landmarks)

    def left_out(self, targets: Matrix) -> Matrix:
        if self._ridge:
            return self._ridge.fit(targets)[1]
        weights = self._map @ (targets - targets.mean(axis=0))
        return targets - weights / self._map.diagonal()[:, None]

    def predict(self, targets: Matrix, rows: Indices) -> Matrix:
        weights, mean = targets - targets.mean(axis=0), targets.mean(axis=0)
        if self._ridge:
            weights = self._ridge.fit(targets)[0]
            mean -= self._ridge.mean @ weights
        weights = self._map @ weights
        return in_chunks(lambda part: self.kernel(part) @ weights, rows) + mean


def whitening(between: Matrix) -> Matrix:
    """Return the map from a kernel's values at some landmarks to its Nyström features."""
    lower = np.linalg.cholesky(between.astype(float) + 1e-3 * np.eye(len(between)))
    return lapack.dtrtri(lower, lower=True)[0].T.astype(np.float32)


def predictable(beliefs: Matrix) -> np.ndarray:
    """Mark the rows that the others could predict, since they aren't all of their class."""
    marks = beliefs.sum(axis=0)[beliefs.argmax(axis=1)] - beliefs.max(axis=1) > 0.5
    return marks | ~marks.any()
