"""What the model makes of the answers at one moment: the piles, and what to ask next."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from sulearn.arrays import Indices
from sulearn.questions.suggest import Progress, Suggester
from sulearn.sorting import checks
from sulearn.sorting.rows import Pair, Row, add_answers, checks_in, open_pairs
from sulearn.supervision import Supervision

_SHOWN = 8  # typical items of a pile, and unsure ones


class Pile(NamedTuple):
    """A class, as people see it. ``members`` were answered about, and the surest is first."""

    members: list[int]
    name: str | None = None
    share: float = 0.0
    typical: Sequence[int] = ()
    least_sure: Sequence[int] = ()


class Evidence(NamedTuple):
    """What the files held at one moment."""

    rows: Sequence[Row]
    labels: Mapping[int, str]

    def added_to(self, besides: Supervision) -> Supervision:
        return add_answers(besides.replace(labels=self.labels), self.rows)


@dataclass(frozen=True, eq=False)
class Plan:
    """Enough questions of each kind that a quick person never waits for the next plan.

    Attributes
    ----------
    pairs, items, drawn : pairs to compare, items to put in a pile, and items to check
    ranks : the places in ``piles`` of the likeliest ones, for each item that may be asked about
    """

    evidence: Evidence
    size: int
    progress: Progress
    piles: list[Pile]
    pairs: list[Pair]
    items: list[int]
    drawn: list[int]
    ranks: dict[int, Indices]

    @classmethod
    def of(
        cls,
        suggester: Suggester,
        besides: Supervision,
        evidence: Evidence,
        size: int,
        with_items: bool,
    ) -> Self:
        known, avoid = evidence.added_to(besides), open_pairs(evidence.rows)
        progress, asked = suggester.progress(known), checks_in(evidence.rows)
        pairs = [(a, b) for a, b in suggester.suggest(known, size, avoid).tolist()]
        skipped = [first for first, _ in avoid]
        items = suggester.suggest_items(known, size, skipped).tolist() if with_items else []
        drawn = list(islice(checks.draws(known.n_items, asked), size))
        ranks = {
            item: suggester.rank_classes(known, item)
            for item in (*items, *drawn, *checks.unfinished(asked))
        }
        piles = _piles_of(progress, evidence.labels)
        return cls(evidence, size, progress, piles, pairs, items, drawn, ranks)

    def piles_under(self, labels: Mapping[int, str]) -> list[Pile]:
        """Return the piles with their present names, and then any that were begun since."""
        free: dict[str | None, None] = dict.fromkeys(labels.values())
        piles = [p if p.name in free else p._replace(name=None) for p in self.piles]
        for pile in piles:
            free.pop(pile.name, None)
        renamed = {item: name for item, name in labels.items() if name in free}
        for k, pile in enumerate(piles):
            name = next((renamed[i] for i in pile.members if i in renamed), None)
            if pile.name is None and name in free:
                piles[k] = pile._replace(name=name)
                del free[name]
        begun = ([item for item in renamed if renamed[item] == name] for name in free)
        return piles + [Pile(items, labels[items[0]], typical=items) for items in begun]


def pile_of(member: int, piles: Sequence[Pile]) -> Pile:
    """Return an item's pile, or one of its own."""
    # A pile that was just begun comes last, and the plan may still have its item elsewhere.
    found = (pile for pile in reversed(piles) if member in pile.members)
    return next(found, Pile([member], typical=[member]))


def _piles_of(progress: Progress, labels: Mapping[int, str]) -> list[Pile]:
    """Return the model's classes, but with each labelled item where a person put it."""
    by_doubt = np.argsort(progress.confidence, kind="stable")
    items, classes = progress.items[by_doubt], progress.labels[by_doubt]
    labelled: dict[Hashable, list[int]] = defaultdict(list)
    for item, label in labels.items():
        labelled[label].append(item)
    piles = []
    for k, (found, name) in enumerate(zip(progress.members, progress.names, strict=True)):
        members = [i for i in found.tolist() if labels.get(i, name) == name]
        vouched = [i for i in members if i in labels] + labelled[name]
        members = list(dict.fromkeys(vouched + members)) or found.tolist()
        own = [i for i in items[classes == k].tolist() if i not in labels and i != members[0]]
        least_sure = own[: min(_SHOWN, len(own) // 2)]
        surest = dict.fromkeys(members[:_SHOWN] + own[: -_SHOWN - 1 : -1])
        typical = [item for item in surest if item not in least_sure][:_SHOWN]
        title = None if name is None else str(name)
        piles.append(Pile(members, title, float(progress.shares[k]), typical, least_sure))
    return piles
