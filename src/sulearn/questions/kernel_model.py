"""A light classifier of the items' columns: kernel ridge regression, with calibrated scores."""

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.distances import squared_distances

# Each kernel's rate of decay in the squared distance, whose mean is 2, and its ridge.
_KERNELS = ((0.1, 0.1), (0.5, 0.1), (2.0, 0.03))
_SHARPNESSES = np.geomspace(2, 16, 7)
# The weight of a normal prior on the log of the sharpness, which matters while answers are few.
_SHARPNESS_PRIOR = 2.0 * np.log(_SHARPNESSES / np.median(_SHARPNESSES)) ** 2
_SURPRISE = 0.02  # the share of items whose class their columns do not show
_CHUNK_ROWS = 4096


def class_probabilities(points: Matrix, train: Indices, targets: Matrix) -> tuple[Matrix, Vector]:
    """Return each point's chance of each class, and its squared distance from the training set.

    A training point is judged by the others alone, so that its columns can speak against its
    answers. The kernel and the scores' sharpness are those that predict such points best.
    """
    points = points * _relevance(points, train, targets)
    distances = squared_distances(points[train], points[train]).astype(np.float64)
    fits = [_fit(np.exp(-decay * distances), ridge, targets) for decay, ridge in _KERNELS]
    losses = np.array([_losses(left_out, targets) for _, left_out in fits])
    kernel, sharpness = np.unravel_index(losses.argmin(), losses.shape)
    weights, left_out = fits[kernel]

    scores, remoteness = np.empty((len(points), targets.shape[1])), np.empty(len(points))
    for start in range(0, len(points), _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        to_train = squared_distances(points[chunk], points[train])
        remoteness[chunk] = to_train.min(axis=1)
        scores[chunk] = np.exp(-_KERNELS[kernel][0] * to_train) @ weights[1:] + weights[0]
    scores[train] = left_out
    np.fill_diagonal(distances, remoteness.max())
    remoteness[train] = distances.min(axis=1)
    chances = softmax(_SHARPNESSES[sharpness] * scores, axis=1)
    return (1 - _SURPRISE) * chances + _SURPRISE / targets.shape[1], remoteness


def _relevance(points: Matrix, train: Indices, targets: Matrix) -> Vector:
    """Return scales that favour the coordinates on which classes differ, keeping the variance."""
    n_rows, n_classes = targets.shape
    centered = points[train] - points[train].mean(axis=0)
    between = (np.square(targets.T @ centered).T / (targets.sum(axis=0) + 1e-9)).sum(axis=1)
    explained = between / (np.square(centered).sum(axis=0) + 1e-9)
    by_chance = (n_classes - 1) / n_rows
    weights = np.maximum(explained, by_chance) + 1e-3
    variances = points.var(axis=0)
    return np.sqrt(weights * variances.sum() / (weights @ variances)).astype(np.float32)


def _fit(kernel: Matrix, ridge: float, targets: Matrix) -> tuple[Matrix, Matrix]:
    """Return the intercept stacked on the points' weights, and the leave-one-out scores."""
    inverse = np.linalg.inv(kernel + 1 + ridge * np.eye(len(kernel)))
    weights = inverse @ targets
    left_out = targets - weights / inverse.diagonal()[:, None]
    return np.vstack([weights.sum(axis=0), weights]).astype(np.float32), left_out


def _losses(left_out: Matrix, targets: Matrix) -> Vector:
    """Return the loss at each sharpness, leaving out any class's only member."""
    counted = targets * (targets.sum(axis=0) - targets >= 0.5)
    chances = softmax(_SHARPNESSES[:, None, None] * left_out, axis=2)
    chances = (1 - _SURPRISE) * chances + _SURPRISE / targets.shape[1]
    return _SHARPNESS_PRIOR - (counted * np.log(chances)).sum(axis=(1, 2))
