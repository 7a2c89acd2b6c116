"""Sum up the pairs that the referee held out, and infer the accuracy where that is valid."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from sulearn.arrays import Indices, Vector
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.supervision import Supervision

_FEWEST_PAIRS, _MOST_ROWS = 20, 5000
# Pairs count as chosen if their gap from random ones passes both of these.
_STANDARD_ERRORS, _LEAST_GAP = 3.0, 0.02


@dataclass(frozen=True)
class HeldOut:
    """How well the columns alone predict pairs that were held out during the fit.

    Attributes
    ----------
    n_pairs : int
    right : float
        The share of those pairs whose answer the labels bear out.
    chance : float
        The same share for labels that are dealt out at random, in the same proportions.
    shares_items : bool
        Whether most of them have a member that is in other pairs too.
    accuracy : float or None
        The share of new items that get the right label, if the answers are correct. Wrong
        answers make it too low. None where the pairs cannot tell.
    accuracy_range : (float, float) or None
        Its 95% interval.
    why_no_accuracy : str or None
    """

    n_pairs: int
    right: float
    chance: float
    shares_items: bool
    accuracy: float | None = None
    accuracy_range: tuple[float, float] | None = None
    why_no_accuracy: str | None = None

    def __str__(self) -> str:
        test = (
            f"{self.right:.0%} of {self.n_pairs:,} predicted, against {self.chance:.0%} by chance."
        )
        if self.accuracy_range is None:
            return f"{test}\nNo accuracy follows, since {self.why_no_accuracy}."
        low, high = self.accuracy_range
        return f"{test}\nThat implies an accuracy of {self.accuracy:.0%} ({low:.0%} to {high:.0%})."


def implied_accuracy(right: float) -> float:
    """Return the accuracy a of two-class labels that predict this share of random pairs.

    A pair is predicted when both labels are right or both are wrong, so right = a² + (1 - a)²
    (Bao et al. 2022).
    """
    return 0.5 + math.sqrt(max(2 * right - 1, 0)) / 2


def sum_up_held_out(
    model: PairLikelihoodClassifier,
    known: Supervision,
    confidence: Callable[[Indices], Vector],
    covers_items: bool,
) -> HeldOut | None:
    """Return None if too few were held out. ``confidence`` is that of rows' columns alone."""
    if (n_pairs := len(model._held_out)) < _FEWEST_PAIRS:
        return None
    pairs, (same, together, by_chance) = model._held_out[:, :2].astype(int), model._held_out.T[2:]
    n_right = int(np.sum(together == same))
    chance = float(np.where(same, by_chance, 1 - by_chance).mean())
    uses = np.bincount(np.r_[known.links(), known.different].ravel(), minlength=len(known))
    found = n_pairs, n_right / n_pairs, chance, bool(np.mean(uses[pairs].max(axis=1) > 1) > 0.5)

    some = known.sample[:: len(known.sample) // _MOST_ROWS + 1]
    gaps_from_random = (
        same - np.sum(model.class_shares_**2),
        together - by_chance,
        confidence(pairs[:_MOST_ROWS].ravel()) - confidence(some).mean(),
    )
    obstacles = {
        "many items are unlike any answered one": not covers_items,
        "pairs fix the accuracy only when there are two classes": len(model.classes_) != 2,
        "that takes random pairs with both answers, same and different": (
            not (len(known.same) and len(known.different)) or known.groups
        ),
        "the pairs show no signal": not model.has_signal_,
        "the pairs don't look as if they were drawn at random": (
            _reuses_items(known) or any(map(_is_clear, gaps_from_random))
        ),
    }
    if obstacle := next(filter(obstacles.get, obstacles), None):
        return HeldOut(*found, why_no_accuracy=obstacle)
    ends = betaincinv(n_right + 0.5, n_pairs - n_right + 0.5, [0.025, 0.975])
    low, high = map(implied_accuracy, ends)
    return HeldOut(*found, implied_accuracy(n_right / n_pairs), (low, high))


def _is_clear(gaps: Vector) -> bool:
    return abs(gaps.mean()) > max(_STANDARD_ERRORS * gaps.std() / len(gaps) ** 0.5, _LEAST_GAP)


def _reuses_items(known: Supervision) -> bool:
    """Tell whether items recur far more than in random pairs, as they do in chosen questions."""
    members = known.answers()[0].ravel()
    uses = np.bincount(members)
    expected = math.comb(len(members), 2) / len(known)
    return np.sum(uses * (uses - 1)) / 2 > 2 * expected + _STANDARD_ERRORS * math.sqrt(expected + 1)
