"""A linear classifier fitted by an SU loss, with scores that can be read as log-odds."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar

from sulearn.arrays import Matrix, Vector
from sulearn.features.scaling import FeatureScaling

_LOG_SLOPE_RANGE = (-5.0, 3.0)  # per standard deviation of the scores


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """Scaled features times ``weights``, of shape (n_features + 1,) with the intercept last."""

    scaling: FeatureScaling
    weights: Vector

    def decision_function(self, X: Matrix) -> Vector:
        return self.scaling.transform(X) @ self.weights[:-1] + self.weights[-1]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**asdict(self.scaling), "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        scaling = FeatureScaling(*(arrays[field.name] for field in fields(FeatureScaling)))
        return cls(scaling, arrays["weights"])


def log_odds_slope(first: Vector, second: Vector, unlabeled: Vector) -> float:
    """Return the a > 0 for which sigmoid(a * score) best explains the pairs.

    A regularised SU score is no log-odds, and the double hinge's isn't even in the limit. This is
    Platt scaling by the pair likelihood, in place of labels. It has no offset, so no label changes.
    """
    spread = unlabeled.std() or 1.0

    def loss(log_slope: float) -> float:
        half = np.exp(log_slope) / (2 * spread)
        agreement = 1 + np.tanh(half * first) * np.tanh(half * second)
        mean = np.tanh(half * unlabeled).mean()
        return np.log1p(mean**2) - np.log(np.maximum(agreement, np.finfo(float).eps)).mean()

    best = minimize_scalar(loss, bounds=_LOG_SLOPE_RANGE, method="bounded")
    return float(np.exp(best.x) / spread)
