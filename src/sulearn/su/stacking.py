"""Put pairs and unlabeled rows into the ``X, y`` form that scikit-learn's tools pass around."""

from typing import Any

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Indices
from sulearn.features.frames import as_frame
from sulearn.pair_numbers import UNLABELED


def stack_su(pairs: Any, unlabeled: Features) -> tuple[Features, Indices]:
    """Stack similar pairs and unlabeled points into one table.

    Parameters
    ----------
    pairs : array of shape (n_pairs, 2, n_features), or a tuple of two tables
        Pairs known to share a class. In a tuple ``(first, second)``, row i of one table is the
        partner of row i of the other; the tables may be arrays, data frames or sparse matrices.
    unlabeled : table of shape (n_unlabeled, n_features)

    Returns
    -------
    X : table of shape (2 * n_pairs + n_unlabeled, n_features)
        First members, second members, then unlabeled rows. Data frames give a pandas frame, with
        columns matched by name, and any sparse table gives a CSR matrix.
    y : array of shape (2 * n_pairs + n_unlabeled,)
        Each row's pair number, or -1 if it is unlabeled.
    """
    tables = [_as_table(table) for table in (*_two_tables(pairs), unlabeled)]
    n_first, n_second, n_unlabeled = (table.shape[0] for table in tables)
    if n_first != n_second:
        raise ValueError(
            f"The pairs' two tables have {n_first} and {n_second} rows; each row needs a partner."
        )
    if not n_first:
        raise ValueError("There are no pairs; SU learning needs pairs and unlabeled rows.")
    if not n_unlabeled:
        raise ValueError("There are no unlabeled rows; SU learning needs them as well as pairs.")
    shapes = [table.shape for table in tables]
    if any(len(shape) != 2 or shape[1:] != shapes[0][1:] for shape in shapes):
        raise ValueError(
            "The first members, second members and unlabeled rows must be two-dimensional tables "
            f"with the same number of columns, but their shapes are {shapes}."
        )
    numbers = np.arange(n_first)
    return _concatenate(tables), np.concatenate([numbers, numbers, np.full(n_unlabeled, UNLABELED)])


def _two_tables(pairs: Any) -> tuple[Features, Features]:
    if isinstance(pairs, tuple) and len(pairs) == 2:
        return pairs
    # A list of two frames or sparse matrices cannot be mistaken for two pairs.
    if isinstance(pairs, list) and len(pairs) == 2 and all(map(_keeps_its_type, pairs)):
        return pairs[0], pairs[1]
    stacked = np.asarray(pairs)
    if not stacked.size:
        return stacked, stacked
    if stacked.ndim != 3 or stacked.shape[1] != 2:
        raise ValueError(
            f"pairs has shape {stacked.shape}; pass an array of shape (n_pairs, 2, n_features), "
            "or a tuple of two tables, (first, second)."
        )
    return stacked[:, 0], stacked[:, 1]


def _keeps_its_type(table: Features) -> bool:
    return sparse.issparse(table) or as_frame(table) is not None


def _as_table(table: Features) -> Features:
    if (frame := as_frame(table)) is not None:
        return frame
    return table if sparse.issparse(table) else np.atleast_1d(table)


def _concatenate(tables: list[Features]) -> Features:
    if any(map(sparse.issparse, tables)):
        return sparse.vstack([sparse.csr_array(table) for table in tables], format="csr")
    frames = [table for table in tables if as_frame(table) is not None]
    if not frames:
        return np.concatenate(tables)

    import pandas as pd

    columns = frames[0].columns
    for frame in frames:
        if unshared := set(columns) ^ set(frame.columns):
            names = sorted(map(str, unshared))
            raise ValueError(f"The tables must have the same columns, but only some have {names}.")
    return pd.concat([pd.DataFrame(table, columns=columns) for table in tables], ignore_index=True)
