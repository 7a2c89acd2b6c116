"""Kernel canonical correlation between partners, then k-means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import eigh
from sklearn.kernel_approximation import Nystroem

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_candidates
from sulearn.baselines.clusterer import CentreClusterer
from sulearn.baselines.held_out import choose_setting, quick_clusters
from sulearn.supervision import Supervision

_N_LANDMARKS = 300


@dataclass(eq=False, repr=False, kw_only=True)
class KernelCCA(CentreClusterer):
    """k-means in the K - 1 directions of a Gaussian kernel along which partners agree most.

    Partners that are independent given their class have a covariance of rank K - 1, whose
    leading generalised eigenvectors span the classes. Dissimilar pairs count against a direction.
    The kernel and the ridge are those whose clusters best bear out held-out pairs.

    Parameters
    ----------
    n_classes : int, default=2
    gammas : sequence of float
        The candidates for the kernel's rate, over the mean squared distance between rows.
    alphas : sequence of float
        The candidates for the ridge, as a share of the kernel features' total variance.
    n_folds : int, default=3
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    gamma_, alpha_ : float
    kernel_ : sklearn.kernel_approximation.Nystroem
    components_ : array of shape (n_landmarks, n_classes - 1)
    """

    takes = frozenset({"same", "different", "groups"})
    gammas: Sequence[float] = (0.25, 1.0, 4.0)
    alphas: Sequence[float] = (0.1, 0.01, 0.001)
    n_folds: int = 3

    def _learn_embedding(self, X: Matrix, known: Supervision, seed: int) -> None:
        gammas = check_candidates(self.gammas, "gammas")
        alphas = check_candidates(self.alphas, "alphas")
        spaces = {gamma: KernelSpace(X, gamma, self.n_classes - 1, seed) for gamma in gammas}

        def cluster(shown: Supervision) -> Iterator[Indices]:
            for space in spaces.values():
                for directions in space.directions(shown, alphas):
                    yield quick_clusters(space.features @ directions, self.n_classes, seed)

        settings = list(product(spaces, alphas))
        self.gamma_, self.alpha_ = choose_setting(settings, cluster, known, self.n_folds, seed)
        space = spaces[self.gamma_]
        (directions,) = space.directions(known, [self.alpha_])
        self.kernel_, self.components_ = space.kernel, space.axes @ directions

    def _embed(self, X: Matrix) -> Matrix:
        return self.kernel_.transform(X) @ self.components_


def partner_covariance(features: Matrix, known: Supervision) -> Matrix:
    """Return the symmetric mean of φ φ' over similar pairs, less that over dissimilar ones."""
    same, different = (
        features[pairs[:, 0]].T @ features[pairs[:, 1]] / max(len(pairs), 1)
        for pairs in (known.links(), known.different)
    )
    return (same - different + (same - different).T) / 2


class KernelSpace:
    """The principal components of one kernel's Nyström features."""

    def __init__(self, X: Matrix, gamma: float, n_directions: int, seed: int) -> None:
        self.kernel = Nystroem(
            gamma=gamma / (2 * X.var(axis=0).sum()),
            n_components=min(_N_LANDMARKS, len(X)),
            random_state=seed,
        )
        features = self.kernel.fit_transform(X)
        features -= features.mean(axis=0)
        self._variances, self.axes = np.linalg.eigh(features.T @ features / len(X))
        self.features = features @ self.axes
        self._n_directions = min(n_directions, len(self.axes))

    def directions(self, known: Supervision, alphas: Sequence[float]) -> Iterator[Matrix]:
        """For each ridge, solve partner covariance·v = λ (covariance + ridge) v for the top λ."""
        covariance = partner_covariance(self.features, known)
        leading = len(covariance) - self._n_directions, len(covariance) - 1
        for alpha in alphas:
            scale = (self._variances + alpha * self._variances.sum()) ** -0.5
            _, vectors = eigh(scale[:, None] * covariance * scale, subset_by_index=leading)
            yield scale[:, None] * vectors
