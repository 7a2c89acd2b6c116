"""Who is asked what, and when, in a terminal or a browser."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from uuid import uuid4

from sulearn.sorting import checks
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.comparisons import open_comparisons
from sulearn.sorting.plan import Pile, Plan
from sulearn.sorting.rows import acts_in, checks_in
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.known.answers import BLANK, DIFFERENT

_AHEAD = 8  # questions kept ready
_N_CHOICES = 4
_FIRST_PAIRS = 6  # answers, before which the piles are a guess


@dataclass(eq=False)
class Seat:
    """One person's place. ``by_pile`` asks for an item's pile, once there are piles."""

    who: str = ""
    by_pile: bool = False
    showing: Prompt | None = None
    done: list[tuple[Edit, Prompt | None]] = field(default_factory=list)  # how to undo each act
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
        self.sorting, self._offers_piles = sorting, offers_piles
        self._holders: set[str] = set()
        self._goal = None if n_checks is None else self._count_drawn() + n_checks
        self.plan = Plan.of(sorting.outlook(), _AHEAD, offers_piles)

    @property
    def piles(self) -> list[Pile]:
        return self.plan.piles_under(self.sorting.names.labels)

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
        self.plan = Plan.of(self.sorting.outlook(), size, self._offers_piles)
        return True

    def question(self, seat: Seat) -> Prompt | None:
        """Return what to show somebody, which stays until they act, or None if nothing is ready."""
        if seat.showing is None:
            with self.sorting.editing():
                busy = self.sorting.sharing.claimed(but_by=seat.key)
                free = (p for p in self._prompts(seat) if p.first not in busy)
                self._show(seat, next((p for p in free if p.choices or p.second not in busy), None))
        return seat.showing

    def is_over(self, seat: Seat) -> bool:
        """Tell whether there is nothing left to ask somebody, even by a plan that knows all."""
        with self.sorting.lock:
            return self.is_current and not self.question(seat)

    def act(self, seat: Seat, act: Callable[[Acts], Edit], prompt: Prompt | None = None) -> None:
        """Save an act, which may be the answer to ``prompt``. If this raises, nothing is saved."""
        with self.sorting.editing():
            edit = act(Acts(seat.who, self.sorting.evidence, self.piles))
            reverse = self.sorting.apply(edit)
            if edit.changes or edit.names:
                seat.done.append((reverse, prompt))
            if seat.showing and (seat.showing.choices or seat.showing == prompt):
                seat.showing = None  # an act on the piles may outdate its choices

    def undo(self, seat: Seat) -> Edit | None:
        """Take back somebody's last act, if any, and ask its question again. Return the change."""
        with self.sorting.editing():
            if not seat.done:
                return None
            self.sorting.apply(seat.done[-1][0])
            reverse, prompt = seat.done.pop()
            self._show(seat, prompt)
            return reverse

    def close(self) -> None:
        """Free the questions that are on screen, for others to be asked."""
        with self.sorting.lock, self.sorting.sharing.locked():
            self.sorting.sharing.release(self._holders)

    def _show(self, seat: Seat, prompt: Prompt | None) -> None:
        seat.showing = prompt
        if prompt:
            self._holders.add(seat.key)
            self.sorting.sharing.claim(seat.key, prompt.first)

    def _count_drawn(self) -> int:
        return len({row.first for row in checks_in(self.sorting.evidence.rows)})

    def _prompts(self, seat: Seat) -> Iterator[Prompt]:
        """Yield what could be asked now, the most urgent first."""
        plan, (rows, labels, *_), left = self.plan, self.sorting.evidence, self.checks_left
        for row in self.sorting.answers.rows:
            is_mine = row.who.casefold() in ("", seat.who.casefold()) or not seat.who
            if row.verdict == BLANK and is_mine and (row.check or left is None):
                yield Prompt(row.first, row.second, row.check)

        piles, acts = plan.piles_under(labels), acts_in(rows)
        are_apart = len(acts) >= _FIRST_PAIRS and any(row.verdict == DIFFERENT for row in rows)
        has_piles = len(piles) > 1 and (are_apart or all(pile.name for pile in piles[:2]))
        by_pile = seat.by_pile and has_piles
        n_due = checks.count_due(rows, len(plan.piles)) if left is None else left
        drawn = {row.first for row in checks_in(rows)}
        fresh = [item for item in plan.drawn if item not in drawn] if n_due else []
        closed = {frozenset(row.pair) for row in rows}
        for item in filter(plan.ranks.__contains__, checks.unfinished(rows) + fresh):
            if by_pile and item not in drawn:
                yield _pile_prompt(item, checks.CHECK, plan, piles)
            elif question := checks.next_check(
                item, (plan.progress.members[k] for k in plan.ranks[item]), rows, closed
            ):
                yield Prompt(*question.pair, question.check)
        if left is not None:
            yield from (Prompt(*pair) for pair in open_comparisons(plan.progress.members, closed))
            return

        since = set(rows).difference(plan.evidence.rows)
        settled, answered = {row.first for row in since}, {frozenset(row.pair) for row in since}
        for item in plan.items if by_pile else ():
            if item not in settled:
                yield _pile_prompt(item, checks.CHOSEN, plan, piles)
        # A stand-in's answer is asked again, but none that has come since the plan was made.
        for pair in plan.pairs if not (by_pile and plan.items) else ():
            if pair[0] not in settled and frozenset(pair) not in answered:
                yield Prompt(*pair)


def _pile_prompt(item: int, check: str, plan: Plan, piles: list[Pile]) -> Prompt:
    """Offer an item's likeliest piles, and the newest, which the plan couldn't rank."""
    likeliest, begun = plan.ranks[item].tolist(), range(len(plan.piles), len(piles))[-2:]
    order = [*likeliest[: _N_CHOICES - len(begun)], *begun, *likeliest]
    members = (next((i for i in piles[k].members if i != item), item) for k in order)
    choices = tuple(islice((i for i in dict.fromkeys(members) if i != item), _N_CHOICES))
    return Prompt(item, choices[0], check, choices)
