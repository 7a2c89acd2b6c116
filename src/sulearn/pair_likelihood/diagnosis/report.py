"""Check a fitted model without any true labels."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import mannwhitneyu
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_is_fitted

from sulearn.arrays import Features, Indices, Vector
from sulearn.features.distances import squared_norms
from sulearn.features.frames import as_frame
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.diagnosis.accuracy import Accuracy, Checks, Labelling, measure_accuracy
from sulearn.pair_likelihood.diagnosis.coverage import choose_rows, share_unasked
from sulearn.pair_likelihood.diagnosis.dispute import find_dispute
from sulearn.pair_likelihood.diagnosis.held_out import HeldOut, sum_up_held_out
from sulearn.pair_likelihood.diagnosis.importance import column_importances
from sulearn.pair_likelihood.diagnosis.shared_columns import (
    SharedColumn,
    find_close_columns,
    find_shared_columns,
)
from sulearn.supervision import Supervision, as_supervision

Verdict = Literal["reliable", "useful", "rough", "unchecked", "unusable"]

ENOUGH_CHECKS = 30  # to call labels rough that aren't shown to be useful
FEWEST_CHECKS = 15  # for a good verdict, since a few may all be right by luck
RELIABLE, USEFUL, ROUGH = 0.85, 0.7, 0.8  # two bars for the interval's low end, one for its high

SURE = 0.95  # that the labels beat a guess
WORTH_SAYING = 0.05  # of the accuracy

_MOST_PAIRS, _CLEARLY = 2000, 0.005
_LISTED = 10


class DoubtfulAnswer(NamedTuple):
    """Two rows' positions, whether they were called the same, and the chance that this is wrong."""

    first: int
    second: int
    same: bool
    chance_wrong: float

    def __str__(self) -> str:
        return (
            f"Rows {self.first} and {self.second}, called {'alike' if self.same else 'different'}: "
            f"wrong with probability {self.chance_wrong:.2f}"
        )


