"""How well probabilities foretell what is known of some held-out rows."""

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.beliefs import USUAL_ERROR
from sulearn.supervision import Supervision


def log_likelihood_gain(
    p: Matrix, known: Supervision, classes: np.ndarray, shares: Vector, pair_shares: Vector | None
) -> float:
    """``pair_shares`` are the classes' shares of the similar pairs, unless those are answers."""
    shares = p[known.sample].mean(axis=0) if len(known.sample) else shares
    weights = (
        np.full(len(shares), 1 / (shares @ shares))
        if pair_shares is None
        else pair_shares / shares**2
    )
    same = np.multiply(*p[known.links().T]) @ weights
    different = (1 - np.vecdot(*p[known.different.T])) / max(1 - shares @ shares, 1e-9)
    labelled = [(p[row] / shares)[classes == name].sum() for row, name in known.labels.items()]
    if not (ratios := np.r_[same, different, labelled]).size:
        raise UnusableDataError("Nothing is known about these rows, so they give no score.")
    return float(np.log(USUAL_ERROR + (1 - USUAL_ERROR) * ratios).mean())
