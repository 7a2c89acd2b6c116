"""The features that the score is linear in.

They come in blocks, each with a total variance of about one: the columns' principal components,
the columns themselves, a smooth curve for each numeric column, and one block for each Gaussian
kernel (Nyström features). Within a block or a curve they are uncorrelated, the columns aside.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag, eigh
from sklearn.utils.extmath import randomized_svd

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.distances import first_copies, nearest, squared_distances
from sulearn.pair_likelihood.model import PairModel, bump

COMPONENTS, COLUMNS, CURVES, WIDE_KERNEL, NARROW_KERNEL, CLUSTERS = range(6)
NO_COLUMN = -1

# Where a table has more columns than one of these limits, those of most variance are taken.
_MAX_LINEAR_COLUMNS = 10_000
_MAX_OWN_WEIGHTS = 500
_MAX_CURVES = 100

_N_COMPONENTS = 150  # and twice as many with embeddings
_USUAL_BREADTH = 5.0  # the square root of a usual table's effective number of components
_KNOTS = np.linspace(-2.0, 2.0, 5)
_FEATURES_PER_CURVE = 3
_GAMMAS = np.array([1.0, 8.0])  # over the mean squared distance between rows
_LANDMARKS = (200, 1000)  # the fewest and the most; between them, one for this many rows:
_ROWS_PER_KERNEL_CENTRE = 15
_ROWS_PER_LANDMARK = 5
_N_NEIGHBOURS, _N_DIFFUSIONS, _N_CLUSTER_FEATURES = 7, 16, 40
_MAX_NEIGHBOUR_ROWS = 3000
_CHUNK_ROWS = 1024


class Basis:
    """A feature map, learned from rows without regard to which are paired.

    Parameters
    ----------
    rows : array or CSR array of shape (n_rows, n_columns)
        Scaled, and not all equal.
    linear : bool
        Leave out the curves and the kernels. Sparse rows need this.
    rng : Generator
    embedded : bool array of shape (n_columns,), optional
        The columns that mean nothing alone, being part of a text's or a list's vector.

    Attributes
    ----------
    blocks, columns : arrays of shape (n_features,)
        Each feature's block, and the one column that it depends on or else ``NO_COLUMN``.
    """

    def __init__(
        self,
        rows: Features,
        linear: bool,
        rng: np.random.Generator,
        embedded: np.ndarray | None = None,
    ) -> None:
        variances = column_variances(rows)
        self._n_columns = rows.shape[1]

        self._kept = widest_columns(variances)
        places = (
            np.flatnonzero(~embedded[self._kept])
            if embedded is not None
            else np.arange(len(self._kept))
        )
        limit = _N_COMPONENTS * (1 if len(places) == len(self._kept) else 2)
        components = principal_axes(rows[:, self._kept], limit, rng)
        # Among many equal components each is faint, and a clear class needs larger weights.
        spectrum = (rows[:, self._kept] @ components).var(axis=0)
        components *= max(1, spectrum.sum() / np.linalg.norm(spectrum) / _USUAL_BREADTH)
        own = self._kept[places[:_MAX_OWN_WEIGHTS]]
        own_map = (self._kept[:, None] == own) / np.sqrt(variances[own].sum())
        self._linear_map = np.hstack([components, own_map])
        labels = [(COMPONENTS, NO_COLUMN)] * components.shape[1] + [(COLUMNS, j) for j in own]

        numeric = [] if linear else [j for j in own if _can_curve(rows[:, j])]
        self._curved = np.array(numeric[:_MAX_CURVES], dtype=int)
        curves = [_principal(bump(rows[:, [j]], _KNOTS), _FEATURES_PER_CURVE) for j in self._curved]
        self._curve_map = block_diag(np.empty((0, 0)), *curves) / np.sqrt(max(len(own), 1))
        for j, curve in zip(self._curved, curves, strict=True):
            labels += [(CURVES, j)] * curve.shape[1]

        self._gammas, self._landmarks = np.empty(0), np.empty((0, self._n_columns))
        self._kernel_maps = []
        if not linear:
            self._gammas = _GAMMAS / (2 * variances.sum())
            count = int(np.clip(len(rows) // _ROWS_PER_KERNEL_CENTRE, *_LANDMARKS))
            self._landmarks = landmarks_among(rows, count, rng)
            self._kernel_maps = [_nystroem(rows, self._landmarks, gamma) for gamma in self._gammas]
        for block, kernel_map in enumerate(self._kernel_maps, start=WIDE_KERNEL):
            labels += [(block, NO_COLUMN)] * kernel_map.shape[1]

        plain = self._uncentered(rows)
        self._mean = plain.mean(axis=0, dtype=np.float64)
        self._cluster_map = np.zeros(
            (len(labels), 0 if linear else _N_CLUSTER_FEATURES), np.float32
        )
        if not linear:
            used = np.flatnonzero([column == NO_COLUMN for _, column in labels])
            some = rng.permutation(len(rows))[:_MAX_NEIGHBOUR_ROWS]
            smoothest = _smoothest(rows[some], (plain - self._mean)[some][:, used])
            self._cluster_map = self._cluster_map[:, : smoothest.shape[1]]
            self._cluster_map[used] = smoothest
        labels += [(CLUSTERS, NO_COLUMN)] * self._cluster_map.shape[1]
        self.blocks, self.columns = np.array(labels).T

    def transform(self, rows: Features) -> Matrix:
        """Return the centered features, in single precision."""
        features = self._uncentered(rows)
        features -= self._mean
        return np.hstack([features, features @ self._cluster_map])

    def _uncentered(self, rows: Features) -> Matrix:
        linear = rows[:, self._kept] @ self._linear_map
        return np.hstack([linear, self._nonlinear(rows)], dtype=np.float32)

    def _nonlinear(self, rows: Features) -> Matrix:
        """Return the uncentered features of the curves and kernels, in single precision."""
        n_features = sum(part.shape[1] for part in (self._curve_map, *self._kernel_maps))
        features = np.empty((rows.shape[0], n_features), dtype=np.float32)
        if not n_features:
            return features
        knots, curve_map, landmarks, gammas, *kernel_maps = (
            array.astype(np.float32)
            for array in (
                _KNOTS,
                self._curve_map,
                self._landmarks,
                self._gammas,
                *self._kernel_maps,
            )
        )
        for start in range(0, len(rows), _CHUNK_ROWS):
            chunk = rows[start : start + _CHUNK_ROWS].astype(np.float32)
            parts = [bump(chunk[:, self._curved, None], knots).reshape(len(chunk), -1) @ curve_map]
            distances = squared_distances(chunk, landmarks)
            for gamma, kernel_map in zip(gammas, kernel_maps, strict=True):
                parts.append(np.exp(-gamma * distances) @ kernel_map)
            np.concatenate(parts, axis=1, out=features[start : start + _CHUNK_ROWS])
        return features

    def to_model(
        self, scaling: FeatureScaling, origin: Vector, weights: Matrix, bias: Vector
    ) -> PairModel:
        """Write the scores ``weights @ transform(scaled rows - origin).T + bias`` for raw rows.

        ``weights`` has a row for each class.
        """
        weights, bias = (weights[1:] - weights[0]).T, bias[1:] - bias[0]
        blocks = self.blocks[self.blocks != CLUSTERS]
        weights = weights[: len(blocks)] + self._cluster_map @ weights[len(blocks) :].astype(float)
        coef = np.zeros((self._n_columns, len(bias)))
        coef[self._kept] = self._linear_map @ weights[: self._linear_map.shape[1]]
        knots = _KNOTS.copy() if self._curved.size else np.empty(0)
        bump_coef = np.zeros((len(knots), *coef.shape))
        bump_weights = self._curve_map @ weights[blocks == CURVES]
        bump_weights = bump_weights.reshape(len(self._curved), len(knots), len(bias))
        bump_coef[:, self._curved] = bump_weights.swapaxes(0, 1)
        dual_coef = np.empty((len(self._gammas), len(self._landmarks), len(bias)))
        for k, kernel_map in enumerate(self._kernel_maps):
            dual_coef[k] = kernel_map @ weights[blocks == WIDE_KERNEL + k]
        intercept = bias - self._mean @ weights - origin @ coef
        return PairModel(
            scaling, intercept, coef, knots, bump_coef, self._landmarks, self._gammas, dual_coef
        )


def column_variances(rows: Features) -> Vector:
    """Return the variances of scaled columns, with rounding error set to zero."""
    variances = (rows * rows).mean(axis=0) - rows.mean(axis=0) ** 2
    return np.where(variances > 1e-9, variances, 0.0)


def widest_columns(variances: Vector) -> Indices:
    """Return the columns that vary, those of most variance first, up to the limit."""
    order = np.argsort(-variances.round(9), kind="stable")
    return order[: min(np.count_nonzero(variances), _MAX_LINEAR_COLUMNS)]


def _principal(features: Matrix, limit: int) -> Matrix:
    """Return the map to the leading principal components, scaled to a total variance of one."""
    centered = features - features.mean(axis=0)
    variances, axes = np.linalg.eigh(centered.T @ centered / len(centered))
    count = min(limit, np.count_nonzero(variances > max(1e-6 * variances[-1], 1e-12)))
    return axes[:, ::-1][:, :count] / np.sqrt(variances.sum())


def principal_axes(rows: Features, limit: int, rng: np.random.Generator) -> Matrix:
    """Return the map to at most ``limit`` principal components, the largest first."""
    if rows.shape[1] <= 2 * limit and not sparse.issparse(rows):
        return _principal(rows, limit)
    rank = min(limit, *rows.shape)
    span = randomized_svd(rows, rank, n_iter=2, random_state=rng.integers(2**31))[2].T
    return span @ _principal(rows @ span, rank)


def _can_curve(column: Vector) -> bool:
    """Whether a column has enough values, and enough spread among the knots, for a curve."""
    return column.var() > 0.25 and len(np.unique(column)) >= len(_KNOTS)


def landmarks_among(rows: Matrix, count: int, rng: np.random.Generator) -> Matrix:
    """Return points among the rows that are no one's: means of neighbours, moved at random."""
    some = rows[rng.permutation(len(rows))[: max(_MAX_NEIGHBOUR_ROWS, 5 * count)]]
    distinct = some[np.unique(first_copies(some))]
    neighbours = distinct[nearest(distinct[:count], distinct, _ROWS_PER_LANDMARK)]
    # Where the neighbours agree, as in a category, the mean alone would give their value away.
    spread = (neighbours.std(axis=1) + 0.2 * rows.std(axis=0)) / np.sqrt(_ROWS_PER_LANDMARK)
    return rng.normal(neighbours.mean(axis=1), spread)


