"""What a person can do, each as an edit of the answers and the names."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count, cycle
from types import MappingProxyType
from typing import NamedTuple

from sulearn.sorting.checks import CHECK, CHOSEN, LAST_CHECK
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.files.names_file import Names
from sulearn.sorting.plan import Pile, pile_of
from sulearn.sorting.rows import WORDS, Change, Row
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE

_INSISTENCE = 3  # rows for a correction, so that the model can't take it for a slip


class Prompt(NamedTuple):
    """A question on screen: about a pair or, with ``choices``, about the pile of ``first``.

    A choice is a sure member of a pile, and ``second`` is the first of them.
    """

    first: int
    second: int
    check: str = CHOSEN
    choices: tuple[int, ...] = ()


class Edit(NamedTuple):
    changes: Sequence[Change] = ()
    names: Names = MappingProxyType({})

    def reverse(self, labels: Mapping[int, str]) -> "Edit":
        """Return the edit that takes this one back, given the labels from before it."""
        changes = [(new, old) for old, new in reversed(self.changes)]
        return Edit(changes, {item: labels.get(item) for item in self.names})


class Acts:
    """The acts open to ``who``. Piles are named by any one of their members."""

    def __init__(self, who: str, evidence: Evidence, piles: Sequence[Pile]) -> None:
        self._who, (self._rows, self._labels, *_), self._piles = who, evidence, piles

    def answer(self, prompt: Prompt, verdict: int) -> Edit:
        """Fill in the question's empty row, or add one."""
        pair = prompt.first, prompt.second
        for row in reversed(self._rows):
            if row.verdict == BLANK and row.pair == pair:
                return Edit([(row, row._replace(verdict=verdict, who=self._who or row.who))])
        return self._adding([Row(*pair, verdict, self._who, prompt.check)])

    def choose(self, prompt: Prompt, member: int) -> Edit:
        """The item is like ``member``, and unlike the choices above that one. It gets the name."""
        if member == prompt.first:
            return self.begin(prompt, "")
        pile = self._pile(member)
        place = next((k for k, other in enumerate(prompt.choices) if other in pile.members), None)
        verdicts = dict.fromkeys(prompt.choices[:place], DIFFERENT) | {member: SAME}
        check = prompt.check and CHECK
        rows = [Row(prompt.first, i, v, self._who, check, "pile") for i, v in verdicts.items()]
        names = self._relabel(prompt.first, pile.name)
        # A name makes the pile last, but also keeps it from ever being joined to another name.
        below = map(self._pile, prompt.choices[len(verdicts) :])
        rival = next((other for other in below if other.name), None)
        if not pile.name and (not rival or self._between(DIFFERENT, pile.members, rival.members)):
            names = {**names, **dict.fromkeys((member, prompt.first), self._spare())}
        return self._adding(rows)._replace(names=names)

    def begin(self, prompt: Prompt, name: str) -> Edit:
        """The item is unlike every choice, and begins a pile. A name keeps that pile apart."""
        named = next((pile.members for pile in self._piles if pile.name == name), [])
        if others := [member for member in named if member != prompt.first]:
            return self.choose(prompt, others[0])
        rows = [
            Row(prompt.first, choice, DIFFERENT, self._who, prompt.check and CHECK, "new pile")
            for choice in prompt.choices
        ]
        rows[-1] = rows[-1]._replace(check=prompt.check and LAST_CHECK)
        own = self._pile(prompt.first)
        if not name and own.name and own.members == [prompt.first]:
            return self._adding(rows)
        return self._adding(rows)._replace(names=self._relabel(prompt.first, name or self._spare()))

    def name(self, member: int, name: str) -> Edit:
        """Name a pile, or with "" take its name away."""
        pile = self._pile(member)
        if name != pile.name and name in self._labels.values():
            raise ValueError(f"Another pile is called {name!r}. If they are one, merge them.")
        return Edit(names=dict.fromkeys(self._labelled(pile) or pile.members[:1], name or None))

    def merge(self, member: int, into: int) -> Edit:
        """Two piles are one, under the second's name if it has one."""
        pile, other = self._pile(member), self._pile(into)
        if pile == other:
            raise ValueError("Those two are one pile already.")
        n_rows = min(_INSISTENCE, max(len(pile.members), len(other.members)))
        pairs = zip(range(n_rows), cycle(pile.members), cycle(other.members))
        rows = [Row(a, b, SAME, self._who, how="merge") for _, a, b in pairs]
        return Edit(
            [*self._withdraw(DIFFERENT, pile.members, other.members), *((None, r) for r in rows)],
            dict.fromkeys(self._labelled(pile), other.name) if other.name else {},
        )

    def move(self, item: int, out_of: int, into: int | None, name: str = "") -> Edit:
        """An item belongs in another pile, or begins one."""
        if into is None:
            into = next((pile.members[0] for pile in self._piles if pile.name == name), None)
        target = Pile([], name or self._spare()) if into is None else self._pile(into)
        if (source := self._pile(out_of)) == target:
            raise ValueError("The item is in that pile already.")
        left, joined = ([i for i in pile.members if i != item] for pile in (source, target))
        verdicts = dict.fromkeys(left[:1], DIFFERENT) | dict.fromkeys(joined[:_INSISTENCE], SAME)
        changes = self._withdraw(SAME, [item], left) + self._withdraw(DIFFERENT, [item], joined)
        changes += [(None, Row(item, i, v, self._who, how="move")) for i, v in verdicts.items()]
        return Edit(changes, self._relabel(item, target.name))

    def _adding(self, rows: list[Row]) -> Edit:
        """Add rows, unless they are this person's last already, as when a page sends them twice."""
        own = [
            r._replace(drawn="") for r in self._rows if r.who == self._who and r.verdict != BLANK
        ]
        return Edit([] if own[-len(rows) :] == rows else [(None, row) for row in rows])

    def _withdraw(self, verdict: int, some: Collection[int], more: Collection[int]) -> list[Change]:
        """Set aside the answers that a correction contradicts. The rows stay, and say so."""
        how = f"was {WORDS[verdict]}, until corrected"
        rows = self._between(verdict, some, more)
        return [(row, row._replace(verdict=UNSURE, how=how)) for row in rows]

    def _between(self, verdict: int, some: Collection[int], more: Collection[int]) -> list[Row]:
        some, more = set(some), set(more)
        rows = (row for row in self._rows if row.verdict == verdict)
        return [row for row in rows if some & set(row.pair) and more & set(row.pair)]

    def _relabel(self, item: int, name: str | None) -> Names:
        """Label an item. If it alone bore its old pile's name, another member now does."""
        if self._labels.get(item) == name:
            return {}
        pile = self._pile(item)
        heirs = [i for i in pile.members if i != item and i not in self._labels][:1]
        is_bearer = self._labelled(pile) == [item]
        return dict.fromkeys(heirs if is_bearer else (), pile.name) | {item: name}

    def _pile(self, member: int) -> Pile:
        return pile_of(member, self._piles)

    def _labelled(self, pile: Pile) -> list[int]:
        return [item for item, name in self._labels.items() if name == pile.name]

    def _spare(self) -> str:
        taken = {name.casefold() for name in self._labels.values()}
        return next(name for name in map("pile {}".format, count(1)) if name not in taken)
