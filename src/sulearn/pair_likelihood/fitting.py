"""From scaled rows and facts to a model: search, sample, and refine if the facts are many."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Indices, Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.basis import Basis, column_variances
from sulearn.pair_likelihood.evidence import LEAST_P_VALUE, classes_p_value, signal_p_value
from sulearn.pair_likelihood.facts import MAX_PAIRS, Facts
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.habits import matching_joins
from sulearn.pair_likelihood.likelihood import softmax
from sulearn.pair_likelihood.posterior import Posterior
from sulearn.pair_likelihood.refinement import refine
from sulearn.pair_likelihood.sampling import Estimate, average, sample_posterior
from sulearn.pair_likelihood.start import find_start

# The posterior is sampled on at most this many items about which something is known, and others.
_MAX_NODES, _MAX_OTHERS = 5000, 2000
_N_STEPS = 600
_OVERWHELMING = 20.0  # nats of evidence, past which Markov's inequality makes a test needless
_N_CHAINS = 8  # for two classes and the usual 1,500 rows; larger problems get fewer


class Fitted(NamedTuple):
    basis: Basis
    estimate: Estimate
    p_value: float


def fit_facts(
    X: Features,
    scaling: FeatureScaling,
    facts: Facts,
    sample: Indices,
    class_range: tuple[int, int],
    linear: bool,
    embedded: np.ndarray | None,
    pairing: str,
    rng: np.random.Generator,
    report: Callable[[str, float], None],
) -> Fitted:
    """``sample`` lists the population's rows in random order. ``report`` hears the share done."""
    n_facts = facts.n_pairs + len(facts.labelled)
    too_many = len(facts.rows) > _MAX_NODES or n_facts > MAX_PAIRS
    most = MAX_PAIRS if len(facts.rows) <= _MAX_NODES else _MAX_NODES / 2
    few = facts.thinned(most / n_facts) if too_many else facts
    graph = Graph.of(few, sample, _MAX_OTHERS)
    rows = scaling.transform(X[graph.rows])
    if not column_variances(rows).any():
        raise UnusableDataError("Every column is constant, so no rows can be told apart.")
    basis = Basis(rows, linear or sparse.issparse(X), rng, embedded)
    features = basis.transform(rows)

    def features_of(rows: Indices) -> Matrix:
        chunks = np.array_split(rows, 1 + len(rows) // 4096)
        return np.concatenate([basis.transform(scaling.transform(X[chunk])) for chunk in chunks])

    report("Looking for classes", 0.1)
    start = find_start(features, basis, Graph.of(few, sample, 0), *class_range, rng)
    if start.gain > _OVERWHELMING:
        p_value = LEAST_P_VALUE
    elif start.anchors:
        p_value = classes_p_value(features[: graph.n_nodes], start.anchors.classes, rng)
    else:
        p_value = signal_p_value(features_of, facts, sample, rng)

    if start.anchors:
        graph = start.anchors.pin(graph, len(start.weights))
    n_classes = len(start.weights)
    size = (n_classes - 1) * max(len(features), len(graph.web.kinds) / 2)
    n_chains = int(np.clip(round(_N_CHAINS * 1500 / size), 1, _N_CHAINS))
    posterior = Posterior(features, basis, graph, n_classes, n_chains, pairing)
    if start.bias is None:
        bias = np.column_stack([np.zeros(n_chains), np.linspace(4, -0.5, n_chains)])
    else:
        bias = np.tile(start.bias, (n_chains, 1))
    probabilities = softmax(start.weights @ features.T + bias[:, :, None])
    joins = matching_joins(graph, probabilities, matched=start.bias is None)
    position = posterior.position(
        start.weights, bias, np.c_[joins, np.tile(start.noise, (n_chains, 1))]
    )
    draws = sample_posterior(
        posterior, position, _N_STEPS, rng, lambda done: report("Sampling", 0.3 + 0.5 * done)
    )
    estimate = average(draws, features)
    if too_many:
        report("Fitting all the pairs", 0.8)
        graph = Graph.of(facts.thinned(MAX_PAIRS / n_facts), sample, MAX_PAIRS // 2)
        estimate = refine(estimate, features_of(graph.rows), graph, pairing)
    return Fitted(basis, estimate, p_value)
