"""The classes as people see them, and how they follow the acts that a model hasn't seen yet."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

from sulearn.questions.suggest import Progress
from sulearn.sorting.evidence import Evidence, How

N_CHOICES = 4  # piles that a question shows


class Pile(NamedTuple):
    """A class. Its ``members`` were answered about, and the surest is first."""

    members: list[int]
    name: str | None = None
    share: float = 0.0


def piles_of(progress: Progress, evidence: Evidence) -> list[Pile]:
    """Return the model's classes, but with each labelled item where a person put it.

    People know a pile by the item that began it, so that comes first unless the model disagrees.
    """
    labels, founders = (
        evidence.labels,
        {row.first for row in evidence.rows if row.how == How.NEW_PILE},
    )
    labelled: dict[Hashable, list[int]] = defaultdict(list)
    for item, label in labels.items():
        labelled[label].append(item)
    piles = []
    for found, name, share in zip(progress.members, progress.names, progress.shares, strict=True):
        believed = [i for i in found.tolist() if labels.get(i, name) == name]
        believed.sort(key=lambda item: item not in founders)
        members = list(dict.fromkeys(believed + labelled[name])) or found.tolist()
        piles.append(Pile(members, None if name is None else str(name), float(share)))
    return piles


def update(piles: Sequence[Pile], then: Evidence, now: Evidence) -> tuple[list[Pile], list[int]]:
    """Rename, merge, move and begin as people have since. Also return each old pile's place."""
    labels, in_use = now.labels, set(now.labels.values())
    placed = {row.first for row in set(now.rows).difference(then.rows) if row.how in How.PLACING}
    found: dict[str | int, Pile] = {}
    homes = []
    for k, (members, name, share) in enumerate(piles):
        if name not in in_use:  # it is now called what those are that stayed in it
            name = next((labels[i] for i in members if i in labels and i not in placed), None)
        homes.append(name or k)
        other = found.get(homes[-1], Pile([]))
        stayed = [item for item in members if labels.get(item, name) == name]
        found[homes[-1]] = Pile(other.members + stayed, name, other.share + share)
    listed = {item for pile in found.values() for item in pile.members}
    for item in sorted(labels.keys() - listed):
        found.setdefault(labels[item], Pile([], labels[item])).members.append(item)
    for pile in found.values():
        pile.members.sort(key=lambda item: item not in labels)
    places = {home: k for k, home in enumerate(home for home in found if found[home].members)}
    return [found[home] for home in places], [places.get(home, -1) for home in homes]


def identify(piles: Sequence[Pile], earlier: Mapping[str, Pile]) -> dict[str, Pile]:
    """Give each pile the key of an earlier one that had its members, whatever its name, if any."""
    owners = {item: key for key, pile in earlier.items() for item in pile.members}
    shared = Counter((owners[i], k) for k, p in enumerate(piles) for i in p.members if i in owners)
    keys: dict[int, str] = {}
    for key, k in sorted(
        shared, key=lambda e: (earlier[e[0]].name != piles[e[1]].name, -shared[e])
    ):
        if key not in keys.values():
            keys.setdefault(k, key)
    return {keys.get(k) or uuid4().hex[:8]: pile for k, pile in enumerate(piles)}


def rank_slips(doubts: Mapping[int, float], evidence: Evidence, n_piles: int) -> Counter[int]:
    """Return how far each label looks like a slip, given the model's doubt of it.

    The model takes a wrong label to be of any class, but a slip falls on a pile that was shown.
    """
    n_rows = Counter(row.first for row in evidence.rows if row.how == How.CHOICE)
    factors = {item: max(n_piles / N_CHOICES, 1) for item, n in n_rows.items() if n <= N_CHOICES}
    return Counter({item: doubt * factors.get(item, 1) for item, doubt in doubts.items()})


def pile_of(member: int, piles: Sequence[Pile]) -> Pile:
    """Return an item's pile, or one of its own."""
    return next((pile for pile in piles if member in pile.members), Pile([member]))
