"""A ceiling: gradient-boosted trees, given the true labels."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from sulearn.arrays import Labels, Matrix, Vector
from sulearn.baselines.ceilings.ceiling import ProbabilisticCeiling, stratified_folds

MAX_ROUNDS = 300
MAX_LEAVES = 8
MAX_BINS = 63
LEAF_ROWS = 20  # the fewest in a leaf, unless that is over a tenth of all


class SupervisedBoosting(ProbabilisticCeiling):
    """Boosted trees on labels, with as many rounds as lower the loss on a held-out fifth.

    Parameters
    ----------
    prior : float or None, default=None
        For two classes, the share of ``classes_[1]``; by default, that in ``known.sample``.
    random_state : int, RandomState or None, default=0
    """

    def _train(
        self, rows: Matrix, labels: Labels, weights: Vector, seed: int
    ) -> HistGradientBoostingClassifier:
        train, held_out = next(stratified_folds(labels, seed))
        model = HistGradientBoostingClassifier(
            max_iter=MAX_ROUNDS,
            max_leaf_nodes=MAX_LEAVES,
            max_bins=MAX_BINS,
            min_samples_leaf=int(np.clip(len(rows) // 10, 1, LEAF_ROWS)),
            l2_regularization=1.0,
            early_stopping=True,
            random_state=seed,
        )
        model.fit(
            *(rows[train], labels[train], weights[train]),
            X_val=rows[held_out],
            y_val=labels[held_out],
            sample_weight_val=weights[held_out],
        )
        n_rounds = max(int(model.validation_score_.argmax()), 1)
        return model.set_params(max_iter=n_rounds, early_stopping=False).fit(rows, labels, weights)
