"""Least-squares mutual information (Suzuki et al. 2009) between rows and their clusters.

For cluster y, with P the Gaussian kernel of its centres by all n rows, the density ratio
p(x, y) / (p(x) p(y)) has the weights a = (H + λI)⁻¹h, where H = n_y PP' / n² and h is the sum of
P's columns in y, over n. The estimate is Σ_y h'a/2 - 1/2.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.distances import squared_distances

MAX_CENTRES = 200
N_FOLDS = 5
WIDTHS = np.logspace(-2, 2, 9)
PENALTIES = np.logspace(-3, 1, 9)
NEGLIGIBLE = 40.0  # an exponent past which the kernel is set to zero, to avoid slow subnormals


class _Sums(NamedTuple):
    """Sums over a set of rows, from which every clustering's H and h follow."""

    n_rows: int
    gram: Matrix  # (n_centres, n_centres)
    sizes: Matrix  # (n_clusterings, 2)
    totals: Matrix  # (n_clusterings, 2, n_centres)

    def without(self, part: "_Sums") -> "_Sums":
        return _Sums(
            self.n_rows - part.n_rows,
            self.gram - part.gram,
            self.sizes - part.sizes,
            self.totals - part.totals,
        )

    def system(self, clustering: int, cluster: int, centres: Indices) -> tuple[Matrix, Vector]:
        scale = self.sizes[clustering, cluster] / self.n_rows**2
        gram = self.gram.take(centres, axis=0).take(centres, axis=1)
        return scale * gram, self.totals[clustering, cluster, centres] / self.n_rows


def lsmi(rows: Matrix, clusterings: Indices, seed: int) -> Vector:
    """Return each clustering's LSMI, at its own cross-validated width and penalty.

    Parameters
    ----------
    rows : (n, d) array
    clusterings : (n_clusterings, n) array of 0 and 1
    """
    rng = np.random.default_rng(seed)
    centres = rng.permutation(len(rows))[:MAX_CENTRES]
    folds = np.array_split(rng.permutation(len(rows)), N_FOLDS)
    distances = squared_distances(rows, rows[centres])
    members = np.stack([clusterings == 0, clusterings == 1], axis=1)
    own_centres = [
        (clustering, cluster, np.flatnonzero(members[clustering, cluster, centres]))
        for clustering, cluster in np.argwhere(members[:, :, centres].any(axis=2))
    ]

    losses = np.zeros((len(clusterings), len(WIDTHS), len(PENALTIES)))
    wholes = []
    for index, width in enumerate(WIDTHS):
        exponents = distances / (2 * width**2)
        kernel = np.exp(-exponents, out=np.zeros_like(exponents), where=exponents < NEGLIGIBLE)
        wholes.append(_sums(kernel, members))
        for fold in folds:
            held_out = _sums(kernel[fold], members[:, :, fold])
            train = wholes[-1].without(held_out)
            for clustering, cluster, own in own_centres:
                weights = _ridge_path(*train.system(clustering, cluster, own), PENALTIES)
                gram, mean = held_out.system(clustering, cluster, own)
                losses[clustering, index] += ((weights @ gram / 2 - mean) * weights).sum(axis=1)

    estimates = np.full(len(clusterings), -0.5)
    for clustering, cluster, own in own_centres:
        index, penalty = divmod(int(losses[clustering].argmin()), len(PENALTIES))
        gram, mean = wholes[index].system(clustering, cluster, own)
        estimates[clustering] += _ridge_path(gram, mean, PENALTIES[[penalty]])[0] @ mean / 2
    return estimates


def _sums(kernel: Matrix, members: np.ndarray) -> _Sums:
    totals = np.tensordot(members.astype(np.float64), kernel, axes=1)
    return _Sums(len(kernel), kernel.T @ kernel, members.sum(axis=2), totals)


def _ridge_path(gram: Matrix, mean: Vector, penalties: Vector) -> Matrix:
    """Return (H + λI)⁻¹h for each λ, as rows."""
    identity = np.eye(len(mean))
    return np.array(
        [dposv((gram + p * identity).T, mean, lower=1, overwrite_a=1)[1] for p in penalties]
    )
