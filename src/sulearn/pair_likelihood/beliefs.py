"""Weigh the facts against the columns' chances, given how often each kind of fact is wrong."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.propagation import propagate

USUAL_ERROR = 0.02
_USUAL_WEIGHT = 50  # facts, of evidence behind the usual rate
_STRANGER_WEIGHT = 10  # likewise, that a person errs as often as the others do
_WORST_ERROR = 0.49
_MOST_LOG_ODDS = 14.0  # beyond this, single precision could not hold what is left


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """The share of wrong links and labels, and each person's rates of wrong answers."""

    link: float = USUAL_ERROR
    label: float = 0.05  # from too low a start, EM blames wrong labels on overlapping classes
    false_no: Any = USUAL_ERROR  # one for all, or an array by their numbers
    false_yes: Any = USUAL_ERROR

    @classmethod
    def estimate(cls, facts: Facts, together: Vector, right: Vector, shares: Vector) -> Self:
        """Take one step of EM, from the chance that each pair is alike and each label right."""
        pair, same, person = facts.votes.T
        alike, weights = together[pair], _repeat_weights(pair)
        # If only pairs that differ were kept, nothing shows how often that answer is wrong.
        weights *= same.any()
        wrong = weights * np.abs(same - alike)
        overall = _shrunk(wrong.sum(), weights.sum())

        def personal(errors: Vector, chances: Vector) -> Vector:
            common = _shrunk(errors.sum(), chances.sum(), overall)
            own, total = (np.bincount(person, each, facts.n_people) for each in (errors, chances))
            return _shrunk(own, total, common, _STRANGER_WEIGHT) if facts.n_people > 1 else common

        links = together[: facts.n_similar]  # a stray one shows only if it joins two classes
        return cls(
            _shrunk(np.sum(1 - links), len(links) * (1 - shares @ shares)),
            _shrunk(np.sum(1 - right), len(right)),
            personal(wrong * (1 - same), weights * alike),
            personal(wrong * same, weights * (1 - alike)),
        )

    def excess(self, facts: Facts) -> Vector:
        """Return how much likelier each pair's facts are if it is of one class, less one."""
        pair, same, person = facts.votes.T
        no, yes = (np.take(rate, person, mode="clip") for rate in (self.false_no, self.false_yes))
        each = np.log(np.where(same, (1 - no) / yes, no / (1 - yes))) * _repeat_weights(pair)
        log_odds = np.bincount(pair, each, len(facts.pairs)).astype(float)
        log_odds[: facts.n_similar] = -np.log(self.link)
        return np.expm1(np.clip(log_odds, -_MOST_LOG_ODDS, _MOST_LOG_ODDS))

    def label_chances(self, names: Indices, n_classes: int) -> Matrix:
        """Return each label's chance under each class, of shape (n_labels, n_classes)."""
        is_named = names[..., None] == np.arange(n_classes)
        return np.where(is_named, 1 - self.label, self.label / max(n_classes - 1, 1))


class Inference(NamedTuple):
    beliefs: Matrix  # each node's class, given its chances and all the facts
    cavities: Matrix  # the same at each end of each pair, were the pair not there
    together: Vector  # the chance that each pair is of one class
    errors: ErrorRates  # as estimated afterwards


def infer(facts: Facts, chances: Matrix, errors: ErrorRates, start: Matrix) -> Inference:
    """Combine ``chances``, of shape (n_nodes, n_classes), with the facts.

    On loops the result depends on the beliefs to ``start`` from.
    """
    own, (nodes, names) = chances.astype(np.float32) + 1e-20, facts.labelled.T
    own[nodes] *= errors.label_chances(names, own.shape[1])
    own /= own.sum(axis=1, keepdims=True)
    ends = start[facts.pairs.ravel()].astype(np.float32, order="C")
    shares = link_shares(facts, chances)
    odds = errors.excess(facts)[None], shares[None], facts.n_links
    beliefs, together, _ = propagate(facts.schedule, own.T[None].copy(), *odds, ends[None], 2)
    beliefs = np.ascontiguousarray(beliefs[0].T)
    errors = ErrorRates.estimate(facts, together[0], beliefs[nodes, names], shares)
    return Inference(beliefs, ends, together[0], errors)


def link_shares(facts: Facts, chances: Matrix) -> Vector:
    """Return the classes' shares of the nodes in links or, if there are none, of all nodes."""
    nodes = np.flatnonzero(facts.in_link) if facts.n_links else slice(None)
    return chances[nodes].sum(axis=0, dtype=float) / max(len(chances[nodes]), 1) + 1e-9


def _repeat_weights(pair: Indices) -> Vector:
    """People repeat their mistakes, so n answers about one pair count as √n."""
    return np.bincount(pair)[pair] ** -0.5


def _shrunk(
    count: Any, total: Any, usual: float = USUAL_ERROR, weight: float = _USUAL_WEIGHT
) -> Any:
    return np.minimum((count + usual * weight) / (total + weight), _WORST_ERROR)
