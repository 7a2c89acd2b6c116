"""What a user could do instead: spend the same number of judgements on labels."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_scalar

from sulearn.arrays import Features, Indices, Labels, Matrix
from sulearn.baselines.checks import check_size
from sulearn.baselines.learner import MAX_ROWS, Learner, least_certain, medoids
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision

LabelOracle: TypeAlias = Callable[[Indices], Labels]

_N_STARTS = 20
_LEAST_ROUND, _ROUND_SHARE = 5, 0.1


class _Labeller(Learner, ABC):
    takes = frozenset({"labels"})

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Learn from the rows that the ``Supervision`` labels."""
        X, known = self._checked(X, y, min_pairs=0)
        if not known.labels:
            raise UnusableDataError(f"{type(self).__name__} needs labels, and there are none.")
        check_size(type(self).__name__, len(known.labels), MAX_ROWS, "labels")
        self._learn(X, np.array([*known.labels]), np.array([*known.labels.values()]))
        return self

    def fit_by_labelling(
        self, X: Features, oracle: LabelOracle, n_labels: int, sample: ArrayLike | None = None
    ) -> Self:
        """Ask for the labels of at most ``n_labels`` rows, and learn from them.

        ``oracle`` takes positions and returns their classes. ``sample`` is as in ``Supervision``.
        """
        check_scalar(n_labels, "n_labels", Integral, min_val=1)
        table, known = self._checked(X, Supervision(np.shape(X)[0], sample=sample), min_pairs=0)
        n_labels = min(n_labels, len(table))
        check_size(type(self).__name__, n_labels, MAX_ROWS, "labels")
        self._learn(table, *self._gather(table, oracle, n_labels, known.sample))
        return self

    @abstractmethod
    def _gather(
        self, X: Matrix, oracle: LabelOracle, n_labels: int, sample: Indices
    ) -> tuple[Indices, Labels]:
        """Return the rows that it asked about, and their labels."""


class RandomLabels(_Labeller):
    """Label random rows, and fit a kernel ridge regression and a forest.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    labels_ : array of shape (n_items,)
    """

    def _gather(
        self, X: Matrix, oracle: LabelOracle, n_labels: int, sample: Indices
    ) -> tuple[Indices, Labels]:
        order = np.random.default_rng(self._seed()).permutation(len(X))
        # The sample goes first, since other rows need not have the population's class shares.
        rows = order[np.argsort(~np.isin(order, sample), kind="stable")][:n_labels]
        return rows, oracle(rows)


class ChosenLabels(_Labeller):
    """Label 20 typical rows and then, round by round, those of least certain class.

    The learner, the parameters and the attributes are those of
    :class:`sulearn.baselines.RandomLabels`.
    """

    def _gather(
        self, X: Matrix, oracle: LabelOracle, n_labels: int, sample: Indices
    ) -> tuple[Indices, Labels]:
        rows = medoids(X, min(_N_STARTS, n_labels), self._seed())
        labels = np.asarray(oracle(rows))
        while left := n_labels - len(rows):
            order, _ = least_certain(X, rows, np.unique(labels, return_inverse=True)[1])
            asked = order[: min(left, max(_LEAST_ROUND, int(_ROUND_SHARE * len(rows))))]
            rows, labels = np.r_[rows, asked], np.concatenate([labels, oracle(asked)])
        return rows, labels
