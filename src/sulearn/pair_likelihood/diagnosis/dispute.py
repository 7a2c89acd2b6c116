"""Notice two answerers who mean different classes, so that no count of answers can settle it."""

from itertools import combinations

import numpy as np

from sulearn.pair_likelihood.diagnosis.accuracy import UNKNOWN, Labelling
from sulearn.supervision import Supervision

_LEVEL = 0.03


def find_dispute(labelling: Labelling, checks: Supervision) -> list[str]:
    """Return two people, if the labels pass one's checks clearly more often than the other's."""
    if checks.who is None or len(people := np.unique(checks.who).tolist()) < 2:
        return []
    from scipy.stats import fisher_exact

    (pairs, same), counts = checks.answers(), {}
    for name in people:
        own = checks.who == name
        placed = labelling.placed(
            checks.replace(same=pairs[own & same], different=pairs[own & ~same])
        )
        counts[name] = np.bincount((placed == labelling.left_out)[placed != UNKNOWN], minlength=2)
    tests = {
        both: fisher_exact([counts[name] for name in both]).pvalue
        for both in combinations(people, 2)
    }
    least = min(tests, key=tests.__getitem__)
    return list(least) if tests[least] * len(tests) < _LEVEL else []
