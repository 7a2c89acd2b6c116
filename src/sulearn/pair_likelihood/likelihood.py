"""The likelihood of all the facts, given the rows' scores. docs/pair-likelihood.md derives it.

A row has a hidden class, with the probabilities p = softmax(scores). It is summed out of

    a label           1 - η + η/K if it names the class, and η/K if not
    an answered pair  the chance of the answers, given that the classes are the same or differ
    a link            (1 - ε) / s[k] + ε if both are of class k, and ε if they differ
    every row         m[k] if it is in a link, and 1 - m[k] if not

Here s ∝ r m holds the classes' shares of the links, and r is the mean of p.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood import answers, nuisance
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.nuisance import INFLATION, PAIRED, RATES, STRAY
from sulearn.pair_likelihood.propagation import Passed, propagate

_LEAST_LOG = -40.0


class Evaluation(NamedTuple):
    """Each field's first axis runs over chains; rows come last."""

    probabilities: Matrix  # (n_chains, n_classes, n_rows)
    beliefs: Matrix  # the same, given the facts
    shares: Matrix  # π: the classes' shares of the population
    pair_shares: Matrix  # s
    pairing: Matrix  # the chance of each of nuisance.PAIRINGS
    by_score: Matrix  # the gradient of the log density
    by_nuisance: Matrix
    value: Vector  # the log density, which means nothing unless it was asked for


class _Terms:
    """One evaluation under way. Each factor adds to ``value``, ``by_p`` and ``by_nuisance``."""

    def __init__(self, graph: Graph, scores: Matrix, logits: Matrix) -> None:
        self.p, self.logits = softmax(scores), logits
        self.pooled = self.p.mean(axis=2).astype(np.float64)
        # Without rows outside the links, being in one says nothing.
        self.selects = len(graph.links) > 0 and len(graph.rows) > graph.n_nodes
        self.paired = expit(logits[:, PAIRED] * self.selects)
        self.weights = 1 - self.paired * (1 - graph.member_weight)
        self.pair_shares = _normalise(self.pooled * self.paired)
        self.shares = _normalise(self.pooled * self.weights)
        self.stray, self.rates = expit(logits[:, STRAY]), nuisance.error_rates(logits)
        self.link_odds = answers.link_odds(self.pair_shares, self.stray)
        self.value, self.by_nuisance = nuisance.log_prior(logits, graph)
        self.by_p = np.zeros_like(self.p)

    def add_by_rates(self, by_false_no: Vector, by_false_yes: Vector) -> None:
        by_rates = np.column_stack([by_false_no, by_false_yes])
        self.by_nuisance[:, RATES] += by_rates * self.rates * (1 - 2 * self.rates)


