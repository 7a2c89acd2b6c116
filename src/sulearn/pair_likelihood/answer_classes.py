"""The classes that the answers themselves show, with the columns only breaking ties."""

import numpy as np
from scipy import sparse

from sulearn.arrays import Matrix
from sulearn.pair_likelihood.blocks import find_blocks, labelled_sets, membership, net_votes
from sulearn.supervision import Supervision

MAX_CLASSES = 64
_ERROR_RANGE = (0.01, 0.3)


class AnswerClasses:
    """Blocks of items that were called the same, and those of them that differ from each other.

    Blocks are taken in turn, the labelled and then the largest first. One becomes a class if, by
    its "different" answers, it probably belongs to none of the classes before it.

    Parameters
    ----------
    points : array of shape (n_items, n_coordinates)
    known : Supervision

    Attributes
    ----------
    votes : sparse array of shape (n_items, n_items)
        1 for a pair that was called the same, and -1 for one called different.
    blocks : array of shape (n_items,)
        Each item's block. An item that no answer joins to another is a block by itself.
    sizes : array of shape (n_items,)
        The size of each item's block.
    classes : array of shape (n_items,)
        The class of which each item is a member, from 0, or else -1.
    n_classes : int
    twins : array of shape (n_classes, n_classes)
        The chance that a class is really the same as an earlier one.
    error : float
        The estimated share of wrong answers.
    vote_weight : float
        The log-odds that one answer is right.
    """

    def __init__(self, points: Matrix, known: Supervision) -> None:
        self.votes = net_votes(known)
        self.blocks = find_blocks(known, self.votes, points)
        self.sizes = np.bincount(self.blocks)[self.blocks]
        self.error = self._estimate_error()
        self.vote_weight = np.log(1 / self.error - 1)

        found, self.twins = self._find_classes(points, known)
        self.n_classes = len(found)
        numbers = np.full(len(known), -1)
        numbers[found] = np.arange(len(found))
        self.classes = numbers[self.blocks]

    def _estimate_error(self) -> float:
        answers = sparse.triu(self.votes)
        together = self.blocks[answers.row] == self.blocks[answers.col]
        overruled = np.count_nonzero(together != (answers.data > 0))
        # A wrong answer that nobody has checked contradicts nothing.
        return float(np.clip((1.3 * overruled + 1) / (answers.nnz + 30), *_ERROR_RANGE))

    def _find_classes(self, points: Matrix, known: Supervision) -> tuple[list[int], Matrix]:
        members, sizes = membership(self.blocks), np.bincount(self.blocks)
        between = (members.T @ self.votes @ members).tocsr()
        centres = members.T @ points / sizes[:, None]
        answered = members.T @ abs(self.votes).sum(axis=1)
        order = np.lexsort((-answered, -sizes))
        named = [int(self.blocks[rows[0]]) for rows in labelled_sets(known)]
        found = list(dict.fromkeys(named)) or [int(order[0])]
        twins = np.zeros((max(len(found), MAX_CLASSES),) * 2)

        for block in order[answered[order] > 0]:
            row = slice(*between.indptr[block : block + 2])
            votes_for = dict(zip(between.indices[row], between.data[row], strict=True))
            votes = np.array([votes_for.get(other, 0) for other in found])
            if block in found or votes.min() >= 0 or len(found) >= MAX_CLASSES:
                continue
            distances = np.square(centres[found] - centres[block]).sum(axis=1)
            nearness = (1.0 + distances.argsort().argsort()) ** -2
            odds = nearness / nearness.sum() * max(1, odds_of_found(sizes[found]) / sizes[block])
            # A "same" that was too weak to join the blocks must not cost one of them its class.
            if odds @ np.exp(self.vote_weight * np.minimum(votes, 0)) < 1:
                odds *= np.exp(self.vote_weight * np.minimum(votes, 1))
                twins[len(found), : len(found)] = odds / (1 + odds)
                found.append(int(block))
        return found, twins[: len(found), : len(found)]


def odds_of_found(class_sizes: np.ndarray) -> float:
    """Return the odds that an item is of a class already found, by Good and Turing's rule."""
    return class_sizes.sum() / (1 + np.count_nonzero(class_sizes == 1))
