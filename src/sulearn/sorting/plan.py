"""What the model makes of the answers at one moment: the piles, and what to ask next."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple, Self

import numpy as np

from sulearn.arrays import Indices
from sulearn.questions.suggest import Progress
from sulearn.sorting import checks
from sulearn.sorting.collection import Collection
from sulearn.sorting.comparisons import open_comparisons
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.rows import Pair, Row, open_pairs
from sulearn.tabular.known.answers import BLANK

_SHOWN = 8  # typical items of a pile, and unsure ones


class Pile(NamedTuple):
    """A class, as people see it. ``members`` were answered about, and the surest is first."""

    members: list[int]
    name: str | None = None
    share: float = 0.0
    typical: Sequence[int] = ()
    least_sure: Sequence[int] = ()


class Outlook:
    """The classes that some evidence shows, and the questions that would follow from it."""

    def __init__(self, collection: Collection, evidence: Evidence, trust: str | None) -> None:
        self.evidence, self._collection = evidence, collection
        self._audit = collection.audit(evidence, trust)
        rows, self.probes = self._audit.heeded(), self._audit.probes()
        self._known = evidence._replace(rows=rows).as_supervision(len(collection.ids))
        # The copy has a cache of its own, so that threads don't meet in it.
        self._suggester, self._closed = copy(collection.suggester), open_pairs(rows)

    @cached_property
    def progress(self) -> Progress:
        return self._suggester.progress(self._known)

    @cached_property
    def piles(self) -> list[Pile]:
        return _piles_of(self.progress, self.evidence.labels)

    def pairs(self, n: int, avoid: Sequence[Pair] = ()) -> list[Pair]:
        """Return the most telling pairs. Every other one audits a stand-in, while any is left."""
        again = _in_turn(self.probes, self._audit.doubts())[: (n + 1) // 2]
        chosen = self._suggester.suggest(
            self._known, n - len(again), [*self._closed, *avoid, *again]
        )
        return _in_turn(again, [(a, b) for a, b in chosen.tolist()])

    def items(self, n: int) -> list[int]:
        """Return the items whose piles would tell the most, likewise."""
        again = [item for item, _ in self._audit.doubts()[: n // 2]]
        skipped = [first for first, _ in open_pairs(self.evidence.rows)]
        chosen = self._suggester.suggest_items(self._known, n - len(again), skipped).tolist()
        return _in_turn(again, chosen)

    def draws(self) -> Iterator[int]:
        label, shares = partial(self._suggester.label, self._known), self.progress.shares
        return checks.draws(self._collection.lots.order, self.evidence.rows, shares, label)

    def rank(self, item: int) -> Indices:
        """Return the places in ``piles`` of an item's likeliest ones."""
        return self._suggester.rank_classes(self._known, item)

    def round(self, n: int, n_drawn: int | None = None) -> list[Row]:
        """Return at most ``n`` questions; or only checks: the unfinished and ``n_drawn`` more."""
        rows, members = self.evidence.rows, self.progress.members
        closed, items = {frozenset(row.pair) for row in rows}, checks.unfinished(rows)
        n_due = checks.count_due(rows, len(members), len(items), n) if n_drawn is None else n_drawn
        items += islice(self.draws(), n_due) if n_due else ()
        found = (
            checks.next_check(item, (members[k] for k in self.rank(item)), rows, closed)
            for item in items
        )
        questions = list(islice(filter(None, found), n))
        if n_drawn is None:
            pairs = self.pairs(n - len(questions), [row.pair for row in questions])
        else:
            pairs = self.probes + open_comparisons(members, closed)
        return [*questions, *(Row(*pair, BLANK) for pair in pairs)][:n]


def _in_turn(some: list, others: list) -> list:
    return [each for each in chain(*zip_longest(some, others)) if each is not None]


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
    def of(cls, outlook: Outlook, size: int, with_items: bool) -> Self:
        evidence, pairs = outlook.evidence, outlook.pairs(size)
        items, drawn = (
            outlook.items(size) if with_items else [],
            list(islice(outlook.draws(), size)),
        )
        ranks = {i: outlook.rank(i) for i in (*items, *drawn, *checks.unfinished(evidence.rows))}
        return cls(evidence, size, outlook.progress, outlook.piles, pairs, items, drawn, ranks)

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
