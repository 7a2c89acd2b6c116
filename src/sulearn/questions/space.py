"""The items as points with a few coordinates, prepared once."""

from copy import copy

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, gen_batches
from sklearn.utils.extmath import randomized_svd

from sulearn.arrays import Features, Indices, Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.encoder import FrameEncoder
from sulearn.features.frames import as_frame
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.distances import squared_distances

POOL_SIZE = 2500
_N_COMPONENTS = 40
_N_NEIGHBOURS = 8
_N_STEPS = 16


class ItemSpace:
    """Coordinates with a total variance of about one, in two equal halves.

    The first are the scaled columns' principal components. The second say where a random walk
    among neighbours leads, so they draw together the items of a dense region, whatever its shape.

    Attributes
    ----------
    n_items : int
    pool : array of positions
        The items that may be asked about for the first time: all, or a sample of a long table.
    """

    def __init__(
        self, items: Features, encoder: FrameEncoder | None, rng: np.random.Generator
    ) -> None:
        self._encoder = None
        if (frame := as_frame(items)) is not None:
            items = frame
            fitted = hasattr(encoder, "columns_")
            self._encoder = encoder if fitted else (copy(encoder) or FrameEncoder()).fit(items)
        self._items = items if self._encoder else check_array(items, "csr", input_name="items")
        self.n_items: int = self._items.shape[0]
        self.pool = np.sort(rng.choice(self.n_items, min(self.n_items, POOL_SIZE), replace=False))

        encoded = self._encoded(self.pool)
        self._scaling = FeatureScaling.fit(encoded)
        if encoder := self._encoder:
            embeddings = [encoder.slices_[c.name] for c in encoder.columns_ if c.embedded]
            self._scaling = self._scaling.keeping_distances(encoded, embeddings)
        scaled = self._scaling.transform(encoded)
        rank = min(_N_COMPONENTS, *scaled.shape)
        self._axes = randomized_svd(scaled, rank, n_iter=2, random_state=rng.integers(2**31))[2].T
        projected = scaled @ self._axes
        self._mean, self._spread = projected.mean(axis=0), np.sqrt(projected.var(axis=0).sum())
        if self._spread < 1e-6:
            raise UnusableDataError(
                "No column differs between the items, so there is nothing to choose questions by."
            )
        self._components = self._project(scaled)
        self._walks = _walk(self._components, rng)

    def points(self, rows: Indices) -> Matrix:
        """Return some items' coordinates. One outside the pool walks as its nearest inside does."""
        nearest = np.searchsorted(self.pool, rows).clip(max=len(self.pool) - 1)
        components = self._components[nearest]
        if (outside := np.flatnonzero(self.pool[nearest] != rows)).size:
            for batch in gen_batches(len(outside), POOL_SIZE):
                at = outside[batch]
                components[at] = self._project(self._scaling.transform(self._encoded(rows[at])))
                nearest[at] = squared_distances(components[at], self._components).argmin(axis=1)
        return np.hstack([components, self._walks[nearest]]) * np.float32(0.5**0.5)

    def _encoded(self, rows: Indices) -> Features:
        if self._encoder:
            return self._encoder.encode(self._items.iloc[rows])
        return self._items[rows]

    def _project(self, scaled: Features) -> Matrix:
        return ((scaled @ self._axes - self._mean) / self._spread).astype(np.float32)


def without_walks(points: Matrix) -> Matrix:
    """Return the coordinates that come from the columns alone, with a variance of one."""
    return points[:, :-_N_COMPONENTS] * np.float32(2**0.5)


def _walk(points: Matrix, rng: np.random.Generator) -> Matrix:
    """Return a random projection of where each point's walk ends, as a unit vector."""
    n = len(points)
    count = 1 + min(_N_NEIGHBOURS, n // 10)  # a point is its own nearest
    neighbours = np.argpartition(squared_distances(points, points), count - 1)[:, :count]
    links = np.repeat(np.arange(n), count), neighbours.ravel()
    graph = sparse.csr_array((np.ones(neighbours.size, np.float32), links), shape=(n, n))
    graph += graph.T
    step = sparse.diags_array(1 / graph.sum(axis=1)) @ graph
    ends = rng.standard_normal((n, _N_COMPONENTS), dtype=np.float32)
    for _ in range(_N_STEPS):
        ends = step @ ends
    ends -= ends.mean(axis=0)
    return ends / (np.linalg.norm(ends, axis=1, keepdims=True) + 1e-6)
