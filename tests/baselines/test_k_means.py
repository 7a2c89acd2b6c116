"""k-means and its constrained kinds, against scikit-learn and exhaustive search."""

from itertools import product

import numpy as np
import pytest
from baselines.planted import blobs, corners, decoy, disjoint, draw, draw_answers, tangled
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from sklearn import cluster

from sulearn import Supervision
from sulearn.baselines import COPKMeans, KMeans, MPCKMeans, PCKMeans
from sulearn.baselines.clustering import mpck_means
from sulearn.baselines.clustering.assignment import assign_linked
from sulearn.baselines.links import pair_graph
from sulearn.baselines.lloyd import move_centres

TREES = np.array([[0, 1], [1, 2], [1, 3], [6, 3], [4, 5]])


def all_assignments(n_rows, n_clusters):
    return np.array(list(product(range(n_clusters), repeat=n_rows)))


def fines(assignments, pairs, weights):
    together = assignments[..., pairs[:, 0]] == assignments[..., pairs[:, 1]]
    return (together != (weights > 0)) @ np.abs(weights)


@pytest.mark.parametrize(
    "drawn", [draw(decoy), draw_answers(corners, [30, 25, 20, 15, 10, 5], n_answers=0)]
)
def test_centres_match_scikit_learn(drawn):
    rows, n_classes = drawn.X + 100, len(set(drawn.labels))
    ours = KMeans(n_classes).fit(rows).centres_
    theirs = cluster.KMeans(n_classes, n_init=10, tol=0, random_state=0).fit(rows).cluster_centers_
    np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0))


def test_an_empty_cluster_moves_to_the_worst_served_row():
    centres = move_centres(np.array([[0.0], [1.0], [8.0]]), np.zeros(3, dtype=int), 2)
    assert centres.tolist() == [[3.0], [8.0]]


@pytest.mark.parametrize("pairs", [disjoint(3), TREES, tangled(7, 14)])
@pytest.mark.parametrize("n_clusters", [2, 3])
def test_assignment_is_the_cheapest_of_all_or_with_cycles_of_its_neighbours(pairs, n_clusters):
    rng, every = np.random.default_rng(0), all_assignments(7, n_clusters)
    for _ in range(20):
        costs, weights = rng.normal(size=(7, n_clusters)), 2 * rng.normal(size=len(pairs))
        present = rng.choice(every)
        clusters, penalty = assign_linked(pair_graph(pairs, weights, 7), costs, present)
        assert penalty == pytest.approx(fines(clusters, pairs, weights))

        totals = costs[np.arange(7), every].sum(axis=1) + fines(every, pairs, weights)
        if len(pairs) >= 7:
            totals = totals[((every != clusters).sum(axis=1) <= 1) | (every == present).all(axis=1)]
        assert costs[np.arange(7), clusters].sum() + penalty == pytest.approx(totals.min())


@pytest.mark.parametrize(("model", "fine"), [(PCKMeans(link_cost=0.3), 0.3), (COPKMeans(), 1e6)])
def test_restarts_find_the_global_minimum_of_a_small_problem(model, fine):
    rows = np.random.default_rng(0).normal(size=(9, 2))
    known = Supervision(9, same=disjoint(3))

    def cost(labels):
        spread = sum(rows[labels == k].var(axis=0).sum() * np.sum(labels == k) for k in set(labels))
        return spread / 2 + fines(labels, known.same, np.full(3, fine))

    least = min(map(cost, all_assignments(9, 2)))
    assert cost(model.fit(rows, known).labels_) == pytest.approx(least)


def test_cop_kmeans_keeps_every_answer_that_two_classes_can():
    drawn = draw_answers(lambda labels, rng: rng.normal(size=(len(labels), 2)), [60, 40], 120)
    labels, (pairs, same) = drawn.fit(COPKMeans()).labels_, drawn.known.answers()
    np.testing.assert_array_equal(labels[pairs[:, 0]] == labels[pairs[:, 1]], same)


def test_kmeans_ignores_the_rows_outside_the_sample():
    drawn = draw(blobs)
    drawn.X[:80] += 100
    assert drawn.accuracy(KMeans()) == 1


def test_only_hard_links_and_a_learned_metric_hold_once_distances_dwarf_the_link_cost():
    drawn = draw(lambda labels, rng: 100 * decoy(labels, rng), prior=0.6)
    assert drawn.accuracy(COPKMeans()) > 0.95
    assert drawn.accuracy(MPCKMeans()) > 0.95
    assert drawn.accuracy(PCKMeans()) < 0.65


def test_mpck_means_ends_at_the_metric_that_minimises_its_objective(monkeypatch):
    monkeypatch.setattr(mpck_means, "RIDGE", 1e-12)
    drawn = draw_answers(decoy, [60, 40], n_answers=80, wrong=0.2)
    model, X = drawn.fit(MPCKMeans(link_cost=0.02)), drawn.X
    (pairs, same), labels = drawn.known.answers(), model.labels_
    broken = (labels[pairs[:, 0]] == labels[pairs[:, 1]]) != same
    assert (broken & same).any()
    assert (broken & ~same).any()
    ends = X[mpck_means.farthest_pair(X * model.scales_)]

    def objective(log_weights):
        a = np.exp(log_weights)
        spread = sum(X[labels == k].var(axis=0) @ a * np.sum(labels == k) for k in (-1, 1))
        gaps = np.square(X[pairs[:, 0]] - X[pairs[:, 1]]) @ a
        costs = np.where(same, gaps, np.square(ends[0] - ends[1]) @ a - gaps)
        return spread - len(X) * log_weights.sum() + 0.02 * costs[broken].sum()

    best = np.exp(minimize(objective, np.zeros(2)).x)
    np.testing.assert_allclose(model.scales_**2, best, rtol=1e-4)


def test_the_pair_taken_for_the_farthest_is_nearly_so():
    for rows in np.random.default_rng(0).normal(size=(20, 100, 5)):
        assert pdist(rows[mpck_means.farthest_pair(rows)])[0] > 0.9 * pdist(rows).max()
