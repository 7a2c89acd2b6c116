"""Find the items behind ``stack_su``'s rows, which copy an item once for each of its pairs."""

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Indices
from sulearn.features.scaling import FeatureScaling
from sulearn.supervision import Supervision

_ENOUGH_UNLABELED = 10_000


def merge_copies(
    X: Features, known: Supervision, scaling: FeatureScaling
) -> tuple[Supervision, Indices]:
    """Point the pairs at the first copy of each member. Also return that copy for every row.

    Equal rows are taken for one item, unless their value is so common that honest pairs would
    repeat it by chance: then each occurrence is an item of its own. A value shows that it is common
    by its share of the unlabeled rows, or by being paired with itself more than once.
    """
    n_pairs, members = len(known.same), known.same.T.ravel()
    unlabeled = known.sample[:: 1 + len(known.sample) // max(n_pairs, _ENOUGH_UNLABELED)]
    rows = scaling.transform(X[np.r_[members, unlabeled]])
    originals = np.arange(len(known))
    originals[members] = members[_first_copies(rows, n_pairs).ravel()]
    return known.replace(same=originals[known.same]), originals


def _first_copies(rows: Features, n_pairs: int) -> Indices:
    """Take first members, second members and unlabeled rows; return each member's first copy."""
    direction = np.random.default_rng(0).standard_normal(rows.shape[1])
    # BLAS may round equal rows differently, depending on where they stand; einsum does not.
    keys = rows @ direction if sparse.issparse(rows) else np.einsum("ij,j->i", rows, direction)
    _, first_row, value = np.unique(keys, return_index=True, return_inverse=True)
    members, unlabeled = value[: 2 * n_pairs].reshape(2, n_pairs), value[2 * n_pairs :]

    # Two values of share f meet in about n_pairs f² pairs, which is 0.01 at this count.
    rare_count = max(1, 0.1 * len(unlabeled) / np.sqrt(n_pairs))
    common = np.bincount(unlabeled, minlength=len(first_row)) > rare_count
    common |= np.bincount(members[0, members[0] == members[1]], minlength=len(first_row)) > 1
    return np.where(common[members], np.arange(2 * n_pairs).reshape(2, n_pairs), first_row[members])
