"""Choose a clusterer's settings by how well its clusters bear out held-out pairs."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from sulearn.arrays import Indices, Matrix
from sulearn.supervision import Supervision

Setting = TypeVar("Setting")


def choose_setting(
    settings: Sequence[Setting],
    cluster: Callable[[Supervision], Iterable[Indices]],
    known: Supervision,
    n_folds: int,
    seed: int,
) -> Setting:
    """Return the first setting whose clusters best bear out the pairs that they did not see.

    ``cluster`` is given the supervision without one fold's pairs. For each setting, it returns
    every row's cluster, judged by its columns alone.
    """
    folds, gains = known.folds(n_folds, np.random.default_rng(seed)), np.zeros(len(settings))
    for fold in np.unique(folds):
        shown, hidden = among(known, folds != fold), among(known, folds == fold)
        gains += [_gain(clusters, hidden) for clusters in cluster(shown)]
    return settings[int(gains.argmax())]


def among(known: Supervision, rows: np.ndarray) -> Supervision:
    """Keep only the pairs within the rows that a mask picks, and turn groups into chains."""
    same, different = (pairs[rows[pairs].all(axis=1)] for pairs in (known.links(), known.different))
    return known.replace(same=same, different=different, groups=None)


def _gain(clusters: Indices, known: Supervision) -> float:
    """Count the answers that the clusters bear out, less those that chance would."""
    pairs, same = known.answers()
    chance = np.square(np.bincount(clusters[known.sample]) / len(known.sample)).sum()
    together = clusters[pairs[:, 0]] == clusters[pairs[:, 1]]
    return float(np.where(same, 1, -1) @ (together - chance))


def quick_clusters(rows: Matrix, n_clusters: int, seed: int) -> Indices:
    """Run a cheap k-means, for a start or for one of many candidates, which may well be poor."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(n_clusters, n_init=2, random_state=seed).fit_predict(rows)
