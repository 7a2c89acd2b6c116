"""How alike two items are: by their distance, and by where walks among their neighbours lead."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.errors import UnusableDataError
from sulearn.features import distances
from sulearn.features.components import column_variances, principal_axes, widest_columns
from sulearn.pair_likelihood.propagation import adjacency

SAMPLE_SIZE = 5000
_N_COMPONENTS = 100
_WIDE = 80  # columns, at which a table counts as half wide
_DENOISING = 2.5
_FLATTENING = 4.0  # over the effective number of dimensions
_SHARPNESS = 1.5  # of the Gaussian kernel, over the mean squared distance
_N_NEIGHBOURS, _N_WALKS = 10, 150
_STAY = 0.97  # the chance that a walk goes on


@dataclass(frozen=True, eq=False)
class Geometry:
    """A kernel between some of a table's rows, which are always named by their place in it.

    Attributes
    ----------
    scaled : gives any rows' scaled columns
    pool : the rows that the neighbours are found among, in random order
    axes, origin : a row's point is ``scaled(row) @ axes - origin``
    rows : the pool and any rows added since, sorted
    points, walks : a row for each of ``rows``
    metric : the map of points under which distances are measured, to a total variance of one
    """

    scaled: Callable[[Indices], Features]
    pool: Indices
    axes: Features
    origin: Vector
    rows: Indices
    points: Matrix
    walks: Matrix
    metric: Matrix

    @classmethod
    def of(
        cls, scaled: Callable[[Indices], Features], pool: Indices, rng: np.random.Generator
    ) -> Self:
        """Raise UnusableDataError if the rows are all equal."""
        some = scaled(pool[:SAMPLE_SIZE])
        if not (kept := widest_columns(column_variances(some))).size:
            raise UnusableDataError("Every column is constant, so no rows can be told apart.")
        found = principal_axes(some[:, kept], 2 * _N_COMPONENTS, rng)
        spectrum, rank = (some[:, kept] @ found).var(axis=0), found.shape[1]
        # In a wide table the faint components are noise, and the few widest, such as a photo's
        # brightness, are repeated by so many columns that they would drown the rest.
        width = rank**2 / (rank**2 + _WIDE**2)
        found *= (spectrum / (spectrum + width * np.median(spectrum))) ** _DENOISING
        flattening = width * min(0.5, _FLATTENING * spectrum @ spectrum / spectrum.sum() ** 2)
        found = (found / (spectrum + spectrum.mean()) ** flattening)[:, :_N_COMPONENTS]
        axes = np.zeros((some.shape[1], found.shape[1]), np.float32)
        axes[kept] = found / np.sqrt((some[:, kept] @ found).var(axis=0).sum())
        origin, rows = some.mean(axis=0) @ axes, np.sort(pool)
        points = distances.in_chunks(lambda part: scaled(part) @ axes - origin, rows)
        metric = np.eye(points.shape[1], dtype=np.float32)
        return cls(scaled, pool, axes, origin, rows, points, _walk(points), metric)

    @property
    def sample(self) -> Indices:
        """Enough of the pool to stand for it."""
        return self.pool[:SAMPLE_SIZE]

    def including(self, rows: Indices) -> Self:
        """Add rows from outside the pool. Each walks as the nearest one inside does."""
        if not (new := np.setdiff1d(rows, self.rows)).size:
            return self
        points = distances.in_chunks(lambda part: self.scaled(part) @ self.axes - self.origin, new)
        guides = pairwise_distances_argmin(points @ self.metric, self.at(self.pool) @ self.metric)
        walks = self.walks[self.rows.searchsorted(self.pool[guides])]
        order = np.r_[self.rows, new].argsort()
        points, walks = np.r_[self.points, points][order], np.r_[self.walks, walks][order]
        return replace(self, rows=np.r_[self.rows, new][order], points=points, walks=walks)

    def whitened(self, gaps: Matrix, shrinkage: float = 0) -> Self:
        """Measure distances against the spread within classes, of which ``gaps`` are a sample.

        ``shrinkage`` times their mean spread is added to that in each direction.
        """
        if not gaps.any():
            return self
        spreads, axes = np.linalg.eigh((gaps.T @ gaps).astype(np.float64))
        doubt = max(shrinkage, 0.1) + 2 * len(spreads) / len(gaps)
        metric = (axes / np.sqrt(np.maximum(spreads, 0) + doubt * spreads.mean())).astype("f4")
        size = np.sqrt((self.at(self.sample) @ metric).var(axis=0).sum())
        return replace(self, metric=metric / size)

    def whitened_within(self, rows: Indices, beliefs: Matrix, shrinkage: float = 0) -> Self:
        """Whiten by the spread of some rows round the means of their likeliest classes."""
        points = self.at(rows)
        means = beliefs.T @ points / (beliefs.sum(axis=0)[:, None] + 1e-9)
        return self.whitened(points - means[beliefs.argmax(axis=1)], shrinkage)

    def rewalked(self) -> Self:
        """Find the neighbours again, under the present metric, unless the rows are very many."""
        if len(self.rows) > 2 * SAMPLE_SIZE:
            return self
        return replace(self, walks=_walk(self.points @ self.metric))

    def at(self, rows: Indices) -> Matrix:
        """Return some rows' points, before the metric."""
        return self.points[self.rows.searchsorted(rows)]

    def coordinates(self, rows: Indices) -> Matrix:
        """Return coordinates whose distances go with the kernel, for clustering."""
        return np.hstack([0.7 * self.at(rows) @ self.metric, self._walks(rows)])

    def kernel(self, rows: Indices, others: Indices) -> Matrix:
        """Return the likeness of each of ``rows`` to each of ``others``, which is at most one."""
        first, second = self.at(rows) @ self.metric, self.at(others) @ self.metric
        likeness = distances.gaussian_kernel(first, second, _SHARPNESS / 2)
        likeness += self._walks(rows) @ self._walks(others).T
        likeness /= 2
        return likeness

    def _walks(self, rows: Indices) -> Matrix:
        return self.walks[self.rows.searchsorted(rows)]


