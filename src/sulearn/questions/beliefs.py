"""What the answers and the columns together say about each item's class."""

import numpy as np
from scipy.special import entr, softmax

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.answer_classes import AnswerClasses, odds_of_found
from sulearn.pair_likelihood.blocks import membership
from sulearn.questions.kernel_model import class_probabilities
from sulearn.questions.space import without_walks
from sulearn.supervision import Supervision

_MAX_TRAINING_ITEMS = 600
_CLEAR = 0.7  # the chance of its class at which an unplaced item is learned from


class Beliefs(AnswerClasses):
    """The classes found so far and the doubts that remain, worked out afresh from all answers.

    Attributes
    ----------
    support : array of shape (n_items, n_classes)
        The net votes for each class: a member's own, and for another item those of its block.
    chances : array of shape (n_items, n_classes)
        The chance of each class. A member's does not count its membership, only its votes.
    new : array of shape (n_items,)
        The chance that is left, of a class not yet found.
    by_columns : array of shape (n_items, n_classes)
        The chances that a model gives which sees neither the item's answers nor its neighbours.
    """

    def __init__(self, points: Matrix, known: Supervision, rng: np.random.Generator) -> None:
        super().__init__(points, known)
        self.points = points
        self.placed = self.classes >= 0
        self._in_block = membership(self.blocks)
        targets = np.eye(self.n_classes)[self.classes] * self.placed[:, None]
        self.support = self._count_support(self.votes @ targets, known)
        self.chances, self.new = self._infer(_training_rows(self.placed, targets, rng), targets)

        # Learn again, now less from doubtful members, and also from items that are nearly placed.
        revised = ~self.placed | (self.sizes > 1)
        targets[revised] = (self.chances / self.chances.sum(axis=1, keepdims=True))[revised]
        clear = self.support.any(axis=1) & (self.chances.max(axis=1) > _CLEAR)
        train = _training_rows(self.placed | clear, targets, rng)
        self.chances, self.new = self._infer(train, targets)
        self.by_columns, _ = class_probabilities(without_walks(points), train, targets[train])

    def members(self, k: int) -> Indices:
        """Return the members of a class, the surest first."""
        rows = np.flatnonzero(self.classes == k)
        return rows[np.argsort(-self.chances[rows, k], kind="stable")]

    def information(self, chance: Vector) -> Vector:
        """Return the bits that an answer gives, when "same" is true with this chance."""
        heard = self.error + chance * (1 - 2 * self.error)
        return (entr(heard) + entr(1 - heard) - entr(self.error) - entr(1 - self.error)) / np.log(2)

    def _count_support(self, own_votes: Matrix, known: Supervision) -> Matrix:
        support = np.where(self.placed[:, None], own_votes, self._block_sums(own_votes))
        given = np.concatenate([list(known.labels), *known.groups]).astype(np.intp)
        given = given[self.placed[given]]
        support[given, self.classes[given]] = np.inf
        # Members lean on each other, so further votes add little.
        return support.clip(-3, 2)

    def _block_sums(self, values: Matrix) -> Matrix:
        return (self._in_block.T @ values)[self.blocks]

    def _infer(self, train: Indices, targets: Matrix) -> tuple[Matrix, Vector]:
        by_position, remoteness = class_probabilities(self.points, train, targets[train])

        # A new class is likelier far from everything that has been learned from.
        distance = np.sqrt(remoteness)
        novelty = np.exp(np.minimum((distance - distance.mean()) / (distance.std() or 1), 3))
        odds = novelty / novelty.mean() / odds_of_found(np.bincount(self.classes[self.placed]))
        prior = np.column_stack([by_position, odds])
        prior = np.where(self.placed[:, None], prior, self._block_sums(prior))
        log_chances = np.log(prior + 1e-12)
        log_chances[:, :-1] += self.vote_weight * self.support
        chances = softmax(log_chances, axis=1)
        return chances[:, :-1], chances[:, -1]


def _training_rows(usable: np.ndarray, targets: Matrix, rng: np.random.Generator) -> Indices:
    """Return the usable rows or, if they are too many, about equally many of each class."""
    rows = np.flatnonzero(usable)
    if len(rows) <= _MAX_TRAINING_ITEMS:
        return rows
    labels = targets[rows].argmax(axis=1)
    rarity = 1 / np.bincount(labels)[labels]
    return rng.choice(rows, _MAX_TRAINING_ITEMS, replace=False, p=rarity / rarity.sum())
