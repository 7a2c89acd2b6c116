from typing import NamedTuple

import numpy as np
import pytest

from sulearn.su.stacking import stack_su


class Sample(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    unlabeled: np.ndarray
    unlabeled_labels: np.ndarray

    @property
    def tables(self):
        return self.first, self.second, self.unlabeled

    @property
    def members(self):
        return np.concatenate([self.first, self.second])

    @property
    def stacked(self):
        return stack_su((self.first, self.second), self.unlabeled)


@pytest.fixture(scope="session")
def draw():
    """Draw SU data from unit Gaussians at ±shift on the first axis.

    Pairs come from their definition, not from Eq. 2: independent labels, kept when they match.
    """

    def draw(n_pairs=100, n_unlabeled=100, n_features=3, prior=0.7, shift=1.5, seed=0):
        rng = np.random.default_rng(seed)

        def labels(*shape):
            return np.where(rng.random(shape) < prior, 1, -1)

        def points(classes):
            return rng.normal(size=(len(classes), n_features)) + np.outer(
                shift * classes, np.eye(1, n_features)
            )

        one, other = labels(2, 3 * n_pairs + 50)
        shared, unlabeled = one[one == other][:n_pairs], labels(n_unlabeled)
        return Sample(points(shared), points(shared), points(unlabeled), unlabeled)

    return draw
