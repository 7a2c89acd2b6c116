"""The paper's model selection: choose alpha by the cross-validated zero-one SU risk."""

from collections.abc import Sequence

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.risk import su_risk
from sulearn.su.solvers.design import Design
from sulearn.su.solvers.folds import assign_folds
from sulearn.su.solvers.minimise import minimise_risk

PAPER_ALPHAS = (1e-1, 1e-4, 1e-7)


def fit_tuned(
    first: Matrix,
    second: Matrix,
    unlabeled: Matrix,
    prior: float,
    loss: str,
    seed: int,
    alphas: Sequence[float] = PAPER_ALPHAS,
    n_folds: int = 5,
) -> tuple[Vector, float]:
    """Choose alpha without labels, then fit on all rows.

    The result is that of ``GridSearchCV`` over ``SUClassifier`` with
    ``SUKFold(n_folds, random_state=seed)``, without the cost of importing scikit-learn.

    Parameters
    ----------
    first, second : arrays of shape (n_pairs, n_features)
    unlabeled : array of shape (n_unlabeled, n_features)

    Returns
    -------
    weights : array of shape (n_features + 1,)
        The intercept is last.
    alpha : float
        The earliest of ``alphas`` with the least mean held-out risk.
    """
    pair_folds, unlabeled_folds = assign_folds(
        len(first), len(unlabeled), n_folds, np.random.default_rng(seed)
    )
    scores = np.empty((len(alphas), n_folds))
    for fold in range(n_folds):
        pairs_out, unlabeled_out = pair_folds == fold, unlabeled_folds == fold
        train = first[~pairs_out], second[~pairs_out], unlabeled[~unlabeled_out]
        held_out = first[pairs_out], second[pairs_out], unlabeled[unlabeled_out]
        for candidate, alpha in enumerate(alphas):
            weights = minimise_risk(*train, prior, loss, alpha)
            on_first, on_second, on_unlabeled = (Design(rows).scores(weights) for rows in held_out)
            scores[candidate, fold] = 1 - su_risk(on_first, on_second, on_unlabeled, prior)
    alpha = alphas[scores.mean(axis=1).argmax()]
    return minimise_risk(first, second, unlabeled, prior, loss, alpha), alpha
