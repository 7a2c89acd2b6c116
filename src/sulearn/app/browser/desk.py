"""Between the page and the interview: messages become acts, and the state becomes JSON."""

import hashlib
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from werkzeug.exceptions import UnprocessableEntity

from sulearn.app.browser import messages
from sulearn.app.browser.cards import Cards
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.background import Background
from sulearn.sorting.evidence import How
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.layout import NO_PILE, Layout
from sulearn.sorting.piles import Pile, pile_of
from sulearn.sorting.progress import advise, describe_accuracy
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE

Json = dict[str, Any]

_VERDICTS = {"same": SAME, "different": DIFFERENT, "unsure": UNSURE}
_GLIMPSE = 3  # members that stand for a pile


class Desk:
    """``who`` is offered until it is taken. Only at a ``fixed_port`` can a page keep things."""

    def __init__(
        self, interview: Interview, background: Background, cards: Cards, who: str, fixed_port: bool
    ) -> None:
        self._interview, self._background, self.cards, self._who = interview, background, cards, who
        self._sorting, self._fixed_port = interview.sorting, fixed_port
        self._seats: dict[str, Seat] = defaultdict(Seat)
        self._last = Layout(background.fitted, self._sorting.evidence, len(cards.items.frame), {})

    def setup(self) -> Json:
        """Return what stays the same. ``work`` tells this file's unsent answers from another's."""
        return {
            "title": self.cards.items.index.source,
            "answers_file": self._sorting.answers.path.name,
            "work": hashlib.sha256(bytes(self._sorting.answers.path.resolve())).hexdigest()[:16],
            "n_items": len(self.cards.items.frame),
            "columns": self.cards.columns,
            "id_length": max(map(len, self.cards.items.index.ids[-100:])),
            "who": self._who,
            "fixed_port": self._fixed_port,
        }

    def state(self, visit: messages.Visit) -> Json:
        """Return somebody's question, and how far the work has come."""
        interview, seat, measured = self._interview, self._seat(visit), self._background.measured
        prompt, layout, failure = interview.question(seat), self._layout(), self._background.failure
        piles, evidence, then = interview.piles, layout.evidence, layout.fitted.evidence
        return {
            "question": prompt and self._question(prompt, piles),
            "is_over": not prompt and interview.is_over(seat),
            "undo": seat.done[-1].said if seat.done else None,
            "n_answers": sum(map(len, (evidence.facts(), evidence.givers(), evidence.corrected()))),
            "n_piles": len(layout.piles if layout.fitted.fit else piles),
            "checks_left": interview.checks_left,
            "accuracy": measured.accuracy,
            "measured": describe_accuracy(measured),
            "advice": advise(measured, piles, evidence)._asdict(),
            "version": [str(hash((*e.rows, *e.labels.items()))) for e in (evidence, then)],
            "is_current": evidence == then,
            "mark": self._mark(len(self._sorting.answers.rows)),
            "failure": failure and (str(failure) or type(failure).__name__),
        }

    def act(self, message: messages.Act) -> Json:
        """Save an act, and only then return the new state, with whether it ``changed`` anything."""
        seat, act = self._seat(message), message.act
        if act.kind == "undo":
            changed = self._interview.undo(seat)
        else:
            prompt = self._prompt(act.shown) if isinstance(act, messages.Answer) else None
            edit = partial(self._edit_or_refuse, message, prompt)
            changed = self._interview.act(seat, edit, prompt, message.said)
        try:
            return self.state(message) | {"changed": changed}
        finally:
            self._background.nudge()  # last, so that planning doesn't slow this reply

    def piles(self, query: str) -> Json:
        """Return each pile with a few members, which are those that ``query`` finds, if any."""
        layout, piles = self._layout(is_awaited=True), []
        matches = np.flatnonzero(self.cards.matching(query))
        found = [matches[layout.places[matches] == k] for k in range(len(layout.piles))]
        pairs = zip(layout.piles.values(), found, strict=True)
        shown = self._glimpses([(query and own[:20].tolist()) or p.members for p, own in pairs])
        for pile, own, typical in zip(self._describe(layout), found, shown, strict=True):
            piles.append(pile | {"n_found": len(own), "typical": typical})
        return {"piles": sorted(piles, key=lambda pile: -pile["size"])}

    def items(self, asked: messages.Listing) -> Json:
        """Return more items, the most doubtful first, and where they and the page's own are now."""
        layout, wanted = self._layout(is_awaited=True), self.cards.matching(asked.query)
        keys = [*layout.piles, None]  # the last is for NO_PILE
        if asked.pile:
            wanted &= np.array([key == asked.pile for key in keys])[layout.places]
        if asked.confirmed is not None:
            wanted &= (layout.is_confirmed == asked.confirmed) & (layout.places != NO_PILE)
        total, has = int(wanted.sum()), np.clip(asked.has, 0, len(wanted) - 1).astype(np.intp)
        wanted[has] = False
        more = layout.order[wanted[layout.order]][: asked.n]
        items, givers = np.r_[has, more], layout.evidence.givers()
        notes = (
            each[items].tolist() for each in (layout.places, layout.is_confirmed, layout.doubts)
        )
        return {
            "piles": self._describe(layout),
            "total": total,
            "n_left": int(wanted.sum()) - len(more),
            "cards": list(self.cards.of(more).values()),
            "notes": [
                {"pile": keys[k], "confirmed": done, "doubt": doubt, "who": givers.get(item)}
                for item, k, done, doubt in zip(items.tolist(), *notes, strict=True)
            ],
        }

    def _layout(self, is_awaited: bool = False) -> Layout:
        with self._sorting.lock:
            last, fitted, evidence = self._last, self._background.fitted, self._sorting.evidence
            if last.fitted is not fitted or last.evidence != evidence:
                self._last = Layout(fitted, evidence, len(last.places), last.piles)
            if is_awaited:
                self._background.hurry()
            return self._last

    def _seat(self, visit: messages.Visit) -> Seat:
        is_new, seat = visit.seat not in self._seats, self._seats[visit.seat]
        if is_new and visit.undone and visit.undone.first in self.cards.items.index.ids:
            seat.showing = self._prompt(visit.undone)
        elif seat.by_pile != visit.by_pile:
            seat.showing = None
        seat.who, seat.by_pile = " ".join(visit.who.split()), visit.by_pile
        self._who = "" if seat.who == self._who else self._who
        return seat

    def _mark(self, n_rows: int) -> str:
        """Return what tells a file that begins with these rows from any other."""
        id_of, rows = self.cards.id_of, self._sorting.answers.rows[:n_rows]
        said = ascii([(id_of(row.first), id_of(row.second), row.who) for row in rows])
        return f"{n_rows} {hashlib.sha256(said.encode()).hexdigest()}"

    def _prompt(self, shown: messages.Shown) -> Prompt:
        first, second, *choices = map(self.cards.find, [shown.first, shown.second, *shown.choices])
        if first in (second, *choices):
            raise ValueError("An item can't be compared with itself. Reload the page.")
        return Prompt(first, second, shown.check, tuple(choices), shown.n_earlier)

    def _edit_or_refuse(self, message: messages.Act, prompt: Prompt | None, acts: Acts) -> Edit:
        """The page keeps an answer that couldn't be saved, but not one that never can be."""
        try:
            if message.mark and message.mark != self._mark(int(message.mark.split()[0])):
                raise ValueError("That answer was meant for another file of answers.")
            if prompt and self._interview.is_overtaken(prompt):
                raise ValueError("That question was already answered.")
            return self._edit(message.act, prompt, acts)
        except ValueError as error:
            raise UnprocessableEntity(str(error)) from error

    def _edit(self, act: Any, prompt: Prompt | None, acts: Acts) -> Edit:
        find, as_saved, piles = self.cards.find, self._sorting.names.as_saved, self._layout().piles

        def pile(key: str) -> Pile:
            if key not in piles:
                raise ValueError("That pile is gone: it was merged into another, or emptied.")
            return piles[key]

        match act.kind:
            case "same" | "different" | "unsure" if prompt:
                return acts.answer(prompt, _VERDICTS[act.kind])
            case "choose" if prompt and prompt.choices:
                return acts.choose(prompt, find(act.value))
            case "begin" if prompt and prompt.choices:
                return acts.begin(prompt, as_saved(act.value))
            case "name":
                return acts.name(own := pile(act.pile), as_saved(act.name, own.name))
            case "merge":
                return acts.merge(pile(act.pile), pile(act.into))
            case "move":
                into = pile(act.into) if act.into else as_saved(act.name)
                return acts.move(list(map(find, act.items)), into)
            case "confirm":
                return acts.put(
                    {find(i): pile(key) for i, key in act.piles.items()}, How.CONFIRMATION
                )
        raise ValueError("That question offered no piles. Reload the page.")

    def _question(self, prompt: Prompt, piles: list[Pile]) -> Json:
        item, (rows, labels, *_) = prompt.first, self._sorting.evidence
        others = [[c, *(i for i in pile_of(c, piles).members if i != item)] for c in prompt.choices]
        first, second, *choices = map(self.cards.id_of, [*prompt[:2], *prompt.choices])
        cards, is_placing = self.cards.of(prompt[:2]), prompt.choices or prompt.check
        again = (
            r for r in rows if r.pair == prompt[:2] or (is_placing and (r.how or r.verdict == SAME))
        )
        return {
            "shown": prompt._asdict() | {"first": first, "second": second, "choices": choices},
            "first": cards[item],
            "second": cards[prompt.second],
            "answered_by": [row.who for row in again if row.first == item and row.is_answer],
            "piles": [
                {"member": few[0]["id"], "name": labels.get(few[0]["number"]), "typical": few}
                for few in self._glimpses(others)
            ],
        }

    def _glimpses(self, piles: list[list[int]]) -> list[list[Json]]:
        """Return the first few of each list of members, but no two that were called different."""
        rows, shown = self._sorting.evidence.rows, [list[int]() for _ in piles]
        apart = {frozenset(row.pair) for row in rows if row.verdict == DIFFERENT}
        for members, few in zip(piles, shown, strict=True):
            for item in dict.fromkeys(members[: 4 * _GLIMPSE]):
                if len(few) < _GLIMPSE and apart.isdisjoint(frozenset((item, i)) for i in few):
                    few.append(item)
        cards = self.cards.of(item for few in shown for item in few)
        return [[cards[item] for item in few] for few in shown]

    def _describe(self, layout: Layout) -> list[Json]:
        sizes = np.bincount(layout.places + 1, minlength=len(layout.piles) + 1)[1:].tolist()
        return [
            {"key": key, "member": self.cards.id_of(pile.members[0]), "name": pile.name}
            | {"label": layout.labels.get(k), "size": sizes[k]}
            for k, (key, pile) in enumerate(layout.piles.items())
        ]
