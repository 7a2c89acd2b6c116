from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from sulearn import Supervision, stack_su


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray

    def accuracy(self, model):
        return np.mean(model.predict(self.test) == self.test_labels)


def gaussians(labels, rng):
    """Unit normals at ±1.5 in the first column: the true log-odds are 3 x + logit π."""
    return rng.standard_normal((len(labels), 3)) + np.outer(labels, [1.5, 0, 0])


@pytest.fixture(scope="session")
def draw():
    """Return a function that draws SU data and test rows; ``rows`` turns labels into features."""

    def draw(rows=gaussians, prior=0.7, n_pairs=300, pairing="matched", opposite=0.0, seed=0):
        rng = np.random.default_rng(seed)

        def coins(size, share):
            return np.where(rng.random(size) < share, 1, -1)

        matched = prior**2 / (prior**2 + (1 - prior) ** 2)
        first = coins(n_pairs, matched if pairing == "matched" else prior)
        labels = [first, -first * coins(n_pairs, opposite), coins(n_pairs, prior)]
        *pairs, unlabeled = (rows(part, rng) for part in labels)
        test_labels = coins(2000, prior)
        X, y = stack_su(tuple(pairs), unlabeled)
        return Sample(X, y, np.concatenate(labels), rows(test_labels, rng), test_labels)

    return draw


class Table:
    """Unit Gaussians, ``gap`` apart, and what someone who knew their classes might say of them."""

    def __init__(self, shares=(0.7, 0.3), gap=4.0, n=600, seed=0):
        self.rng = np.random.default_rng(seed)
        self.classes = self.rng.choice(len(shares), n, p=shares)
        centres = gap / np.sqrt(2) * np.eye(len(shares), len(shares) + 2)
        self.X = self.rng.normal(centres[self.classes])

    def pairs(self, count, same=None):
        pairs = self.rng.integers(len(self.X), size=(60 * count, 2))
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        return (pairs if same is None else pairs[self.alike(pairs) == same])[:count]

    def alike(self, pairs):
        return self.classes[pairs[:, 0]] == self.classes[pairs[:, 1]]

    def members(self, k):
        return np.flatnonzero(self.classes == k)

    def known(self, **facts):
        return Supervision(len(self.X), **facts)

    def answers(self, pairs, wrong=0.0):
        slips = self.rng.random(len(pairs)) < wrong
        return self.known().with_answers(pairs, self.alike(pairs) ^ slips)

    def accuracy(self, labels):
        """Under the best one-to-one naming."""
        counts = contingency_matrix(labels, self.classes)
        return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)


@pytest.fixture(scope="session")
def table():
    return Table
