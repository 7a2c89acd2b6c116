"""From rows and facts to a model: search, sample, and refine if the facts are many."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sulearn.arrays import Features, Indices, Matrix
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.basis import Basis, column_variances
from sulearn.pair_likelihood.facts import MAX_PAIRS, Facts
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.habits import matching_joins
from sulearn.pair_likelihood.likelihood import softmax
from sulearn.pair_likelihood.permutation_tests import LEAST_P_VALUE, classes_p_value, signal_p_value
from sulearn.pair_likelihood.posterior import Posterior
from sulearn.pair_likelihood.refinement import refine
from sulearn.pair_likelihood.sampling import Estimate, average, sample_posterior
from sulearn.pair_likelihood.selection import carry_over, selects_by_features
from sulearn.pair_likelihood.start import Start, find_start

SIGNIFICANCE = 0.05
# The posterior is sampled on at most this many items about which something is known, and others.
_MAX_NODES, _MAX_OTHERS = 5000, 2000
_N_STEPS, _N_STEPS_IF_FAINT, _N_STEPS_BEFORE_REFINING = 500, 800, 250
_N_CHAINS = 8  # for two classes and the usual 1,500 rows; larger problems get fewer


class Fitted(NamedTuple):
    basis: Basis
    estimate: Estimate
    p_value: float


@dataclass(frozen=True)
class Fitter:
    """One fit's settings.

    Attributes
    ----------
    class_range : the fewest and the most classes
    embedded : as in ``Basis``
    report : hears each step's name, and the share of the fit that is done
    """

    class_range: tuple[int, int]
    linear: bool
    pairing: str
    embedded: np.ndarray | None
    rng: np.random.Generator
    report: Callable[[str, float], None]

    def fit(self, X: Features, scaling: FeatureScaling, facts: Facts, sample: Indices) -> Fitted:
        """``sample`` lists the population's rows in random order."""
        n_facts = facts.n_pairs + len(facts.labelled)
        most = MAX_PAIRS if len(facts.rows) <= _MAX_NODES else _MAX_NODES // 2
        few = facts.thinned(most / n_facts)
        graph = Graph.of(few, sample, _MAX_OTHERS)
        rows = scaling.transform(X[graph.rows])
        if not column_variances(rows).any():
            raise UnusableDataError("Every column is constant, so no rows can be told apart.")
        basis = Basis(rows, self.linear or sparse.issparse(X), self.rng, self.embedded)
        features = basis.transform(rows)

        def features_of(rows: Indices) -> Matrix:
            chunks = np.array_split(rows, 1 + len(rows) // 4096)
            return np.concatenate([basis.transform(scaling.transform(X[part])) for part in chunks])

        self.report("Looking for classes", 0.1)
        start = find_start(features, basis, Graph.of(few, sample, 0), *self.class_range, self.rng)
        if start.is_clear:  # a test could only agree
            p_value = LEAST_P_VALUE
        elif start.anchors:
            p_value = classes_p_value(features[: graph.n_nodes], start.anchors.classes, self.rng)
        else:
            p_value = signal_p_value(features_of, facts, sample, self.rng)

        # If rows were paired for, say, being recent, then who is paired says nothing of classes.
        alone = p_value <= SIGNIFICANCE and selects_by_features(features, graph, start.found)
        if alone:
            graph = Graph.of(few, sample, 0)
        n_steps = _N_STEPS_IF_FAINT if start.bias is None else _N_STEPS
        n_steps = _N_STEPS_BEFORE_REFINING if n_facts > most else n_steps
        estimate = self._sample(features[: len(graph.rows)], basis, graph, start, n_steps)
        if n_facts > most:
            self.report("Fitting all the pairs", 0.8)
            whole = Graph.of(
                facts.thinned(MAX_PAIRS / n_facts), sample, 0 if alone else MAX_PAIRS // 2
            )
            estimate = refine(estimate, features_of(whole.rows), whole, self.pairing)
        if alone:
            estimate = carry_over(estimate, features_of(sample[:_MAX_NODES]))
        if p_value > SIGNIFICANCE:
            estimate, p_value = self._without_agreement(estimate, p_value, features, graph)
        return Fitted(basis, estimate, p_value)

    def _sample(
        self, features: Matrix, basis: Basis, graph: Graph, start: Start, n_steps: int
    ) -> Estimate:
        graph, n_classes = start.pin(graph), len(start.weights)
        size = (n_classes - 1) * max(len(features), len(graph.web.kinds) / 2)
        n_chains = int(np.clip(round(_N_CHAINS * 1500 / size), 1, _N_CHAINS))
        if start.bias is None:
            bias = np.column_stack([np.zeros(n_chains), np.linspace(4, -0.5, n_chains)])
        else:
            bias = np.tile(start.bias, (n_chains, 1))
        probabilities = softmax(start.weights @ features.T + bias[:, :, None])
        joins = matching_joins(graph, probabilities, matched=start.bias is None)
        habits = np.column_stack([joins, np.tile(start.noise, (n_chains, 1))])

        posterior = Posterior(features, basis, graph, n_classes, n_chains, self.pairing)
        draws = sample_posterior(
            posterior,
            posterior.position(start.weights, bias, habits),
            n_steps,
            self.rng,
            lambda done: self.report("Sampling", 0.3 + 0.5 * done),
        )
        return average(draws, features, chosen=start.anchors is not None)

    def _without_agreement(
        self, estimate: Estimate, p_value: float, features: Matrix, graph: Graph
    ) -> tuple[Estimate, float]:
        """Partners agree no more than chance. That leaves which rows were paired at all."""
        least = p_value
        if graph.members.any() and not graph.members.all():
            selection = classes_p_value(features, graph.members.astype(int), self.rng)
            # Pairs that all come from one small class have no disagreement to stand out from.
            if selection == LEAST_P_VALUE and estimate.pair_shares[estimate.shares.argmin()] > 0.5:
                return estimate, 2 * selection
            least = min(least, selection)
        # Even the draws of a posterior that has learned nothing can be ordered to agree a little.
        kept = float(np.interp(least, [SIGNIFICANCE, 4 * SIGNIFICANCE], [1.0, 0.25]))
        bias = kept * estimate.bias + (1 - kept) * np.log(estimate.shares)
        return replace(estimate, weights=kept * estimate.weights, bias=bias), p_value
