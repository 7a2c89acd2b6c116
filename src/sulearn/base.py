"""The contract that every method follows."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sulearn.arrays import Features, Labels
from sulearn.errors import UnusableDataError
from sulearn.supervision import Supervision, as_supervision

Seed = int | np.random.RandomState | None


class PairEstimator(ClassifierMixin, BaseEstimator):
    """The base of every method: a scikit-learn estimator with ``fit(X, known)`` and ``predict``.

    Attributes
    ----------
    takes : frozenset of str
        The supervision that the method uses, from "same", "different", "groups" and "labels".
        Any other kind is refused.
    """

    takes: ClassVar[frozenset[str]] = frozenset({"same"})
    # Under metadata routing, a pipeline's score fails unless its last step has heard of weights.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def check_input(
        self, X: Features, y: Supervision | ArrayLike | None, **options: Any
    ) -> tuple[Features, Supervision]:
        """Start a fit: check ``X`` as ``sklearn.utils.check_array`` does, and ``y`` against it."""
        X = validate_data(self, X, **{"dtype": np.float64, **options})
        y = Supervision(X.shape[0]) if y is None and not self.takes else y
        known = as_supervision(y, X.shape[0])
        known.check_kinds(self.takes, type(self).__name__)
        return X, known

    def check_rows(self, X: Features, **options: Any) -> Features:
        """Start a prediction: check that the model is fitted, and ``X`` has the same columns."""
        check_is_fitted(self, "classes_")
        return validate_data(self, X, reset=False, **{"dtype": np.float64, **options})

    def score(self, X: Features, y: Supervision | ArrayLike) -> float:
        """Return the share of held-out supervision that the labels bear out, less that of chance.

        Higher is better. A model that gives every row one class scores zero.
        """
        predicted = self.predict(X)
        known = as_supervision(y, len(predicted))
        names, counts = np.unique(predicted, return_counts=True)
        shares = dict(zip(names.tolist(), counts / len(predicted), strict=True))
        chance = sum(share**2 for share in shares.values())
        same, different = predicted[known.links()].T, predicted[known.different].T
        gains = np.concatenate(
            [
                (same[0] == same[1]) - chance,
                chance - (different[0] == different[1]),
                [(predicted[i] == name) - shares.get(name, 0) for i, name in known.labels.items()],
            ]
        )
        if not gains.size:
            raise UnusableDataError("Nothing is known about these rows, so they give no score.")
        return float(gains.mean())


class TwoClassEstimator(PairEstimator):
    """A method that can't find more than two classes."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def names_by_size(sizes: ArrayLike) -> Labels:
    """Name classes that no label names: 1 (the larger) and -1, or else 1 to K by falling size."""
    ranks = np.argsort(np.argsort(-np.asarray(sizes, dtype=float), kind="stable"))
    return 1 - 2 * ranks if len(ranks) == 2 else 1 + ranks
