"""Models of some rows' classes. Each scores a row as if it had not seen that row's belief."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.features import distances
from sulearn.pair_likelihood.basis import NO_COLUMN, Basis, landmarks_among
from sulearn.pair_likelihood.clusters import POWER
from sulearn.pair_likelihood.forest import grow_forest
from sulearn.pair_likelihood.model import NearScores, OutsideScores, log_score
from sulearn.pair_likelihood.ridge import Ridge, Spreader, whitening
from sulearn.pair_likelihood.task import Items, Task

_N_TREES, _MOST_TREE_CLASSES, _MOST_TREE_COLUMNS = 64, 64, 300
_MANY_AXES = 60
_FEWEST_CENTRES, _MOST_CENTRES = 200, 2400
_REACH = 50  # a kernel falls to 1/e at about this centre


class Line(NamedTuple):
    """The scores ``additive features @ weights + bias``."""

    weights: Matrix
    bias: Vector


class Learned(NamedTuple):
    """Each row's left-out log-scores, and how to make a model's part that gives such scores."""

    left_out: Matrix
    part: Callable[[], Any]


class Learners:
    """``origin`` is what the scaled rows lack, so that sparse ones stay sparse."""

    def __init__(self, items: Items, rows: Indices, beliefs: Matrix) -> None:
        self._items, self._rows, self._beliefs = items, rows, beliefs.astype(np.float32)
        self._rng, is_sparse = items.generator("learners"), sparse.issparse(items.take(rows[:1]))
        self.origin = items.scaling.origin * is_sparse
        is_small = beliefs.shape[1] <= _MOST_TREE_CLASSES and len(self.origin) <= _MOST_TREE_COLUMNS
        self.suits_trees = is_small and not is_sparse

    def suited_to(self, task: Task) -> dict[str, Callable[[], Learned]]:
        """Return the learners by name. Of two that do equally well, the first is kept."""
        suited: dict[str, Any] = {"line": partial(self.additive, task.basis)}
        if not task.linear:
            suited |= {"class kernel": self.class_kernel, "neighbours": self.neighbours}
        if self.suits_trees and not task.linear:
            suited["curves"] = partial(self.additive, task.basis, curved=True)
            suited |= {"relevant kernel": self.relevant_kernel, "trees": self.trees}
        return suited | {
            f"learners[{k}]": partial(self.outside, e) for k, e in enumerate(task.learners)
        }

    @cached_property
    def _relevance(self) -> Vector:
        """A factor for each column, by the use that a few trees make of it."""
        some = self._rng.permutation(len(self._rows))[:_MOST_CENTRES]
        rows, beliefs = self._items.scaled(self._rows[some]), self._beliefs[some]
        return (grow_forest(rows, beliefs, 12, self._rng)[2].astype(np.float32) + 1e-6) ** 0.75

    def additive(self, basis: Basis, curved: bool = False) -> Learned:
        """Penalised discriminant analysis: a line, or a curve for each column that matters."""
        columns, beliefs = basis.columns[: basis.n_additive], self._beliefs
        is_straight = basis.blocks[: basis.n_additive] != "curves"
        scales = self._relevance[columns] * (columns != NO_COLUMN) if curved else is_straight
        ridge = Ridge(
            distances.in_chunks(
                lambda part: basis.additive(self._items.scaled(part)) * scales, self._rows
            )
        )
        (weights, left_out), shares = ridge.fit(beliefs), beliefs.mean(axis=0) + 1e-6
        slopes, bias = _discriminant(scores := left_out - shares, beliefs, shares)
        line = Line((scales * weights.T).T @ slopes, bias - ridge.mean @ weights @ slopes)
        # The discriminant must not see a row's own belief either.
        for is_held in np.arange(len(scores)) % 10 == np.arange(10)[:, None]:
            slopes, bias = _discriminant(scores[~is_held], beliefs[~is_held], shares)
            left_out[is_held] = scores[is_held] @ slopes + bias
        return Learned(left_out, lambda: line)

    def trees(self) -> Learned:
        rows = self._items.scaled(self._rows)
        forest, votes, _ = grow_forest(rows, self._beliefs, _N_TREES, self._rng)
        return Learned(log_score(votes), lambda: forest)

    def relevant_kernel(self) -> Learned:
        """A Gaussian kernel on the columns that matter."""
        kept = np.argsort(-self._relevance, kind="stable")[:_MANY_AXES]
        return self._kernel(np.diag(self._relevance)[:, kept], _MOST_CENTRES // 3)

    def class_kernel(self, most_centres: int = _MOST_CENTRES // 2) -> Learned:
        """A Gaussian kernel in the classes' own metric."""
        geometry = self._items.geometry.including(self._rows)
        # Among many dimensions, whitening in full would let the faint ones outvote the rest.
        shrinkage = (len(geometry.metric) / _MANY_AXES) ** 2
        metric = geometry.whitened_within(self._rows, self._beliefs, shrinkage).metric
        return self._kernel(geometry.axes @ metric, most_centres)

    def neighbours(self) -> Learned:
        """Spread the beliefs along the graph of neighbours, and teach that to a kernel."""
        geometry, beliefs = self._items.geometry.including(self._rows), self._beliefs
        spreader = Spreader(geometry.whitened_within(self._rows, beliefs), self._rows)

        def part() -> NearScores:
            others = geometry.pool[~np.isin(geometry.pool, self._rows)]
            spread = softmax(POWER * log_score(spreader.predict(beliefs, others)), axis=1)
            pupil = Learners(self._items, np.r_[self._rows, others], np.r_[beliefs, spread])
            # It learns sharpened beliefs, so its scores must count for less.
            return replace(pupil.class_kernel(_MOST_CENTRES).part(), weight=0.55)

        return Learned(log_score(spreader.left_out(beliefs)), part)

    def outside(self, estimator: Any) -> Learned:
        """A scikit-learn classifier of the likeliest classes, cross-validated."""
        rows, classes = self._items.scaled(self._rows) + self.origin, self._beliefs.argmax(axis=1)
        folds, left_out = self._rng.permutation(len(rows)) % 5, np.zeros(self._beliefs.shape)
        for is_held in (folds == fold for fold in np.unique(folds)):
            if len(np.unique(classes[~is_held])) > 1:
                fitted = OutsideScores(clone(estimator).fit(rows[~is_held], classes[~is_held]))
                left_out[is_held] = fitted(rows[is_held], self._beliefs.shape[1])
        return Learned(left_out, lambda: OutsideScores(clone(estimator).fit(rows, classes)))

    def _kernel(self, axes: Matrix, most_centres: int) -> Learned:
        """Kernel ridge regression on centres that are no one's row, the narrower the more rows."""
        others = np.setdiff1d(self._items.geometry.pool[: 2 * _FEWEST_CENTRES], self._rows)
        straight = distances.in_chunks(
            lambda part: self._items.scaled(part) @ axes, np.r_[self._rows, others]
        )
        origin, size = straight.mean(axis=0), np.sqrt(straight.var(axis=0).sum()) + 1e-9
        straight = (straight - origin) / size
        points = distances.bend(straight, flat := distances.flat_range(straight))
        count = int(np.clip(len(self._rows) / 2.5, _FEWEST_CENTRES, most_centres))
        centres = landmarks_among(points, count, self._rng)
        rank = int(min(_REACH / len(centres), 0.5) * len(points))
        reach = np.median(
            np.partition(distances.squared_distances(points[:200], points), rank)[:, rank]
        )
        gamma = float(1 / max(reach, points.var(axis=0).sum() / 8, 1e-9))
        kernel = partial(distances.gaussian_kernel, others=centres, gamma=gamma)
        to_features = whitening(kernel(centres))
        ridge = Ridge(
            distances.in_chunks(lambda part: kernel(part) @ to_features, points[: len(self._rows)])
        )
        weights, left_out = ridge.fit(self._beliefs)
        coef, shares = to_features @ weights, self._beliefs.mean(axis=0) - ridge.mean @ weights
        near = NearScores(
            axes / size, origin / size, flat, gamma, centres.astype(float), coef, shares
        )
        return Learned(log_score(left_out), lambda: near)


def _discriminant(scores: Matrix, beliefs: Matrix, shares: Vector) -> tuple[Matrix, Vector]:
    """Return the map from centered scores to log-odds, under which no class can mask another.

    With few rows to a class it tends to the scores themselves.
    """
    (n_rows, n_classes), sums = scores.shape, beliefs.T @ scores
    sizes = beliefs.sum(axis=0) + 1e-6
    sums *= sums.trace() > 0  # leaving a row out counts against its class, which is no signal
    usual = sums.trace() / n_rows * (np.eye(n_classes) - shares)
    means = (sums + n_classes * usual) / (sizes[:, None] + n_classes)
    within = (scores.T @ scores - sums.T / sizes @ sums) / n_rows
    shrinkage = 0.02 + n_classes**2 / n_rows
    within += shrinkage * (within.trace() / n_classes + 1e-3) * np.eye(n_classes)
    slopes = np.linalg.solve(within / (1 + shrinkage), means.T)
    return slopes, np.log(shares) - np.vecdot(means, slopes.T) / 2
