import numpy as np
import pytest
from scipy.special import expit

from sulearn.sorting.fitting.known_prior import check_prior, shift_to_prior
from sulearn.sorting.fitting.su_loss import log_odds_slope


def test_the_slope_recovers_true_log_odds_without_labels():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(1, 3, size=(40_000, 2))
    labels = rng.random(log_odds.shape) < expit(log_odds)
    first, second = log_odds[labels[:, 0] == labels[:, 1]].T
    slope = log_odds_slope(first / 7, second / 7, log_odds.ravel() / 7)
    assert slope == pytest.approx(7, rel=0.1)


def test_the_shift_is_that_of_bayes_rule():
    # Classes N(1, 1) and N(-1, 1) have log-odds 2x + log(prior / (1 - prior)).
    rng = np.random.default_rng(0)
    x = rng.normal(np.where(rng.random(50_000) < 0.2, 1, -1))
    assert shift_to_prior(2 * x, 0.2) == pytest.approx(np.log(0.2 / 0.8), abs=0.05)


@pytest.mark.filterwarnings("error")
def test_a_prior_is_compared_with_the_estimate():
    for prior, estimate in ((0.8, 0.7), (0.3, 0.3), (0.5, 0.3), (0.4, 0.52)):
        check_prior(prior, estimate, is_reliable=True)
    check_prior(0.95, 0.65, is_reliable=False)
    with pytest.warns(UserWarning, match=r"the pairs suggest 0\.65"):
        check_prior(0.95, 0.65, is_reliable=True)
    with pytest.raises(ValueError, match=r"larger class.*you may mean 0\.7"):
        check_prior(0.3, 0.7, is_reliable=True)
