"""Place items drawn at random, so that the labels' accuracy can be measured.

Chosen questions are the hard ones, and say little about the other items. A *check* draws an item,
and compares it with a sure member of each of its likeliest classes in turn, until one is the same
or it is given up as of a new class. Nothing here remembers anything between calls.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from sulearn.arrays import Indices, Vector
from sulearn.pair_likelihood.diagnosis.report import ENOUGH_CHECKS
from sulearn.sorting.rows import Row, acts_in, checks_in
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME

CHOSEN, CHECK, LAST_CHECK = "", "yes", "last"

_ONE_IN, _ONE_IN_AN_AUDIT = 6, 3
_MOST_TRIES = 4
_STREAK = 10  # items in a row that went to the likeliest pile, after which more would teach little
_FIRST_ANSWERS, _ANSWERS_A_CLASS = 20, 2  # before which the classes haven't formed
# A class with under half an even share gets every third draw, until it has had so many.
_EXTRA_ONE_IN, _ENOUGH_A_CLASS = 3, 10
_MOST_CLASSES = 20  # among more, no class has enough checks for a few more to matter
_SEARCHED = 3000  # items, for members of small classes


def count_due(rows: Sequence[Row], n_classes: int, n_begun: int = 0, n: int = 1) -> int:
    """Return how many of the next ``n`` questions should begin a check, besides those begun."""
    acts = [row for row in acts_in(rows) if not row.is_by_program]
    n_by_programs = sum(row.is_by_program for row in rows)
    formed = max(_FIRST_ANSWERS, _ANSWERS_A_CLASS * n_classes) - n_by_programs
    if 2 * len(acts) < formed:  # however long the round, its partners would be a guess
        return 0
    has_settled = all(row.how and row.verdict == SAME for row in acts[-_STREAK:])
    if acts and has_settled and len(checks_in(acts)) + n_begun < ENOUGH_CHECKS:
        return n
    one_in = _ONE_IN_AN_AUDIT if n_by_programs else _ONE_IN
    allowed, n_checks = (len(acts) + n) // one_in, len(checks_in(acts)) + n_begun
    return max(min(allowed - max(len(acts), formed) // one_in, allowed - n_checks), 0)


def draws(
    order: Indices, rows: Sequence[Row], shares: Vector, label: Callable[[Indices], Indices]
) -> Iterator[int]:
    """Yield unchecked items in the random ``order``, and now and then a small class's next one."""
    drawn = {row.first for row in checks_in(rows)}
    is_small = (shares * len(shares) < 0.5) & (len(shares) <= _MOST_CLASSES)
    searched = order[: _SEARCHED * is_small.any()]
    classes = label(searched) if len(searched) else searched
    members = [searched[classes == k][:_ENOUGH_A_CLASS].tolist() for k in np.flatnonzero(is_small)]
    in_turn = [each[k] for k in range(_ENOUGH_A_CLASS) for each in members if k < len(each)]
    extra, usual = ((int(i) for i in each if i not in drawn) for each in (in_turn, order))
    while True:
        is_extra = len(drawn) % _EXTRA_ONE_IN == _EXTRA_ONE_IN - 1
        if (item := next(chain(extra, usual) if is_extra else usual, None)) is None:
            return
        drawn.add(item)
        yield item


def unfinished(rows: Sequence[Row]) -> list[int]:
    """Return the drawn items that have differed from every class tried, with more left to try."""
    checks = checks_in(rows)
    over = {row.first for row in checks if row.verdict != DIFFERENT or row.check == LAST_CHECK}
    return list(dict.fromkeys(row.first for row in checks if row.first not in over))


def next_check(
    item: int, classes: Iterable[Indices], rows: Sequence[Row], closed: Collection[frozenset[int]]
) -> Row | None:
    """Compare an item with the first of these classes' members that it hasn't been tried on.

    The partner is the class's surest member, and not the one most like the item: only that shows
    up two classes that were merged. One that makes a ``closed`` pair is the last resort.
    """
    tried = [row.second for row in checks_in(rows) if row.first == item]
    others = (members[members != item].tolist() for members in classes)
    left = list(islice((m for m in others if m and set(tried).isdisjoint(m)), 2))
    if not left:
        return None
    fresh = (member for member in left[0] if frozenset((item, member)) not in closed)
    is_last = len(left) == 1 or len(tried) + 1 >= _MOST_TRIES
    return Row(item, next(chain(fresh, left[0])), BLANK, check=LAST_CHECK if is_last else CHECK)
