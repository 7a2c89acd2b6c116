"""Planted classes, and someone who answers questions about them."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from sulearn import Supervision


def blobs(sizes, gap=7.0, seed=0):
    """Return rows round the corners of a simplex, in random order, and their classes."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return gap * np.eye(len(sizes))[classes] + rng.normal(size=(len(classes), len(sizes))), classes


class Person:
    """Answers wrongly about a share of the pairs, and always alike about one pair."""

    def __init__(self, classes, wrong=0.0, seed=0):
        mistakes = np.triu(np.random.default_rng(seed).random((len(classes),) * 2) < wrong)
        self.says = (classes[:, None] == classes) ^ (mistakes | mistakes.T)
        self.asked = []

    def __call__(self, pairs):
        self.asked += pairs.tolist()
        return self.says[*pairs.T]

    @property
    def distinct(self):
        return {frozenset(pair) for pair in self.asked if pair[0] != pair[1]}


def ask_rounds(suggester, person, n_rounds, known=None):
    known = known or Supervision(len(person.says))
    for _ in range(n_rounds):
        pairs = suggester.suggest(known)
        known = known.with_answers(pairs, person(pairs))
    return known


def accuracy(classes, labels):
    counts = contingency_matrix(classes, labels)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(classes)
