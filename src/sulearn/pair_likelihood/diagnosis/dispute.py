"""Notice two answerers who mean different classes, so that no count of answers can settle it."""

import numpy as np
from scipy.special import betainc

from sulearn.pair_likelihood.diagnosis.accuracy import UNKNOWN, Labelling
from sulearn.supervision import Supervision

_LEVEL = 0.02
# Labels that pass so many of one person's checks must be shown to be useful by the others' too.
_PASSED, _USEFUL, _DOUBT, _FEWEST = 0.85, 0.7, 0.1, 5


def find_dispute(labelling: Labelling, checks: Supervision) -> list[str]:
    """Return the person with most checks and another, if the labels suit only one of them."""
    if checks.who is None or len(people := np.unique(checks.who)) < 2:
        return []
    (pairs, same), counts = checks.answers(), []
    for own in checks.who == people[:, None]:
        answers = checks.replace(same=pairs[own & same], different=pairs[own & ~same])
        placed = labelling.placed(answers, answers)
        counts.append(np.bincount((placed == labelling.left_out)[placed != UNKNOWN], minlength=2))
    wrong, right = np.transpose(counts) + 0.5
    is_other = np.arange(len(people)) != (leader := (wrong + right).argmax())

    rates = np.random.default_rng(0).beta(right, wrong, (4000, len(people)))
    behind = np.mean(rates < rates[:, [leader]], axis=0)[is_other]
    surprise = np.minimum(behind, 1 - behind)
    if surprise.min() * len(surprise) < _LEVEL / 2:
        return people[[leader, np.flatnonzero(is_other)[surprise.argmin()]]].tolist()
    n_wrong, n_right = np.sum(counts, axis=0, where=is_other[:, None])
    is_unconfirmed = betainc(n_right + 0.5, n_wrong + 0.5, _USEFUL) > _DOUBT
    if is_unconfirmed and n_wrong + n_right >= _FEWEST and rates[:, leader].mean() >= _PASSED:
        return people[[leader, np.flatnonzero(is_other)[behind.argmax()]]].tolist()
    return []
