"""Let people overrule a *stand-in*: a program, or anyone but the trusted person.

Its mistakes are taken to be consistent. So where a person contradicts one of its answers, those
about the items nearby are set aside too, however many they are.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from sulearn.arrays import Indices, Matrix
from sulearn.features.distances import squared_distances
from sulearn.features.encoder import FrameEncoder
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.propagation import components
from sulearn.sorting.rows import Pair, Row
from sulearn.tabular.known.answers import SAME, UNSURE

_MOST_CANDIDATES = 200  # of a group's items, to choose a question from


class Audit:
    """A *group* is a set of items that the stand-ins' answers call the same.

    An item's *proxy* is the nearest one in its group that a person has answered about.
    """

    def __init__(
        self, rows: Sequence[Row], trust: str | None, frame: pd.DataFrame, encoder: FrameEncoder
    ) -> None:
        self._rows, self._trust, self._frame, self._encoder = rows, trust, frame, encoder
        self._audited = [row for row in rows if row.is_answer and row.stands_in(trust)]
        self._own = [row for row in rows if row.is_answer and not row.stands_in(trust)]

    @cached_property
    def overruled(self) -> set[Row]:
        """The answers whose items' proxies a person has judged the other way."""
        if not (self._audited and self._own):
            return set()
        kinds, votes = self._join(self._own), Counter[frozenset[int]]()
        for row in self._own:
            votes[frozenset(kinds[list(row.pair)])] += 1 if row.verdict == SAME else -1
        proxies = np.arange(len(self._frame))
        for members, points, is_asked in self._groups:
            if is_asked.any():
                nearest = squared_distances(points, points[is_asked]).argmin(axis=1)
                proxies[members] = members[is_asked][nearest]
        said = (votes[frozenset(kinds[proxies[list(row.pair)]])] for row in self._audited)
        return {
            row
            for row, vote in zip(self._audited, said, strict=True)
            if vote * (1 if row.verdict == SAME else -1) < 0
        }

    def heeded(self) -> list[Row]:
        """Return the rows, with the overruled ones as unsure."""
        return [r._replace(verdict=UNSURE) if r in self.overruled else r for r in self._rows]

    def doubts(self) -> Iterator[Pair]:
        """Yield "same" answers for a person to give again, one from each group.

        First comes the item that would bring the most others nearer to a proxy. It is typical of a
        part of its group that nobody has looked at, as a class that was mistaken for another is.
        """
        closed = {frozenset(row.pair) for row in self._rows if not row.stands_in(self._trust)}
        links = [r for r in self._audited if r.verdict == SAME and frozenset(r.pair) not in closed]
        partners, found = {row.first: row.second for row in links}, []
        for members, points, is_asked in self._groups:
            is_partner = np.isin(members, list(partners.values()))
            if len(open_ := np.flatnonzero(np.isin(members, list(partners)))[:_MOST_CANDIDATES]):
                covered = squared_distances(
                    points, points[is_asked if is_asked.any() else is_partner]
                )
                gains = covered.min(axis=1)[:, None] - squared_distances(points, points[open_])
                gains = gains.clip(0).sum(axis=0)
                found.append((gains.max(), int(members[open_[gains.argmax()]])))
        return ((item, partners[item]) for _, item in sorted(found, reverse=True))

    @cached_property
    def _groups(self) -> list[tuple[Indices, Matrix, np.ndarray]]:
        """Each group's members, their scaled columns, and which a person was asked about."""
        if not len(rows := np.unique([row.pair for row in self._audited]).astype(np.intp)):
            return []
        features, encoder = self._encoder.encode(self._frame.iloc[rows]), self._encoder
        blocks = [encoder.slices_[column.name] for column in encoder.columns_ if column.embedded]
        points = FeatureScaling.fit_by_blocks(features, blocks).transform(features)
        is_asked = np.isin(rows, [row.pair for row in self._own])
        places = pd.Series(rows).groupby(self._join(self._audited)[rows]).indices.values()
        return [(rows[each], points[each], is_asked[each]) for each in places]

    def _join(self, rows: Sequence[Row]) -> Indices:
        links = np.array([row.pair for row in rows if row.verdict == SAME], np.intp)
        return components(links.reshape(-1, 2), len(self._frame))
