"""What the answers and the columns together say about the classes."""

import numpy as np
from scipy import sparse
from scipy.special import entr, softmax

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.questions.blocks import find_blocks, labelled_sets, membership, net_votes
from sulearn.questions.kernel_model import class_probabilities
from sulearn.supervision import Supervision

MAX_CLASSES = 100
_MAX_TRAINING_ITEMS = 600
_ERROR_RANGE = (0.02, 0.3)


class Beliefs:
    """The classes found so far, and the doubts that remain, worked out afresh from all answers.

    Parameters
    ----------
    points : array of shape (n_items, n_coordinates)
    known : Supervision
        Must say something about at least one item.
    rng : Generator

    Attributes
    ----------
    blocks : array of shape (n_items,)
        Each item's block. An item that no answer joins to another is a block by itself.
    sizes : array of shape (n_blocks,)
    class_blocks : list of int
        The blocks that are classes.
    classes : array of shape (n_items,)
        The class of which each item is a member, or -1.
    error : float
        The estimated share of wrong answers.
    twins : array of shape (n_classes, n_classes)
        The chance that a class is the same as an earlier one.
    chances : array of shape (n_items, n_classes + 1)
        The chance of each class, and last of one not yet found.
    support : array of shape (n_items, n_classes)
        The net votes for each class: a member's own, and for another item those of its block.
    """

    def __init__(self, points: Matrix, known: Supervision, rng: np.random.Generator) -> None:
        self.points = points
        self.votes = net_votes(known)
        self.blocks = find_blocks(known, self.votes, points)
        self._members = membership(self.blocks)
        self.sizes = np.bincount(self.blocks)
        self.error = self._estimate_error()
        self._vote_weight = np.log(1 / self.error - 1)

        self._find_classes(known)
        numbers = np.full(len(self.sizes), -1)
        numbers[self.class_blocks] = np.arange(len(self.class_blocks))
        self.classes = numbers[self.blocks]
        self.support = self._count_support(known)
        self.chances = self._infer(rng)

    def members(self, k: int) -> Indices:
        """Return the members of a class, the surest first."""
        rows = np.flatnonzero(self.classes == k)
        return rows[np.argsort(-self.chances[rows, k], kind="stable")]

    def information(self, chance: Vector) -> Vector:
        """Return the bits that an answer gives, when "same" is true with this chance."""
        heard = self.error + chance * (1 - 2 * self.error)
        return (entr(heard) + entr(1 - heard) - entr(self.error) - entr(1 - self.error)) / np.log(2)

    def _estimate_error(self) -> float:
        answers = sparse.triu(self.votes)
        together = self.blocks[answers.row] == self.blocks[answers.col]
        overruled = np.count_nonzero(together != (answers.data > 0))
        # About as many wrong answers again have not been checked, so contradict nothing.
        return float(np.clip((2 * overruled + 1) / (answers.nnz + 30), *_ERROR_RANGE))

    def _find_classes(self, known: Supervision) -> None:
        """Make a class of each block that probably belongs to none of the larger ones."""
        between = (self._members.T @ self.votes @ self._members).tocsr()
        centres = self._members.T @ self.points / self.sizes[:, None]
        answered = np.bincount(self.blocks, abs(self.votes).sum(axis=1))
        order = np.lexsort((-answered, -self.sizes))
        named = [int(self.blocks[rows[0]]) for rows in labelled_sets(known)]
        found = list(dict.fromkeys(named)) or [int(order[0])]
        twins = np.zeros((MAX_CLASSES, MAX_CLASSES))

        for block in order[answered[order] > 0]:
            row = slice(*between.indptr[block : block + 2])
            votes_for = dict(zip(between.indices[row], between.data[row], strict=True))
            votes = np.array([votes_for.get(other, 0) for other in found])
            if block in found or votes.min() >= 0 or len(found) == MAX_CLASSES:
                continue
            distances = np.square(centres[found] - centres[block]).sum(axis=1)
            nearness = (1.0 + distances.argsort().argsort()) ** -2
            odds = nearness / nearness.sum() * max(1, self.sizes[found].sum() / self.sizes[block])
            # A "same" that was too weak to join the blocks must not cost one of them its class.
            if odds @ np.exp(self._vote_weight * np.minimum(votes, 0)) < 1:
                odds *= np.exp(self._vote_weight * np.minimum(votes, 1))
                twins[len(found), : len(found)] = odds / (1 + odds)
                found.append(int(block))
        self.class_blocks = found
        self.twins = twins[: len(found), : len(found)]

    def _count_support(self, known: Supervision) -> Matrix:
        own = (self.votes @ self._members[:, self.class_blocks]).toarray()
        support = np.where(self.classes[:, None] >= 0, own, self._block_sums(own))
        given = np.concatenate([list(known.labels), *known.groups]).astype(np.intp)
        given = given[self.classes[given] >= 0]
        support[given, self.classes[given]] = np.inf
        # Members lean on each other, so further votes add little.
        return support.clip(-3, 2)

    def _block_sums(self, values: Matrix) -> Matrix:
        return (self._members.T @ values)[self.blocks]

    def _infer(self, rng: np.random.Generator) -> Matrix:
        """Learn from the members, then again from every item whose class is now fairly clear."""
        is_member = self.classes >= 0
        targets = np.eye(len(self.class_blocks))[self.classes]
        chances = self._posterior(np.flatnonzero(is_member), targets, rng)

        alone = is_member & (self.sizes[self.blocks] == 1)
        found = chances[:, :-1] / chances[:, :-1].sum(axis=1, keepdims=True)
        targets[~alone] = found[~alone]
        clear = self.support.any(axis=1) & (chances[:, :-1].max(axis=1) > 0.7)
        return self._posterior(np.flatnonzero(is_member | clear), targets, rng)

    def _posterior(self, train: Indices, targets: Matrix, rng: np.random.Generator) -> Matrix:
        if len(train) > _MAX_TRAINING_ITEMS:
            labels = targets[train].argmax(axis=1)
            rarity = 1 / np.bincount(labels)[labels]
            train = rng.choice(train, _MAX_TRAINING_ITEMS, replace=False, p=rarity / rarity.sum())
        by_columns, remoteness = class_probabilities(self.points, train, targets[train])

        # An item is of a new class about once in as many times as there are members so far, as in
        # a Chinese restaurant process, and more often when it lies far from them all.
        distance = np.sqrt(remoteness)
        novelty = np.exp(np.minimum((distance - distance.mean()) / (distance.std() or 1), 3))
        odds_of_new = novelty / novelty.mean() / np.count_nonzero(self.classes >= 0)
        prior = np.column_stack([by_columns, odds_of_new])
        shared = self._block_sums(prior) / self.sizes[self.blocks, None]
        log_chances = np.log(np.where(self.classes[:, None] >= 0, prior, shared) + 1e-12)
        log_chances[:, :-1] += self._vote_weight * self.support
        return softmax(log_chances, axis=1)
