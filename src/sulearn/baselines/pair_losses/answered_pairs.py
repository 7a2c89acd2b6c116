"""Answered pairs in the form that a loss on pairs needs."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from sulearn.arrays import Matrix, Vector
from sulearn.baselines.held_out import among
from sulearn.supervision import Supervision

# From the inner products of partners' vectors and the answers, to the losses and their slopes.
PairLoss: TypeAlias = Callable[[Vector, np.ndarray], tuple[Vector, Vector]]


class AnsweredPairs:
    """The answers among the rows that a mask picks. A group counts as a chain of similar pairs.

    Attributes
    ----------
    items : array of positions
        The rows that are in a pair, each once, so that a model scores each once.
    same : bool array of shape (n_pairs,)
    """

    def __init__(self, known: Supervision, rows: np.ndarray) -> None:
        pairs, self.same = among(known, rows).answers()
        self.items, members = np.unique(pairs.T.ravel(), return_inverse=True)
        self._members = members
        ones = np.ones(len(members), dtype=np.float32)
        self._gather = sparse.csr_array(
            (ones, (members, np.arange(len(members)))), shape=(len(self.items), len(members))
        )

    def mean_loss(self, vectors: Matrix, loss: PairLoss) -> tuple[float, Matrix]:
        """Return the pairs' mean loss and its gradient, given a vector for each of ``items``."""
        n_pairs = len(self.same)
        first, second = vectors[self._members[:n_pairs]], vectors[self._members[n_pairs:]]
        losses, slopes = loss(np.einsum("ij,ij->i", first, second), self.same)
        by_members = np.concatenate([slopes[:, None] * second, slopes[:, None] * first])
        return float(losses.sum()) / max(n_pairs, 1), self._gather @ by_members / max(n_pairs, 1)
