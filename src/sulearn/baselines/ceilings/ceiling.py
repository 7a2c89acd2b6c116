"""What the supervised ceilings share: weights that match the prior, and cross-validation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import get_tags

from sulearn.arrays import Features, Indices, Labels, Matrix, Vector
from sulearn.baselines.baseline import Baseline
from sulearn.baselines.checks import check_varies
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision

N_FOLDS = 5


@dataclass(eq=False, repr=False, kw_only=True)
class Ceiling(Baseline, ABC):
    """A supervised model of the labelled rows, weighted to the population's class shares.

    Parameters
    ----------
    prior : float or None, default=None
        For two classes, the share of ``classes_[1]``. By default the shares are those among the
        labelled rows of ``known.sample``.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    model_ : the fitted scikit-learn classifier, of the centred and scaled rows
    """

    takes = frozenset({"labels"})
    prior: float | None = None

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Fit to the rows that the ``Supervision`` labels."""
        X, known = self._checked(X, y, min_pairs=0)
        rows, labels, weights = labelled_rows(known, self.prior)
        check_varies(X[rows])
        classes, codes = np.unique(labels, return_inverse=True)
        # One factor for all columns frees the grids from their unit and keeps their geometry.
        self._origin, self._unit = X[rows].mean(axis=0), np.sqrt(X[rows].var(axis=0).mean())
        inputs = (X[rows] - self._origin) / self._unit
        self.model_ = self._train(inputs, codes, weights, self._seed())
        self.classes_ = classes
        return self

    def predict(self, X: Features) -> Labels:
        """Return each row's class."""
        rows = self._inputs(X)
        return self.classes_[self.model_.predict(rows)]

    def decision_function(self, X: Features) -> Matrix:
        """Return a score for each of ``classes_`` or, for two, that of the second."""
        rows = self._inputs(X)
        return self.model_.decision_function(rows)

    @abstractmethod
    def _train(self, rows: Matrix, labels: Labels, weights: Vector, seed: int) -> Any:
        """Return a classifier of the scaled rows, fitted to labels from 0 to K - 1."""

    def _inputs(self, X: Features) -> Matrix:
        return (self.check_rows(X) - self._origin) / self._unit


class ProbabilisticCeiling(Ceiling):
    """A ceiling whose model gives probabilities."""

    def predict_proba(self, X: Features) -> Matrix:
        """Return each row's probability of each of ``classes_``."""
        rows = self._inputs(X)
        return self.model_.predict_proba(rows)


def labelled_rows(known: Supervision, prior: float | None) -> tuple[Indices, Labels, Vector]:
    """Return the labelled rows, their labels, and weights of mean 1 that give the true shares.

    Pairs over-represent the larger classes, so unweighted rows would imply too extreme a prior.
    """
    rows = np.array(sorted(known.labels), dtype=np.intp)
    labels = np.array([known.labels[row] for row in rows])
    _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if np.count_nonzero(counts >= 2) < 2:
        raise UnusableDataError(
            "Cross-validation needs two classes with at least 2 labelled rows of each class; "
            f"the labels give {len(counts)} class(es), of sizes {counts.tolist()[:10]}."
        )
    if prior is None:
        sampled = np.bincount(codes[np.isin(rows, known.sample)], minlength=len(counts)).clip(1)
        shares = sampled / sampled.sum()
    elif isinstance(prior, Real) and 0 < float(prior) < 1 and len(counts) == 2:
        shares = np.array([1 - prior, prior])
    else:
        raise ValueError(
            "prior is the share of the second of two classes, between 0 and 1; got "
            f"{prior!r} for {len(counts)} classes. Leave it out to use the sample's shares."
        )
    return rows, labels, (shares / (counts / len(rows)))[codes]


def stratified_folds(labels: Labels, seed: int) -> Iterator[tuple[Indices, Indices]]:
    """Deal each class in turn to the folds, and yield each one's training and held-out rows.

    A class's only row is never held out.
    """
    plural = np.flatnonzero(np.bincount(labels)[labels] > 1)
    shuffled = np.random.default_rng(seed).permutation(plural)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    for fold in range(min(N_FOLDS, len(by_class))):
        held_out = by_class[fold::N_FOLDS]
        yield np.setdiff1d(np.arange(len(labels)), held_out), held_out


def held_out_accuracy(
    model: Any, costs: Sequence[float], rows: Matrix, labels: Labels, weights: Vector, seed: int
) -> Vector:
    """Return a model's weighted accuracy at each C. ``rows`` may be a precomputed kernel.

    Unlike a grid search, this slices once a fold, and lets each cost start from the last one's fit.
    """
    correct = np.zeros(len(costs))
    for train, held_out in stratified_folds(labels, seed):
        columns = rows.take(train, axis=1) if get_tags(model).input_tags.pairwise else rows
        model, inner, outer = clone(model), columns[train], columns[held_out]
        for index, cost in enumerate(costs):
            model.set_params(C=cost).fit(inner, labels[train], weights[train])
            correct[index] += (model.predict(outer) == labels[held_out]) @ weights[held_out]
    return correct / weights.sum()
