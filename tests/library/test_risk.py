"""The losses, and the appendix's results about the risk."""

import numpy as np
import pytest
from scipy import stats

from sulearn.risk import similar_share, su_risk, zero_one
from sulearn.su.losses import LOSSES
from sulearn.su.solvers.minimise import su_objective

ALL_LOSSES = {**LOSSES, "zero_one": zero_one}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("squared", [9 / 4, 1 / 4, 1 / 16, 1 / 4]),
        ("logistic", np.log(1 + np.exp([2, 0, -0.5, -2]))),
        ("double_hinge", [2, 1 / 2, 1 / 4, 0]),
        ("zero_one", [1, 1 / 2, 0, 0]),
    ],
)
def test_losses_match_table_2(name, expected):
    margins = np.array([-2, 0, 0.5, 2])
    np.testing.assert_allclose(ALL_LOSSES[name](margins, 1), expected)
    np.testing.assert_allclose(ALL_LOSSES[name](-margins, -1), expected)


@pytest.mark.parametrize("loss", LOSSES.values())
def test_theorem_3_odd_part_of_each_loss_is_linear(loss):
    z = np.r_[np.linspace(-5, 5, 101), -1e4, 1e4]
    np.testing.assert_allclose(loss(z, 1) - loss(z, -1), -z, atol=1e-12)


@pytest.mark.parametrize("prior", [0.2, 0.7])
def test_lemma_1_marginal_of_pair_members(draw, prior):
    sample = draw(n_pairs=20_000, prior=prior)

    def p_value(values, share):
        def mixture(x):
            return share * stats.norm.cdf(x, 1.5) + (1 - share) * stats.norm.cdf(x, -1.5)

        return stats.kstest(values, mixture).pvalue

    for members in (sample.first, sample.second):
        assert p_value(members[:, 0], prior**2 / similar_share(prior)) > 0.001
        assert p_value(members[:, 0], prior) < 1e-9


@pytest.mark.parametrize("first_weight", [0.5, 0.1])
@pytest.mark.parametrize("prior", [0.2, 0.7])
@pytest.mark.parametrize("loss", ALL_LOSSES.values())
def test_theorem_1_risk_is_unbiased(loss, prior, first_weight):
    """With two scores a class, the mean over every sample of one pair and one point is exact."""
    outcomes = {1: [(2.0, 0.8), (-0.3, 0.2)], -1: [(0.6, 0.35), (-1.5, 0.65)]}
    shares = {1: prior, -1: 1 - prior}
    points = [(t, z, shares[t] * p) for t in outcomes for z, p in outcomes[t]]
    pairs = [(a, b, p * q) for s, a, p in points for t, b, q in points if s == t]
    estimates, chances = zip(
        *(
            (su_risk([a], [b], [z], prior, loss, first_weight), p * q)
            for a, b, p in pairs
            for _, z, q in points
        ),
        strict=True,
    )
    true_risk = sum(p * loss(z, t) for t, z, p in points)
    assert np.average(estimates, weights=chances) == pytest.approx(true_risk)


def test_theorem_2_equal_weights_have_the_least_variance(draw):
    sample = draw(n_pairs=20_000, n_features=1, shift=0.5)
    batches = list(zip(sample.first.reshape(-1, 10), sample.second.reshape(-1, 10), strict=True))
    variances = [
        np.var([su_risk(*batch, [1.0], 0.7, first_weight=weight) for batch in batches])
        for weight in (0, 0.25, 0.5, 0.75, 1)
    ]
    assert list(np.sign(np.diff(variances))) == [-1, -1, 1, 1]


def test_risk_is_not_clipped():
    assert su_risk([1.0], [1.0], [-1.0], 0.7) == pytest.approx(-(0.58 + 0.3) / 0.4)


@pytest.mark.parametrize("prior", [0.2, 0.7])
@pytest.mark.parametrize("loss", LOSSES.values())
def test_objective_is_the_risk_plus_the_penalty(draw, loss, prior):
    tables, weights = draw().tables, np.array([0.5, -1.0, 2.0, 0.3])
    risk = su_risk(*(table @ weights[:-1] + weights[-1] for table in tables), prior, loss)
    value = su_objective(*tables, prior, 0.1).value(weights, loss)
    assert value == pytest.approx(risk + 0.05 * weights @ weights)
