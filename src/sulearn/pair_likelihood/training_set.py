"""Choose and scale the rows to learn from, leaving out repeated and look-alike pairs."""

from dataclasses import dataclass

import numpy as np

from sulearn.arrays import Features, Indices
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.items import distinct_pairs, identify_members
from sulearn.pair_likelihood.look_alikes import find_look_alikes
from sulearn.pair_numbers import SURows

MIN_PAIRS = 10
MAX_PAIRS = 200_000
_ENOUGH_LEFT_OVER = 100
# Unlabeled rows add little once they outnumber both this and the pairs.
_ENOUGH_UNLABELED = 3000


@dataclass(frozen=True)
class TrainingSet:
    """Scaled rows, and where the usable pairs and the unlabeled rows stand among them.

    Both are in random order, so that any leading part is a random sample.
    """

    scaled: Features
    items: Indices  # (2, n_pairs); members that are one item have the same row
    unlabeled: Indices
    n_look_alikes: int

    @property
    def n_pairs(self) -> int:
        return self.items.shape[1]

    def rows(self, n_pairs: int) -> Features:
        """Return the first and second members of the leading pairs, then unlabeled rows."""
        unlabeled = self.unlabeled[: max(n_pairs, _ENOUGH_UNLABELED)]
        return self.scaled[np.concatenate([*self.items[:, :n_pairs], unlabeled])]


def select_rows(
    X: Features, where: SURows, scaling: FeatureScaling, rng: np.random.Generator
) -> TrainingSet:
    """Return the training set, or raise UnusableDataError if it has too few pairs."""
    pairs = rng.permutation(len(where.first))[:MAX_PAIRS]
    n_given = len(pairs)
    unlabeled = rng.permutation(where.unlabeled)[: max(n_given, _ENOUGH_UNLABELED)]
    scaled = scaling.transform(X[np.r_[where.first[pairs], where.second[pairs], unlabeled]])

    items = identify_members(scaled, n_given)
    items = items[:, distinct_pairs(items)]
    if items.shape[1] < MIN_PAIRS:
        raise UnusableDataError(
            f"Pair likelihood needs at least {MIN_PAIRS} different pairs, and got "
            f"{items.shape[1]}. Collect more; a few hundred is typical."
        )

    alike = find_look_alikes(scaled[items[0]], scaled[items[1]], rng)
    # The few pairs left over from many look-alikes are likely to be look-alikes too.
    if np.count_nonzero(~alike) < np.clip(alike.sum() / 4, MIN_PAIRS, _ENOUGH_LEFT_OVER):
        raise UnusableDataError(
            f"{alike.sum()} of the {len(alike)} pairs are look-alikes, which leaves too few to "
            "learn from. Their members are far closer to each other than two rows of one class "
            "would be, as near-duplicates and nearest neighbours are, so they show which rows "
            "resemble each other and not where the classes part. Pair rows because they share a "
            "class, whether or not they look alike."
        )
    unlabeled = np.arange(2 * n_given, scaled.shape[0])
    return TrainingSet(scaled, items[:, ~alike], unlabeled, int(alike.sum()))
