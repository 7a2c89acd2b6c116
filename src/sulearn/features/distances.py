"""Distances between rows, dense or sparse, and the rows that are nearest or equal."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Indices, Matrix, Vector

_CHUNK_ROWS, _MOST_EXACT = 512, 10_000
_CURVE = 2.0  # over the effective number of dimensions: the radius² under which space stays flat


def in_chunks(function: Callable[[np.ndarray], Matrix], rows: np.ndarray) -> Matrix:
    """Apply a function to a few rows at a time, so that what it builds on the way stays small."""
    parts = np.array_split(rows, 1 + len(rows) // (4 * _CHUNK_ROWS))
    return np.concatenate([function(part).astype(np.float32, copy=False) for part in parts])


def squared_norms(rows: Features) -> Vector:
    if sparse.issparse(rows):
        return rows.multiply(rows).sum(axis=1)
    return np.einsum("ij,ij->i", rows, rows)


def squared_distances(rows: Features, others: Features) -> Matrix:
    """Return the dense array of shape (n_rows, n_others)."""
    products = rows @ others.T
    distances = products.toarray() if sparse.issparse(products) else products
    distances *= -2
    distances += squared_norms(rows)[:, None]
    distances += squared_norms(others)
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(rows: Matrix, others: Matrix, gamma: float) -> Matrix:
    """Return exp(-gamma d²). The norms ride in one product, which spares passes over its result."""
    left = np.column_stack([rows, squared_norms(rows), np.ones_like(rows[:, 0])])
    right = np.column_stack([-2 * others, np.ones_like(others[:, 0]), squared_norms(others)])
    exponents = left @ (-gamma * right.T)
    return np.exp(exponents, out=exponents)


def nearest(rows: Matrix, others: Matrix, count: int) -> Indices:
    """Return the positions of each row's ``count`` nearest others, in no order."""
    rows, others = rows.astype(np.float32, copy=False), others.astype(np.float32, copy=False)
    count, parts = min(count, len(others)), np.array_split(rows, 1 + len(rows) // _CHUNK_ROWS)
    ranked = (squared_distances(part, others).argpartition(count - 1) for part in parts)
    return np.concatenate([order[:, :count].copy() for order in ranked])


def neighbours_within(points: Matrix, count: int) -> Indices:
    """Return each point's nearest, itself among them: exactly for few, else by a search graph."""
    if len(points) <= _MOST_EXACT:
        return nearest(points, points, count)
    from usearch.index import Index

    index = Index(
        ndim=points.shape[1], metric="l2sq", dtype="f32", expansion_add=32, expansion_search=24
    )
    index.add(np.arange(len(points)), points, threads=1)  # more would make the result vary
    return index.search(points, count, threads=1).keys.astype(np.intp)


def bend(points: Matrix, flat: float) -> Matrix:
    """Draw centered points towards the unit sphere, the more so beyond a squared length ``flat``.

    In many dimensions a row's length is mostly noise, and short rows would be everyone's nearest.
    """
    return points / np.sqrt(squared_norms(points) + np.float32(flat))[:, None]


def flat_range(points: Matrix) -> float:
    """Return ``bend``'s squared length, for uncorrelated columns with a total variance of one."""
    return float(_CURVE * np.square(points.var(axis=0)).sum())


def first_copies(rows: Features) -> Indices:
    """Return, for each row, the position of the first row that equals it."""
    direction = np.random.default_rng(0).standard_normal(rows.shape[1])
    # BLAS may round equal rows differently, depending on where they stand; einsum does not.
    keys = rows @ direction if sparse.issparse(rows) else np.einsum("ij,j->i", rows, direction)
    _, first, value = np.unique(keys, return_index=True, return_inverse=True)
    return first[value]
