"""The likelihood of all the facts, given the rows' scores. docs/pair-likelihood.md derives it.

A row has a hidden class, with the probabilities p = softmax(scores). It is summed out of

    a label           1 - η + η/K if it names the class, and η/K if not
    an answered pair  the chance of the answer, given that the classes are the same or differ
    a link            (1 - ε) / s[k] + ε if both are of class k, and ε if they differ
    every row         m[k] if it is in a link, and 1 - m[k] if not

Here s ∝ r m holds the classes' shares of the links, and r is the mean of p.

What describes the people who gave the facts is called their habits: the logits of m, then of ε,
then of twice each answer's error rate, then the log of the factor c that inflates "same" answers.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood import habits as priors
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.propagation import log_partition, propagate

LABEL_NOISE = 0.01  # η
_LEAST_LOG = -40.0


class Evaluation(NamedTuple):
    """Each field's first axis runs over chains; rows come last."""

    probabilities: Matrix  # (n_chains, n_classes, n_rows)
    beliefs: Matrix  # the same, given the facts
    shares: Matrix  # π: the classes' shares of the population
    pair_shares: Matrix  # s
    shift: Matrix  # log π - log r, which turns the scores into the population's
    pairing: Matrix  # the chance of each of habits.PAIRINGS
    by_score: Matrix  # the gradient of the log density
    by_habit: Matrix
    value: Any  # the log density, if it was asked for


class Likelihood:
    """The log of the likelihood times the habits' prior, and its gradient, for several chains.

    Beliefs carry over from one call to the next, so that on loops a sweep a call is enough.
    """

    def __init__(self, graph: Graph, n_classes: int, n_chains: int, pairing: str = "auto") -> None:
        self.graph, self._pairing = graph, pairing
        n_edges = len(graph.web.kinds)
        self._cavities = np.full((n_chains, 2 * n_edges, n_classes), 1 / n_classes, np.float32)
        self._counts = np.bincount(graph.web.kinds, minlength=len(graph.tallies))
        self._members = graph.members.astype(np.float32)
        # Without rows outside the links, being in one says nothing.
        self._selects = len(graph.links) > 0 and len(graph.rows) > graph.n_nodes
        self._votes = label_factors(graph.labelled[:, 1], n_classes).T
        self._ends = graph.answered[:, :2].T.copy()
        # An item's class is drawn once, so all its pairs together correct for its selection once.
        degrees = np.bincount(self._ends.ravel(), np.tile(graph.answered[:, 2:].sum(axis=1), 2))
        self._once = graph.answered[:, 2:].T / degrees[self._ends].max(axis=0)
        self._gather = sparse.csr_array(
            (
                np.ones(self._ends.size, np.float32),
                (self._ends.ravel(), np.arange(self._ends.size)),
            ),
            (graph.n_nodes, self._ends.size),
        )

    def __call__(
        self, scores: Matrix, habits: Matrix, sweeps: int = 1, with_value: bool = False
    ) -> Evaluation:
        """Evaluate at float32 ``scores`` of shape (n_chains, n_classes, n_rows)."""
        graph, n_nodes = self.graph, self.graph.n_nodes
        p = softmax(scores)
        pooled = p.mean(axis=2).astype(np.float64)
        joins = expit(habits[:, :-4]) if self._selects else np.full_like(pooled, 0.5)
        weights = 1 - joins * (1 - graph.member_weight)
        pair_shares, shares = _normalise(pooled * joins), _normalise(pooled * weights)
        noise = expit(habits[:, -4:-1]) * [1, 0.5, 0.5]

        own = p.copy()
        if self._selects:
            own *= _single(1 - joins) + _single(2 * joins - 1) * self._members
        own[:, :, graph.labelled[:, 0]] *= self._votes
        totals = own[:, :, n_nodes:].sum(axis=1, keepdims=True)
        beliefs = np.empty_like(p)
        np.divide(own[:, :, n_nodes:], totals, out=beliefs[:, :, n_nodes:])
        together, apart = edge_factors(graph.tallies, pair_shares, noise)
        agreed = np.empty_like(together)
        propagate(graph.web, own, together, apart, self._cavities, sweeps, beliefs, agreed)

        value, by_habit = priors.log_prior(habits, graph)
        by_habit[:, -4:-1] += self._by_noise(agreed, together, pair_shares, noise)
        by_log_pair_share = -agreed[:, 0] * (1 - noise[:, :1] / together[:, 0])
        by_log_pooled = np.zeros_like(pooled)
        pairing = np.tile(np.array(list(priors.PAIRINGS)) == "uneven", (len(p), 1))
        if self._selects:
            prior, by_s, by_share, pairing = priors.pairing_prior(
                pair_shares, shares, self._pairing
            )
            value += prior
            by_log_pair_share += by_s
            by_log_pooled += _through_normalising(by_share, shares)
            by_habit[:, :-4] += (
                by_log_pooled * (graph.member_weight - 1) * joins * (1 - joins) / weights
            )
            by_habit[:, :-4] += beliefs @ self._members - joins * beliefs.sum(axis=2)
        by_log_pair_share = _through_normalising(by_log_pair_share, pair_shares)
        by_habit[:, :-4] += self._selects * by_log_pair_share * (1 - joins)

        by_p = np.empty_like(p)
        by_p[:] = _single((by_log_pooled + by_log_pair_share) / pooled / p.shape[2])
        if self._once[0].any():
            value += self._add_inflation(p, habits, noise, by_p, by_habit)
        elif n_different := self._once[1].sum():
            # Pairs that were gathered because they differ are bound to.
            _, splits, mistakes = noise.T
            alike = np.vecdot(pooled, pooled)
            differ = alike * splits + (1 - alike) * (1 - mistakes)
            value -= n_different * np.log(differ)
            by_pooled = (2 * n_different * (1 - splits - mistakes) / differ)[:, None] * pooled
            by_p += _single(by_pooled / p.shape[2])
            by_rate = np.column_stack([-alike, 1 - alike]) * (n_different / differ)[:, None]
            by_habit[:, -3:-1] += by_rate * noise[:, 1:] * (1 - 2 * noise[:, 1:])
        by_p *= p
        by_score = by_p + beliefs - p * (1 + by_p.sum(axis=1, keepdims=True))

        if with_value:
            chains = zip(own, together, apart, self._cavities, strict=True)
            value += [log_partition(graph.web, *chain) for chain in chains]
            value += np.log(totals, dtype=np.float64).sum(axis=(1, 2))
        shift = np.log(shares / pooled)
        return Evaluation(
            p,
            beliefs,
            shares,
            pair_shares,
            shift,
            pairing,
            by_score,
            by_habit,
            value if with_value else None,
        )

    def _by_noise(
        self, agreed: Matrix, together: Matrix, pair_shares: Matrix, noise: Matrix
    ) -> Matrix:
        """Return the gradient in the logits of ε and of the two answers' error rates."""
        link, splits, joins = noise.T
        n_together = agreed.sum(axis=2)
        n_apart = self._counts - n_together
        by_link = np.vecdot(agreed[:, 0], (1 - 1 / pair_shares) / together[:, 0])
        right_same, wrong_different = (n_together @ self.graph.tallies).T
        wrong_same, right_different = (n_apart @ self.graph.tallies).T
        by_rate = np.column_stack(
            [
                by_link + n_apart[:, 0] / link,
                wrong_different / splits - right_same / (1 - splits),
                wrong_same / joins - right_different / (1 - joins),
            ]
        )
        return by_rate * noise * (1 - noise * [1, 2, 2])

    def _add_inflation(
        self, p: Matrix, habits: Matrix, noise: Matrix, by_p: Matrix, by_habit: Matrix
    ) -> Vector:
        """Add the gradient of n_same log c - Σ log(1 + (c - 1) q), and return its value.

        q is an answered pair's chance of being called the same, by its features alone.
        """
        _, splits, joins = noise.T[:, :, None].astype(np.float32)
        factor = np.exp(habits[:, -1:]).astype(np.float32)
        n_same, counts = self._once[0].sum(), self._once.sum(axis=0).astype(np.float32)
        partners = p.take(self._ends[::-1], axis=2)
        alike = (partners[:, :, 0] * partners[:, :, 1]).sum(axis=1)
        q = joins + (1 - splits - joins) * alike
        kept = factor * q + np.maximum(1 - q, 1e-7)
        by_q = counts * (1 - factor) / kept

        partners *= (by_q * (1 - splits - joins))[:, None, None]
        at_nodes = self._gather @ partners.reshape(-1, self._ends.size).T
        by_p[:, :, : len(at_nodes)] += at_nodes.T.reshape(*p.shape[:2], -1)
        by_rate = np.column_stack([-np.vecdot(by_q, alike), np.vecdot(by_q, 1 - alike)])
        by_habit[:, -3:-1] += by_rate * noise[:, 1:] * (1 - 2 * noise[:, 1:])
        by_habit[:, -1] += n_same - (factor * q / kept) @ counts
        return n_same * habits[:, -1] - np.log(kept).astype(np.float64) @ counts