class DoubtfulLabel(NamedTuple):
    """A row's position, its label, the likeliest other one, and the chance that it is wrong."""

    row: int
    label: Any
    suggested: Any
    chance_wrong: float

    def __str__(self) -> str:
        return (
            f"Row {self.row}, labelled {self.label!r} but more like {self.suggested!r}: wrong with "
            f"probability {self.chance_wrong:.2f}"
        )


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose`` found. docs/command-line.md says how to read each part.

    It prints as a short report, and a notebook shows it as a table.

    Attributes
    ----------
    verdict : "reliable", "useful", "rough", "unchecked" or "unusable"
    accuracy : Accuracy or None
        Measured on the items that were drawn at random, if there are any.
    unasked : float
        The share of the items that are unlike any answered one, or 0 if it is under a fifth.
    held_out : HeldOut or None
        How well the fit predicted the pairs that it held out. None if they were too few.
    doubtful_answers : list of DoubtfulAnswer
        The answers that are likelier wrong than right, the most doubtful first.
    doubtful_labels : list of DoubtfulLabel
        Likewise.
    importances : dict
        For each column, how far the probabilities move when it is shuffled, the largest first.
    shared_columns : list of SharedColumn
        The columns on which partners agree suspiciously often.
    close_columns : list of str
        The columns in which partners are always close, the closest first.
    has_signal, largest_share, names_in_doubt
        These come from the model.
    disputed : list of str
        The answerers whose checks tell different stories, if any do.
    """

    held_out: HeldOut | None
    doubtful_answers: list[DoubtfulAnswer]
    doubtful_labels: list[DoubtfulLabel]
    importances: dict[str, float]
    shared_columns: list[SharedColumn]
    close_columns: list[str]
    accuracy: Accuracy | None
    unasked: float
    has_signal: bool
    largest_share: float
    names_in_doubt: list[Any]
    disputed: list[str]

    @property
    def verdict(self) -> Verdict:
        """How far to trust the labels. Only a measurement can make it good."""
        found = self.accuracy
        beats_a_guess = found is not None and found.beats_a_guess >= SURE
        if not (self.has_signal or beats_a_guess):
            return "unusable"
        if found is None or self.disputed:
            return "unchecked"
        is_measured = found.n_checked >= FEWEST_CHECKS and not self.unasked
        if found.low >= USEFUL and beats_a_guess and is_measured:
            is_settled = not (self.names_in_doubt or found.halves)
            return "reliable" if found.low >= RELIABLE and is_settled else "useful"
        at_best = found.low + found.unknown + found.maybe_split
        is_short = at_best < USEFUL or found.beats_a_guess < 1 - SURE
        is_rough = found.high < ROUGH or (is_short and found.n_checked >= ENOUGH_CHECKS)
        return "rough" if is_rough else "unchecked"

    @property
    def is_good(self) -> bool:
        """Whether the verdict is "reliable" or "useful"."""
        return self.verdict in ("reliable", "useful")

    def __str__(self) -> str:
        return "\n".join("\n  ".join([heading, *lines]) for heading, lines in self._parts().items())

    def _repr_html_(self) -> str:
        style = 'style="text-align: left; vertical-align: top"'
        rows = (
            f"<tr><th {style}>{heading}</th><td {style}>{'<br>'.join(map(escape, lines))}</td></tr>"
            for heading, lines in self._parts().items()
        )
        return f"<table>{''.join(rows)}</table>"

    def _parts(self) -> dict[str, list[str]]:
        unasked = [f"{self.unasked:.0%} of the items are unlike any answered one."]
        disputed = [f"The checks of {' and '.join(self.disputed)} tell different stories."]
        parts = {
            "Verdict": [
                self.verdict,
                *unasked * bool(self.unasked),
                *disputed[: len(self.disputed)],
            ],
            "Accuracy": [str(self.accuracy or "No item drawn at random has been checked.")],
            "Held-out pairs": str(self.held_out or "None were held out.").splitlines(),
            "Columns that matter": [f"{name}: {x:.3f}" for name, x in self.importances.items()],
            "Columns that partners share": list(map(str, self.shared_columns)),
            "Doubtful answers": list(map(str, self.doubtful_answers)),
            "Doubtful labels": list(map(str, self.doubtful_labels)),
        }
        for lines in parts.values():
            if len(lines) > _LISTED:
                lines[_LISTED:] = [f"and {len(lines) - _LISTED:,} more"]
        return {heading: lines or ["None."] for heading, lines in parts.items()}


def diagnose(
    model: PairLikelihoodClassifier | Pipeline,
    items: Features,
    known: Supervision | ArrayLike,
    *,
    checks: Supervision | Checks | None = None,
    refits: int = 4,
    random_state: int | None = 0,
) -> Diagnosis:
    """Check a fitted model against its own input, with no true labels.

    Parameters
    ----------
    model : PairLikelihoodClassifier, or a Pipeline that ends in one
        It is left unchanged. A pipeline is judged by the columns that it is given.
    items, known
        What the model was fitted on.
    checks : Supervision, optional
        Those answers of ``known`` whose first item was drawn at random, and then compared with a
        sure member of each likely class in turn. They measure the accuracy.
    refits : int, default=4
        0 leaves the held-out pairs out of the report. Nothing is fitted again, whatever it is.
    random_state : int or None, default=0

    Returns
    -------
    Diagnosis
    """
    classifier = _last_step(model)
    if not isinstance(classifier, PairLikelihoodClassifier):
        raise TypeError(
            "diagnose takes a PairLikelihoodClassifier, or a pipeline that ends in one, not a "
            f"{type(classifier).__name__}."
        )
    check_is_fitted(classifier, "classes_")
    if not isinstance(refits, int | np.integer) or refits < 0:
        raise ValueError(f"refits must be a whole number of 0 or more, not {refits!r}.")
    items = items if hasattr(items, "shape") else np.asarray(items)
    known = as_supervision(known, items.shape[0])
    fitted_on = len(classifier.labels_), len(classifier.doubtful_answers_)
    if (len(known), len(known.answers()[0])) != fitted_on:
        raise ValueError("Pass diagnose the items and supervision that the model was fitted on.")
    if not isinstance(checks, Checks):
        checks = Checks.of(as_supervision(checks or Supervision(len(known)), len(known)))

    used = items if (frame := as_frame(items)) is None else frame
    if encoder := getattr(model, "encoder_", None):
        used = used[[column.name for column in encoder.columns_]]
    for_columns, for_rows = np.random.default_rng(random_state).spawn(2)
    rows, n_answered = choose_rows(known, for_rows)

    def features(rows: Indices) -> Features:
        return _features_of(model, _safe_indexing(items, rows))

    def scaled(rows: Indices) -> Features:
        return classifier.model_.scaling.transform(features(rows))

    def confidence(rows: Indices) -> Vector:
        return classifier.model_.probabilities(features(rows)).max(axis=1)

    unasked, labelling = share_unasked(scaled(rows), n_answered), labelling_of(classifier)
    return Diagnosis(
        held_out=sum_up_held_out(classifier, known, confidence, not unasked) if refits else None,
        doubtful_answers=_doubtful_answers(known, classifier.doubtful_answers_),
        doubtful_labels=_doubtful_labels(known, classifier),
        importances=column_importances(model, items, for_columns),
        shared_columns=find_shared_columns(used, known, classifier.labels_),
        accuracy=measure_accuracy(labelling, known, checks),
        unasked=unasked,
        close_columns=find_close_columns(used, known),
        has_signal=bool(classifier.has_signal_) or _different_lie_apart(scaled, known),
        largest_share=float(np.bincount(labelling.classes).max() / len(known)),
        names_in_doubt=classifier.names_in_doubt_,
        disputed=find_dispute(labelling, checks.answers),
    )


def labelling_of(classifier: PairLikelihoodClassifier) -> Labelling:
    classes, left_out = classifier.classes_.searchsorted([classifier.labels_, classifier._left_out])
    names = classifier.classes_.tolist()
    return Labelling(classes, left_out, classifier.label_probabilities_, names)


def _last_step(model: PairLikelihoodClassifier | Pipeline) -> PairLikelihoodClassifier:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _features_of(model: PairLikelihoodClassifier | Pipeline, items: Features) -> Features:
    """Return the numbers that the classifier's scaling takes."""
    if isinstance(model, Pipeline):
        return _features_of(model[-1], model[:-1].transform(items) if len(model) > 1 else items)
    return model._encode(items)


