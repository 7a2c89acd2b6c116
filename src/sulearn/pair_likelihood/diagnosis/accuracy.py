"""Measure the labels on items that were drawn at random, and then placed by a person.

A drawn item is right if the label that the other items give it is that of its partner. The
intervals come from a Bayesian bootstrap, which for equal weights is Jeffreys' binomial interval.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.diagnosis.splits import find_merged, find_splits
from sulearn.supervision import Supervision

Interval = tuple[float, float]

UNKNOWN, ANOTHER = -2, -1  # a drawn item's class, if no answer shows it or if it is a new one

_N_DRAWS = 4000
_JEFFREYS = 0.5
_USUAL_SLIPS = 0.02
_SLIVER = 0.02  # of the items
_LONGEST_GAP = 10  # in draws that should have fallen there


class Checks(NamedTuple):
    """The ``answers`` about drawn items, and the random ``order`` in which items are drawn.

    The first ``n_drawn`` were all drawn, answered or not. Of some classes, later ones were too.
    """

    answers: Supervision
    order: Indices
    n_drawn: int

    @classmethod
    def of(cls, answers: Supervision) -> Self:
        """Take the first items for a sample, but not of the table's ends if it shuns them."""
        drawn = np.unique(answers.answers()[0][:, 0])
        if len(drawn) > _LONGEST_GAP:
            spaced = np.arange(0, len(answers), (np.ptp(drawn) + 1) / len(drawn)).astype(np.intp)
            shunned = spaced[(spaced < drawn[0]) | (spaced > drawn[-1])]
            drawn = np.r_[drawn, shunned] if len(shunned) > _LONGEST_GAP else drawn
        return cls(answers, drawn, len(drawn))

    @property
    def n_answered(self) -> int:
        """The number of drawn items that have an answer, if any is of the sample."""
        is_answered = np.isin(self.order, self.answers.answers()[0][:, 0])
        return int(is_answered.sum()) if self.n_drawn else 0


class Labelling(NamedTuple):
    """Each item's class as a number: in the end, and by the other items alone."""

    classes: Indices
    left_out: Indices
    probabilities: Matrix
    names: list[Any]

    def placed(self, answers: Supervision, known: Supervision) -> Indices:
        """Return the class that ``answers`` put each item in, where it is a pair's first."""
        found = np.full(len(self.classes), UNKNOWN)
        kinds = np.where(find_merged(self.classes, known), ANOTHER, self.classes)
        (same, alike), (different, unlike) = answers.same.T, answers.different.T
        found[same] = kinds[alike]
        denied = different[kinds[unlike] == self.left_out[different]]
        is_elsewhere = (found[denied] >= 0) & (found[denied] != self.left_out[denied])
        found[denied[~is_elsewhere]] = ANOTHER
        return found


@dataclass(frozen=True)
class Accuracy:
    """The share of the items that are with their own kind, if each kind may have only one class.

    Attributes
    ----------
    low, high : float
        Its 90% interval.
    estimate : float
    n_checked, n_unknown : int
        The items drawn at random that the answers place, and those that they leave open.
    unknown, maybe_split : float
        How much higher ``low`` would be without the latter, and if no two classes could be one.
    beats_a_guess : float
        The chance that the labels are better than giving every item the commonest class.
    precision, recall : dict
        Each class's 90% interval, or None if no drawn item bears on it.
    halves : list of pairs
        Classes with little but doubted answers between them, which may well be one.
    """

    low: float
    high: float
    estimate: float
    n_checked: int
    n_unknown: int
    unknown: float
    maybe_split: float
    beats_a_guess: float
    precision: dict[Any, Interval | None]
    recall: dict[Any, Interval | None]
    halves: list[tuple[Any, Any]]

    def __str__(self) -> str:
        n_drawn = self.n_checked + self.n_unknown
        items = f"{n_drawn:,} item{'s' * (n_drawn != 1)}"
        return f"{self.low:.0%} to {self.high:.0%} (90% interval, from {items} drawn at random)"


