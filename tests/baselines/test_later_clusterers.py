"""RCA, kernel CCA and the constrained mixture, against independent computations."""

from itertools import product

import numpy as np
from baselines.planted import corners, draw_answers
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from sulearn import Supervision
from sulearn.baselines.clustering import gaussian_em
from sulearn.baselines.held_out import choose_setting
from sulearn.baselines.metric_learning.kernel_cca import KernelSpace
from sulearn.baselines.metric_learning.rca import relevant_components

X, KNOWN, LABELS, *_ = draw_answers(corners, [30, 20, 10], n_answers=150)


def test_rca_with_whole_classes_as_chunklets_is_fishers_discriminant():
    groups = [np.flatnonzero(name == LABELS) for name in (1, 2, 3)]
    found = relevant_components(X, Supervision(60, groups=groups), shrinkage=0)
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(X, LABELS).scalings_
    np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-8)


def test_kernel_cca_solves_the_exact_kernels_eigenproblem():
    distances = cdist(X, X, "sqeuclidean")
    centring = np.eye(60) - 1 / 60
    kernel = centring @ np.exp(-2 * distances / distances.mean()) @ centring
    answers = np.zeros((60, 60))
    np.add.at(answers, tuple(KNOWN.same.T), 1 / len(KNOWN.same))
    np.add.at(answers, tuple(KNOWN.different.T), -1 / len(KNOWN.different))
    spread = kernel @ kernel + 0.1 * kernel.trace() * kernel + 1e-9 * np.eye(60)
    duals = eigh(kernel @ (answers + answers.T) @ kernel, spread)[1][:, -2:]

    space = KernelSpace(X, gamma=2, n_directions=2, seed=0)
    (directions,) = space.directions(KNOWN, [0.1])
    assert subspace_angles(space.features @ directions, kernel @ duals).max() < 1e-4


def test_the_mixtures_posterior_is_the_sum_over_assignments():
    known = Supervision(7, same=[(0, 1)], groups=[[2, 3]], different=[(1, 2), (3, 4), (2, 5)])
    densities, shares = np.random.default_rng(0).random((7, 3)), np.array([0.5, 0.3, 0.2])
    expected = np.zeros((7, 3))
    for z in map(np.array, product(range(3), repeat=7)):
        if z[0] == z[1] and z[2] == z[3]:
            weight = densities[range(7), z].prod() * shares[z[[0, 2, 4, 5, 6]]].prod()
            obeyed = z[[1, 3, 2]] != z[[2, 4, 5]]
            expected[range(7), z] += weight * np.prod(obeyed + gaussian_em._SLACK)
    contradicted = known.with_answers([(0, 1)], [False])
    found = gaussian_em.Ties(contradicted).posterior(np.log(densities), shares)
    np.testing.assert_allclose(found, expected / expected[0].sum(), atol=1e-7)


def test_em_ends_at_the_gaussians_of_well_separated_classes():
    moments, truth = gaussian_em.moments_of(X), np.eye(3)[LABELS - 1]
    ties = gaussian_em.Ties(Supervision(60))
    mixture, chances = gaussian_em.fit_mixture(X, moments, ties, 0.2 + 0.4 * truth, pooling=0)
    np.testing.assert_allclose(chances, truth, atol=1e-6)
    np.testing.assert_allclose(mixture.shares, truth.mean(axis=0), atol=1e-3)
    ridge = gaussian_em.RIDGE * X.var(axis=0).mean() * np.eye(3)
    for k, rows in enumerate(X[name == LABELS] for name in (1, 2, 3)):
        gaussian = multivariate_normal(rows.mean(axis=0), np.cov(rows.T, bias=True) + ridge)
        found = mixture.log_densities(moments)[:, k] - 1.5 * np.log(2 * np.pi)
        np.testing.assert_allclose(found, gaussian.logpdf(X), rtol=0.02, atol=0.02)


def test_a_setting_gains_nothing_by_memorising_its_pairs_or_by_merging_the_classes():
    known = Supervision(60, same=np.argsort(LABELS, kind="stable").reshape(-1, 2))

    def cluster(shown):
        memorised = np.arange(60)
        memorised[shown.same[:, 1]] = shown.same[:, 0]
        return memorised, np.zeros(60, dtype=int), LABELS

    assert choose_setting(["memorises", "merges", "learns"], cluster, known, 3, 0) == "learns"
