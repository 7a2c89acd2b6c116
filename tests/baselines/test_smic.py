from itertools import product

import numpy as np
import pytest
from baselines.planted import blobs, draw, tangled
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from sulearn.baselines.information import lsmi, smic


def test_every_candidate_matches_a_dense_implementation():
    rng = np.random.default_rng(0)
    rows, new, pairs = rng.normal(size=(60, 2)), rng.normal(size=(40, 2)), tangled(60, 25)
    distances, new_distances = cdist(rows, rows), cdist(new, rows)
    links = np.eye(60)
    links[*pairs.T] = links.T[*pairs.T] = 1
    candidates = smic.solve_grid(rows, csr_array(links - np.eye(60)), 0)

    grid = product((4, 7, 10), (0.01, 1, 100))
    for (t, gamma), candidate in zip(grid, candidates, strict=True):
        s = np.sort(distances)[:, t]
        kernel = np.exp(-(distances**2) / (2 * np.outer(s, s)))
        kernel[distances > np.maximum.outer(s, s)] = 0
        kernel[links == 1] = 1
        matrix = kernel @ (2 * np.eye(60) + 2 * gamma * links + gamma**2 * links @ links) @ kernel
        vectors = np.linalg.eigh(matrix)[1][:, [-1, -2]]
        vectors *= np.sign(vectors.sum(axis=0))
        np.testing.assert_allclose(candidate.vectors, vectors, atol=1e-7)
        shares = vectors.clip(0) / vectors.clip(0).sum(axis=0)
        np.testing.assert_array_equal(candidate.clusters(), shares.argmax(axis=1))

        new_s = np.sort(new_distances)[:, t - 1]
        new_kernel = np.exp(-(new_distances**2) / (2 * np.outer(new_s, s)))
        new_kernel[new_distances > np.maximum.outer(new_s, s)] = 0
        shares = (new_kernel @ vectors).clip(0) / (kernel @ vectors).clip(0).sum(axis=0)
        np.testing.assert_array_equal(
            candidate.scores(new_distances).argmax(axis=1), shares.argmax(axis=1)
        )


@pytest.mark.parametrize(
    ("information", "n_split", "best"),
    [
        ([0.4, 0.3, 0.1], [100, 20, 0], 1),
        ([0.1, 0.4], [0, 0], 1),
        ([-0.2, -0.1], [5, 5], 1),
        ([0.0, 0.0], [5, 2], 1),
    ],
)
def test_selection_trades_information_against_split_pairs(information, n_split, best):
    assert smic.select(np.array(information), np.array(n_split)) == best


def test_lsmi_nears_its_closed_forms():
    # Squared-loss mutual information is (k - 1)/2 for k separable clusters, and 0 if independent.
    drawn = draw(blobs, n_pairs=150, n_unlabeled=200)
    coin = np.random.default_rng(0).integers(2, size=500)
    clusterings = np.array([drawn.labels == 1, coin, np.zeros(500)], dtype=int)
    np.testing.assert_allclose(lsmi.lsmi(drawn.X, clusterings, 0), [0.5, 0, 0], atol=0.02)


def test_lsmi_matches_a_plain_cross_validation():
    rows = np.random.default_rng(1).normal(size=(50, 2))
    clusters = (rows[:, 0] + np.random.default_rng(2).normal(size=50) > 0.5).astype(int)
    rng = np.random.default_rng(0)
    rng.permutation(50)  # The centres come first, and here they are all the rows.
    folds = np.array_split(rng.permutation(50), 5)

    def system(y, subset, width):
        kernel = np.exp(-cdist(rows[clusters == y], rows[subset], "sqeuclidean") / (2 * width**2))
        inside = clusters[subset] == y
        gram = inside.sum() / len(subset) ** 2 * kernel @ kernel.T
        return gram, kernel[:, inside].sum(axis=1) / len(subset)

    def solve(y, subset, width, penalty):
        gram, mean = system(y, subset, width)
        return np.linalg.solve(gram + penalty * np.eye(len(mean)), mean)

    def held_out_loss(setting):
        loss = 0
        for y, fold in product((0, 1), folds):
            weights = solve(y, np.setdiff1d(np.arange(50), fold), *setting)
            gram, mean = system(y, fold, setting[0])
            loss += weights @ gram @ weights / 2 - mean @ weights
        return loss

    best = min(product(np.logspace(-2, 2, 9), np.logspace(-3, 1, 9)), key=held_out_loss)
    every = np.arange(50)
    expected = sum(solve(y, every, *best) @ system(y, every, best[0])[1] for y in (0, 1)) / 2 - 0.5
    assert lsmi.lsmi(rows, clusters[None], 0) == pytest.approx([expected])
