"""The risks on single rows, against the labelled risk of a population that is listed in full."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy.optimize import minimize

from sulearn import Supervision
from sulearn.baselines.risks.linear_risk import minimise_squared_risks
from sulearn.baselines.risks.nsu import rates_from_proportions
from sulearn.baselines.risks.row_risks import (
    count_samples,
    du_table,
    prior_from_answers,
    row_costs,
    sd_table,
    su_table,
)
from sulearn.su.losses import squared

N = 10


def every_pair(n_positive):
    """Return a population's labelled costs, and the true answers on all its ordered pairs."""
    positive = np.arange(N) < n_positive
    # A row paired with itself is "same", and belongs to the population of random pairs.
    pairs = np.array(list(product(range(N), repeat=2)))
    known = Supervision(N).with_answers(pairs, positive[pairs[:, 0]] == positive[pairs[:, 1]])
    return np.column_stack([positive, ~positive]) / N, known


@pytest.mark.parametrize("table", [su_table, du_table, sd_table])
@pytest.mark.parametrize("n_positive", [2, 7, 9])
def test_each_risk_is_the_labelled_risk_for_any_loss(table, n_positive):
    labelled, known = every_pair(n_positive)
    costs = row_costs(count_samples(known), table(n_positive / N))
    np.testing.assert_allclose(costs, labelled, atol=1e-12)


def test_the_noisy_risk_undoes_pairs_that_differ():
    labelled, known = every_pair(7)
    noisy = Supervision(N, same=np.concatenate([known.same] * 3 + [known.different]))
    noise = len(known.different) / len(noisy.same)
    counts = count_samples(noisy)
    np.testing.assert_allclose(row_costs(counts, su_table(0.7, noise)), labelled, atol=1e-12)
    assert np.abs(row_costs(counts, su_table(0.7)) - labelled).max() > 0.01


def test_confidences_give_the_labelled_risk_where_classes_overlap():
    chance = np.random.default_rng(0).beta(3, 1, N)
    chances = np.column_stack([chance, 1 - chance])
    pairs = np.array(list(product(range(N), repeat=2)))
    counts = count_samples(Supervision(N, same=pairs), chances[pairs].prod(axis=1).sum(axis=1))
    np.testing.assert_allclose(row_costs(counts, sd_table(chance.mean())), chances / N)


@pytest.mark.parametrize(("prior", "noise"), [(0.7, 0.0), (0.7, 0.2), (0.9, 0.1)])
def test_the_rates_follow_from_the_two_mixture_proportions(prior, noise):
    differ = 2 * prior * (1 - prior)
    random, given = np.array([1 - differ, differ]), np.array([1 - noise, noise])
    gamma, kappa = 1 / (given / random).max(), (given / random).min()
    assert rates_from_proportions(gamma, kappa) == pytest.approx((prior, noise))


def test_the_prior_follows_from_the_share_of_same_answers():
    assert prior_from_answers(np.arange(100_000) < 58_000) == pytest.approx(0.7, abs=1e-3)
    assert 0.5 < prior_from_answers(np.arange(50) < 20) < 0.65


def test_the_closed_form_is_the_minimum_that_a_general_solver_finds():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(2, 1, size=(40, 3)), rng.poisson(1, size=(40, 3))
    pure = su_table(0.7, 0.1), du_table(0.7), sd_table(0.7)
    tables = [(one + other) / 2 for one, other in combinations_with_replacement(pure, 2)]

    def objective(weights, costs):
        scores = X @ weights[:-1] + weights[-1]
        penalty = 0.3 * weights[:-1] @ weights[:-1] / 2
        return costs[:, 0] @ squared(scores, 1) + costs[:, 1] @ squared(scores, -1) + penalty

    found = minimise_squared_risks(X, counts, tables, [0.3])[:, 0]
    expected = [minimize(objective, np.zeros(4), (row_costs(counts, t),)).x for t in tables]
    np.testing.assert_allclose(found, expected, atol=1e-3)
