"""Warn when a fit's labels may be wrong as a whole, and say what to do about it."""

import shlex
from collections.abc import Iterator

from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.diagnosis.report import Diagnosis
from sulearn.sorting.fitting.known_prior import NEARLY_BALANCED
from sulearn.sorting.fitting.request import Request
from sulearn.tabular.spelling import quote, some

_SHARED_COLUMNS_NAMED = 3
MAY_BE_SWAPPED = (
    "The classes are of much the same size, so labels 1 and -1 may be swapped. Name an item that "
    "should get label 1 with --positive-example."
)
_NO_SIGNAL = (
    "There is no evidence that the columns say anything about the classes, so the labels are a "
    "guess. More pairs or more telling columns may help."
)


def find_warnings(
    classifier: PairLikelihoodClassifier, diagnosis: Diagnosis, request: Request
) -> list[str]:
    """Word each doubt about the signal, the pairs and the classes' names."""
    general = _about_names(classifier, request) if diagnosis.verdict != "unusable" else [_NO_SIGNAL]
    return [*general, *_about_columns(diagnosis)]


def _about_columns(diagnosis: Diagnosis) -> Iterator[str]:
    for column in diagnosis.shared_columns[:_SHARED_COLUMNS_NAMED]:
        typed = shlex.quote(column.name) if column.name.isprintable() else quote(column.name)
        yield (
            f"{column} If the pairs were made that way, the model may have learned that column "
            f"and not your classes: fit again with --ignore {typed}, or add pairs that cross it."
        )


def _about_names(classifier: PairLikelihoodClassifier, request: Request) -> Iterator[str]:
    if request.positive_examples:
        if classifier.names_in_doubt_:
            yield (
                "The positive examples are too few or too untypical to settle which class is "
                "theirs, so the labels may be swapped. Name more typical items, each with "
                "its own --positive-example."
            )
    elif classifier.names_in_doubt_:
        names = some([quote(str(name)) for name in classifier.names_in_doubt_])
        yield (
            f"The labels are too few or too untypical to settle which class is {names}, so "
            "classes may be misnamed. Label more typical items of each."
        )
    elif classifier.classes_.tolist() == [-1, 1] and (
        abs(classifier.prior_ - 0.5) < NEARLY_BALANCED or request.prior == 0.5
    ):
        yield MAY_BE_SWAPPED
