"""Who is asked what, and when, in a terminal or a browser."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple
from uuid import uuid4

from sulearn.sorting import checks
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.comparisons import open_comparisons
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.piles import N_CHOICES, Pile, update
from sulearn.sorting.plan import Plan
from sulearn.sorting.rows import acts_in, checks_in
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME

_AHEAD = 8  # questions kept ready
_GROWN = 4  # members of a pile, from which it is compared with another
_FIRST_PAIRS = 6  # answers, before which the piles are a guess


class Done(NamedTuple):
    """An act, in the words that announced it, and what ``Acts.undo`` needs to take it back."""

    said: str
    prompt: Prompt | None
    edits: tuple[Edit, Edit, dict[int, str]]


@dataclass(eq=False)
class Seat:
    """One person's place. ``by_pile`` asks for an item's pile, once there are piles."""

    who: str = ""
    by_pile: bool = False
    showing: Prompt | None = None
    done: list[Done] = field(default_factory=list)
    key: str = field(default_factory=lambda: uuid4().hex)


class Interview:
    """Asks the file's unanswered rows first, and then new questions and checks.

    Questions come from the last ``plan``, so none waits for the model. Whoever runs an interview
    calls ``replan`` as often as it can afford, from any one thread.

    Parameters
    ----------
    n_checks : to ask only checks, until this many more items have had one
    """

    def __init__(
        self, sorting: Sorting, n_checks: int | None = None, offers_piles: bool = False
    ) -> None:
        self.sorting, self.offers_piles = sorting, offers_piles
        self._holders: set[str] = set()
        self._goal = None if n_checks is None else self._count_drawn() + n_checks
        self.plan = Plan(sorting.outlook(), _AHEAD, offers_piles)

    @property
    def piles(self) -> list[Pile]:
        plan = self.plan
        return update(plan.piles, plan.evidence, self.sorting.evidence)[0]

    @property
    def is_current(self) -> bool:
        """Whether the plan knows of every act."""
        return self.plan.evidence == self.sorting.evidence

    @property
    def checks_left(self) -> int | None:
        """How many more items are to be drawn, if only checks are asked."""
        return None if self._goal is None else max(self._goal - self._count_drawn(), 0)

    def replan(self) -> bool:
        """Plan anew if anything has changed, here or in the files, and say whether it had."""
        with self.sorting.lock:
            self.sorting.refresh()
            n_busy = len(self.sorting.sharing.claimed(but_by=""))
        if self.is_current and n_busy < self.plan.size:
            return False
        size = _AHEAD + 2 * max(n_busy - 1, 0)
        self.plan = Plan(self.sorting.outlook(), size, self.offers_piles)
        return True

    def question(self, seat: Seat) -> Prompt | None:
        """Return what to show somebody, or None if nothing is ready.

        It stays until they act, or another does, and is kept from others while this is called.
        """
        with self.sorting.editing():
            busy, prompt = self.sorting.sharing.claimed(but_by=seat.key), seat.showing
            if not prompt or prompt.first in busy or self.is_overtaken(prompt):
                free = (p for p in self._prompts(seat) if p.first not in busy)
                if prompt := next((p for p in free if p.choices or p.second not in busy), None):
                    prompt = prompt._replace(n_earlier=self._count_answers(prompt.first))
            self._show(seat, prompt)
            return prompt

    def is_overtaken(self, prompt: Prompt) -> bool:
        return prompt.n_earlier != self._count_answers(prompt.first)

    def is_over(self, seat: Seat) -> bool:
        """Tell whether there is nothing left to ask somebody, even by a plan that knows all."""
        with self.sorting.lock:
            return self.is_current and not self.question(seat)

    def act(
        self, seat: Seat, act: Callable[[Acts], Edit], prompt: Prompt | None = None, said: str = ""
    ) -> bool:
        """Save all of an act, which may answer ``prompt``, or raise. Say if it changed anything."""
        with self.sorting.editing():
            edit = act(Acts(seat.who, self.sorting.evidence, self.piles))
            reverse = self.sorting.apply(edit)
            names = {*edit.names.values(), *reverse.names.values()}
            then = {item: name for item, name in self.sorting.names.labels.items() if name in names}
            if any(edit):
                seat.done.append(Done(said, prompt, (edit, reverse, then)))
            if seat.showing and (seat.showing.choices or seat.showing == prompt):
                seat.showing = None  # an act on the piles may outdate its choices
            return any(edit)

    def undo(self, seat: Seat) -> bool:
        """Take back somebody's last act, and ask its question again. Say whether any was left."""
        with self.sorting.editing():
            if not seat.done:
                return False
            edit = Acts(seat.who, self.sorting.evidence, []).undo(*seat.done[-1].edits)
            self.sorting.apply(edit)
            self._show(seat, seat.done.pop().prompt)
            return any(edit)

    def close(self) -> None:
        """Free the questions that are on screen, for others to be asked."""
        with self.sorting.lock, self.sorting.sharing.locked():
            self.sorting.sharing.release(self._holders)

    def _show(self, seat: Seat, prompt: Prompt | None) -> None:
        seat.showing = prompt
        if prompt:
            self._holders.add(seat.key)
            self.sorting.sharing.claim(seat.key, prompt.first)

    def _count_answers(self, item: int) -> int:
        return sum(row.first == item and row.verdict != BLANK for row in self.sorting.answers.rows)

    def _count_drawn(self) -> int:
        return len({row.first for row in checks_in(self.sorting.evidence.rows)})

    def _prompts(self, seat: Seat) -> Iterator[Prompt]:
        """Yield what could be asked now, the most urgent first."""
        plan, evidence, left = self.plan, self.sorting.evidence, self.checks_left
        rows = evidence.rows
        for row in self.sorting.answers.rows:
            is_mine = row.who.casefold() in ("", seat.who.casefold()) or not seat.who
            if row.verdict == BLANK and is_mine and (row.check or left is None):
                yield Prompt(row.first, row.second, row.check)

        (piles, homes), acts = update(plan.piles, plan.evidence, evidence), acts_in(rows)
        are_apart = len(acts) >= _FIRST_PAIRS and any(row.verdict == DIFFERENT for row in rows)
        has_piles = len(piles) > 1 and (are_apart or all(pile.name for pile in piles[:2]))
        by_pile = seat.by_pile and has_piles
        n_due = checks.count_due(rows, len(plan.piles)) if left is None else left
        drawn = {row.first for row in checks_in(rows)}
        fresh = [item for item in plan.drawn if item not in drawn] if n_due else []
        closed = {frozenset(row.pair) for row in rows}
        for item in filter(plan.ranks.__contains__, checks.unfinished(rows) + fresh):
            if by_pile and item not in drawn:
                yield _pile_prompt(item, checks.CHECK, plan, piles, homes)
            elif question := checks.next_check(
                item, (plan.progress.members[k] for k in plan.ranks[item]), rows, closed
            ):
                yield Prompt(*question.pair, question.check)
        since = set(rows).difference(plan.evidence.rows)
        settled, answered = {row.first for row in since}, {frozenset(row.pair) for row in since}
        if by_pile or left is not None:  # otherwise they are among the pairs
            yield from (Prompt(*pair) for pair in plan.probes if frozenset(pair) not in answered)
        if left is not None:
            yield from (Prompt(*pair) for pair in open_comparisons(plan.progress.members, closed))
            return

        if by_pile:
            yield from _comparisons(plan, evidence, closed)
        for item in plan.items if by_pile else ():
            if item not in settled:
                yield _pile_prompt(item, checks.CHOSEN, plan, piles, homes)
        # A stand-in's answer is asked again, but none that has come since the plan was made.
        for pair in plan.pairs if not (by_pile and plan.items) else ():
            if pair[0] not in settled and frozenset(pair) not in answered:
                yield Prompt(*pair)