def _walk(points: Matrix) -> Matrix:
    """Return unit vectors whose products say how much the points' random walks overlap.

    They are the neighbour graph's leading eigenvectors, found by subspace iteration, and each
    weighted by the time that a walk spends in it. Copies of a point count once.
    """
    originals, copies = np.unique(distances.first_copies(points.round(4)), return_inverse=True)
    distinct, n = points[originals], len(originals)
    count = min(_N_NEIGHBOURS, n // 10 + 1) if n <= 2 * SAMPLE_SIZE else 7
    neighbours = distances.neighbours_within(
        distances.bend(distinct, distances.flat_range(distinct)), 1 + count
    )
    graph = adjacency(np.c_[np.arange(n).repeat(neighbours.shape[1]), neighbours.ravel()], n)
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    step = scale @ graph @ scale
    # A larger graph takes longer to cross, and shows finer detail.
    reach = max(1.0, n / SAMPLE_SIZE) ** 0.25
    rank = min(round(_N_WALKS * reach), n // 3 + 1)
    vectors = np.random.default_rng(0).standard_normal((n, rank), np.float32)
    for _ in range(round(2 * reach)):
        for _ in range(round(6 * reach)):
            vectors = step @ vectors
        sizes, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        vectors = vectors @ (axes / np.sqrt(np.maximum(sizes, 1e-7 * sizes[-1]))).astype("f4")
    values, axes = np.linalg.eigh(vectors.T @ (step @ vectors))
    walks = vectors @ (axes / (1 - _STAY ** (1 / reach) * np.minimum(values, 1)) ** reach**-0.5)
    return (walks / (np.linalg.norm(walks, axis=1, keepdims=True) + 1e-9))[copies]
