"""Between the page and the interview: messages become acts, and the state becomes JSON."""

import hashlib
from collections import defaultdict
from functools import partial
from typing import Any

from sulearn.app.browser import messages
from sulearn.app.browser.cards import Cards
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.background import Background
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.plan import Pile, pile_of
from sulearn.sorting.progress import advise, describe_accuracy
from sulearn.sorting.rows import acts_in
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE

Json = dict[str, Any]

_VERDICTS = {"same": SAME, "different": DIFFERENT, "unsure": UNSURE}
_GLIMPSE = 3  # members that stand for a pile


class Desk:
    def __init__(
        self, interview: Interview, background: Background, cards: Cards, who: str
    ) -> None:
        self._interview, self._background, self.cards, self._who = interview, background, cards, who
        self._seats: dict[tuple[str, str], Seat] = defaultdict(Seat)

    def setup(self) -> Json:
        """Return what stays the same. ``work`` tells this file's unsent answers from another's."""
        path = self._interview.sorting.answers.path
        return {
            "title": self.cards.items.index.source,
            "answers_file": path.name,
            "work": hashlib.sha256(bytes(path.resolve())).hexdigest()[:16],
            "n_items": len(self.cards.items.frame),
            "columns": self.cards.columns,
            "id_length": max(map(len, self.cards.items.index.ids[-100:])),
            "who": self._who,
        }

    def version(self) -> str:
        """Return a mark of what the files hold."""
        rows, labels, *_ = self._interview.sorting.evidence
        return str(hash((*rows, *labels.items())))

    def state(self, visit: messages.Visit) -> Json:
        """Return somebody's question, and how far the work has come."""
        interview, seat, measured = self._interview, self._seat(visit), self._background.measured
        prompt = interview.question(seat)
        piles, evidence, failure = (
            interview.piles,
            interview.sorting.evidence,
            self._background.failure,
        )
        return {
            "question": prompt and self._question(prompt, piles),
            "is_over": not prompt and interview.is_over(seat),
            "can_undo": bool(seat.done),
            "n_answers": sum(row.verdict != BLANK for row in acts_in(evidence.rows)),
            "n_piles": len(piles),
            "checks_left": interview.checks_left,
            "accuracy": measured.accuracy,
            "measured": describe_accuracy(measured),
            "advice": advise(measured, piles, evidence)._asdict(),
            "version": self.version(),
            "is_current": interview.is_current,
            "failure": failure and (str(failure) or type(failure).__name__),
        }

    def act(self, message: messages.Act) -> Json:
        """Save an act, and only then return the new state."""
        seat, act = self._seat(message), message.act
        if isinstance(act, messages.Undo):
            self._interview.undo(seat)
        else:
            prompt = self._prompt(act.shown) if hasattr(act, "shown") else None
            self._interview.act(seat, partial(self._edit, act, prompt), prompt)
        try:
            return self.state(message)
        finally:
            self._background.nudge()  # last, so that planning doesn't slow this reply

    def piles(self) -> Json:
        piles = self._interview.piles
        cards = self.cards.of(item for pile in piles for item in pile.typical[:_GLIMPSE])
        return {
            "piles": [
                self._describe(pile) | {"typical": [cards[i] for i in pile.typical[:_GLIMPSE]]}
                for pile in piles
            ]
        }

    def pile(self, member: str) -> Json:
        """Return the pile that an item is in now."""
        pile = pile_of(self.cards.find(member), self._interview.piles)
        cards = self.cards.of([*pile.typical, *pile.least_sure])
        return self._describe(pile) | {
            "typical": [cards[item] for item in pile.typical],
            "least_sure": [cards[item] for item in pile.least_sure],
        }

    def _seat(self, visit: messages.Visit) -> Seat:
        who = " ".join(visit.who.split())
        seat = self._seats[visit.seat, who]
        if seat.by_pile != visit.by_pile:
            seat.showing = None
        seat.who, seat.by_pile = who, visit.by_pile
        return seat

    def _prompt(self, shown: messages.Shown) -> Prompt:
        first, second, *choices = map(self.cards.find, [shown.first, shown.second, *shown.choices])
        if first in (second, *choices):
            raise ValueError("An item can't be compared with itself. Reload the page.")
        return Prompt(first, second, shown.check, tuple(choices))

    def _edit(self, act: Any, prompt: Prompt | None, acts: Acts) -> Edit:
        find, as_saved = self.cards.find, self._interview.sorting.names.as_saved
        match act:
            case messages.Answer() if prompt:
                return acts.answer(prompt, _VERDICTS[act.kind])
            case messages.Choose() if prompt and prompt.choices:
                return acts.choose(prompt, find(act.pile))
            case messages.Begin() if prompt and prompt.choices:
                return acts.begin(prompt, as_saved(act.name))
            case messages.Name():
                return acts.name(find(act.pile), as_saved(act.name))
            case messages.Merge():
                return acts.merge(find(act.pile), find(act.into))
            case messages.Move():
                into = None if act.into is None else find(act.into)
                return acts.move(find(act.item), find(act.pile), into, as_saved(act.name))
        raise ValueError("That question offered no piles. Reload the page.")

    def _question(self, prompt: Prompt, piles: list[Pile]) -> Json:
        offered = [pile_of(choice, piles) for choice in prompt.choices]
        # Only members that somebody has vouched for, the one that the answer will name first.
        glimpses = [
            [choice, *(i for i in pile.members if i not in (choice, prompt.first))][:_GLIMPSE]
            for choice, pile in zip(prompt.choices, offered, strict=True)
        ]
        cards = self.cards.of([*prompt[:2], *(item for glimpse in glimpses for item in glimpse)])
        first, second, *choices = map(self.cards.id_of, [*prompt[:2], *prompt.choices])
        return {
            "shown": {"first": first, "second": second, "check": prompt.check, "choices": choices},
            "first": cards[prompt.first],
            "second": cards[prompt.second],
            "piles": [
                self._describe(pile) | {"member": member, "typical": [cards[i] for i in glimpse]}
                for member, pile, glimpse in zip(choices, offered, glimpses, strict=True)
            ],
        }

    def _describe(self, pile: Pile) -> Json:
        size = max(round(pile.share * len(self.cards.items.frame)), len(pile.members))
        return {"member": self.cards.id_of(pile.members[0]), "name": pile.name, "size": size}
