"""Awkward data gives the minimiser or a clear error, never a wrong answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sulearn.errors import FitError, UnusableDataError
from sulearn.risk import su_risk
from sulearn.su.classifier import SUClassifier
from sulearn.su.losses import LOSSES
from sulearn.su.priors.estimate import estimate_prior

DEFECTS = {
    "constant column": lambda X: np.c_[X, np.full(len(X), 3.0)],
    "zero column": lambda X: np.c_[X, np.zeros(len(X))],
    "duplicated column": lambda X: np.c_[X, X[:, 0]],
    "repeated rows": lambda X: X[np.arange(len(X)) % 3],
    "float32": lambda X: X.astype(np.float32),
}
SCALES = {
    "unit": lambda d: 1.0,
    "tiny": lambda d: 1e-8,
    "huge": lambda d: 1e8,
    "mixed": lambda d: np.logspace(-8, 8, d),
}
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
cases = st.fixed_dictionaries(
    {
        "n": st.sampled_from([1, 4, 30]),
        "d": st.sampled_from([1, 3, 40]),
        "scale": st.sampled_from(list(SCALES)),
        "defects": st.lists(st.sampled_from(list(DEFECTS)), unique=True),
        "seed": st.integers(0, 100),
    }
)


def spoil(draw, n, d, scale, defects, seed):
    X, y = draw(n, n, d, seed=seed).stacked
    X = X * SCALES[scale](d)
    for defect in defects:
        X = DEFECTS[defect](X)
    return X, y


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("loss", LOSSES)
@seeded
@given(case=cases, alpha=st.sampled_from([0.1, 1e-4]))
def test_no_nearby_weights_are_better(draw, loss, case, alpha):
    X, y = spoil(draw, **case)
    try:
        model = SUClassifier(loss, prior=0.7, alpha=alpha).fit(X, y)
    except FitError:
        assert case["scale"] in ("huge", "mixed"), "only extreme scales may defeat a solver"
        return

    def objective(w):
        return su_risk(*np.split(X @ w[:-1] + w[-1], 3), 0.7, LOSSES[loss]) + alpha / 2 * w @ w

    weights = np.r_[model.coef_[0], model.intercept_]
    least = objective(weights)
    rng = np.random.default_rng(0)
    for size in np.repeat([1, 1e-2, 1e-4], 5):
        step = size * rng.normal(size=len(weights)) * (np.abs(weights) + 1e-8)
        assert objective(weights + step) >= least - 1e-6 * max(1, abs(least))


@pytest.mark.filterwarnings("error")
@seeded
@given(case=cases, method=st.sampled_from(["km1", "km2"]))
def test_kernel_mean_prior_is_in_range(draw, case, method):
    X, y = spoil(draw, **case)
    if np.mean((X[:, None] == X).all(axis=2)) > 0.5:
        with pytest.raises(UnusableDataError, match="identical"):
            estimate_prior(X, y, method)
    else:
        assert 0.538 < estimate_prior(X, y, method) < 0.933