def _pile_prompt(item: int, check: str, plan: Plan, piles: list[Pile], homes: list[int]) -> Prompt:
    """Offer an item's likeliest piles, and the newest, which the plan couldn't rank."""
    likeliest = [homes[k] for k in plan.ranks[item]]
    begun = range(max(homes, default=-1) + 1, len(piles))[-2:]
    order = [*likeliest[: N_CHOICES - len(begun)], *begun, *likeliest, *range(len(piles))]
    members = (next((i for i in piles[k].members if i != item), item) for k in order)
    choices = tuple(islice((i for i in dict.fromkeys(members) if i != item), N_CHOICES))
    return Prompt(item, choices[0], check, choices)


def _comparisons(plan: Plan, evidence: Evidence, closed: set[frozenset[int]]) -> Iterator[Prompt]:
    """Set each large pile against its nearest, until they differ or were twice called the same.

    A slip can begin a second pile of one class, and no choice between the two would show that.
    """
    labels, votes = evidence.labels, Counter[frozenset[str | None]]()
    for row in evidence.facts():
        votes[frozenset(map(labels.get, row.pair))] += 1 if row.verdict == SAME else -1
    for pile in (pile for pile in plan.piles if len(pile.members) >= _GROWN):
        rivals = (plan.piles[k] for k in plan.ranks.get(pile.members[0], ()))
        rival = next((other for other in rivals if other is not pile), Pile([]))
        for pair in islice(zip(pile.members, rival.members, strict=False), N_CHOICES):
            names = frozenset(map(labels.get, pair))
            if len(names - {None}) == 2 and 0 <= votes[names] < 2 and frozenset(pair) not in closed:
                yield Prompt(*pair)
