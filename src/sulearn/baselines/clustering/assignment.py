"""Assign rows to clusters when answers about pairs cost something to break."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from sulearn.arrays import Indices, Matrix, Vector

# A row moves only for a gain above this share of its costs, so that rounding cannot cycle.
LEAST_GAIN = 1e-12


def assign_linked(graph: csr_array, costs: Matrix, present: Indices) -> tuple[Indices, float]:
    """Minimise Σ costs[i, its cluster] + Σ |w_ij| over the broken pairs; return the latter too.

    A positive weight in the symmetric ``graph`` is broken by a split, and a negative one by a
    shared cluster. Where the pairs form no cycle, the minimum is exact. Otherwise no one row can
    move for the better, and the result is no worse than ``present``.
    """
    edges = graph.indptr.astype(np.intp), graph.indices.astype(np.intp), graph.data
    costs = np.ascontiguousarray(costs)
    kept, fresh = present.astype(np.intp), _solve_forest(costs, *edges)
    kept_penalty, fresh_penalty = _descend(kept, costs, *edges), _descend(fresh, costs, *edges)
    moved = np.flatnonzero(kept != fresh)
    saving = np.sum(costs[moved, kept[moved]] - costs[moved, fresh[moved]])
    if saving > fresh_penalty - kept_penalty:
        return fresh, fresh_penalty
    return kept, kept_penalty


@njit(cache=True)
def _solve_forest(costs: Matrix, starts: Indices, partners: Indices, weights: Vector) -> Indices:
    """Return the exact minimum on a breadth-first spanning forest, by dynamic programming."""
    n_rows = len(costs)
    order, parents = np.empty(n_rows, np.intp), np.full(n_rows, -1)
    to_parent = np.zeros(n_rows)
    n_found = n_done = 0
    for root in range(n_rows):
        if parents[root] < 0:
            order[n_found] = parents[root] = root
            n_found += 1
        while n_done < n_found:
            row = order[n_done]
            n_done += 1
            for edge in range(starts[row], starts[row + 1]):
                if parents[partners[edge]] < 0:
                    order[n_found] = partners[edge]
                    parents[partners[edge]], to_parent[partners[edge]] = row, weights[edge]
                    n_found += 1

    below = costs.copy()  # The least cost of a row's subtree, given the row's cluster.
    for row in order[::-1]:
        if parents[row] != row:
            best, second = _two_least(below[row])
            for k in range(costs.shape[1]):
                apart = below[row, second if k == best else best] + to_parent[row]
                below[parents[row], k] += min(below[row, k], apart)

    clusters = np.empty(n_rows, np.intp)
    for row in order:
        if parents[row] != row:
            below[row, clusters[parents[row]]] -= to_parent[row]
        clusters[row] = _two_least(below[row])[0]
    return clusters


@njit(cache=True)
def _descend(
    clusters: Indices, costs: Matrix, starts: Indices, partners: Indices, weights: Vector
) -> float:
    """Move one row at a time, in place, while that pays. Return the cost of the broken pairs."""
    own = np.empty(costs.shape[1])
    while True:
        moved, penalty = False, 0.0
        for row in range(len(costs)):
            for k in range(len(own)):
                own[k] = costs[row, k]
            for edge in range(starts[row], starts[row + 1]):
                theirs = clusters[partners[edge]]
                own[theirs] -= weights[edge]
                if (theirs == clusters[row]) != (weights[edge] > 0):
                    penalty += abs(weights[edge]) / 2
            best = _two_least(own)[0]
            if own[clusters[row]] - own[best] > LEAST_GAIN * abs(own[best]):
                clusters[row], moved = best, True
        if not moved:
            return penalty


@njit(cache=True, inline="always")
def _two_least(values: Vector) -> tuple[int, int]:
    best, second = (0, 1) if values[0] <= values[1] else (1, 0)
    for k in range(2, len(values)):
        if values[k] < values[best]:
            best, second = k, best
        elif values[k] < values[second]:
            second = k
    return best, second
