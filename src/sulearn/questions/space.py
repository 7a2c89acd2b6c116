"""The items as points with a few coordinates, prepared once."""

import numpy as np
from scipy import sparse
from sklearn.utils import check_array
from sklearn.utils.extmath import randomized_svd

from sulearn.arrays import Features, Indices, Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling

POOL_SIZE = 3000
_N_COMPONENTS = 40
_CHUNK_ROWS = 2000


class ItemSpace:
    """The scaled columns' principal components, with a total variance of one.

    Attributes
    ----------
    n_items : int
    pool : array of positions
        The items that may be asked about for the first time: all, or a sample of a long table.
    """

    def __init__(self, items: Features, rng: np.random.Generator) -> None:
        self._encoder = None
        if hasattr(items, "iloc"):
            from sulearn.features.encoder import FrameEncoder

            self._encoder = FrameEncoder().fit(items)
        else:
            items = check_array(items, accept_sparse="csr", input_name="items")
        self._items = items
        self.n_items: int = items.shape[0]
        if self.n_items < 2:
            raise UnusableDataError("A question needs two items, and the table has only one.")
        self.pool = np.sort(rng.choice(self.n_items, min(self.n_items, POOL_SIZE), replace=False))

        encoded = self._encoded(self.pool)
        self._scaling = FeatureScaling.fit(encoded)
        scaled = self._scaling.transform(encoded)
        # Sparse rows stay uncentered, so their first component may be spent on the mean.
        rank = min(_N_COMPONENTS + sparse.issparse(scaled), *scaled.shape)
        self._axes = randomized_svd(scaled, rank, n_iter=3, random_state=rng.integers(2**31))[2].T
        points = scaled @ self._axes
        self._mean = points.mean(axis=0)
        self._spread = np.sqrt(points.var(axis=0).sum()) or 1.0
        self._pool_points = ((points - self._mean) / self._spread).astype(np.float32)

    def points(self, rows: Indices) -> Matrix:
        """Return the coordinates of some items."""
        nearest = np.searchsorted(self.pool, rows).clip(max=len(self.pool) - 1)
        points = self._pool_points[nearest]
        outside = np.flatnonzero(self.pool[nearest] != rows)
        for start in range(0, len(outside), _CHUNK_ROWS):
            chunk = outside[start : start + _CHUNK_ROWS]
            scaled = self._scaling.transform(self._encoded(rows[chunk]))
            points[chunk] = (scaled @ self._axes - self._mean) / self._spread
        return points

    def _encoded(self, rows: Indices) -> Features:
        if self._encoder is None:
            return self._items[rows]
        return self._encoder.transform(self._items.iloc[rows])


def squared_distances(points: Matrix, others: Matrix) -> Matrix:
    """Return the array of shape (n_points, n_others)."""
    distances = points @ (-2 * others.T)
    distances += np.square(points).sum(axis=1)[:, None]
    distances += np.square(others).sum(axis=1)
    return np.maximum(distances, 0, out=distances)
