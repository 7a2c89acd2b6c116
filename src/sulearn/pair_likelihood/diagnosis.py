"""Check a fitted model without any true labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from sulearn.arrays import Features, Vector
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.held_out import HeldOut, predict_held_out
from sulearn.pair_likelihood.importance import column_importances
from sulearn.pair_likelihood.shared_columns import SharedColumn, find_shared_columns
from sulearn.supervision import Supervision, as_supervision


class DoubtfulAnswer(NamedTuple):
    """Two rows' positions, whether they were called the same, and the chance that this is wrong."""

    first: int
    second: int
    same: bool
    chance_wrong: float


@dataclass(frozen=True)
class Diagnosis:
    """What ``diagnose`` found. docs/checks.md says how to read each part.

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


def diagnose(
    model: PairLikelihoodClassifier,
    items: Features,
    known: Supervision | ArrayLike,
    *,
    refits: int = 4,
    random_state: int | None = 0,
) -> Diagnosis:
    """Check a fitted model against its own input, with no true labels.

    Parameters
    ----------
    model : PairLikelihoodClassifier
        It is left unchanged.
    items, known
        What the model was fitted on.
    refits : int, default=4
        The most fits to spend on predicting held-out pairs. 0 leaves that check out.
    random_state : int or None, default=0

    Returns
    -------
    Diagnosis
    """
    if not isinstance(model, PairLikelihoodClassifier):
        raise TypeError(f"diagnose takes a PairLikelihoodClassifier, not a {type(model).__name__}.")
    check_is_fitted(model, "classes_")
    if not isinstance(refits, int | np.integer) or refits < 0:
        raise ValueError(f"refits must be a whole number of 0 or more, not {refits!r}.")
    items = items if hasattr(items, "shape") else np.asarray(items)
    known = as_supervision(known, items.shape[0])
    if (len(known), len(known.answers()[0])) != (len(model.labels_), len(model.doubtful_answers_)):
        raise ValueError("Pass diagnose the items and supervision that the model was fitted on.")

    encoder = getattr(model, "encoder_", None)
    used = items if encoder is None else items[[column.name for column in encoder.columns_]]
    for_columns, for_folds = np.random.default_rng(random_state).spawn(2)
    return Diagnosis(
        held_out=predict_held_out(model, items, known, refits, for_folds),
        doubtful_answers=_doubtful_answers(known, model.doubtful_answers_),
        importances=column_importances(model, items, for_columns),
        shared_columns=find_shared_columns(used, known, model.labels_),
    )


def _doubtful_answers(known: Supervision, chances: Vector) -> list[DoubtfulAnswer]:
    pairs, same = known.answers()
    return [
        DoubtfulAnswer(int(pairs[i, 0]), int(pairs[i, 1]), bool(same[i]), float(chances[i]))
        for i in np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= 0.5)]
    ]
