"""Give a fit's classes the names that they had in an older model, and list what has changed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from sulearn.arrays import Matrix
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.warnings import MAY_BE_SWAPPED
from sulearn.tabular.model import TableModel

_MOST_ROWS = 50_000
_LEAST_PART, _LEAST_SUPPORT = 1 / 3, 0.05  # of an old class's largest part, and of a new class
_NUMBERED = re.compile(r"(?:other )?(\d{1,9})")


def named_like(fit: Fit, old: TableModel) -> Fit:
    """Return the same fit under the old model's names. Labels that were given now win."""
    is_signed = len(fit.classes) == 2 and (fit.request.prior or fit.request.positive_examples)
    given = set(fit.classes if is_signed else fit.known.labels.values())
    numbers = (_NUMBERED.fullmatch(str(name)) for name in (*old.classes, *given))
    highest = max([old.highest_number, *(int(found[1]) for found in numbers if found)])
    overlap = _overlap(fit, old)
    names = _inherit(overlap, old.classes, fit.classes, given, highest)
    renamed, diagnosis = dict(zip(fit.classes, names, strict=True)), fit.diagnosis
    if accuracy := diagnosis.accuracy:
        precision, recall = (
            {renamed[name]: ends for name, ends in each.items()}
            for each in (accuracy.precision, accuracy.recall)
        )
        accuracy = replace(accuracy, precision=precision, recall=recall)
    doubts = [
        doubt._replace(label=renamed[doubt.label], suggested=renamed[doubt.suggested])
        for doubt in diagnosis.doubtful_labels
    ]
    return replace(
        fit,
        model=replace(fit.model, classes=names, highest_number=highest),
        diagnosis=replace(diagnosis, accuracy=accuracy, doubtful_labels=doubts),
        warnings=[text for text in fit.warnings if given or text != MAY_BE_SWAPPED],
        changes=list(_changes(overlap > 0, old.classes, names)),
    )


def _overlap(fit: Fit, old: TableModel) -> Matrix:
    """Weigh the items that each old class shares with each new one. Strays count for nothing."""
    rows = np.sort(np.random.default_rng(0).permutation(len(fit.chosen))[:_MOST_ROWS])
    probabilities, strangeness = old.judge(fit.items, rows.tolist())
    weights = probabilities.max(axis=1)
    if strangeness is not None:
        # An item of a new kind gets an old label too. But if all have drifted, some must count.
        limit = max(1.0, 1.25 * float(np.median(strangeness)))
        weights *= np.clip(1 - (strangeness / limit) ** 2, 0, 1)
    overlap = np.zeros((len(old.classes), len(fit.classes)))
    np.add.at(overlap, (probabilities.argmax(axis=1), fit.chosen[rows]), weights)
    support = overlap / np.bincount(fit.chosen[rows], minlength=len(fit.classes)).clip(1)
    is_large = overlap >= _LEAST_PART * overlap.max(axis=1, keepdims=True)
    return overlap * (is_large & (support >= _LEAST_SUPPORT) | (support > 0.5))


def _inherit(
    overlap: Matrix, old: list[Any], new: list[Any], given: Collection[Any], highest: int
) -> list[Any]:
    """Pair the classes off so that most items keep their label, and number the others afresh."""
    names = {name: name for name in given}
    taken = np.isin(list(map(str, old)), list(map(str, given)))
    # A class that is given another name takes its old one out of use.
    is_rival = [name not in given or str(name) not in map(str, old) for name in new]
    overlap = overlap * np.outer(~taken, is_rival)
    for i, j in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[i, j]:
            names.setdefault(new[j], old[i])
    fresh = (f"other {n}" if isinstance(old[0], str) else n for n in count(highest + 1))
    found = [names[name] if name in names else next(fresh) for name in new]
    return list(map(str, found)) if str in map(type, found) else found


def _changes(links: np.ndarray, old: list[Any], new: list[Any]) -> Iterator[dict[str, Any]]:
    for name, linked in zip(new, links.T, strict=True):
        if len(sources := [old[i] for i in np.flatnonzero(linked)]) != 1:
            yield {"kind": "merged" if sources else "new", "old": sources, "new": [name]}
    for name, linked in zip(old, links, strict=True):
        if len(parts := [new[j] for j in np.flatnonzero(linked)]) != 1:
            yield {"kind": "split" if parts else "gone", "old": [name], "new": parts}
