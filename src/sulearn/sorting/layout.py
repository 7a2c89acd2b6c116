"""Every item's pile, by the last fit and the acts since, and which items to look at first."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sulearn.arrays import Indices
from sulearn.sorting.evidence import Evidence, How
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.piles import Pile, identify, rank_slips, update

NO_PILE = -1

# People's own judgements come before the model's guesses at this suspicion, and so many at first.
_SUSPECT, _SUSPECTS = 0.1, 30


class Fitted(NamedTuple):
    """A fit, unless the evidence was too little for one, and its classes."""

    evidence: Evidence
    fit: Fit | None = None
    piles: tuple[Pile, ...] = ()

    @classmethod
    def of(cls, evidence: Evidence, fit: Fit) -> Self:
        is_known, labels = np.zeros(len(fit.chosen), bool), evidence.labels
        is_known[[*labels, *(item for row in evidence.facts() for item in row.pair)]] = True
        ranked, names, piles = np.argsort(-fit.confidence - is_known), set(labels.values()), []
        for k, name in enumerate(fit.classes):
            own = ranked[fit.chosen[ranked] == k]
            members = own[: max(is_known[own].sum(), 1)].tolist()
            piles.append(Pile(members, name if name in names else None, len(own) / len(ranked)))
        return cls(evidence, fit, tuple(piles))


class Layout:
    """Once the fit has seen every act, this is exactly its labels.

    Attributes
    ----------
    piles : by keys, which they keep from the ``earlier`` ones
    places : the place of each item's pile among those, or NO_PILE
    doubts : the chance that this is wrong, or 0 if the item was moved since the fit
    labels : what the fit calls each pile, which matters for those without a name
    """

    def __init__(
        self, fitted: Fitted, evidence: Evidence, n_items: int, earlier: Mapping[str, Pile]
    ) -> None:
        self.fitted, self.evidence, fit = fitted, evidence, fitted.fit
        piles, homes = update(fitted.piles, fitted.evidence, evidence)
        self.piles = identify(piles, earlier)
        self.labels = dict(zip(homes, fit.classes, strict=True)) if fit else {}
        as_fitted = np.take(homes, fit.chosen) if fit else np.full(n_items, NO_PILE)
        self.places: Indices = as_fitted.copy()
        named = {pile.name: k for k, pile in enumerate(piles)}
        self.places[list(evidence.labels)] = [named[name] for name in evidence.labels.values()]
        self.doubts = (1 - (fit.confidence if fit else 1)) * (as_fitted == self.places)

    @cached_property
    def is_confirmed(self) -> np.ndarray:
        """A move counts too, unless the fit takes it for a slip."""
        marks = np.zeros(len(self.places), bool)
        for row in filter(lambda row: row.first in self.evidence.labels, self.evidence.rows):
            if row.how in (How.CONFIRMATION, How.AGAIN, How.MOVE):
                marks[row.first] = row.how != How.MOVE or self.doubts[row.first] < 0.5
        return marks

    @cached_property
    def order(self) -> Indices:
        """Likely slips, then the rest by falling doubt, and last the confirmed items."""
        evidence, fit, urgency = self.evidence, self.fitted.fit, self.doubts.astype(float)
        unconfirmed = {i: self.doubts[i] for i in evidence.labels if not self.is_confirmed[i]}
        ranked = rank_slips(unconfirmed, evidence, len(self.piles))
        for answer in fit.diagnosis.doubtful_answers if fit else ():
            ranked |= Counter(dict.fromkeys(answer[:2], answer.chance_wrong / 2))
        n_left = _SUSPECTS - self.is_confirmed.sum()
        for k, (item, suspicion) in enumerate(ranked.most_common()):
            urgency[item] = suspicion + (k < n_left or suspicion > _SUSPECT)
        return np.lexsort((-urgency, self.is_confirmed))
