"""Synthetic tables with known classes."""

from typing import NamedTuple

import numpy as np

from sulearn import Supervision

DEGENERACIES = {
    "constant column": lambda rows: np.column_stack([rows, np.full(len(rows), 3.0)]),
    "duplicated columns": lambda rows: np.tile(rows, 2),
    "more features than rows": lambda rows: np.tile(rows, 30),
    "repeated rows": np.round,
    "two distinct rows": np.sign,
    "float32": lambda rows: rows.astype(np.float32),
    "tiny": lambda rows: 1e-8 * rows,
    "huge": lambda rows: 1e8 * rows,
    "mixed scales": lambda rows: rows * [1e-8, 1, 1e8],
}


class Drawn(NamedTuple):
    X: np.ndarray
    known: Supervision
    labels: np.ndarray
    test: np.ndarray
    truth: np.ndarray

    def transformed(self, change):
        return self._replace(X=change(self.X), test=change(self.test))

    def shown_to(self, model):
        """Return the kinds of supervision that the model takes; labels only if no others."""
        if model.takes == {"labels"}:
            labels = dict(enumerate(self.labels))
            return Supervision(len(self.X), labels=labels, sample=self.known.sample)
        return self.known.replace(**dict.fromkeys(self.known.kinds - model.takes))

    def fit(self, model):
        return model.fit(self.X, self.shown_to(model))

    def accuracy(self, model):
        return np.mean(self.fit(model).predict(self.test) == self.truth)


def draw(sample, seed=0, n_pairs=80, n_unlabeled=80, n_test=200, prior=0.7):
    """Draw as the paper does, from `sample(labels, rng)`: first members, second, unlabeled."""
    rng = np.random.default_rng(seed)

    def classes(count, share):
        return np.where(np.arange(count) < share * count, 1, -1)

    paired = classes(n_pairs, prior**2 / (prior**2 + (1 - prior) ** 2))
    groups = [paired, paired, classes(n_unlabeled, prior), classes(n_test, 0.5)]
    *train, test = (sample(labels, rng) for labels in groups)
    X = np.concatenate(train)
    known = Supervision(len(X), same=disjoint(n_pairs), sample=np.arange(2 * n_pairs, len(X)))
    return Drawn(X, known, np.concatenate(groups[:3]), test, groups[3])


def draw_answers(sample, sizes, n_answers, wrong=0.0, seed=0):
    """Draw a table with classes of the given falling sizes, and answer random pairs of it."""
    rng = np.random.default_rng(seed)
    names = [1, -1] if len(sizes) == 2 else np.arange(1, len(sizes) + 1)
    labels = rng.permutation(np.repeat(names, sizes))
    first = rng.integers(len(labels), size=n_answers)
    second = (first + rng.integers(1, len(labels), size=n_answers)) % len(labels)
    same = (labels[first] == labels[second]) != (rng.random(n_answers) < wrong)
    known = Supervision(len(labels)).with_answers(np.column_stack([first, second]), same)
    return Drawn(sample(labels, rng), known, labels, sample(labels, rng), labels)


def disjoint(n_pairs):
    return np.arange(2 * n_pairs).reshape(2, -1).T


def tangled(n_rows, n_pairs):
    """Distinct pairs (i, j) with i < j, in which rows recur and form cycles."""
    pairs = np.column_stack(np.triu_indices(n_rows, k=1))
    return pairs[np.sort(np.random.default_rng(0).choice(len(pairs), n_pairs, replace=False))]


def corners(labels, rng):
    """Classes 1 to K, each at its own corner."""
    return 4 * np.eye(labels.max())[labels - 1] + 0.5 * rng.normal(size=(len(labels), labels.max()))


def blobs(labels, rng):
    """Two well separated classes."""
    return 2.0 * labels[:, None] + 0.4 * rng.normal(size=(len(labels), 3))


def decoy(labels, rng):
    """The class is in the first column, and a wider split that means nothing in the second."""
    centres = np.column_stack([labels, 1.15 * rng.choice([-1, 1], len(labels))])
    return centres + rng.normal(size=centres.shape) * [0.2, 0.3]


def rings(labels, rng):
    """Concentric circles, which no line separates."""
    angles = rng.uniform(0, 2 * np.pi, len(labels))
    radii = np.where(labels == 1, 2.0, 1.0) + 0.08 * rng.normal(size=len(labels))
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def central_difference(function, point, direction, step=1e-6):
    return (function(point + step * direction) - function(point - step * direction)) / (2 * step)
