"""Fit one of the paper's linear classifiers, with scores that can be read as log-odds."""

import warnings

import numpy as np
from scipy.optimize import minimize_scalar

from sulearn.arrays import Matrix, Vector
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.model import PairModel
from sulearn.registry import METHODS
from sulearn.supervision import Supervision
from sulearn.tabular.scorers import linear_model

_LOG_SLOPE_RANGE = (-5.0, 3.0)  # per standard deviation of the scores
_LEAST_AGREEMENT = 0.8


def fit_su_loss(
    method: str, features: Matrix, known: Supervision, prior: float, guide: Vector | None
) -> PairModel:
    """Return the log-odds of label 1, whose share is ``prior``.

    ``guide`` marks the items to which pair likelihood gives label 1, if it found any signal.
    """
    scaling = FeatureScaling.fit(features)
    rows = scaling.transform(features)
    estimator = METHODS[method].build(prior=prior, random_state=0)
    scores = estimator.fit(rows, known.replace(labels=None)).decision_function(rows)
    first, second = scores[known.same.T]
    slope = log_odds_slope(first, second, scores)
    if guide is not None:
        agreement = np.mean((scores > 0) == guide)
        if known.labels and agreement < 0.5:  # the examples have named pair likelihood's classes
            slope, agreement = -slope, 1 - agreement
        if agreement < _LEAST_AGREEMENT:
            warnings.warn(
                f"{method} agrees with the default method on only {agreement:.0%} of the items. "
                "The default uses more of what the pairs say, so prefer it.",
                stacklevel=2,
            )
    return linear_model(scaling, slope * np.append(estimator.coef_, estimator.intercept_))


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
