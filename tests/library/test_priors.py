import numpy as np
import pytest
from scipy import sparse

from benchmarks.reference_km import ReferenceEstimator
from sulearn import estimate_prior
from sulearn.errors import UnusableDataError
from sulearn.su.priors import simplex
from sulearn.su.priors.kernel_mean import (
    DISTANCE_AT_ONE,
    DistanceCurve,
    kernel_mean_prior,
    most_discerning_kernel,
)


@pytest.mark.parametrize("sizes", [(40, 50), (40, 51), (1, 1)])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_kernel_matches_the_plain_computation(draw, sizes, convert):
    sample = draw(*sizes)
    n, m = len(sample.unlabeled), len(sample.members)
    points = convert(np.r_[sample.unlabeled, sample.members])
    kernel = most_discerning_kernel(points, np.repeat([1 / n, -1 / m], [n, m]))
    expected = ReferenceEstimator(sample.members, sample.unlabeled).kernel
    np.testing.assert_allclose(kernel, expected, atol=1e-12)


@pytest.mark.parametrize("first_batch", [1, 32])
@pytest.mark.parametrize(
    ("n_features", "decimals"), [(1, 9), (2, 0), (10, 9)], ids=["singular", "repeats", "regular"]
)
def test_distances_match_cvxopt(draw, monkeypatch, n_features, decimals, first_batch):
    monkeypatch.setattr(simplex, "_FIRST_BATCH", first_batch)
    sample = draw(60, 60, n_features)
    rows = sample.members.round(decimals), sample.unlabeled.round(decimals)
    curve, reference = DistanceCurve(*rows), ReferenceEstimator(*rows)
    assert curve(1) < 1e-6
    for factor in (1.05, 2, 8, 3.5):
        # cvxopt's tolerance is on the squared distance.
        assert curve(factor) ** 2 == pytest.approx(reference.distance(factor) ** 2, 1e-5, 1e-7)


def test_estimates_match_cvxopt(draw):
    estimates = set()
    for seed, n_features in enumerate([1, 2, 2, 3, 5, 20]):
        sample = draw(70, 70, n_features, prior=0.65, shift=3, seed=seed)
        reference = ReferenceEstimator(sample.members, sample.unlabeled)
        for method in ("km1", "km2"):
            estimate = estimate_prior(*sample.stacked, method=method)
            assert estimate == pytest.approx(reference.prior(method, DISTANCE_AT_ONE), abs=0.02)
            estimates.add(round(estimate, 3))
    assert 0.538 in estimates, "the shortcut to the search's floor went untested"
    assert len(estimates) > 3


def test_sparse_rows_give_the_dense_estimate(draw):
    X, y = draw(n_features=2, shift=3).stacked
    assert estimate_prior(sparse.csr_array(X), y, "km2") == estimate_prior(X, y, "km2")


@pytest.mark.parametrize("method", ["km1", "km2"])
def test_on_separable_classes_algorithm_1_finds_too_large_a_prior(method):
    # The pair members' largest share in the population is π_S/π, which it takes for π_S.
    one_class = np.linspace(1, 2, 10)[:, None]
    members, unlabeled = (
        np.concatenate([one_class] * n_larger + [-one_class] * n_smaller)
        for n_larger, n_smaller in ((49, 9), (35, 15))
    )
    limit = (1 + np.sqrt(2 * 0.58 / 0.7 - 1)) / 2
    assert kernel_mean_prior(members, unlabeled, method) == pytest.approx(limit, abs=0.01)


def test_size_limit(draw):
    sample = draw(2000, 2001)
    with pytest.raises(UnusableDataError, match="at most 6000"):
        kernel_mean_prior(sample.members, sample.unlabeled, "km2")
    with pytest.raises(UnusableDataError, match="at most 6000"):
        estimate_prior(*sample.stacked, method="km1")


def test_bad_input_names_its_cause(draw):
    sample = draw()
    with pytest.raises(ValueError, match="'pair-likelihood', 'km1' or 'km2'"):
        estimate_prior(*sample.stacked, method="km3")
    with pytest.raises(ValueError, match="NaN"):
        kernel_mean_prior(sample.members * np.nan, sample.unlabeled, "km2")
    with pytest.raises(UnusableDataError, match="identical"):
        kernel_mean_prior(sample.members * 0, sample.unlabeled * 0, "km2")


@pytest.mark.parametrize("prior", [0.2, 0.65])
def test_default_finds_the_larger_share(draw, prior):
    estimate = estimate_prior(*draw(1000, 1000, prior=prior).stacked)
    assert estimate == pytest.approx(max(prior, 1 - prior), abs=0.04)


def test_default_warns_when_pairs_say_nothing(draw):
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        estimate_prior(*draw(shift=0).stacked)
    assert any("is unreliable" in str(warning.message) for warning in caught)
