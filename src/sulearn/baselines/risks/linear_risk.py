"""Minimise a risk of ``row_risks`` over linear scores, with the squared loss, in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sulearn.arrays import Indices, Matrix
from sulearn.baselines.checks import check_candidates, check_width
from sulearn.baselines.risks.row_risks import bounded_risk, row_costs
from sulearn.baselines.scorers import LinearScorer


@dataclass(eq=False, repr=False, kw_only=True)
class LinearRisk(LinearScorer):
    """A method whose ``coef_`` minimises one of these risks."""

    alphas: Sequence[float] = (100.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 1e-2, 1e-3, 1e-4)

    def _minimise(self, X: Matrix, counts: Matrix, tables: Sequence[Matrix], folds: Indices) -> int:
        """Choose a risk and a penalty by the first table's risk on held-out rows, then fit on all.

        Return the position of the chosen table.
        """
        check_width(self, X)
        alphas = check_candidates(self.alphas, "alphas")
        scores = np.empty((len(tables), len(alphas), len(X)))
        for fold in np.unique(folds):
            out = folds == fold
            weights = minimise_squared_risks(X[~out], counts[~out], tables, alphas)
            scores[..., out] = weights[..., :-1] @ X[out].T + weights[..., -1:]
        risks = np.apply_along_axis(bounded_risk, -1, scores, row_costs(counts, tables[0]))
        table, best = divmod(int(risks.argmin()), len(alphas))
        self.alpha_ = alphas[best]
        self._keep(minimise_squared_risks(X, counts, [tables[table]], [self.alpha_])[0, 0])
        return table


def minimise_squared_risks(
    features: Matrix, counts: Matrix, tables: Sequence[Matrix], alphas: Sequence[float]
) -> Matrix:
    """Return the weights, then the intercept, for each table and each penalty alpha·|w|²/2.

    A row with costs p and n adds (p + n) f²/4 - (p - n) f/2, so this is a ridge regression.
    """
    weights = np.empty((len(tables), len(alphas), features.shape[1] + 1))
    for of_table, table in zip(weights, tables, strict=True):
        costs = row_costs(counts, table)
        mass, pull = costs.sum(axis=1), costs[:, 0] - costs[:, 1]
        weighty = mass > 1e-12
        total = max(mass.sum(), 1e-12)
        centre = mass @ features / total
        centred = features - centre
        rooted = centred[weighty] * np.sqrt(mass[weighty, None])
        gram, moment = rooted.T @ rooted, pull @ centred
        for row, alpha in zip(of_table, alphas, strict=True):
            system = gram + 2 * alpha * np.eye(len(gram))
            row[:-1] = cho_solve(cho_factor(system.T, overwrite_a=True), moment)
            row[-1] = pull.sum() / total - centre @ row[:-1]
    return weights
