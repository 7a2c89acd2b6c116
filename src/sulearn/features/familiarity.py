"""Tell how unlike an item is to all those that a model learned from, without keeping them.

The nearest neighbour would tell, but it is someone's record. So the items are microaggregated: each
few neighbours are replaced by their mean. An item is unfamiliar if it is further from every mean
than nearly all held-out items were.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Matrix, Vector
from sulearn.features.distances import first_copies, in_chunks, squared_distances
from sulearn.features.embedded import Embedded
from sulearn.features.encoding import Encoding
from sulearn.features.scaling import FeatureScaling

FALSE_ALARMS = 0.05  # at most, among items from the same source

_FEWEST_ROWS, _MOST_ROWS, _GROUP_SIZE = 20, 2500, 4
_FOLDS, _CONFIDENCE = 10, 0.9
_TOO_NEAR = 0.1  # a mean to a row, as a share of the squared distance to that row's nearest other


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Means of the scaled items. ``tabular.model_file`` has the formula.

    Attributes
    ----------
    centres : array of shape (n_centres, n_features), sparse if the items were
    directions : array of shape (n_centres, n_directions, n_features)
        Those in which distance counts less. Only a model of format 3 has any.
    reach : the squared distance from each centre within which an item is familiar
    """

    scaling: FeatureScaling
    centres: Features
    directions: Matrix
    reach: Vector

    @classmethod
    def fit(cls, X: Features, scaling: FeatureScaling, encoder: Encoding | None = None) -> Self:
        """Describe a sample of the rows. With too few to describe, all items are familiar."""
        from scipy.stats import binom

        scaling = _without_topics(scaling, encoder) if encoder else scaling
        X = X[np.random.default_rng(0).permutation(X.shape[0])[:_MOST_ROWS]]
        # Copies count as one, or a mean could be nothing but one record.
        rows = scaling.transform(X).astype(np.float32)
        distinct, originals = np.unique(first_copies(rows), return_inverse=True)
        rows, n_rows = rows[distinct], len(distinct)
        between, folds = squared_distances(rows, rows), np.arange(n_rows) % _FOLDS
        apart = between.min(axis=1, where=~np.eye(n_rows, dtype=bool), initial=np.inf)
        *partial, centres = (_average(between, apart, folds != k) @ rows for k in range(_FOLDS + 1))
        if n_rows < _FEWEST_ROWS or not all(means.shape[0] for means in (*partial, centres)):
            return cls(scaling, rows[:0], np.empty((0, 0, X.shape[1])), np.empty(0))
        held_out = [
            squared_distances(rows[folds == k], means).min(axis=1)
            for k, means in enumerate(partial)
        ]
        distances = np.sort(np.concatenate(held_out))
        n_beyond = int(binom.ppf(1 - _CONFIDENCE, n_rows, FALSE_ALARMS))
        # Among few rows, even the furthest may be nearer than one new item in twenty.
        reach = distances[-n_beyond] if n_beyond else distances[-1] * (1 + 10 / n_rows)
        # A record that is common is familiar, however far out it lies.
        own = squared_distances(rows, centres).min(axis=1)[originals]
        reach = max(reach, np.quantile(own, 1 - FALSE_ALARMS / 2), 1e-3) * 1.001
        reaches = np.full(centres.shape[0], reach)
        return cls(scaling, centres, np.empty((len(reaches), 0, X.shape[1])), reaches)

    def unfamiliarity(self, X: Features) -> Vector:
        """Return each finite, unscaled row's distance, which is above 1 if it is unfamiliar."""
        if not len(self.reach):
            return np.zeros(X.shape[0])
        return np.sqrt(in_chunks(lambda part: self._distances(X[part]), np.arange(X.shape[0])))

    def _distances(self, X: Features) -> Vector:
        rows = self.scaling.transform(X)
        if sparse.issparse(rows) != sparse.issparse(self.centres):
            rows = rows + self.scaling.origin * (1 if sparse.issparse(rows) else -1)
        distances = squared_distances(rows := rows.astype(np.float32), self.centres)
        for directions in self.directions.swapaxes(0, 1):
            distances -= (rows @ directions.T - np.vecdot(self.centres, directions)) ** 2
        distances /= self.reach.astype(np.float32)
        return distances.min(axis=1).clip(0)


def _without_topics(scaling: FeatureScaling, encoder: Encoding) -> FeatureScaling:
    """A strange text is a little in every topic, which would put it in the middle of the others."""
    gain = scaling.gain.copy()
    for column, block in zip(encoder.columns_, encoder.slices_.values(), strict=True):
        if isinstance(column, Embedded):
            gain[block][len(column.mean) :] = 0
    return replace(scaling, gain=gain)


def _average(between: Matrix, apart: Vector, usable: np.ndarray) -> sparse.csr_array:
    """Return the map from rows to means. Each usable row in turn takes its nearest free ones."""
    taken, groups = np.where(usable, 0, np.inf), []
    for _ in range(usable.sum() // _GROUP_SIZE):
        group = np.argpartition(between[taken.argmin()] + taken, _GROUP_SIZE - 1)[:_GROUP_SIZE]
        taken[group], spans = np.inf, between[group].mean(axis=0)
        # A mean can land on a row by chance, above all among whole numbers.
        if (spans - spans[group].mean() / 2 > _TOO_NEAR * apart).all():
            groups.append(group.tolist())
    members = np.array(groups, int).ravel()
    places = np.arange(len(members)) // _GROUP_SIZE, members
    weights = np.full(len(members), 1 / _GROUP_SIZE, np.float32)
    return sparse.csr_array((weights, places), (len(groups), len(usable)))
