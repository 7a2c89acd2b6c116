"""Join items into blocks that the answers, on balance, say are each of one class."""

import heapq
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sulearn.arrays import Indices, Matrix
from sulearn.supervision import Supervision

# The votes against joining two classes that labels name: more than any answers can outweigh.
_VETO = 10**9
# Joining two samples of one class adds at most 1 to the scatter on average, in units of the
# items' variance. One answer does not join blocks that would add more than this.
_APART = 2.0


def net_votes(known: Supervision) -> sparse.csr_array:
    """Return the symmetric matrix of each pair's "same" answers less its "different" ones.

    A pair has one vote however often it was answered, since people repeat their mistakes.
    """
    pairs, same = known.answers()
    distinct = pairs[:, 0] != pairs[:, 1]
    signs = np.where(same, 1.0, -1.0)
    votes = sparse.csr_array((signs[distinct], pairs[distinct].T), shape=(len(known),) * 2)
    return (votes + votes.T).sign()


def labelled_sets(known: Supervision) -> list[Indices]:
    """Return the rows that bear each label, in the labels' order."""
    rows = defaultdict(list)
    for row, name in sorted(known.labels.items()):
        rows[name].append(row)
    return [np.array(members) for _, members in sorted(rows.items())]


def find_blocks(known: Supervision, votes: sparse.csr_array, points: Matrix) -> Indices:
    """Return each item's block, numbered from 0.

    Groups and labels are taken as true. Then blocks are joined while the votes between them are
    positive, the most alike first. A wrong "same" between two classes so comes up last, when the
    classes are whole and their "different" answers outvote it.
    """
    named = labelled_sets(known)
    links = Supervision(len(known), groups=[*known.groups, *named]).links()
    blocks = _components(links, len(known))

    between: dict[int, Counter] = defaultdict(Counter)
    answers = votes.tocoo()
    ends = blocks[answers.row].tolist(), blocks[answers.col].tolist()
    for a, b, vote in zip(*ends, answers.data.tolist(), strict=True):
        if a != b:
            between[a][b] += vote
    for a, b in combinations({int(blocks[rows[0]]) for rows in named}, 2):
        between[a][b] = between[b][a] = -_VETO

    members, spread = membership(blocks), np.sqrt(points.var(axis=0).sum()) or 1.0
    joins = _join(between, members.sum(axis=0), members.T @ points / spread)
    return _components(np.array(joins, dtype=np.intp).reshape(-1, 2), members.shape[1])[blocks]


def membership(blocks: Indices) -> sparse.csr_array:
    """Return the 0/1 matrix of shape (n_items, n_blocks)."""
    return sparse.csr_array((np.ones(len(blocks)), (np.arange(len(blocks)), blocks)))


def _components(links: Indices, size: int) -> Indices:
    graph = sparse.csr_array((np.ones(len(links)), links.T), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def _join(between: dict[int, Counter], sizes: Matrix, sums: Matrix) -> list[tuple[int, int]]:
    """Join blocks greedily, by Ward's added scatter for each vote, updating the arguments."""

    def scatter(a: int, b: int) -> float:
        gap = sums[a] / sizes[a] - sums[b] / sizes[b]
        return float(gap @ gap / (1 / sizes[a] + 1 / sizes[b]))

    # A link between two well-linked blocks waits until their other links have been followed.
    n_links = {a: sum(vote > 0 for vote in row.values()) for a, row in between.items()}
    queue = [
        (scatter(a, b) / vote + min(n_links[a], n_links[b]) - 1, a, b)
        for a, row in between.items()
        for b, vote in row.items()
        if a < b and vote > 0
    ]
    heapq.heapify(queue)
    joins = []
    while queue:
        queued_cost, a, b = heapq.heappop(queue)
        if (vote := between[a][b]) <= 0:
            continue
        cost = scatter(a, b) / vote
        if cost > 1.5 * queued_cost:  # the blocks have grown apart since
            heapq.heappush(queue, (cost, a, b))
            continue
        if vote == 1 and cost > _APART and min(sizes[a], sizes[b]) > 1:
            continue
        if len(between[a]) < len(between[b]):
            a, b = b, a
        joins.append((a, b))
        sizes[a] += sizes[b]
        sums[a] += sums[b]
        del between[a][b], between[b][a]
        for other in between.pop(b):
            total = between[other][a] + between[other].pop(b)
            between[a][other] = between[other][a] = total
            if total > 0:
                heapq.heappush(queue, (scatter(a, other) / total, a, other))
    return joins
