"""Test whether partners agree more than rows paired at random do.

For similar pairs, the test keeps the graph of which items are paired, and deals the items out to
its nodes at random. Under random pairing every deal is as likely as the real one, however often
items are reused, so the p-value is exact. It adds two measures of agreement: one for signal spread
over many features, and one for signal that sits in a few.

Both are guided by the gap between the mean item and the mean unlabeled row, which for matched pairs
points at the classes. No deal changes that gap, so it can add power but raise no alarm.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.graph import Graph

_N_DEALS = 200  # with the real one
LEAST_P_VALUE = 1 / _N_DEALS
_FIRST_LOOK_PAIRS = 2000
_SECOND_LOOK_PAIRS = 20_000
# These, and the weights given to the gap, affect only the test's power.
_N_AXES = 150
_MOST_GAP_Z = 5.0
_FIT_ROUNDS = 6
_FIT_RIDGE = 0.15
_TINY = 1e-12


def signal_p_value(
    features_of: Callable[[Indices], Matrix],
    facts: Facts,
    sample: Indices,
    rng: np.random.Generator,
) -> float:
    """Return the p-value of the hypothesis that the facts have nothing to do with the features.

    ``features_of`` gives the features of some rows, and ``sample`` is in random order.
    """

    def look(n_pairs: int) -> float:
        if len(facts.links) <= len(facts.answered) + len(facts.labelled):
            return by_answers(n_pairs)
        p_value = _links_p_value(features_of, facts.links[:n_pairs], sample[:n_pairs], rng)
        # A rare class shows only in the few pairs that differ.
        return min(1, 2 * min(p_value, by_answers(n_pairs))) if len(facts.answered) else p_value

    def by_answers(n_pairs: int) -> float:
        if len(facts.labelled) > len(facts.answered):
            rows, names = facts.labelled[:n_pairs].T
            return classes_p_value(features_of(rows), names, rng)
        graph = Graph.of(facts)
        pairs, alike = graph.signed_pairs()
        chosen = rng.permutation(len(pairs))[:n_pairs]
        first, second = map(features_of, graph.rows[pairs[chosen].T])
        return _answers_p_value(first, second, alike[chosen], rng)

    p_value = look(_FIRST_LOOK_PAIRS)
    if p_value <= 2 * LEAST_P_VALUE or facts.n_pairs <= _FIRST_LOOK_PAIRS:
        return p_value
    # Weak signal needs more pairs. The first look's chance of a false alarm is added on.
    return min(1.0, 2 * LEAST_P_VALUE + look(_SECOND_LOOK_PAIRS))


def classes_p_value(items: Matrix, classes: Indices, rng: np.random.Generator) -> float:
    """Deal the known classes out to the items that have one; the others' class is -1."""
    items, classes = _whiten(items[classes >= 0])[0], classes[classes >= 0]
    deals = np.tile(classes, (_N_DEALS, 1))
    deals[1:] = rng.permuted(deals[1:], axis=1)
    between = sum(
        np.square((deals == k).astype(np.float32) @ items) / np.sum(classes == k)
        for k in np.unique(classes)
    )
    return _rank_of_first([np.sum(between, axis=1), np.max(between, axis=1)])


