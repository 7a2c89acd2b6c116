"""What an answer is worth, given how people err.

An answer is a false "no" or a false "yes" at two rates. Each person's answers are weighed by their
own record. People repeat their mistakes, about one pair and about one hard item, so neither kind of
repeat counts in full.
"""

from typing import Any

import numpy as np
from scipy.special import logit

from sulearn.arrays import Indices, Matrix, Vector

USUAL_ERROR = 0.02
LABEL_ERROR = 0.01
_USUAL_WEIGHT = 50  # answers, of evidence behind the usual rate
_STRANGER_WEIGHT = 10  # likewise, that a person errs as often as the others do
_WORST_ERROR = 0.45
_MOST_LOG_ODDS = 14.0  # beyond this, single precision could not hold what is left
MUCH_ASKED = 4  # answers about an item, from which on they can show that it is hard


def tally(votes: Indices, n_pairs: int, trust: Vector | None = None) -> Matrix:
    """Return each pair's weight of "same" and of "different". n answers count as √n."""
    pair, same, person = votes.T
    weights = np.bincount(pair)[pair] ** -0.5 * (1 if trust is None else trust[person])
    return np.column_stack([np.bincount(pair, weights * (same == k), n_pairs) for k in (1, 0)])


def estimate_errors(votes: Indices, together: Vector) -> tuple[Vector, Vector]:
    """Return the rates of a false no and a false yes, and how far to trust each person.

    ``together`` is the chance that each answered pair is of one class.
    """
    pair, same, person = votes.T
    alike, wrong = together[pair], np.abs(same - together[pair])
    rate = min(_WORST_ERROR, _shrunk(wrong.sum(), len(wrong), USUAL_ERROR, _USUAL_WEIGHT))
    errors = np.array([wrong @ (1 - same), wrong @ same])
    rates = _shrunk(errors, np.array([alike.sum(), (1 - alike).sum()]), rate, _USUAL_WEIGHT)
    personal = _shrunk(np.bincount(person, wrong), np.bincount(person), rate, _STRANGER_WEIGHT)
    trust = logit(np.minimum(personal, 0.49)) / logit(rate)
    return np.minimum(rates, _WORST_ERROR), trust / (trust[person].mean() if len(pair) else 1)


def answer_odds(tallies: Matrix, rates: Matrix) -> Matrix:
    """Return how much likelier each pair's answers are if it is of one class, for each chain."""
    false_no, false_yes = rates.T
    each = np.log([(1 - false_no) / false_yes, false_no / (1 - false_yes)])
    return np.exp(np.clip(each.T @ tallies.T, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))


def link_odds(pair_shares: Matrix, stray: Vector) -> Matrix:
    """Return each class's odds for a link, of which a share ``stray`` join random rows."""
    return 1 + (1 / stray - 1)[:, None] / pair_shares


def label_factors(labels: Indices, n_classes: int) -> Matrix:
    """Return each label's chance under each class, of shape (n_labels, n_classes)."""
    is_named = (labels[:, None] == np.arange(n_classes)).astype(np.float32)
    return (1 - LABEL_ERROR) * is_named + LABEL_ERROR / n_classes


def share_of_hard_items(chances: Matrix, beliefs: Matrix) -> float:
    """Return the share of items that everyone takes for a random class, by EM.

    It takes much-asked items' chances by their columns, and the beliefs given their answers too.
    """
    if_hard, hard = (beliefs / (chances + 1e-12)).mean(axis=1), 0.1
    for _ in range(20):
        found = hard * if_hard / (1 - hard + hard * if_hard)
        hard = float(found.sum() / (len(found) + _USUAL_WEIGHT))
    return hard


def as_seen(chances: Matrix, hard: float) -> Matrix:
    """Return the chances of the class that people see. Classes run along the last axis but one."""
    return (1 - hard) * chances + np.float32(hard / chances.shape[-2]) if hard else chances


def as_true(chances: Matrix, beliefs: Matrix, hard: float) -> Matrix:
    """Turn beliefs about the class that people see into beliefs about the true one."""
    if not hard:
        return beliefs
    evidence = beliefs / as_seen(chances, hard)
    true = chances * ((1 - hard) * evidence + hard * evidence.mean(axis=-2, keepdims=True))
    return true / true.sum(axis=-2, keepdims=True)


def _shrunk(count: Any, total: Any, usual: float, weight: float) -> Any:
    return (count + usual * weight) / (total + weight)
