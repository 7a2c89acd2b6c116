import numpy as np
import pytest
from baselines.planted import decoy, draw
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from sulearn.baselines.metric_learning.itml import distance_bounds, learn_metric


@pytest.mark.parametrize("n_dissimilar", [0, 5])
def test_metric_minimises_the_logdet_objective(n_dissimilar):
    differences = np.random.default_rng(0).normal(size=(12, 3))
    signs = np.where(np.arange(12) < n_dissimilar, -1.0, 1.0)
    bounds = np.where(signs > 0, 1.5, 6.0)

    def unpack(entries):
        factor = np.zeros((3, 3))
        factor[np.tril_indices(3)] = entries
        return factor @ factor.T

    def objective(entries):
        metric = unpack(entries)
        # The best slack is the bound itself, or the pair's distance where that breaks it.
        ratios = np.sum(differences @ metric * differences, axis=1) / bounds
        ratios = np.where(signs * (ratios - 1) > 0, ratios, 1)
        return np.trace(metric) - np.linalg.slogdet(metric)[1] + np.sum(ratios - np.log(ratios))

    reference = unpack(minimize(objective, np.eye(3)[np.tril_indices(3)], tol=1e-9).x)
    assert np.abs(reference - np.eye(3)).max() > 0.3
    np.testing.assert_allclose(
        learn_metric(differences, signs, bounds, 1e-10), reference, atol=1e-5
    )


def test_pairs_that_meet_the_bound_leave_the_identity():
    differences = np.array([[0.1, 0.2], [0.0, 0.0]])
    np.testing.assert_array_equal(
        learn_metric(differences, np.ones(2), np.ones(2), 1e-3), np.eye(2)
    )


def test_bounds_are_percentiles_among_distinct_rows():
    rows = draw(decoy).X[:80]
    bounds = distance_bounds(np.concatenate([rows, rows[:30]]))
    assert bounds == pytest.approx(np.percentile(pdist(rows), [5, 95]), rel=1e-3)
