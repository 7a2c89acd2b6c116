"""Fit a model to items and pairs that have been read."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from sulearn.arrays import Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.classifier import NoSignalWarning, PairLikelihoodClassifier
from sulearn.risk import MIN_DISTANCE_FROM_HALF
from sulearn.stacking import stack_su
from sulearn.su.solvers.tuning import fit_tuned
from sulearn.tabular import limits
from sulearn.tabular.items import UNKNOWN
from sulearn.tabular.linear_scorer import LinearScorer, log_odds_slope
from sulearn.tabular.model import Scorer, TableModel
from sulearn.tabular.orientation import check_example, choose_sign, shift_to_prior
from sulearn.tabular.pairs import Pairs
from sulearn.tabular.progress import elapsed_time
from sulearn.tabular.spelling import quote
from sulearn.tabular.training import Items

_SEED = 0  # the same files give the same model
_LEAST_AGREEMENT = 0.8
_PRIOR_TOLERANCE = 0.2


@dataclass(frozen=True)
class Fit:
    """A model, and what is known about how far to trust it.

    Attributes
    ----------
    pair_likelihood : the fit that weighs the evidence and estimates the shares, for every method
    estimated_prior : its estimate of label 1's share
    n_positive : how many of the items get label 1
    """

    model: TableModel
    pair_likelihood: PairLikelihoodClassifier
    estimated_prior: float
    n_positive: int


def fit_model(
    items: Items,
    pairs: Pairs,
    *,
    method: str = "pair-likelihood",
    prior: float | None = None,
    positive_example: str | None = None,
    pairing: str = "auto",
    progress: bool = False,
) -> Fit:
    """Fit with every item as the unlabeled sample; ``prior`` is the known share of label 1."""
    example = None if positive_example is None else _find_example(items, positive_example)
    uses_su_loss = method != "pair-likelihood"
    if uses_su_loss:
        _check_su_applies(method, pairing, prior)
    features = items.features
    limits.check_limit(
        pairs.positions.size * features.shape[1],
        limits.MAX_CELLS,
        "pair members times features",
        "The pairs table",
        "Use a random sample of the pairs.",
    )
    first, second = features[pairs.positions.T]
    pair_likelihood = _fit_pair_likelihood(first, second, features, pairing, progress)

    estimate = pair_likelihood.prior_
    scorer: Scorer = pair_likelihood.model_
    scores = scorer.decision_function(features)
    if uses_su_loss:
        _check_su_applies(method, pairing, prior or estimate)
        larger_share = estimate if prior is None else max(prior, 1 - prior)
        scorer = _fit_su_loss(first, second, features, larger_share, method, progress)
        scores, pair_scores = scorer.decision_function(features), scores
        if pair_likelihood.has_signal_:
            _warn_of_disagreement(method, float(np.mean((scores > 0) == (pair_scores > 0))))

    sign = choose_sign(estimate, prior, None if example is None else scores[example])
    estimate = estimate if sign > 0 else 1 - estimate
    # An SU loss has used a known prior already; pair likelihood has used its own estimate.
    shift = 0.0 if prior is None or uses_su_loss else shift_to_prior(sign * scores, prior)
    probabilities = expit(sign * scores + shift)
    if example is not None:
        check_example(probabilities[example])
    if prior and pair_likelihood.prior_reliable_ and abs(prior - estimate) > _PRIOR_TOLERANCE:
        warnings.warn(
            f"--prior is {prior:g}, but the pairs suggest {estimate:.2f}. Check the prior.",
            stacklevel=2,
        )
    model = TableModel(
        method,
        items.id_column,
        items.encoders,
        items.options,
        scorer,
        sign,
        shift,
        prior or estimate,
    )
    return Fit(model, pair_likelihood, estimate, int((probabilities >= 0.5).sum()))


def _find_example(items: Items, example_id: str) -> int:
    position = int(items.index.find([example_id.strip()])[0])
    if position == UNKNOWN:
        raise ValueError(
            f"The positive example {quote(example_id)} is not in {items.index.source}, "
            f"whose ids look like {quote(items.index.ids[0])}."
        )
    return position


def _check_su_applies(method: str, pairing: str, prior: float | None) -> None:
    if pairing == "pick-a-row":
        raise ValueError(
            f"{method} learns from the larger class being commoner in pairs than in the items, "
            "which pick-a-row pairs don't show. Use the default method."
        )
    if prior is not None and abs(prior - 0.5) < MIN_DISTANCE_FROM_HALF:
        raise UnusableDataError(
            f"{method} is undefined for classes of equal size, and the share of one is "
            f"{prior:.3f}. Use the default method."
        )


def _fit_pair_likelihood(
    first: Matrix, second: Matrix, unlabeled: Matrix, pairing: Any, progress: bool
) -> PairLikelihoodClassifier:
    classifier = PairLikelihoodClassifier(pairing=pairing, random_state=_SEED)
    with elapsed_time("Fitting pair likelihood", progress), warnings.catch_warnings():
        warnings.simplefilter("ignore", NoSignalWarning)  # it speaks of Python attributes
        classifier.fit(*stack_su((first, second), unlabeled))
    if not classifier.has_signal_:
        warnings.warn(
            "There is no evidence that the pairs say anything about classes, so the labels are "
            "a guess. More pairs or more telling columns may help.",
            stacklevel=3,
        )
    return classifier


def _fit_su_loss(
    first: Matrix, second: Matrix, unlabeled: Matrix, prior: float, method: str, progress: bool
) -> LinearScorer:
    scaling = FeatureScaling.fit(unlabeled)
    first, second, unlabeled = map(scaling.transform, (first, second, unlabeled))
    loss = method.removeprefix("su-").replace("-", "_")
    with elapsed_time(f"Fitting {method}", progress):
        weights, _ = fit_tuned(first, second, unlabeled, prior, loss, _SEED)
    slope = log_odds_slope(*(X @ weights[:-1] + weights[-1] for X in (first, second, unlabeled)))
    return LinearScorer(scaling, slope * weights)


def _warn_of_disagreement(method: str, agreement: float) -> None:
    agreement = max(agreement, 1 - agreement)
    if agreement < _LEAST_AGREEMENT:
        warnings.warn(
            f"{method} agrees with the default method on only {agreement:.0%} of the items. "
            "The default uses more of what the pairs say, so prefer it.",
            stacklevel=3,
        )