def softmax(scores: Matrix) -> Matrix:
    """Return probabilities along the last axis but one, none so small as to slow the arithmetic."""
    p = scores - scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(p, _LEAST_LOG, out=p), out=p)
    p /= p.sum(axis=-2, keepdims=True)
    return p


def label_factors(labels: np.ndarray, n_classes: int) -> Matrix:
    """Return each label's chance under each class, of shape (n_labels, n_classes)."""
    return (1 - LABEL_NOISE) * np.eye(n_classes, dtype=np.float32)[labels] + LABEL_NOISE / n_classes


def edge_factors(tallies: np.ndarray, pair_shares: Matrix, noise: Matrix) -> tuple[Matrix, Matrix]:
    """Return ``propagate``'s factors, for the links and for each tally of answers."""
    link, splits, joins = noise.T[:, :, None]
    same, different = np.minimum(tallies, 10).T  # beyond ten, repeats could only underflow
    together = np.repeat(
        ((1 - splits) ** same * splits**different)[:, :, None], pair_shares.shape[1], 2
    )
    apart = joins**same * (1 - joins) ** different
    together[:, 0], apart[:, :1] = (1 - link) / pair_shares + link, link
    return together, apart


def _normalise(values: Matrix) -> Matrix:
    return values / values.sum(axis=1, keepdims=True)


def _through_normalising(by_log: Matrix, shares: Matrix) -> Matrix:
    """Carry a gradient in the logs of shares back to the logs of what they are proportional to."""
    return by_log - shares * by_log.sum(axis=1, keepdims=True)


def _single(values: Matrix) -> Matrix:
    return values.astype(np.float32)[:, :, None]
