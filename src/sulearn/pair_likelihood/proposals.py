"""Guesses at the classes of a graph's nodes, for the search to start from.

The covariance between partners has rank K - 1 and spans the gaps between the classes' means, so
its leading directions lay the classes apart. Each guess has the shape (n_classes, n_nodes).
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.graph import Graph

_RIDGE = 0.01  # on a feature's variance, as a share of their total
_N_SMOOTHINGS = 5
_N_RESTARTS = 4


class Proposals:
    """Guesses from uncorrelated ``features`` of shape (n_nodes, n_features)."""

    def __init__(self, features: Matrix, graph: Graph, rng: np.random.Generator) -> None:
        self._features, self._rng = features, rng
        self._pairs, self._alike = graph.signed_pairs()
        self._values, self._axes = self._agreement(np.ones(len(features), np.float32))

    def likely_counts(self) -> set[int]:
        """Guess the number of classes, from the share of "same" and the partners' covariance."""
        # Noise gives as many negative eigenvalues as positive ones, and classes only positive ones.
        counts = {1 + int(np.sum(self._values > -self._values[-1]))}
        if self._alike.any():
            counts.add(round(1 / self._alike.mean()))
        return counts

    def clusters(self, n_classes: int, by_agreement: bool = True) -> Matrix:
        """Cluster the nodes along the directions in which partners agree, or else as they lie."""
        points = self._features
        if by_agreement:
            points = self._axes[:, : n_classes - 1] * np.sqrt(np.abs(self._values[: n_classes - 1]))
        points = self._smooth(points)
        if n_classes > 2:  # heavy tails, as text has, would otherwise leave one large cluster
            points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
        starts = (self._lloyd(points, n_classes) for _ in range(_N_RESTARTS))
        return np.eye(n_classes, dtype=np.float32)[:, min(starts, key=lambda fit: fit[0])[1]]

    def merges(self, probabilities: Matrix, beliefs: Matrix) -> Iterator[Matrix]:
        """Join two classes, first those that the features confuse most."""
        overlap = probabilities @ probabilities.T
        sizes = probabilities.sum(axis=1)
        confusion = overlap / np.minimum.outer(sizes, sizes)
        ones, others = np.triu_indices(len(sizes), 1)
        for place in np.argsort(-confusion[ones, others]):
            merged = beliefs.copy()
            merged[ones[place]] += merged[others[place]]
            yield np.delete(merged, others[place], axis=0)

    def splits(self, probabilities: Matrix, beliefs: Matrix) -> Iterator[Matrix]:
        """Cut a class in two, first the one within which partners agree most."""
        cuts = []
        for k, weights in enumerate(beliefs):
            inside = weights > 0.5
            if inside.sum() < 4:
                continue
            axis = self._agreement(inside.astype(np.float32))[1][:, :1]
            cuts.append((self._cut_merit(axis[:, 0], inside), k, axis))
        for _, k, axis in sorted(cuts, key=lambda cut: -cut[0]):
            inside = beliefs[k] > 0.5
            points = self._smooth(axis * inside[:, None])
            side = np.zeros(len(inside), bool)
            side[inside] = self._lloyd(points[inside], 2)[1]
            split = np.r_[beliefs, beliefs[[k]] * side]
            split[k] *= ~side
            yield split

    def _cut_merit(self, axis: Vector, inside: np.ndarray) -> float:
        within = inside[self._pairs].all(axis=1)
        unit = axis[inside].std() + 1e-9
        first, second = axis[self._pairs[within]].T / unit
        products = np.tanh(first) * np.tanh(second) * np.where(self._alike[within], 1, -1)
        # In a small class some cut always agrees by chance, but only a real one is also wide.
        width = np.linalg.norm(axis[inside] @ self._features[inside]) / inside.sum() / unit
        return float(width * products.sum() / max(1, len(products)) ** 0.5)

    def _agreement(self, inside: Vector) -> tuple[Vector, Matrix]:
        """Return how well partners agree along each direction, best first, and where nodes lie."""
        rows = self._features - inside @ self._features / inside.sum()
        spread = inside @ rows**2 / inside.sum()
        rows /= np.sqrt(spread + _RIDGE * spread.sum() + 1e-9)
        within = inside[self._pairs].all(axis=1)
        pairs, alike = self._pairs[within], self._alike[within]
        # Answers that differ cancel what chosen pairs share besides their class.
        signs = np.where(alike, 1, -min(1, (1 + alike.sum()) / max(1, np.sum(~alike))))
        links = sparse.csr_array((signs.astype(np.float32), pairs.T), (len(rows),) * 2)
        nodes = np.flatnonzero(inside)
        covariance = rows[nodes].T @ (links[nodes] @ rows)
        values, vectors = np.linalg.eigh(covariance + covariance.T)
        return values[::-1], rows @ vectors[:, ::-1]

    def _smooth(self, points: Matrix) -> Matrix:
        """Draw each node towards those that it is alike."""
        pairs = self._pairs[self._alike]
        links = sparse.csr_array((np.ones(len(pairs)), pairs.T), (len(points),) * 2)
        links = links + links.T + sparse.eye_array(len(points))
        for _ in range(_N_SMOOTHINGS):
            points = links @ points / links.sum(axis=1)[:, None]
        return points

    def _lloyd(self, points: Matrix, n_clusters: int) -> tuple[float, np.ndarray]:
        """Return the cost, up to a constant, and the clusters of a rough k-means."""
        seed = self._rng.integers(2**31)
        centres = kmeans_plusplus(points, min(n_clusters, len(points)), random_state=seed)[0]
        for _ in range(10):
            costs = np.square(centres).sum(axis=1) - 2 * points @ centres.T
            clusters = costs.argmin(axis=1)
            members = np.eye(len(centres))[:, clusters]
            centres = (members @ points + 1e-9 * centres) / (members.sum(axis=1)[:, None] + 1e-9)
        return float(costs.min(axis=1).sum()), clusters
