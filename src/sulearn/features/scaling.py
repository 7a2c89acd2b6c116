"""Put columns of any unit, spread and tail weight on one footing, without labels."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Matrix, Vector

# The transform is nearly linear up to this many typical deviations, and logarithmic beyond.
_LINEAR_RANGE = 3.0
# No column is stretched further than a 0/1 column is by coding it as -1/+1.
_LEAST_SPREAD = np.arcsinh(1 / _LINEAR_RANGE) / 2
_MAX_DENSE_ROWS = 50_000
_EMBEDDING_VARIANCE = 10.0  # so that a text or a vector weighs as much as ten numeric columns
_FEWEST_PIXELS = 64
_FAR = 1e4  # a width, in deviations, at which the transform is a straight line


@dataclass(frozen=True, eq=False)
class FeatureScaling:
    """The map ``z = gain * arcsinh((x - center) / width) - offset``, column by column.

    ``center`` is the median, and ``width`` is three times the typical deviation: the median
    distance from the center among the values that differ from it. The result has mean zero and
    unit variance, except that columns which rarely leave their center keep a smaller variance.
    So the two values of every 0/1 column end up 2 apart, where a z-score would inflate the rare
    ones. A constant column maps to zero, whatever values it takes later.

    Attributes
    ----------
    center, width, gain, offset : arrays of shape (n_features,)
    """

    center: Vector
    width: Vector
    gain: Vector
    offset: Vector

    @classmethod
    def fit(cls, X: Features) -> Self:
        """Learn the map from finite ``X``; a long dense table is sampled, with a fixed seed."""
        if sparse.issparse(X):
            return cls(*_fit_sparse(sparse.csc_array(X, dtype=np.float64, copy=True)))
        X = np.asarray(X)
        if len(X) > _MAX_DENSE_ROWS:
            X = X[np.random.default_rng(0).choice(len(X), _MAX_DENSE_ROWS, replace=False)]
        return cls(*_fit_dense(X))

    @classmethod
    def fit_by_blocks(cls, X: Features, embeddings: Iterable[slice]) -> Self:
        """Scale each column by itself, but each embedding, or a picture's pixels, as a whole.

        Such a block gets one factor, since its geometry is its meaning.
        """
        center, width, gain, offset = arrays = np.array(astuple(cls.fit(X)))
        for block in [slice(None)] if _are_pixels(X) else embeddings:
            vectors = X[:: 1 + len(X) // _MAX_DENSE_ROWS, block]
            if deviation := np.sqrt(vectors.var(axis=0).sum()):
                center[block], width[block] = vectors.mean(axis=0), _FAR * deviation
                gain[block], offset[block] = _FAR * np.sqrt(_EMBEDDING_VARIANCE), 0.0
        return cls(*arrays)

    @property
    def origin(self) -> Vector:
        """Where a row of zeros lands."""
        return self.gain * np.arcsinh(-self.center / self.width) - self.offset

    def transform(self, X: Features) -> Features:
        """Return the scaled rows, as float64.

        Sparse input gives a CSR array of the scaled rows minus ``origin``, so zeros stay zeros.
        """
        if not sparse.issparse(X):
            return self._scale(np.asarray(X), slice(None))
        scaled = sparse.csr_array(X, dtype=np.float64, copy=True)
        scaled.sum_duplicates()
        scaled.data = self._scale(scaled.data, scaled.indices) - self.origin[scaled.indices]
        return scaled

    def _scale(self, values: Matrix, columns: slice | np.ndarray) -> Matrix:
        scaled = np.subtract(values, self.center[columns], dtype=np.float64)
        scaled /= self.width[columns]
        np.arcsinh(scaled, out=scaled)
        scaled *= self.gain[columns]
        scaled -= self.offset[columns]
        return scaled


def _are_pixels(X: Features) -> bool:
    """Whether many columns take their values from one short scale, most of them up to its top."""
    if sparse.issparse(X) or X.shape[1] < _FEWEST_PIXELS:
        return False
    some = X[:: 1 + len(X) // 2000]
    return 2 < len(np.unique(some)) <= 256 and np.mean(some.max(axis=0) == some.max()) > 0.5


def _fit_dense(X: Matrix) -> Matrix:
    """Return center, width, gain and offset as the rows of one array."""
    fitted = np.zeros((4, X.shape[1]))
    fitted[1] = 1.0
    for j in range(X.shape[1]):
        column = X[:, j].astype(np.float64)
        fitted[0, j] = np.median(column)
        column -= fitted[0, j]
        if column.any():
            width = _LINEAR_RANGE * np.median(np.abs(column[column != 0]))
            tamed = np.arcsinh(column / width)
            gain = 1 / max(tamed.std(), _LEAST_SPREAD)
            fitted[1:, j] = width, gain, gain * tamed.mean()
    return fitted


def _fit_sparse(X: sparse.csc_array) -> Matrix:
    """Give the same answer as ``_fit_dense``, from the stored values alone."""
    import pandas as pd

    X.sum_duplicates()
    X.eliminate_zeros()
    n_rows, n_columns = X.shape
    counts = np.diff(X.indptr)
    columns = np.repeat(np.arange(n_columns), counts)
    used = counts > 0

    # A column that is mostly zeros has its median there, so its deviations are its stored values.
    width = np.ones(n_columns)
    width[used] = _LINEAR_RANGE * pd.Series(np.abs(X.data)).groupby(columns).median()
    tamed = np.arcsinh(X.data / width[columns])
    mean = np.bincount(columns, tamed, n_columns) / n_rows
    variance = np.bincount(columns, tamed**2, n_columns) / n_rows - mean**2
    gain = used / np.sqrt(np.maximum(variance, _LEAST_SPREAD**2))
    fitted = np.array([np.zeros(n_columns), width, gain, gain * mean])

    for j in np.flatnonzero(2 * counts >= n_rows):
        fitted[:, [j]] = _fit_dense(X[:, [j]].toarray())
    return fitted