def _smoothest(rows: Matrix, features: Matrix) -> Matrix:
    """Return the map to the mixtures of centered ``features`` that change least between neighbours.

    They stand in for the neighbour graph's eigenvectors, which would need the rows to predict.
    """
    neighbours = nearest(rows, rows, 1 + _N_NEIGHBOURS)  # with the row itself, which adds nothing
    gaps = (features - features[neighbour] for neighbour in neighbours.T)
    roughness = np.sum([gap.T @ gap for gap in gaps], axis=0) / (2 * (neighbours.size - len(rows)))
    ridge = 1e-4 * np.eye(len(roughness))
    spread = features.T @ features / len(features)
    kept, axes = eigh(spread - roughness, spread + ridge)
    weights = np.maximum(kept[-_N_CLUSTER_FEATURES:], 0.01) ** (_N_DIFFUSIONS / 2)
    return axes[:, -_N_CLUSTER_FEATURES:] * weights / np.linalg.norm(weights)


def _nystroem(rows: Matrix, landmarks: Matrix, gamma: float) -> Matrix:
    """Return the map from kernel values at the landmarks to the kernel's principal components."""
    values, vectors = np.linalg.eigh(np.exp(-gamma * squared_distances(landmarks, landmarks)))
    stable = values > 1e-6 * values[-1]
    whitening = vectors[:, stable] / np.sqrt(values[stable])
    features = np.exp(-gamma * squared_distances(rows, landmarks)) @ whitening
    return whitening @ _principal(features, (len(landmarks) + 1) // 2)
