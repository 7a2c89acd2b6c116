"""Find how many classes there are, and roughly where, before the posterior is sampled.

A candidate is a mode of the posterior under a plain prior. It is judged by its evidence: the
Laplace approximation to the chance of the facts, with the weights integrated out. A false split
can fit the facts too, but only with weights that the evidence charges more for than they gain.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.habits import MOST_LOGIT, habit_units, usual_habits
from sulearn.pair_likelihood.likelihood import Evaluation, Likelihood, softmax
from sulearn.pair_likelihood.proposals import Proposals

_GROWTH = 1.3  # of the number of classes, from one start to the next
_PATIENCE = 2  # starts, merges or splits in a row that may fail
_N_ITERATIONS = 30
_BIAS_DEVIATION = 3.0
_CLASS_COST = 3.0  # nats of prior against each further class
# A fact bounds a score on one side only, so its curvature overstates how much it narrows the prior.
_ONE_SIDEDNESS = 0.75


class Candidate(NamedTuple):
    """A mode: ``weights @ features.T``, with a last feature of one, gives its scores."""

    weights: Matrix  # (n_classes, n_features + 1)
    habits: Vector
    probabilities: Matrix  # (n_classes, n_nodes)
    beliefs: Matrix
    evidence: float


class Search:
    """Merge and split classes while the evidence grows.

    Parameters
    ----------
    features : float32 array of shape (n_nodes, n_features)
        Uncorrelated, and scaled so that the weights' prior is standard normal.
    graph : Graph
        With no rows but its nodes.
    """

    def __init__(self, features: Matrix, graph: Graph, rng: np.random.Generator) -> None:
        self._graph = graph
        self._proposals = Proposals(features, graph, rng)
        self._design = np.column_stack(
            [features, np.full(len(features), _BIAS_DEVIATION, np.float32)]
        )
        self._energy = np.square(self._design).sum(axis=0)
        self._n_names = graph.labelled[:, 1].max(initial=-1) + 1

    def run(self, fewest: int, most: int, shown: Matrix | None = None) -> Candidate:
        """Return the best candidate found with between ``fewest`` and ``most`` classes.

        ``shown`` marks the members of classes that are already known, to start from.
        """
        if shown is not None and len(shown) == fewest:
            best = self.fit(shown)
            # They are never merged: the evidence would give up a true class for a false split.
            while len(best.weights) < most:
                splits = self._proposals.splits(best.probabilities, best.beliefs)
                if (wider := self._improve(best, splits)) is best:
                    break
                best = wider
            return best
        # Far too few classes may explain the facts no better than two do.
        counts = np.clip([fewest, *self._proposals.likely_counts()], fewest, most)
        firsts = {fewest, *counts[counts > fewest + _PATIENCE].tolist()}
        ladders = (self._improve(None, self._starts(k, most), every=True) for k in firsts)
        best = max(ladders, key=lambda candidate: candidate.evidence)
        if len(best.weights) > 2:  # few pairs a class may say less than the features do
            plain = (self._proposals.clusters(len(best.weights), False) for _ in count())
            best = self._improve(best, plain, every=True)
        if fewest == most == 2:
            return best
        while True:
            before = best
            if fewest == most:
                # A class that is split in two makes room for two that are merged.
                cut = map(self.fit, self._proposals.splits(best.probabilities, best.beliefs))
                best = self._improve(best, (next(self._merges(candidate)) for candidate in cut))
            if len(best.weights) < most:
                best = self._improve(best, self._proposals.splits(best.probabilities, best.beliefs))
            if len(best.weights) > fewest:
                best = self._improve(best, self._merges(best))
            if best is before:
                return best

    def fit(self, members: Matrix) -> Candidate:
        """Climb to a mode from ``members``, of shape (n_classes, n_nodes), each node's classes."""
        members, design = self._named(members), self._design
        n_classes = len(members)
        units = (1 + 0.05 * self._energy / n_classes) ** -0.5
        habit_unit = habit_units(self._graph, n_classes) / 2
        likelihood = Likelihood(self._graph, n_classes, n_chains=1)

        def scores(position: Vector) -> Matrix:
            return (position.reshape(n_classes, -1) * units).astype(np.float32) @ design.T

        def penalised(position: Vector, gain: float, by_score: Matrix) -> tuple[float, Vector]:
            weights = position.reshape(n_classes, -1) * units
            return np.sum(weights**2) / 2 - gain, ((weights - by_score @ design) * units).ravel()

        def to_members(position: Vector) -> tuple[float, Vector]:
            p = softmax(scores(position))
            return penalised(
                position,
                np.sum(members * np.log(p), dtype=float),
                members - p * members.sum(axis=0),
            )

        def evaluate(position: Vector) -> Evaluation:
            weights, habits = np.split(position, [-len(habit_unit)])
            habits = np.clip(habits * habit_unit, -MOST_LOGIT, MOST_LOGIT)
            return likelihood(scores(weights)[None], habits[None], with_value=True)

        def to_facts(position: Vector) -> tuple[float, Vector]:
            at = evaluate(position)
            loss, slope = penalised(position[: -len(habit_unit)], at.value[0], at.by_score[0])
            return loss, np.r_[slope, -at.by_habit[0] * habit_unit]

        start = _descend(to_members, np.zeros(n_classes * len(units)), _N_ITERATIONS // 3)
        start = np.r_[start, usual_habits(self._graph, n_classes) / habit_unit]
        position = _descend(to_facts, start, _N_ITERATIONS)
        at = evaluate(position)
        weights, habits = np.split(position, [-len(habit_unit)])
        weights = weights.reshape(n_classes, -1) * units
        cost = (
            np.sum(weights**2) / 2
            + self._narrowing(at.probabilities[0], at.beliefs[0])
            + _CLASS_COST * n_classes
        )
        weights[:, -1] *= _BIAS_DEVIATION
        return Candidate(
            weights, habits * habit_unit, at.probabilities[0], at.beliefs[0], at.value[0] - cost
        )

    def _starts(self, fewest: int, most: int) -> Iterator[Matrix]:
        n_classes = fewest
        yield self._proposals.clusters(n_classes)
        while n_classes < most:
            n_classes = min(most, max(n_classes + 1, round(_GROWTH * n_classes)))
            yield self._proposals.clusters(n_classes)

    def _merges(self, candidate: Candidate) -> Iterator[Matrix]:
        return self._proposals.merges(candidate.probabilities, candidate.beliefs)

    def _improve(
        self, best: Candidate | None, tries: Iterable[Matrix], every: bool = False
    ) -> Candidate:
        """Return the first try to beat ``best``, or with ``every`` the last. Few may fail."""
        tries = iter(tries)
        best = best or self.fit(next(tries))
        for candidate in map(self.fit, islice(tries, _PATIENCE + len(best.weights) // 16)):
            if candidate.evidence > best.evidence + 1:
                return self._improve(candidate, tries, every) if every else candidate
        return best

    def _named(self, members: Matrix) -> Matrix:
        """Put the classes that the labels name first, in the labels' order."""
        nodes, names = self._graph.labelled.T
        votes = np.eye(self._n_names)[names].T @ members[:, nodes].T
        named = linear_sum_assignment(votes, maximize=True)[1]
        return members[np.r_[named, np.setdiff1d(np.arange(len(members)), named)]]

    def _narrowing(self, probabilities: Matrix, beliefs: Matrix) -> float:
        """Return half the log of the factor by which the facts narrow the weights' prior."""
        # Each class stands alone here, though adding one score to all of them changes nothing.
        freedom = 1 - 1 / len(probabilities)
        total = 0.0
        for curvature in (probabilities * (1 - probabilities) - beliefs * (1 - beliefs)) / freedom:
            rows = np.flatnonzero(curvature > 1e-3)
            root = self._design[rows] * np.sqrt(curvature[rows, None])
            gram = root @ root.T if len(rows) < root.shape[1] else root.T @ root
            total += np.log(np.linalg.cholesky(gram + np.eye(len(gram))).diagonal()).sum()
        return _ONE_SIDEDNESS * freedom * total


def _descend(
    objective: Callable[[Vector], tuple[float, Vector]], start: Vector, steps: int
) -> Vector:
    """Take a fixed number of steps: a candidate is a start for the sampler, and not an answer."""
    options = {"maxiter": steps, "maxfun": 2 * steps, "maxcor": 6, "ftol": 1e-4}
    return minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
