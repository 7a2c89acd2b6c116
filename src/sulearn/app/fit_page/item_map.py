"""Place items so that those alike in the columns that matter lie close together."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from sulearn.arrays import Indices, Matrix, Vector

_MOST_ITEMS, _FEWEST_A_CLASS = 800, 8
_N_AXES = 40
_LONGEST = 18  # characters of a name
_FLAT_ENOUGH = 0.7  # the share of the spread that two straight axes must hold
_FEWEST_TO_UNFOLD = 50
_LETTER, _LINE = 15 / 600, 28 / 440  # as shares of the map, in the larger type that phones get
_PULL_OF_CLASSES = 0.8  # against the columns' spread


def choose_items(classes: Indices, rng: np.random.Generator) -> Indices:
    """Return a random sample of the items, topped up so that rare classes show."""
    order = rng.permutation(len(classes))
    rank_in_class = pd.Series(order).groupby(classes[order]).cumcount().to_numpy()
    return order[(np.arange(len(order)) < _MOST_ITEMS) | (rank_in_class < _FEWEST_A_CLASS)]


def weigh(features: Matrix, columns: np.ndarray, importances: dict[str, float]) -> Matrix:
    """Scale each column's features, named by ``columns``, so that their variance is its weight."""
    low, high = np.quantile(features, [0.005, 0.995], axis=0)
    points = features.clip(low, high)
    points -= points.mean(axis=0)
    variances = pd.Series(points.var(axis=0)).groupby(columns).transform("sum").to_numpy()
    weights = np.array([importances[name] for name in columns])
    return points * np.sqrt(weights / np.where(variances > 0, variances, 1))


def lay_out(points: Matrix, probabilities: Matrix | None) -> Matrix:
    """Return two coordinates between 0 and 1: principal axes, or t-SNE if those hide too much.

    t-SNE is also given the ``probabilities``, or it would scatter text by its wording alone.
    """
    if not points.any():
        return np.full((len(points), 2), 0.5)
    points = np.column_stack([points, np.zeros(len(points))])  # one feature still gives two axes
    axes = PCA(min(_N_AXES, *points.shape), random_state=0)
    places = axes.fit_transform(points)
    if axes.explained_variance_ratio_[:2].sum() < _FLAT_ENOUGH and len(points) >= _FEWEST_TO_UNFOLD:
        if probabilities is not None:
            pull = _PULL_OF_CLASSES * np.sqrt(axes.explained_variance_.sum())
            places = np.column_stack([places, pull * probabilities])
        places = TSNE(max_iter=500, angle=0.7, random_state=0).fit_transform(places)
    places = places[:, :2] - places[:, :2].min(axis=0)
    places /= places.max(axis=0).clip(1e-9 * places.max())
    # Without a little scatter, items with equal values would hide each other.
    return (places + np.random.default_rng(0).uniform(0, 0.015, places.shape)) / 1.015


def place_names(places: Matrix, classes: Indices, names: list[str]) -> list[tuple[str, Vector]]:
    """Put each class's name amid its dots or near them. A smaller class's gives way."""
    placed: dict[int, Vector] = {}
    names = [name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…" for name in names]
    halves = [np.array([len(name) * _LETTER, _LINE]) / 2 for name in names]
    for k in pd.Series(classes).value_counts().index:
        own = places[classes == k]  # the mean of two islands would be in the sea
        middle = own[(cdist(own, own) < 0.1).sum(axis=1).argmax()]
        for line in (0, -1, 1, -2, 2):
            at = np.clip(middle + np.array([0, line * _LINE]), halves[k], 1 - halves[k])
            if all(any(abs(at - placed[j]) > 0.99 * (halves[k] + halves[j])) for j in placed):
                placed[k] = at
                break
    return [(names[k], at) for k, at in placed.items()]
