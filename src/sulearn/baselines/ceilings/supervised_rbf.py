"""A ceiling: a support vector machine with a Gaussian kernel, given the true labels."""

import numpy as np
from sklearn.svm import SVC

from sulearn.arrays import Labels, Matrix, Vector
from sulearn.baselines.ceilings.ceiling import Ceiling, held_out_accuracy
from sulearn.baselines.checks import check_size
from sulearn.features.distances import squared_distances

MAX_ROWS = 10_000
# Both run from smooth to flexible, so that a tie goes to the smoother model.
GAMMAS = (1 / 64, 1 / 16, 1 / 4, 1.0, 4.0)  # times 1 / (the sum of the columns' variances)
COSTS = (0.3, 3.0, 30.0, 300.0)


class SupervisedRBF(Ceiling):
    """A support vector machine on labels, with C and the kernel's γ chosen by cross-validation.

    Parameters
    ----------
    prior : float or None, default=None
        For two classes, the share of ``classes_[1]``; by default, that in ``known.sample``.
    random_state : int, RandomState or None, default=0
    """

    def _train(self, rows: Matrix, labels: Labels, weights: Vector, seed: int) -> SVC:
        check_size("supervised-rbf", len(rows), MAX_ROWS, "labelled rows")
        gammas = np.array(GAMMAS) / rows.var(axis=0).sum()
        distances, model = squared_distances(rows, rows), SVC(kernel="precomputed", random_state=0)
        # One kernel matrix serves every fold and cost, which is several times faster than "rbf".
        scores = [
            held_out_accuracy(model, COSTS, np.exp(-gamma * distances), labels, weights, seed)
            for gamma in gammas
        ]
        row, column = divmod(int(np.argmax(scores)), len(COSTS))
        model = SVC(C=COSTS[column], gamma=gammas[row], break_ties=True, random_state=0)
        return model.fit(rows, labels, weights)
