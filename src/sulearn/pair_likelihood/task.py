"""The input of one fit, and the first steps, which asking shares with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from sulearn.arrays import Features, Indices, Matrix
from sulearn.base import Seed
from sulearn.features.distances import in_chunks
from sulearn.features.encoder import FrameEncoder
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.geometry import SAMPLE_SIZE, Geometry

# The more columns, the more items it takes for neighbours to be near.
_ITEMS_PER_COLUMN, _MOST_ITEMS = 80, 60_000


class Items:
    """A table's scaling and geometry. ``take`` gives some of its rows as numbers."""

    def __init__(
        self,
        take: Callable[[Indices], Features],
        n_items: int,
        encoder: FrameEncoder | None,
        seed: Seed,
    ) -> None:
        self.take, self._seed = take, check_random_state(seed).randint(2**31 - 1)
        size = np.clip(_ITEMS_PER_COLUMN * take(np.arange(1)).shape[1], SAMPLE_SIZE, _MOST_ITEMS)
        pool = self.generator("pool").permutation(n_items)[:size]
        blocks = encoder.embeddings_ if encoder else []
        self.scaling = FeatureScaling.fit_by_blocks(take(np.sort(pool)), blocks)
        self.geometry = Geometry.of(self.scaled, pool, self.generator("axes"))

    def scaled(self, rows: Indices) -> Features:
        return self.scaling.transform(self.take(rows))

    def generator(self, purpose: str, *more: int) -> np.random.Generator:
        """Return random numbers that no other step's use of them can change."""
        return np.random.default_rng([self._seed, *purpose.encode(), *more])

    def whitened(self, facts: Facts) -> Geometry:
        """Return the geometry in which partners that are alike lie close."""
        geometry, (pairs, alike) = self.geometry.including(facts.rows), facts.as_pairs()
        return geometry.whitened(np.subtract(*geometry.at(facts.rows[pairs[alike]].T)))


@dataclass(frozen=True, eq=False)
class Task:
    """``sample`` holds the population's rows, in random order. The rest are as the estimator's."""

    items: Items
    sample: Indices
    basis: Basis
    linear: bool
    n_classes: int | None
    pairing: str
    learners: Sequence[Any]
    report: Callable[[str, float], None]  # hears each step, and the share of the fit that is done

    def features(self, rows: Indices) -> Matrix:
        return in_chunks(lambda part: self.basis.transform(self.items.scaled(part)), rows)