class Likelihood:
    """The log of the likelihood times the nuisances' prior, and its gradient, for several chains.

    Beliefs carry over from one call to the next, so that on loops a sweep a call is enough.
    ``hard`` is the share of items that everyone takes for a random class.
    """

    def __init__(
        self, graph: Graph, n_classes: int, n_chains: int, pairing: str = "auto", hard: float = 0
    ) -> None:
        self.graph, self._pairing, self._hard = graph, pairing, hard
        n_ends = graph.edges.size
        self._cavities = np.full((n_chains, n_ends, n_classes), 1 / n_classes, np.float32)
        self._members = graph.members.astype(np.float32)
        self._labels = answers.label_factors(graph.labelled[:, 1], n_classes).T
        self._ends = ends = graph.answered.T.copy()
        # An item's class is drawn once, so all its pairs together correct for its selection once.
        degrees = np.bincount(ends.ravel(), np.tile(graph.tallies.sum(axis=1), 2))
        self._once = graph.tallies.T / degrees[ends].max(axis=0)
        places = np.ones(ends.size, np.float32), (ends.ravel(), np.arange(ends.size))
        self._gather = sparse.csr_array(places, (graph.n_nodes, ends.size))

    def __call__(self, scores: Matrix, logits: Matrix, with_value: bool = False) -> Evaluation:
        """Evaluate at float32 ``scores`` of shape (n_chains, n_classes, n_rows)."""
        terms = _Terms(self.graph, scores, logits)
        passed, seen = self._sum_out_classes(terms, with_value)
        pairing = self._add_links(terms, passed, seen)
        self._add_answers(terms, passed)
        if self._once[0].any():
            self._add_inflation(terms)
        elif self._once[1].any():
            self._add_only_different(terms)
        p, by_log_p = terms.p, terms.by_p * terms.p
        beliefs = answers.as_true(p, seen, self._hard)
        by_score = by_log_p + beliefs - p * (1 + by_log_p.sum(axis=1, keepdims=True))
        shares = terms.shares, terms.pair_shares
        return Evaluation(p, beliefs, *shares, pairing, by_score, terms.by_nuisance, terms.value)

    def _sum_out_classes(self, terms: _Terms, with_value: bool) -> tuple[Passed, Matrix]:
        """Also return the beliefs about every row."""
        graph, own = self.graph, answers.as_seen(terms.p, self._hard).copy()
        if terms.selects:
            own *= _single(1 - terms.paired) + _single(2 * terms.paired - 1) * self._members
        own[:, :, graph.labelled[:, 0]] *= self._labels
        odds = terms.link_odds, answers.answer_odds(graph.tallies, terms.rates)
        passed = propagate(graph.web, own, *odds, self._cavities, 1, with_value)
        others = own[:, :, graph.n_nodes :]
        totals = others.sum(axis=1, keepdims=True)
        if with_value:
            terms.value += passed.value + np.log(totals, dtype=np.float64).sum(axis=(1, 2))
        return passed, np.concatenate([passed.beliefs, others / totals], axis=2)

    def _add_links(self, terms: _Terms, passed: Passed, beliefs: Matrix) -> Matrix:
        """Add the terms in ε, s and m, and return the chance of each way of pairing."""
        pairing = np.tile(np.array(list(nuisance.PAIRINGS)) == "uneven", (len(beliefs), 1))
        if not (n_links := len(self.graph.links)):
            return pairing
        by_log_odds = passed.linked * (1 - 1 / terms.link_odds)
        terms.value += n_links * np.log(terms.stray)
        terms.by_nuisance[:, STRAY] += n_links * (1 - terms.stray) - by_log_odds.sum(axis=1)
        by_log_pooled = _through_normalising(-by_log_odds, terms.pair_shares)
        if terms.selects:
            prior, by_s, by_share, pairing = nuisance.pairing_prior(
                terms.pair_shares, terms.shares, self._pairing
            )
            terms.value += prior
            by_log_pooled += _through_normalising(by_s, terms.pair_shares)
            by_share, m = _through_normalising(by_share, terms.shares), terms.paired
            by_log_m = by_log_pooled + by_share * (self.graph.member_weight - 1) * m / terms.weights
            terms.by_nuisance[:, PAIRED] += by_log_m * (1 - m)
            terms.by_nuisance[:, PAIRED] += beliefs @ self._members - m * beliefs.sum(axis=2)
            by_log_pooled += by_share
        terms.by_p += _single(by_log_pooled / terms.pooled / terms.p.shape[2])
        return pairing

    def _add_answers(self, terms: _Terms, passed: Passed) -> None:
        """Add the terms in the answers' two error rates."""
        tallies, (false_no, false_yes) = self.graph.tallies, terms.rates.T
        alike = passed.together[:, len(self.graph.links) :] @ tallies
        (right_yes, wrong_no), (wrong_yes, right_no) = alike.T, (tallies.sum(axis=0) - alike).T
        terms.value += tallies.sum(axis=0) @ np.log([false_yes, 1 - false_yes])
        terms.add_by_rates(
            wrong_no / false_no - right_yes / (1 - false_no),
            wrong_yes / false_yes - right_no / (1 - false_yes),
        )

    def _add_inflation(self, terms: _Terms) -> None:
        """Add n_same log c - Σ log(1 + (c - 1) q), for people who keep more of one answer.

        q is an answered pair's chance of being called the same, by its features alone.
        """
        false_no, false_yes = terms.rates.T[:, :, None].astype(np.float32)
        factor = np.exp(terms.logits[:, INFLATION, None]).astype(np.float32)
        n_same, counts = self._once[0].sum(), self._once.sum(axis=0).astype(np.float32)
        partners = terms.p.take(self._ends[::-1], axis=2)
        alike = (partners[:, :, 0] * partners[:, :, 1]).sum(axis=1)
        q = false_yes + (1 - false_no - false_yes) * alike
        kept = factor * q + np.maximum(1 - q, 1e-7)
        by_q = counts * (1 - factor) / kept

        partners *= (by_q * (1 - false_no - false_yes))[:, None, None]
        at_nodes = self._gather @ partners.reshape(-1, self._ends.size).T
        terms.by_p[:, :, : len(at_nodes)] += at_nodes.T.reshape(*terms.p.shape[:2], -1)
        terms.add_by_rates(-np.vecdot(by_q, alike), np.vecdot(by_q, 1 - alike))
        terms.by_nuisance[:, INFLATION] += n_same - (factor * q / kept) @ counts
        terms.value += n_same * terms.logits[:, INFLATION] - np.log(kept).astype(float) @ counts

    def _add_only_different(self, terms: _Terms) -> None:
        """Divide by the chance of "different": pairs gathered because they differ are bound to."""
        (false_no, false_yes), alike = terms.rates.T, np.vecdot(terms.pooled, terms.pooled)
        differ = alike * false_no + (1 - alike) * (1 - false_yes)
        pull = self._once[1].sum() / differ
        terms.value -= self._once[1].sum() * np.log(differ)
        by_pooled = (2 * pull * (1 - false_no - false_yes))[:, None] * terms.pooled
        terms.by_p += _single(by_pooled / terms.p.shape[2])
        terms.add_by_rates(-alike * pull, (1 - alike) * pull)


def softmax(scores: Matrix) -> Matrix:
    """Return probabilities along the last axis but one, none so small as to slow the arithmetic."""
    p = scores - scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(p, _LEAST_LOG, out=p), out=p)
    p /= p.sum(axis=-2, keepdims=True)
    return p


def _normalise(values: Matrix) -> Matrix:
    return values / values.sum(axis=1, keepdims=True)


def _through_normalising(by_log: Matrix, shares: Matrix) -> Matrix:
    """Carry a gradient in the logs of shares back to the logs of what they are proportional to."""
    return by_log - shares * by_log.sum(axis=1, keepdims=True)


def _single(values: Matrix) -> Matrix:
    return values.astype(np.float32)[:, :, None]
