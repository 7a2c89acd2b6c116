"""Draw items at random, so that it can be seen later which items the draws speak for.

Each item has a *lot*, a hash of its id, and the lowest lots are drawn first. A check records the
lot that the draws had reached. Whatever rows are added, removed or moved, the items below that lot
remain a random sample, in which an added one shows as unchecked, and is the next to be drawn.
"""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from hashlib import blake2b

import numpy as np

from sulearn.arrays import Indices
from sulearn.pair_likelihood.diagnosis.accuracy import Checks
from sulearn.sorting.rows import Row, add_answers, checks_in
from sulearn.supervision import Supervision
from sulearn.tabular.known.answers import BLANK, BY_HAND, SAME

_REACHED = re.compile(r"up to lot ([0-9a-f]{16})", re.IGNORECASE)
_OLD_SEED, _OLD_SLACK = 19_937, 20  # version 0.3.0 drew positions, nearly in this seed's order


class Lots:
    def __init__(self, ids: Sequence[str]) -> None:
        self._ids = ids

    @cached_property
    def _lots(self) -> np.ndarray:
        digests = (blake2b(text.encode(errors="replace"), digest_size=8) for text in self._ids)
        return np.frombuffer(b"".join(each.digest() for each in digests), ">u8").astype(np.uint64)

    @cached_property
    def order(self) -> Indices:
        return self._lots.argsort(kind="stable")

    def record(self, drawn: Collection[int]) -> str:
        """Say what the draws were made from, and how far they have come without a gap."""
        lot = next((self._lots[item] for item in self.order if item not in drawn), 2**64 - 1)
        return f"from {len(self._ids)} items up to lot {lot:016x}"

    def checks(self, rows: Sequence[Row], trust: str | None) -> Checks:
        """Return the sample that the rows can vouch for, without the checks of stand-ins."""
        rows, nothing = checks_in(rows), Supervision(len(self._ids))
        if not rows:
            return Checks.of(nothing)
        # A row that somebody has passed over is unknown, but one that they haven't come to isn't.
        last = {row.who: k for k, row in enumerate(rows) if row.verdict != BLANK}
        own = [r for k, r in enumerate(rows) if k <= last.get(r.who, -1) and not r.stands_in(trust)]
        others = list({row.first for row in rows} - {row.first for row in own})

        by_hand = [row._replace(verdict=SAME) for row in own if row.drawn == BY_HAND]
        old = [row.first for row in own if not row.drawn] if not self.count_stale(rows) else []
        earlier = np.union1d(Checks.of(add_answers(nothing, by_hand)).order, old).astype(np.intp)
        found = (_REACHED.search(row.drawn) for row in own)
        reached = max((int(each[1], 16) for each in found if each), default=0)
        order = self.order[~np.isin(self.order, np.r_[earlier, others])]
        n_drawn = len(earlier) + int(np.sum(self._lots[order] < np.uint64(reached)))
        return Checks(add_answers(nothing, own), np.r_[earlier, order], n_drawn)

    def count_stale(self, rows: Sequence[Row]) -> int:
        """Count the checks that record nothing, unless this very table would have given them."""
        old = {row.first for row in checks_in(rows) if not row.drawn}
        expected = np.random.default_rng(_OLD_SEED).permutation(len(self._ids) if old else 0)
        return 0 if old <= set(expected[: len(old) + _OLD_SLACK].tolist()) else len(old)
