"""Least-squares mutual information (Suzuki et al. 2009) between rows and their clusters.

For cluster y, with P the Gaussian kernel of its centres by all n rows, the density ratio
p(x, y) / (p(x) p(y)) has the weights a = (H + λI)⁻¹h, where H = n_y PP' / n² and h is the sum of
P's columns in y, over n. The estimate is Σ_y h'a/2 - 1/2.
"""

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.spatial.distance import cdist

from sulearn.arrays import Indices, Matrix, Vector

MAX_CENTRES = 200
N_FOLDS = 5
WIDTHS = np.logspace(-2, 2, 9)
PENALTIES = np.logspace(-3, 1, 9)
NEGLIGIBLE = 40.0  # an exponent past which the kernel is set to zero, to avoid slow subnormals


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
    distances = cdist(rows, rows[centres], "sqeuclidean")
    members = np.eye(2)[clusterings.T].reshape(len(rows), -1)  # two columns for each clustering
    clusters = np.flatnonzero(members[centres].any(axis=0)).tolist()

    def system(sums: Matrix, n: int, cluster: int) -> tuple[Matrix, Vector]:
        """Return H and h, from n rows' sums of products among their kernels and memberships."""
        own, column = np.flatnonzero(members[centres, cluster]), len(centres) + cluster
        return sums[column, column] / n**2 * sums[own].take(own, axis=1), sums[column, own] / n

    losses, wholes = np.zeros((len(clusterings), len(WIDTHS), len(PENALTIES))), []
    for index, width in enumerate(WIDTHS):
        exponents = distances / (2 * width**2)
        kernel = np.exp(-exponents, out=np.zeros_like(exponents), where=exponents < NEGLIGIBLE)
        parts = [np.hstack([kernel[fold], members[fold]]) for fold in folds]
        products = [part.T @ part for part in parts]
        wholes.append(np.sum(products, axis=0))
        for fold, held_out in zip(folds, products, strict=True):
            train = wholes[index] - held_out
            for cluster in clusters:
                weights = _ridge_path(*system(train, len(rows) - len(fold), cluster))
                gram, mean = system(held_out, len(fold), cluster)
                losses[cluster // 2, index] += np.vecdot(weights @ gram / 2 - mean, weights)

    estimates = np.full(len(clusterings), -0.5)
    for cluster in clusters:
        index, penalty = divmod(int(losses[cluster // 2].argmin()), len(PENALTIES))
        gram, mean = system(wholes[index], len(rows), cluster)
        estimates[cluster // 2] += _ridge_path(gram, mean)[penalty] @ mean / 2
    return estimates


def _ridge_path(gram: Matrix, mean: Vector) -> Matrix:
    """Return (H + λI)⁻¹h for each λ, as rows."""
    identity = np.eye(len(mean))
    return np.array(
        [dposv((gram + p * identity).T, mean, lower=1, overwrite_a=1)[1] for p in PENALTIES]
    )
