"""Fit a model to items that have been read, and say how far to trust it."""

import warnings
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Indices, Matrix
from sulearn.features.encoder import FrameEncoder
from sulearn.pair_likelihood.classifier import (
    MAX_CLASSES,
    NamingWarning,
    NoSignalWarning,
    PairLikelihoodClassifier,
)
from sulearn.pair_likelihood.diagnosis.accuracy import measure_accuracy
from sulearn.pair_likelihood.diagnosis.report import Diagnosis, diagnose
from sulearn.registry import METHODS
from sulearn.sorting.fitting.known_prior import check_prior, shift_to_prior
from sulearn.sorting.fitting.request import DEFAULT_METHOD, Request
from sulearn.sorting.fitting.su_loss import fit_su_loss
from sulearn.sorting.fitting.warnings import warn_of_doubts
from sulearn.supervision import Supervision
from sulearn.tabular.columns.items import Items
from sulearn.tabular.model import TableModel

_SEED = 0  # the same files give the same model
_REFITS = 4


class Person(NamedTuple):
    """Someone who answered, and the share of their answers that the model takes to be wrong."""

    name: str
    n_answers: int
    error_rate: float


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, its training items' labels, and the checks on both.

    Attributes
    ----------
    known : what was learned from, in which a positive example is a label
    classifier : the fit that weighs the evidence and estimates the shares, whatever the method
    probabilities : array of shape (n_items, n_classes)
        By each item's pairs as well as its columns, but for an SU loss.
    """

    request: Request
    items: Items
    known: Supervision
    classifier: PairLikelihoodClassifier
    diagnosis: Diagnosis
    model: TableModel
    probabilities: Matrix

    @property
    def classes(self) -> list[Any]:
        return self.classifier.classes_.tolist()

    @property
    def labels(self) -> np.ndarray:
        return self.classifier.classes_[self.probabilities.argmax(axis=1)]

    @property
    def sizes(self) -> Indices:
        """How many items have each label."""
        return np.bincount(self.probabilities.argmax(axis=1), minlength=len(self.classes))

    @property
    def people(self) -> list[Person]:
        """Those whose names are beside their answers, the most often wrong first."""
        rates = self.classifier.answerer_error_rates_
        people = (Person(name, int(np.sum(self.known.who == name)), rates[name]) for name in rates)
        return sorted(people, key=lambda person: -person.error_rate)


def fit_table(
    items: Items,
    encoder: FrameEncoder,
    known: Supervision,
    request: Request,
    checks: Supervision | None = None,
) -> Fit:
    """Fit with every item as the unlabeled sample, and warn of any doubt about the result."""
    checks = Supervision(len(known)) if checks is None else checks
    # An SU loss can't learn from checks, so they test it as it is.
    known = request.add_examples(
        _besides(known, checks) if request.uses_su_loss else known, items.index
    )
    classifier = _fit_pair_likelihood(items, encoder, known, request)
    prior, offsets = request.prior, None
    shares = classifier.class_shares_ if prior is None else np.array([1 - prior, prior])
    if prior is not None:
        check_prior(prior, classifier.prior_, classifier.prior_reliable_)

    # An SU loss takes the place of the copy's model, so that the checks rank its columns.
    scored: Any = copy(classifier)
    probabilities = classifier.label_probabilities_
    if request.uses_su_loss:
        request.check_share(shares[1])
        features = encoder.encode(items.frame)
        guide = classifier.labels_ == 1 if classifier.has_signal_ else None
        scored.model_ = fit_su_loss(request.method, features, known, shares[1], guide)
        probabilities = scored.model_.probabilities(features)
    elif prior is not None:  # an SU loss has used it already
        log_odds = classifier.decision_function(items.frame)
        offsets = np.array([0, shift_to_prior(log_odds, prior)])
        with np.errstate(divide="ignore"):
            probabilities = softmax(np.log(probabilities) + offsets, axis=1)

    labels = scored.labels_ = classifier.classes_[probabilities.argmax(axis=1)]
    if request.uses_su_loss:
        accuracy = measure_accuracy(
            lambda _, rows: labels[rows], known.with_answers(*checks.answers()), checks
        )
        diagnosis = replace(diagnose(scored, items.frame, known, refits=0), accuracy=accuracy)
    else:
        diagnosis = diagnose(
            scored, items.frame, known, checks=checks, refits=_REFITS * request.check
        )
    warn_of_doubts(classifier, diagnosis, request)
    model = TableModel.of(
        items,
        method=request.method,
        encoder=encoder,
        scorer=scored.model_,
        classes=classifier.classes_.tolist(),
        shares=shares.tolist(),
        importances=diagnosis.importances,
        offsets=offsets,
        familiarity=classifier.familiarity_,
    )
    return Fit(request, items, known, classifier, diagnosis, model, probabilities)


def _besides(known: Supervision, checks: Supervision) -> Supervision:
    checked = set(map(frozenset, checks.answers()[0].tolist()))
    pairs, same = known.answers()
    kept = np.array([frozenset(pair) not in checked for pair in pairs.tolist()], bool)
    return known.replace(same=pairs[kept & same], different=pairs[kept & ~same])


def _fit_pair_likelihood(
    items: Items, encoder: FrameEncoder, known: Supervision, request: Request
) -> PairLikelihoodClassifier:
    if (request.n_classes or 0) > MAX_CLASSES:
        raise ValueError(f"--classes is {request.n_classes}, but the limit is {MAX_CLASSES}.")
    classifier = METHODS[DEFAULT_METHOD].build(
        n_classes=2 if request.two_class_option else request.n_classes or "auto",
        pairing=request.pairing,
        positive="smaller" if request.prior and request.prior < 0.5 else "larger",
        encoder=encoder,
        verbose=True,
        random_state=_SEED,
    )
    with warnings.catch_warnings():
        for category in (NoSignalWarning, NamingWarning):  # they speak of Python, not of options
            warnings.simplefilter("ignore", category)
        return classifier.fit(items.frame, known)