def measure_accuracy(labelling: Labelling, known: Supervision, checks: Checks) -> Accuracy | None:
    """Return the accuracy of labels that were learned from ``known``, if any item is checked."""
    placed, rng = labelling.placed(checks.answers, known), np.random.default_rng(0)
    items, weights = _sample(checks, labelling.left_out, placed != UNKNOWN)
    given, truth = labelling.left_out[items], placed[items]
    if (is_unknown := truth == UNKNOWN).all():
        return None

    # Each drawn item stands for a random share of the table. What is unknown may go either way.
    masses = (rng.exponential(size=(_N_DRAWS, len(items))) * weights).astype(np.float32)
    prior = rng.gamma(_JEFFREYS, size=(2, _N_DRAWS))
    luck = rng.beta(_JEFFREYS, _JEFFREYS, _N_DRAWS)

    def share(hits: np.ndarray, misses: np.ndarray, open_: np.ndarray) -> Vector:
        among = hits | misses | open_
        right, wrong, either = (masses[:, marks].sum(axis=1) for marks in (hits, misses, open_))
        for_, against = prior * (weights[among].mean() if among.any() else 1)
        return (right + luck * either + for_) / (right + wrong + either + for_ + against)

    is_right, is_wrong = truth == given, (truth != given) & ~is_unknown
    # A slip makes a right label look wrong, and answers mend the labels of the items asked about.
    slips = rng.exponential(_USUAL_SLIPS, _N_DRAWS).clip(max=np.average(is_wrong, weights=weights))
    mended = _mended(labelling)
    judged, drawn = (
        np.minimum(share(is_right, is_wrong, open_) * (1 + slips) + mended, 1)
        for open_ in (np.zeros_like(is_unknown), is_unknown)
    )
    shares = np.bincount(labelling.classes, minlength=len(labelling.names)) / len(placed)
    odds, joined = find_splits(labelling.classes, shares, known, checks.answers)
    odds = odds * rng.exponential(size=(_N_DRAWS, 1))  # as when one column cuts every class
    whole = drawn * (1 - (rng.random(odds.shape) < odds / (1 + odds)) @ shares)

    precision: dict[Any, Interval | None] = dict.fromkeys(labelling.names)
    recall = precision.copy()
    for k, name in enumerate(labelling.names):
        own, missed = given == k, is_wrong & (truth == k)
        is_seen = (own & ~is_unknown).any()
        if not (is_seen or missed.any()):
            continue
        found = share(own & is_right, own & is_wrong, own & is_unknown)
        precision[name] = _interval(found) if is_seen else None
        found *= shares[k]
        lost = share(missed, ~own & ~missed & ~is_unknown, np.zeros_like(own)) * (1 - shares[k])
        recall[name] = _interval(found / (found + lost + 1e-12))

    commonest = np.bincount(truth.clip(0), weights * (truth >= 0)).argmax()
    others = given != commonest
    lead = share(others & is_right, others & (truth == commonest), others & is_unknown)
    unknown, maybe_split = -np.diff(np.quantile([judged, drawn, whole], 0.05, axis=1))
    return Accuracy(
        *_interval(whole),
        float(np.median(whole)),
        int(np.sum(~is_unknown)),
        int(is_unknown.sum()),
        max(float(unknown), 0.0),
        float(maybe_split),
        float(np.mean(lead > 0.5)),
        precision,
        recall,
        [(labelling.names[a], labelling.names[b]) for a, b in joined if shares[a] > _SLIVER],
    )


def agreement(labels: np.ndarray, others: np.ndarray) -> float:
    """Return the share of items on which two labellings agree, with classes matched one to one."""
    counts = contingency_matrix(labels, others)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def _sample(checks: Checks, classes: Indices, is_checked: np.ndarray) -> tuple[Indices, Vector]:
    """Follow each class down the order for as long as it is checked, and weigh it less for that."""
    order, n_drawn = checks.order, checks.n_drawn
    reach = np.full(classes.max() + 1, n_drawn)
    later = order[n_drawn:]
    for k in np.unique(classes[later[is_checked[later]]]):
        places = np.flatnonzero(classes[later] == k)
        worth = np.cumsum(np.where(is_checked[later[places]], 1, -2))
        if worth.max() > 0:
            reach[k] += places[worth.argmax()] + 1
    items = order[np.arange(len(order)) < reach[classes[order]]] if n_drawn else order[:0]
    return items, n_drawn / reach[classes[items]]


def _mended(labelling: Labelling) -> float:
    """Return what the answers about an item itself add to the chance that its label is right."""
    rows = np.flatnonzero(labelling.classes != labelling.left_out)
    after, before = (labelling.probabilities[rows, each[rows]] for each in labelling[:2])
    return float(np.sum(after - before) / len(labelling.classes))


def _interval(draws: Vector) -> Interval:
    low, high = np.quantile(draws.clip(0, 1), [0.05, 0.95]).round(2).tolist()
    return low, high
