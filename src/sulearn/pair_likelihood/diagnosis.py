"""Check a fitted model without any true labels."""

from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sulearn.arrays import Features, Vector
from sulearn.features.frames import as_frame
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.held_out import HeldOut, last_step, predict_held_out
from sulearn.pair_likelihood.importance import column_importances
from sulearn.pair_likelihood.shared_columns import SharedColumn, find_shared_columns
from sulearn.supervision import Supervision, as_supervision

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


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose`` found. docs/checks.md says how to read each part.

    It prints as a short report, and a notebook shows it as a table.

    Attributes
    ----------
    held_out : HeldOut or None
        How well refits predict pairs that they didn't see. None without refits, or when there
        are too few pairs to spare any.
    doubtful_answers : list of DoubtfulAnswer
        The answers that are likelier wrong than right, the most doubtful first.
    importances : dict
        For each column, how far the probabilities move when it is shuffled, the largest first.
    shared_columns : list of SharedColumn
        The columns on which partners agree suspiciously often.
    """

    held_out: HeldOut | None
    doubtful_answers: list[DoubtfulAnswer]
    importances: dict[str, float]
    shared_columns: list[SharedColumn]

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
        parts = {
            "Held-out pairs": str(self.held_out or "None were held out.").splitlines(),
            "Columns that matter": [f"{name}: {x:.3f}" for name, x in self.importances.items()],
            "Columns that partners share": list(map(str, self.shared_columns)),
            "Doubtful answers": list(map(str, self.doubtful_answers)),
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
    refits: int = 4,
    random_state: int | None = 0,
) -> Diagnosis:
    """Check a fitted model against its own input, with no true labels.

    Parameters
    ----------
    model : PairLikelihoodClassifier, or a Pipeline that ends in one
        It is left unchanged. A pipeline is refitted whole, and judged by the columns it is given.
    items, known
        What the model was fitted on.
    refits : int, default=4
        The most fits to spend on predicting held-out pairs. 0 leaves that check out.
    random_state : int or None, default=0

    Returns
    -------
    Diagnosis
    """
    classifier = last_step(model)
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

    used = items if (frame := as_frame(items)) is None else frame
    if encoder := getattr(model, "encoder_", None):
        used = used[[column.name for column in encoder.columns_]]
    for_columns, for_folds = np.random.default_rng(random_state).spawn(2)
    return Diagnosis(
        held_out=predict_held_out(model, items, known, refits, for_folds),
        doubtful_answers=_doubtful_answers(known, classifier.doubtful_answers_),
        importances=column_importances(model, items, for_columns),
        shared_columns=find_shared_columns(used, known, classifier.labels_),
    )


def _doubtful_answers(known: Supervision, chances: Vector) -> list[DoubtfulAnswer]:
    pairs, same = known.answers()
    return [
        DoubtfulAnswer(int(pairs[i, 0]), int(pairs[i, 1]), bool(same[i]), float(chances[i]))
        for i in np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= 0.5)]
    ]