def _different_lie_apart(scaled: Callable[[Indices], Features], known: Supervision) -> bool:
    """Tell whether "different" pairs are further apart, as a rare class's few answers can show."""
    if not (len(known.same) and len(known.different)):
        return False
    different, same = (
        squared_norms(scaled(pairs[:, 0]) - scaled(pairs[:, 1]))
        for pairs in (known.different[:_MOST_PAIRS], known.same[:_MOST_PAIRS])
    )
    return bool(mannwhitneyu(different, same, alternative="greater").pvalue < _CLEARLY)


def _doubtful_answers(known: Supervision, chances: Vector) -> list[DoubtfulAnswer]:
    pairs, same = known.answers()
    return [
        DoubtfulAnswer(int(pairs[i, 0]), int(pairs[i, 1]), bool(same[i]), float(chances[i]))
        for i in np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= 0.5)]
    ]


def _doubtful_labels(
    known: Supervision, classifier: PairLikelihoodClassifier
) -> list[DoubtfulLabel]:
    names, doubted = classifier.classes_, []
    for row, chance in classifier.doubtful_labels_.items():
        if chance >= 0.5:
            label = known.labels[row]
            other = np.argmax(classifier.label_probabilities_[row] * (names != label))
            doubted.append(DoubtfulLabel(row, label, names[other].item(), float(chance)))
    return sorted(doubted, key=lambda each: -each.chance_wrong)