def _answers_p_value(
    first: Matrix, second: Matrix, alike: np.ndarray, rng: np.random.Generator
) -> float:
    """Deal the answers out to the pairs, which holds however the pairs were chosen."""
    if not alike.any():  # then the same rows, paired at random, are what there is to contrast with
        ones, others = np.split(rng.permutation(np.r_[first, second]), 2)
        first, second, alike = np.r_[first, ones], np.r_[second, others], np.r_[alike, ~alike]
    deals = np.tile((alike - alike.mean()).astype(np.float32), (_N_DEALS, 1))
    deals[1:] = rng.permuted(deals[1:], axis=1)
    first, second = np.split(_whiten(np.r_[first, second])[0], 2)
    first, second = first[:, -_N_AXES // 5 :], second[:, -_N_AXES // 5 :]
    ones, others = np.triu_indices(first.shape[1])
    covariances = deals @ (first[:, ones] * second[:, others] + first[:, others] * second[:, ones])
    # Where one class is the larger, its members are called the same more often.
    by_size = np.square(deals @ (first + second)).sum(axis=1)
    trace = covariances[:, ones == others].sum(axis=1)
    return _rank_of_first([np.square(covariances).sum(axis=1), trace, by_size])


def _links_p_value(
    features_of: Callable[[Indices], Matrix],
    links: Indices,
    sample: Indices,
    rng: np.random.Generator,
) -> float:
    rows, edges = np.unique(links.T, return_inverse=True)
    items, unlabeled = features_of(rows), features_of(sample)
    gap = items.mean(axis=0) - unlabeled.mean(axis=0)
    variances = np.concatenate([items, unlabeled]).var(axis=0) + _TINY
    squared_gap_z = gap**2 / variances / (1 / len(items) + 1 / len(unlabeled))
    # A huge gap comes from which rows were chosen, and would drown the partners' agreement.
    gap *= np.sqrt(_MOST_GAP_Z**2 / max(squared_gap_z.max(), _MOST_GAP_Z**2))
    squared_gap_z = np.minimum(squared_gap_z, _MOST_GAP_Z**2)
    items -= items.mean(axis=0)

    deals = np.tile(np.arange(len(rows)), (_N_DEALS, 1))
    deals[1:] = rng.permuted(deals[1:], axis=1)
    emphasis = np.sqrt(1 + 3 * np.minimum(squared_gap_z / 9, 2) ** 2)
    spread = _agreement_of_fit(items * emphasis, gap * emphasis, deals, edges)
    log_weights = np.log(variances) / 2 + 0.35 * squared_gap_z
    return _rank_of_first([spread, _agreement_of_best_feature(items, log_weights, deals, edges)])


def _rank_of_first(by_deal: list[Vector]) -> float:
    """Return the share of deals that agree as well as the real one, by all measures together."""
    # The two small margins keep rounding error from deciding among deals that are all alike.
    measures = np.column_stack(by_deal).astype(np.float64)
    excess = (measures - measures.mean(axis=0)) / (measures.std(axis=0) + 1e-2)
    totals = (np.maximum(excess, 0) ** 2).sum(axis=1)
    return int(np.sum(totals >= totals[0] - 1e-3)) / _N_DEALS


def _agreement_of_fit(items: Matrix, gap: Vector, deals: Indices, edges: Indices) -> Vector:
    """Fit a rough classifier to each deal, and return the z-score of its partners' agreement.

    Each round regresses the items on their partners' soft labels.
    """
    items, whitening = _whiten(items)
    gap = gap @ whitening
    ones = np.ones(edges.shape[1], dtype=np.float32)
    links = sparse.csr_array((ones / edges.size, edges), shape=(len(items), len(items)))
    links += links.T

    scores = np.tile(_standardize(items @ gap), (len(deals), 1))
    targets = np.empty_like(scores)
    for _ in range(_FIT_ROUNDS):
        np.put_along_axis(targets, deals, _node_labels(scores, deals) @ links, axis=1)
        scores = _standardize(scores + 2 * _standardize((targets @ items + gap) @ items.T))
    labels = _node_labels(scores, deals)
    return np.vecdot(labels[:, edges[0]], labels[:, edges[1]]) / np.sqrt(edges.shape[1])


def _agreement_of_best_feature(
    items: Matrix, log_weights: Vector, deals: Indices, edges: Indices
) -> Vector:
    """Return, for each deal, a weighted soft maximum of the features' z-scores of agreement."""
    products = np.array([np.einsum("ij,ij->j", *items[deal[edges]]) for deal in deals])
    z_scores = products / (items.var(axis=0) + _TINY) / np.sqrt(edges.shape[1])
    return logsumexp(2 * z_scores + log_weights, axis=1)


def _whiten(items: Matrix) -> tuple[Matrix, Matrix]:
    """Return the leading principal components, the largest last, and the map to them."""
    items = items - items.mean(axis=0)
    variances, axes = np.linalg.eigh(items.T @ items / len(items))
    whitening = axes[:, -_N_AXES:] / np.sqrt(variances[-_N_AXES:] + _FIT_RIDGE)
    return items @ whitening, whitening


def _node_labels(scores: Matrix, deals: Indices) -> Matrix:
    """Squash the items' scores off center, as unequal classes call for, and deal them out."""
    return np.take_along_axis(_standardize(np.tanh(scores + 0.7)), deals, axis=1)


def _standardize(values: Matrix) -> Matrix:
    centered = values - values.mean(axis=-1, keepdims=True)
    return centered / (centered.std(axis=-1, keepdims=True) + _TINY)
