"""Let people overrule a *stand-in*: a program, or anyone but the trusted person.

Its mistakes are taken to be consistent. So where a person contradicts one of its answers, those
about the items nearby are set aside too, however many they are.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.constants import golden

from sulearn.arrays import Indices, Matrix
from sulearn.features.distances import squared_distances
from sulearn.features.encoder import FrameEncoder
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.propagation import components
from sulearn.sorting.rows import Pair, Row
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME

# Wrong "no"s split classes, which no check can show. So some are asked again, to judge them all.
_N_PROBES, _MOST_WRONG = 8, 0.25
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
        self._own = [row for row in rows if not row.stands_in(trust)] if self._audited else []
        self._verdicts = {frozenset(row.pair): row.verdict for row in self._own}

    @cached_property
    def overruled(self) -> set[Row]:
        """The answers whose proxies a person judges otherwise, and any "no" if many are wrong."""
        if not (own := [row for row in self._own if row.is_answer]):
            return set()
        kinds, votes = self._join(own), Counter[frozenset[int]]()
        for row in own:
            votes[frozenset(kinds[list(row.pair)])] += 1 if row.verdict == SAME else -1
        proxies = np.arange(len(self._frame))
        for members, points, is_asked in self._groups:
            if is_asked.any():
                nearest = squared_distances(points, points[is_asked]).argmin(axis=1)
                proxies[members] = members[is_asked][nearest]
        said = (votes[frozenset(kinds[proxies[list(row.pair)]])] for row in self._audited)
        probed = Counter(self._again(DIFFERENT).values())
        are_unsound = probed[SAME] > max(1, _MOST_WRONG * (probed[SAME] + probed[DIFFERENT]))
        return {
            row
            for row, vote in zip(self._audited, said, strict=True)
            if (vote < 0 if row.verdict == SAME else vote > 0 or are_unsound)
        }

    def heeded(self) -> list[Row]:
        """Leave out the overruled rows, and what a stand-in was unsure of, so that it is asked."""
        kept = (
            r
            for r in self._rows
            if r.is_answer or r.verdict == BLANK or not r.stands_in(self._trust)
        )
        return [row for row in kept if row not in self.overruled]

    def probes(self) -> list[Pair]:
        """Return some "no"s from all through the file, and as many again if one was wrong."""
        noes = self._again(DIFFERENT)
        said, pairs = Counter(noes.values()), list(noes)
        n_due = _N_PROBES * (1 + (said[SAME] > 0)) - (len(noes) - said[None])
        spread = (pairs[k] for k in np.argsort(np.arange(1, len(pairs) + 1) * golden % 1))
        return [pair for pair in spread if noes[pair] is None][: max(n_due, 0)]

    @cached_property
    def doubts(self) -> list[Pair]:
        """The "same" answers for a person to give again, one from each group.

        First comes the item that would bring the most others nearer to a proxy. It is typical of a
        part of its group that nobody has looked at, as a class that was mistaken for another is.
        """
        partners = dict(pair for pair, again in self._again(SAME).items() if again is None)
        found = []
        for members, points, is_asked in self._groups:
            if len(open_ := np.flatnonzero(np.isin(members, list(partners)))[:_MOST_CANDIDATES]):
                seen = is_asked if is_asked.any() else np.isin(members, list(partners.values()))
                before = squared_distances(points, points[seen]).min(axis=1, keepdims=True)
                gains = (before - squared_distances(points, points[open_])).clip(0).sum(axis=0)
                found.append((gains.max(), int(members[open_[gains.argmax()]])))
        return [(item, partners[item]) for _, item in sorted(found, reverse=True)]

    def _again(self, verdict: int) -> dict[Pair, int | None]:
        """Return what a person has said, if anything, of each pair that got this verdict."""
        pairs = (row.pair for row in self._audited if row.verdict == verdict)
        return {pair: self._verdicts.get(frozenset(pair)) for pair in pairs}

    @cached_property
    def _groups(self) -> list[tuple[Indices, Matrix, np.ndarray]]:
        """Each group's members, their scaled columns, and which a person has answered about."""
        if not len(rows := np.unique([row.pair for row in self._audited]).astype(np.intp)):
            return []
        features, blocks = self._encoder.encode(self._frame.iloc[rows]), self._encoder.embeddings_
        points = FeatureScaling.fit_by_blocks(features, blocks).transform(features)
        groups, answers = self._join(self._audited), [row for row in self._own if row.is_answer]
        # A "no" between two groups says nothing of what either one holds.
        telling = [r.pair for r in answers if r.verdict == SAME or np.equal(*groups[list(r.pair)])]
        is_asked = np.isin(rows, telling)
        places = pd.Series(rows).groupby(groups[rows]).indices.values()
        return [(rows[each], points[each], is_asked[each]) for each in places]

    def _join(self, rows: Sequence[Row]) -> Indices:
        links = np.array([row.pair for row in rows if row.verdict == SAME], np.intp)
        return components(links.reshape(-1, 2), len(self._frame))
