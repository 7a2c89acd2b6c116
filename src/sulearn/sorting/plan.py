"""What the model makes of the answers at one moment: the piles, and what to ask next."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import chain, islice, zip_longest

from sulearn.arrays import Indices
from sulearn.pair_likelihood.diagnosis.report import WORTH_SAYING
from sulearn.questions.suggest import Progress
from sulearn.sorting import checks
from sulearn.sorting.collection import Collection
from sulearn.sorting.comparisons import open_comparisons
from sulearn.sorting.evidence import Evidence, How
from sulearn.sorting.piles import Pile, piles_of, rank_slips
from sulearn.sorting.rows import Pair, Row, open_pairs
from sulearn.tabular.known.answers import BLANK, UNSURE

_TOO_FRESH = 10  # rows, within which a person would only repeat what they did
_LIKELY_SLIP = 0.2  # the suspicion at which a label is asked about again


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
        return piles_of(self.progress, self.evidence)

    def pairs(self, n: int, avoid: Sequence[Pair] = ()) -> list[Pair]:
        """Return the most telling pairs. Every other one audits a stand-in, while any is left."""
        again = _in_turn(self.probes, self._audit.doubts)[: (n + 1) // 2]
        n_left, avoid = n - len(again), [*self._closed, *avoid, *again]
        for size in (n_left, 4 * n_left, 32 * n_left):  # more, if many are about copies
            found = [(a, b) for a, b in self._suggester.suggest(self._known, size, avoid).tolist()]
            if len(new := self._without_copies(found, avoid)) >= min(n_left, len(found)):
                break
        return _in_turn(again, new[:n_left])

    def _without_copies(self, pairs: Sequence[Pair], avoid: Sequence[Pair]) -> list[Pair]:
        """Leave out what a reader would take for an earlier question, or for one item twice."""
        earlier = [*(row.pair for row in self.evidence.rows if row.is_answer), *avoid]
        records, kept = self._collection.records([*earlier, *pairs]), []
        seen = set(records[: len(earlier)])
        for pair, both in zip(pairs, records[len(earlier) :], strict=True):
            if len(both) == 2 and both not in seen:
                kept.append(pair)
            seen.add(both)
        return kept

    def items(self, n: int) -> list[int]:
        """Return the items whose piles would tell the most, likewise."""
        again = [item for item, _ in self._audit.doubts[: n // 2]]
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


class Plan:
    """Enough questions of each kind that a quick person never waits for the next plan.

    Attributes
    ----------
    pairs, items, drawn : pairs to compare, items to put in a pile, and items to check
    ranks : the places in ``piles`` of the likeliest ones, for those and each large pile's surest
    """

    def __init__(self, outlook: Outlook, size: int, with_items: bool) -> None:
        self.evidence, self.progress, self.piles = outlook.evidence, outlook.progress, outlook.piles
        self.size, self.pairs, self.probes = size, outlook.pairs(size), outlook.probes
        self.items = [*_likeliest_slip(outlook), *outlook.items(size)] if with_items else []
        self.drawn = list(islice(outlook.draws(), size))
        large = [pile.members[0] for pile in self.piles if pile.share >= WORTH_SAYING]
        asked = *self.items, *self.drawn, *checks.unfinished(self.evidence.rows), *large
        self.ranks = {item: outlook.rank(item) for item in asked}


def _likeliest_slip(outlook: Outlook) -> list[int]:
    """Return the item whose label is most worth a second look, if one is and hasn't had it."""
    found, (rows, labels, *_) = outlook.progress, outlook.evidence
    settling = How.AGAIN, How.CONFIRMATION, How.NEW_PILE
    over = {row.first for row in rows if row.how in settling or row.verdict == UNSURE}
    over.update(row.first for row in rows[-_TOO_FRESH:])
    doubts = {
        item: 1 - sure * (found.names[k] == labels[item])
        for item, k, sure in zip(found.items.tolist(), found.labels, found.confidence, strict=True)
        if item in labels and item not in over
    }
    ranked = rank_slips(doubts, outlook.evidence, len(outlook.piles))
    # The bar rises for somebody whose second looks seldom change anything.
    n_in_vain = sum(row.how == How.AGAIN and not row.check for row in rows)
    bar = _LIKELY_SLIP * max(n_in_vain / (len(outlook.evidence.corrected()) + 1), 1)
    return [i for i, suspicion in ranked.most_common(1) if suspicion > bar or doubts[i] > 0.5]
