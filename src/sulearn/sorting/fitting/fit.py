"""Fit a model to items that have been read, and say how far to trust it."""

from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Matrix, Vector
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.classifier import MAX_CLASSES, PairLikelihoodClassifier
from sulearn.pair_likelihood.diagnosis.accuracy import UNKNOWN, Checks
from sulearn.pair_likelihood.diagnosis.report import diagnose, labelling_of
from sulearn.sorting.collection import Collection
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.fitting.known_prior import check_prior, shift_to_prior
from sulearn.sorting.fitting.people import rate_people
from sulearn.sorting.fitting.request import Request
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.su_loss import fit_su_loss
from sulearn.sorting.fitting.warnings import find_warnings
from sulearn.sorting.rows import Row
from sulearn.supervision import Supervision
from sulearn.tabular.model import TableModel

_SEED = 0  # the same files give the same model
_LAPSE, _CLEAR_LEAD = 0.1, 4.0  # the share of checks that fail by chance, and a lead in nats


class _QuietClassifier(PairLikelihoodClassifier):
    def _warn(self) -> None:
        """Its warnings speak of Python, and a filter would not be safe among threads."""


def fit_table(collection: Collection, evidence: Evidence, request: Request) -> Fit:
    """Fit with every item as the unlabeled sample."""
    if (request.n_classes or 0) > MAX_CLASSES:
        raise ValueError(f"--classes is {request.n_classes}, but the limit is {MAX_CLASSES}.")
    items, checks = collection.items, collection.lots.checks(evidence.rows, request.trust)
    classifier, known, set_aside = _fit_what_holds(collection, evidence, checks, request)
    prior = request.prior
    shares = classifier.class_shares_ if prior is None else np.array([1 - prior, prior])
    if prior is not None:
        check_prior(prior, classifier.prior_, classifier.prior_reliable_)
    scored, offsets = _as_requested(classifier, collection, known, request, shares[-1])
    diagnosis = diagnose(scored, items.frame, known, checks=checks, refits=int(request.check))
    model = TableModel.of(
        items,
        method=request.method,
        encoder=collection.encoder,
        scorer=scored.model_,
        classes=classifier.classes_.tolist(),
        shares=shares.tolist(),
        importances=diagnosis.importances,
        offsets=[0.0] * len(shares) if offsets is None else offsets.tolist(),
        familiarity=classifier.familiarity_,
    )
    set_aside += evidence.corrected()
    people = rate_people(classifier, known, evidence.givers(), set_aside, request.trust)
    return Fit(
        request=request,
        collection=collection,
        known=known,
        classifier=classifier,
        diagnosis=diagnosis,
        model=model,
        probabilities=scored.label_probabilities_,
        chosen=labelling_of(scored).classes,
        people=[] if diagnosis.disputed else people,
        warnings=find_warnings(classifier, diagnosis, request),
        n_stale_checks=collection.lots.count_stale(evidence.rows),
    )


def _fit_what_holds(
    collection: Collection, evidence: Evidence, checks: Checks, request: Request
) -> tuple[PairLikelihoodClassifier, Supervision, list[Row]]:
    """Leave out the overruled answers, or all the stand-ins' if the checks clearly prefer that."""
    answers = evidence.facts()
    if request.uses_su_loss:  # it can't learn from checks, so they test it as it is
        answers = [row for row in answers if not row.check]

    def without(left: set[Row]) -> tuple[PairLikelihoodClassifier, Supervision, list[Row]]:
        kept = evidence._replace(rows=[row for row in answers if row not in left])
        known = request.add_examples(
            kept.as_supervision(len(collection.ids)), collection.items.index
        )
        classifier = _QuietClassifier(
            n_classes=2 if request.two_class_option else request.n_classes or "auto",
            pairing=request.pairing,  # type: ignore[arg-type]
            positive="smaller" if request.prior and request.prior < 0.5 else "larger",
            encoder=collection.encoder,
            verbose=True,
            random_state=_SEED,
        )
        classifier.fit(collection.items.frame, known)
        return classifier, known, [row for row in answers if row in left]

    def score(classifier: PairLikelihoodClassifier, known: Supervision) -> tuple[float, int]:
        """Return the checks' gain in nats, in which a large class earns little, and the misses."""
        labelling = labelling_of(classifier)
        placed, given = labelling.placed(checks.answers, known), labelling.left_out
        is_right, given = (placed == given)[placed != UNKNOWN], given[placed != UNKNOWN]
        shares = np.bincount(labelling.left_out) / len(placed)
        return np.log(_LAPSE + (1 - _LAPSE) * is_right / shares[given]).sum(), np.sum(~is_right)

    found = without(collection.audit(evidence, request.trust).overruled)
    stand_ins = {row for row in answers if row.stands_in(request.trust)}
    if not stand_ins:
        return found
    gain, n_misses = score(*found[:2])
    if n_misses > 1:
        with suppress(UnusableDataError):
            alone = without(stand_ins)
            gain_alone, _ = score(*alone[:2])
            if gain_alone > gain + _CLEAR_LEAD:
                return alone
    return found


def _as_requested(
    classifier: PairLikelihoodClassifier,
    collection: Collection,
    known: Supervision,
    request: Request,
    share: float,
) -> tuple[PairLikelihoodClassifier, Vector | None]:
    """Return a copy with an SU loss's model or a known prior's labels, and the prior's offsets."""
    scored: Any = copy(classifier)
    frame, offsets = collection.items.frame, None
    if request.uses_su_loss:
        request.check_share(share)
        features = collection.encoder.encode(frame)
        guide = classifier.labels_ == 1 if classifier.has_signal_ else None
        scored.model_ = fit_su_loss(request.method, features, known, share, guide)
        probabilities: Matrix = scored.model_.probabilities(features)
    elif request.prior is not None:
        offsets = np.array([0, shift_to_prior(classifier.decision_function(frame), share)])
        with np.errstate(divide="ignore"):
            probabilities = softmax(np.log(classifier.label_probabilities_) + offsets, axis=1)
    elif request.positive_examples:  # they only name a class, and its probability gives the label
        probabilities = classifier.label_probabilities_
    else:
        return classifier, None
    scored.label_probabilities_ = probabilities
    scored.labels_ = classifier.classes_[probabilities.argmax(axis=1)]
    is_answered = np.isin(np.arange(len(frame)), known.answers()[0]) & (not request.uses_su_loss)
    scored._left_out = np.where(is_answered, classifier._left_out, scored.labels_)
    return scored, offsets
