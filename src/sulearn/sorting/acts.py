"""What a person can do, each as an edit of the answers and the names."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count, cycle, product
from string import ascii_uppercase
from types import MappingProxyType
from typing import NamedTuple

from sulearn.sorting.checks import CHECK, CHOSEN, LAST_CHECK
from sulearn.sorting.evidence import Evidence, How
from sulearn.sorting.files.names_file import Names
from sulearn.sorting.piles import Pile, pile_of
from sulearn.sorting.rows import WORDS, Change, Row, checks_in
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE
from sulearn.tabular.known.piles import is_automatic
from sulearn.tabular.spelling import category_key

_INSISTENCE = 3  # rows for a merge, so that the model can't take it for a slip


class Prompt(NamedTuple):
    """A question on screen: about a pair or, with ``choices``, about the pile of ``first``.

    A choice is a sure member of a pile, and ``second`` is the first of them. ``first`` had
    ``n_earlier`` answers when the question was put, so any more have overtaken it.
    """

    first: int
    second: int
    check: str = CHOSEN
    choices: tuple[int, ...] = ()
    n_earlier: int = 0


class Edit(NamedTuple):
    changes: Sequence[Change] = ()
    names: Names = MappingProxyType({})

    def reverse(self, labels: Mapping[int, str]) -> "Edit":
        """Return the edit that takes this one back, given the labels from before it."""
        changes = [(new, old) for old, new in reversed(self.changes)]
        return Edit(changes, {item: labels.get(item) for item in self.names})


class Acts:
    """Makes one act of ``who``."""

    def __init__(self, who: str, evidence: Evidence, piles: Sequence[Pile]) -> None:
        self._who, self._evidence, self._piles = who, evidence, piles
        self._rows, self._labels = evidence.rows, evidence.labels
        taken = set(map(category_key, set(self._labels.values())))
        # Letters, since a number would be taken for the key that chooses the pile.
        letters = ("".join(each) for n in count(1) for each in product(ascii_uppercase, repeat=n))
        self._spare = (f"pile {x}" for x in letters if category_key(f"pile {x}") not in taken)

    def answer(self, prompt: Prompt, verdict: int) -> Edit:
        """Fill in the question's empty row, or add one."""
        pair = prompt.first, prompt.second
        for row in reversed(self._rows):
            if row.verdict == BLANK and row.pair == pair:
                return Edit([(row, row._replace(verdict=verdict, who=self._who or row.who))])
        return Edit([(None, Row(*pair, verdict, self._who, prompt.check))])

    def choose(self, prompt: Prompt, member: int) -> Edit:
        """The item is like ``member``, and unlike the choices above that one. It gets the name."""
        item, pile, check = prompt.first, pile_of(member, self._piles), prompt.check and CHECK
        if item in self._labels or item == member:
            return self.put({item: pile}, How.CHOICE, check)
        place = next((k for k, other in enumerate(prompt.choices) if other in pile.members), None)
        verdicts = dict.fromkeys(prompt.choices[:place], DIFFERENT) | {member: SAME}
        rows = [(None, Row(item, i, v, self._who, check, How.CHOICE)) for i, v in verdicts.items()]
        if pile.name:  # but the model may have joined the member to that pile, unseen
            return Edit(rows, {item: pile.name} if member in self._labels else {})
        # A name makes the pile last, but also keeps it from ever being joined to another name.
        below = (pile_of(other, self._piles) for other in prompt.choices[len(verdicts) :])
        rival = next((other for other in below if other.name), None)
        if rival and not self._between(DIFFERENT, pile.members, rival.members):
            return Edit(rows)
        return Edit(rows, dict.fromkeys((member, item), next(self._spare)))

    def begin(self, prompt: Prompt, name: str) -> Edit:
        """The item is unlike every choice, and begins a pile. A name keeps that pile apart."""
        item, own = prompt.first, pile_of(prompt.first, self._piles)
        if (named := self._called(name)).members:
            return self.choose(prompt, named.members[0])
        check = prompt.check and CHECK
        rows = [
            Row(item, other, DIFFERENT, self._who, check, How.NEW_PILE) for other in prompt.choices
        ]
        rows[-1] = rows[-1]._replace(check=prompt.check and LAST_CHECK)
        name = name or (own.members == [item] and own.name) or next(self._spare)
        left = set(own.members).difference([item]) if item in self._labels else ()
        changes = [*self._withdraw(SAME, [item], left), *((None, row) for row in rows)]
        return Edit(changes, self._with_heirs({item: name}))

    def name(self, pile: Pile, name: str) -> Edit:
        """Name a pile. With "" it gets an automatic name, which still keeps it apart."""
        if name == pile.name or (not name and (not pile.name or is_automatic(pile.name))):
            return Edit()
        if name in self._labels.values():
            raise ValueError(f"Another pile is called {name!r}. If they are one, merge them.")
        return Edit(names=dict.fromkeys(self._bearers(pile), name or next(self._spare)))

    def merge(self, pile: Pile, other: Pile) -> Edit:
        """Two piles are one, under the second's name if it has one."""
        if pile == other:
            raise ValueError("Those two are one pile already.")
        n_rows = min(_INSISTENCE, max(len(pile.members), len(other.members)))
        pairs = zip(range(n_rows), cycle(pile.members), cycle(other.members))
        rows = [(None, Row(a, b, SAME, self._who, how=How.MERGE)) for _, a, b in pairs]
        name = other.name or pile.name or next(self._spare)
        bearers = (i for each in (pile, other) if each.name != name for i in self._bearers(each))
        changes = [*self._withdraw(DIFFERENT, pile.members, other.members), *rows]
        return Edit(changes, dict.fromkeys(bearers, name))

    def move(self, items: Sequence[int], into: Pile | str) -> Edit:
        """Some items belong in a pile, or in the one of that name, which they may begin."""
        return self.put(dict.fromkeys(items, self._called(into) if isinstance(into, str) else into))

    def put(self, piles: Mapping[int, Pile], how: str = How.MOVE, check: str = CHOSEN) -> Edit:
        """Each item belongs in its pile: one label, and one row that says who gave it."""
        names: dict[int, str] = {}
        spare: dict[int, str] = {}
        for item, pile in piles.items():
            if not (name := pile.name or spare.get(id(pile))):
                name = spare[id(pile)] = next(self._spare)
                names |= dict.fromkeys([i for i in pile.members if i not in piles][:1], name)
            names[item] = name
        labels, givers = {**self._labels, **names}, self._evidence.givers()
        drawn, changes = {row.first for row in checks_in(self._rows)}, list[Change]()
        for item, pile in piles.items():
            name, members = names[item], pile_of(item, self._piles).members
            alike = (i for i in (*pile.members, *piles) if i != item and labels.get(i) == name)
            unlike = (i for each in self._piles for i in each.members if labels.get(i) != name)
            partner = next(alike, None)
            said = (next(unlike, item), DIFFERENT) if partner is None else (partner, SAME)
            row = Row(item, *said, self._who, check, how)
            if self._labels.get(item) == name:
                row = row._replace(how=How.AGAIN if item in givers else How.CONFIRMATION)
            elif how != How.CONFIRMATION:
                left = {i for i in members if labels.get(i) != name}.difference(pile.members)
                changes += self._withdraw(SAME, [item], left)
                changes += self._withdraw(DIFFERENT, [item], set(pile.members).difference(piles))
                row = row._replace(check=CHECK if item in drawn else check)
            changes.append((None, row))
        return Edit(changes, self._with_heirs(names))

    def undo(self, edit: Edit, reverse: Edit, then: Mapping[int, str]) -> Edit:
        """Take back an edit, but not what others did since. ``then`` labelled its piles."""
        labels, in_use = self._labels, set(self._labels.values())
        now: dict[str | None, str] = {
            old: labels[i] for i, old in then.items() if old not in in_use and i in labels
        }
        if not edit.changes:  # a renaming, which goes for the members that have joined since too
            (new,), (old,) = set(edit.names.values()), set(reverse.names.values())
            bearers = [item for item in labels if labels[item] == new]
            is_free = old not in in_use and (old or len(bearers) == 1)
            return Edit(names=dict.fromkeys(bearers, old if is_free else next(self._spare)))
        stayed = (item for item, new in edit.names.items() if labels.get(item) == now.get(new, new))
        names = {item: now.get(reverse.names[item], reverse.names[item]) for item in stayed}
        return reverse._replace(names=names)

    def _withdraw(self, verdict: int, some: Collection[int], more: Collection[int]) -> list[Change]:
        """Set aside the answers that a correction contradicts. The rows stay, and say so."""
        return [
            (row, row._replace(verdict=UNSURE, how=How.WITHDRAWN.format(WORDS[verdict])))
            for row in self._between(verdict, some, more)
            if row.first in some or row.check or not self._evidence.is_echo(row)
        ]

    def _between(self, verdict: int, some: Collection[int], more: Collection[int]) -> list[Row]:
        some, more = set(some), set(more)
        rows = (row for row in self._rows if row.first in some or row.second in some)
        return [row for row in rows if row.verdict == verdict and more.intersection(row.pair)]

    def _with_heirs(self, names: Mapping[int, str]) -> Names:
        """If all that bore a pile's name leave it, another member now does."""
        borne = set({**self._labels, **names}.values())
        left = (pile for pile in self._piles if pile.name and pile.name not in borne)
        heirs = {i: p.name for p in left for i in [i for i in p.members if i not in names][:1]}
        return {**heirs, **names}

    def _called(self, name: str) -> Pile:
        return next((pile for pile in self._piles if pile.name == name), Pile([], name or None))

    def _bearers(self, pile: Pile) -> list[int]:
        labelled = [item for item, name in self._labels.items() if name == pile.name]
        return labelled or pile.members[:1]
