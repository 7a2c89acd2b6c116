"""Each solver against an independent one."""

import tracemalloc

import numpy as np
import pytest
from scipy import optimize, sparse

from sulearn.errors import FitError, UnusableDataError
from sulearn.risk import su_risk
from sulearn.su.losses import LOSSES, double_hinge
from sulearn.su.solvers import interior_point
from sulearn.su.solvers.design import Design
from sulearn.su.solvers.minimise import minimise_risk, su_objective
from sulearn.su.solvers.reference_qp import solve_reference_qp
from sulearn.su.tuned import PAPER_ALPHAS


def assert_same_objective(tables, loss, alpha, weights, expected, rel=1e-7):
    objective = su_objective(*tables, 0.7, alpha)
    assert objective.value(weights, LOSSES[loss]) == pytest.approx(
        objective.value(expected, LOSSES[loss]), rel=rel
    )


@pytest.mark.parametrize("prior", [0.2, 0.7])
@pytest.mark.parametrize("loss", ["squared", "logistic"])
def test_smooth_losses_match_a_numerical_optimiser(draw, loss, prior):
    tables = draw(prior=prior).tables

    def penalised_risk(w):
        scores = (table @ w[:-1] + w[-1] for table in tables)
        return su_risk(*scores, prior, LOSSES[loss]) + 0.05 * w @ w

    expected = optimize.minimize(penalised_risk, np.zeros(4), tol=1e-7).x
    np.testing.assert_allclose(minimise_risk(*tables, prior, loss, 0.1), expected, atol=2e-4)


@pytest.mark.parametrize("alpha", PAPER_ALPHAS)
@pytest.mark.parametrize(("n_features", "shift"), [(2, 0.0), (3, 1.5), (30, 1.0), (120, 1.0)])
def test_double_hinge_matches_cvxopt(draw, n_features, shift, alpha):
    tables = draw(n_features=n_features, shift=shift).tables
    expected = solve_reference_qp(su_objective(*tables, 0.7, alpha))
    weights = minimise_risk(*tables, 0.7, "double_hinge", alpha)
    assert_same_objective(tables, "double_hinge", alpha, weights, expected, rel=1e-6)


def test_logistic_reaches_a_huge_optimum(draw):
    sample = draw(n_features=40)
    weights = minimise_risk(*sample.tables, 0.7, "logistic", 1e-7)
    members, unlabeled = (np.c_[rows, np.ones(len(rows))] for rows in (sample.members, sample[2]))
    slopes = (1 + np.tanh(unlabeled @ weights / 2)) / 2
    linear = (0.3 * unlabeled.mean(axis=0) - 0.58 * members.mean(axis=0)) / 0.4
    assert np.linalg.norm(weights) > 1e5
    np.testing.assert_allclose(slopes @ unlabeled / 100 + linear + 1e-7 * weights, 0, atol=1e-7)


@pytest.mark.parametrize("loss", ["logistic", "double_hinge"])
@pytest.mark.parametrize(
    ("shift", "alpha", "rounded"),
    [(1.5, 0.1, False), (1.0, 1e-4, False), (0.1, 0.01, False), (1.5, 1e-7, True)],
    ids=["strong", "light-penalty", "constant-solution", "repeated-rows"],
)
def test_shortcuts_for_many_rows_change_nothing(draw, monkeypatch, loss, shift, alpha, rounded):
    tables = draw(5000, 20_000, shift=shift).tables
    tables = [np.sign(table) if rounded else table for table in tables]
    assert Design(tables[2]).is_tall
    weights = minimise_risk(*tables, 0.7, loss, alpha)
    monkeypatch.setattr(Design, "is_tall", False)
    assert_same_objective(tables, loss, alpha, weights, minimise_risk(*tables, 0.7, loss, alpha))


@pytest.mark.parametrize("alpha", PAPER_ALPHAS)
@pytest.mark.parametrize("loss", LOSSES)
def test_wide_sparse_data_needs_no_large_matrix(draw, loss, alpha):
    """Columns of zeros change no weight, so the narrow dense problem gives the answer."""
    tables = [table * (np.abs(table) > 1) for table in draw(n_features=30).tables]
    padded = [sparse.hstack([table, sparse.csr_array((100, 20_000))], "csr") for table in tables]
    expected = minimise_risk(*tables, 0.7, loss, alpha)
    tracemalloc.start()
    weights = minimise_risk(*padded, 0.7, loss, alpha)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * 20_000 * 8 / 2
    assert not weights[30:-1].any()
    assert_same_objective(tables, loss, alpha, np.r_[weights[:30], weights[-1]], expected)


def test_gap_bounds_the_error_and_an_unfinished_solve_is_refused(draw, monkeypatch):
    tables = draw().tables
    objective = su_objective(*tables, 0.7, 0.1)
    least = objective.value(solve_reference_qp(objective), double_hinge)
    monkeypatch.setattr(interior_point, "_MAX_STEPS", 4)
    monkeypatch.setattr(interior_point, "_NEARLY_DONE", np.inf)
    (weights, gap), _ = interior_point.interior_point(objective)
    assert 1e-6 < objective.value(weights, double_hinge) - least <= gap < 1
    with pytest.raises(FitError, match="did not converge"):
        minimise_risk(*tables, 0.7, "double_hinge", 0.1)


@pytest.mark.parametrize("loss", LOSSES)
def test_overflow_is_an_error(draw, loss):
    with pytest.raises(FitError, match="StandardScaler"):
        minimise_risk(*(table * 1e200 for table in draw().tables), 0.7, loss, 0.1)


def test_reference_qp_refuses_large_input(draw):
    with pytest.raises(UnusableDataError, match="at most 4000"):
        solve_reference_qp(su_objective(*draw(n_unlabeled=4000).tables, 0.7, 0.1))
