import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sulearn.reporting.significance import (
    critical_difference,
    friedman_p,
    holm,
    log_log_slope,
    paired_p,
    signed_rank_p,
    welch_p,
)


@given(st.integers(0, 999), st.integers(2, 30), st.integers(2, 30))
def test_t_tests_agree_with_scipy(seed, n_a, n_b):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(0.5, 2, n_a), rng.normal(size=n_b)
    ours = welch_p(a.mean() - b.mean(), stats.sem(a), n_a, stats.sem(b), n_b)
    assert ours == pytest.approx(
        stats.ttest_ind(a, b, equal_var=False, alternative="greater").pvalue
    )
    assert paired_p(a) == pytest.approx(stats.ttest_1samp(a, 0, alternative="greater").pvalue)


def test_without_noise_the_sign_decides_and_one_trial_decides_nothing():
    assert welch_p([1, 0, -1], 0, 5, 0, 5).tolist() == [0, 0.5, 1]
    assert np.isnan(welch_p(1, np.nan, 1, 0.1, 20))
    assert np.isnan(paired_p([1.0]))


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_nemenyis_table(methods, q):
    expected = q * np.sqrt(methods * (methods + 1) / (6 * 14))
    assert critical_difference(methods, 14) == pytest.approx(expected, rel=1e-3)


def test_rank_tests_by_hand_and_with_nothing_but_ties():
    assert signed_rank_p([1, 2, 3, 4, 5, 1e-13]) == 2 / 2**5
    assert friedman_p([[1, 2, 3]] * 4) == pytest.approx(np.exp(-4))  # χ² = 8, on 2 degrees
    assert signed_rank_p([0, 0]) == friedman_p([[2, 2, 2]] * 4) == 1


def test_holm_by_hand():
    np.testing.assert_allclose(
        holm([0.04, np.nan, 0.01, 0.03, 0.6]), [0.09, np.nan, 0.04, 0.09, 0.6]
    )


def test_the_slopes_standard_error_matches_simulation():
    x, rng = np.array([1.0, 2, 4, 8]), np.random.default_rng(0)
    slopes = [log_log_slope(x, rng.normal(1 / x, 0.02 / x), 0)[0] for _ in range(2000)]
    assert log_log_slope(x, 1 / x, 0.02 / x) == pytest.approx((-1, np.std(slopes)), rel=0.05)
