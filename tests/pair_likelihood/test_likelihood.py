"""The likelihood against a sum over every assignment of classes, and its gradients."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from sulearn.pair_likelihood import nuisance as priors
from sulearn.pair_likelihood.answers import LABEL_ERROR
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.likelihood import Likelihood
from sulearn.pair_likelihood.posterior import Posterior

LINKS = [(0, 1), (1, 2), (4, 5)]
FORESTS = {
    "links": (LINKS, [], []),
    "links and a few that differ": (LINKS, [(2, 3, 0, 1)], []),
    "answers that conflict": ([], [(0, 1, 1, 0), (1, 2, 0, 1), (1, 3, 2, 1), (4, 5, 1, 0)], []),
    "only pairs that differ": ([], [(0, 1, 0, 1), (1, 2, 0, 1), (4, 5, 0, 1)], []),
    "labels": ([], [], [(0, 0), (3, 1)]),
    "everything": (LINKS, [(2, 3, 1, 0), (3, 4, 0, 2)], [(0, 1), (5, 0)]),
}


def graph_of(name, sample):
    links, answered, labelled = (
        np.array(part, int).reshape(-1, width)
        for part, width in zip(FORESTS[name], (2, 4, 2), strict=True)
    )
    votes = [
        (e, 1 - k, 0) for e, row in enumerate(answered) for k in (0, 1) for _ in range(row[2 + k])
    ]
    votes = np.array(votes, int).reshape(-1, 3)
    facts = Facts(links, answered[:, :2], votes, labelled, ["a", "b"], links[:0], 0)
    return Graph.of(facts, sample, 10)


def by_enumeration(graph, scores, logits, hard=0.0):
    """Return the log density and the beliefs, straight from the definition."""
    p, n_classes = softmax(scores.astype(float), axis=0), len(scores)
    r, m = p.mean(axis=1), expit(logits[:-4])
    s = r * m / (r @ m)
    link, false_no, false_yes = expit(logits[-4:-1]) * [1, 0.5, 0.5]
    z = np.array(list(product(range(n_classes), repeat=p.shape[1])))
    seen = (1 - hard) * p + hard / n_classes
    weight = seen[z, np.arange(p.shape[1])].prod(axis=1)
    log_density = priors.log_prior(logits[None], graph)[0][0]
    if len(graph.links):
        weight *= np.where(graph.members, m[z], 1 - m[z]).prod(axis=1)
        shares = r * (1 - m + graph.member_weight * m)
        log_density += priors.pairing_prior(s[None], shares[None] / shares.sum(), "auto")[0][0]
    for i, j in graph.links:
        weight *= (1 - link) * (z[:, i] == z[:, j]) / s[z[:, i]] + link
    for i, name in graph.labelled:
        weight *= (1 - LABEL_ERROR) * (z[:, i] == name) + LABEL_ERROR / n_classes
    for (i, j), (same, different) in zip(graph.answered, graph.tallies, strict=True):
        says_same = np.where(z[:, i] == z[:, j], 1 - false_no, false_yes)
        weight *= says_same**same * (1 - says_same) ** different
        degree = max(graph.tallies[(graph.answered == v).any(1)].sum() for v in (i, j))
        if graph.tallies[:, 0].any():
            q, c = false_yes + (1 - false_no - false_yes) * p[:, i] @ p[:, j], np.exp(logits[-1])
            weight *= (c**same / (c * q + 1 - q) ** (same + different)) ** (1 / degree)
        else:
            weight /= (1 - false_yes - (1 - false_no - false_yes) * r @ r) ** (different / degree)
    beliefs = [weight @ (z == k) / weight.sum() for k in range(n_classes)]
    true_if_seen = (
        p[:, None] * ((1 - hard) * np.eye(n_classes) + hard / n_classes)[:, :, None] / seen
    )
    return log_density + np.log(weight.sum()), (true_if_seen * beliefs).sum(axis=1)


def slopes(function, point, step=1e-4):
    moves = step * np.eye(point.size).reshape(-1, *point.shape)
    gaps = [function(point + move) - function(point - move) for move in moves]
    return np.reshape(gaps, point.shape) / (2 * step)


@pytest.mark.parametrize("sample", [np.arange(8), np.array([6, 7])], ids=["table", "stacked"])
@pytest.mark.parametrize(("n_classes", "hard"), [(2, 0.0), (3, 0.0), (2, 0.2)])
@pytest.mark.parametrize("name", FORESTS)
def test_value_beliefs_and_gradient_are_exact_on_a_forest(name, n_classes, hard, sample):
    graph, rng = graph_of(name, sample), np.random.default_rng(0)
    scores = rng.normal(size=(n_classes, len(graph.rows))).astype(np.float32)
    logits = rng.normal(-0.5, 0.7, n_classes + 4)
    at = Likelihood(graph, n_classes, 1, hard=hard)(scores[None], logits[None], with_value=True)
    value, beliefs = by_enumeration(graph, scores, logits, hard)
    assert at.value[0] == pytest.approx(value, abs=1e-4)
    assert_allclose(at.beliefs[0], beliefs, atol=1e-5)
    by_score = slopes(lambda moved: by_enumeration(graph, moved, logits, hard)[0], scores)
    assert_allclose(at.by_score[0], by_score, atol=1e-3)
    by_nuisance = slopes(lambda moved: by_enumeration(graph, scores, moved, hard)[0], logits)
    assert_allclose(at.by_nuisance[0], by_nuisance, atol=1e-3)


def test_the_samplers_force_is_the_gradient_of_the_log_posterior():
    graph, rng = graph_of("everything", np.arange(8)), np.random.default_rng(0)
    rows = rng.normal(size=(8, 2))
    basis = Basis(rows, True, rng)
    features = basis.transform(rows)
    offset = rng.normal(size=(3, 8)).astype(np.float32)
    posterior = Posterior(features, basis, Likelihood(graph, 3, 1), offset)
    shape = (1, len(posterior.position(np.zeros((3, 4)), np.zeros(3), np.zeros(7))))

    def log_density(position):
        draw = posterior(position)
        terms, balance, _ = np.split(position[0, 8:] * posterior._units, posterior._cuts)
        scores = np.log(draw.at.probabilities[0])
        # A weight's density, times its unit for the change of coordinates.
        variances = np.exp(2 * posterior._loadings @ (terms + posterior._scale_mean))
        ratios = 1 / (1 + variances * posterior._curvature)
        weights = -np.sum(position[0, :8].reshape(2, 4) ** 2 * ratios) / 2 + np.log(ratios).sum()
        rest = np.sum((terms / posterior._scale_deviation) ** 2) + balance @ balance / 0.3**2
        return by_enumeration(graph, scores, draw.logits[0])[0] + weights - rest / 2

    position = rng.normal(0, 0.5, shape)
    assert_allclose(posterior(position).force, slopes(log_density, position, 1e-2), atol=5e-3)
