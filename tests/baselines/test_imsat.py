import numpy as np
import pytest
from baselines.planted import central_difference, disjoint, tangled
from scipy.special import entr, expit

from sulearn import Supervision
from sulearn.baselines import IMSAT
from sulearn.baselines.information import imsat

PAIRS = tangled(12, 15)


def plain_objective(weights, rows, targets):
    def entropy(p):
        return entr(p) + entr(1 - p)

    p = expit(rows @ weights)
    partners = p[PAIRS[:, 1]]
    cross_entropy = -np.mean(targets * np.log(partners) + (1 - targets) * np.log(1 - partners))
    return cross_entropy - entropy(p.mean()) + entropy(p).mean()


def test_gradient_matches_finite_differences_with_the_targets_held():
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(0.5, size=(30, 4)), rng.normal(size=4)
    targets = expit(rows[PAIRS[:, 0]] @ weights)
    slopes = [
        central_difference(lambda w: plain_objective(w, rows, targets), weights, direction)
        for direction in np.eye(4)
    ]
    np.testing.assert_allclose(imsat.gradient(weights, rows, PAIRS), slopes, rtol=1e-6)


@pytest.mark.parametrize("correlation", [-0.4, 0.4])
def test_a_constant_is_the_answer_exactly_where_the_gradient_leads_back_to_it(correlation):
    first, noise = np.random.default_rng(0).normal(size=(2, 200, 2))
    X, pairs = 3 + np.concatenate([first, correlation * first + noise]), disjoint(200)
    slopes = [
        central_difference(lambda w: imsat.gradient(w, X - X.mean(axis=0), pairs), 0, direction)
        for direction in np.eye(2)
    ]
    attracts = np.linalg.eigvals(slopes).real.min() > 0
    assert imsat.constant_is_optimal(X, pairs) == attracts == (correlation < 0)
    predicted = IMSAT().fit(X, Supervision(400, same=pairs)).predict(X)
    assert set(predicted) == ({1} if attracts else {-1, 1})
