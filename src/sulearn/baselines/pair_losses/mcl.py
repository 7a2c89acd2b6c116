"""The meta classification likelihood (Hsu et al., 2019), with Class2Simi's error rates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.baselines.checks import require
from sulearn.baselines.clusterer import SoftClusterer
from sulearn.baselines.held_out import among, quick_clusters
from sulearn.baselines.metric_learning.kernel_cca import KernelSpace
from sulearn.baselines.network import Network, Objective, Projection, adam
from sulearn.baselines.pair_losses.answered_pairs import AnsweredPairs
from sulearn.baselines.penalty_path import Mask, Problem, train_network
from sulearn.supervision import Supervision

_LEAST_LIKELIHOOD = 1e-6
_RANDOM_PAIRS = 4  # for each similar pair, where no answer is "different"
# The first lesson, on kernel CCA's clusters.
_START_GAMMA, _START_ALPHA, _START_STEPS = 1.0, 0.01, 30


@dataclass(eq=False, repr=False, kw_only=True)
class MCL(SoftClusterer):
    """A small network with class probabilities p, fitted so that p(x)·p(x') predicts the answers.

    With error rates, that chance of a shared class first passes through them, as in Class2Simi
    (Wu et al., 2021). Given similar pairs alone, it takes random pairs for noisy "different"
    answers, and ``error_rates`` gives way to the rates that this implies.

    Parameters
    ----------
    n_classes : int, default=2
    error_rates : sequence of (float, float)
        The candidates for the chances that a pair of one class is called different, and that a
        pair of two is called the same. ``[(0, 0)]`` gives plain MCL.
    alphas : sequence of float
        The weight decays to choose from.
    n_components : int or None, default=None
        The network sees only this many principal components, which suits pixels.
    n_hidden : int, default=64
    n_steps : int, default=50
        The Adam steps for each weight decay.
    n_folds : int, default=3
        Each fold also gives a start.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    error_rates_ : (float, float)
    alpha_ : float
    """

    takes = frozenset({"same", "different", "groups"})
    error_rates: Sequence[tuple[float, float]] = ((0.0, 0.0), (0.2, 0.2))
    alphas: Sequence[float] = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
    n_components: int | None = None
    n_hidden: int = 64
    n_steps: int = 50
    n_folds: int = 3

    def _cluster(self, X: Matrix, known: Supervision, seed: int) -> Indices:
        require(self, known, "same")
        candidates = _check_error_rates(self.error_rates)
        rng = np.random.default_rng(seed)
        folds = known.folds(self.n_folds, rng)
        if not len(known.different):
            known = known.replace(different=random_pairs(known, folds, rng))
            # Of the pairs within a class, the share that are random ones, if classes are equal.
            missed = _RANDOM_PAIRS / (_RANDOM_PAIRS + self.n_classes)
            candidates = [(0.0, 0.0), (missed, 0.0)]
        self.projection_ = Projection(X, self.n_components)
        X, inputs = self.projection_(X), X
        self.network_ = Network(X.shape[1], self.n_hidden, self.n_classes)
        # From random weights, three classes or more tend to end with some merged.
        space = (
            KernelSpace(X, _START_GAMMA, self.n_classes - 1, seed) if self.n_classes > 2 else None
        )
        fits = {}
        for rates in candidates:
            problem = AnswerProblem(self.network_, X, known, rates, space)
            fits[rates] = train_network(problem, self.alphas, self.n_steps, folds, rng)
        self.error_rates_ = min(fits, key=lambda rates: fits[rates].held_out_loss)
        self.weights_, self.alpha_, _ = fits[self.error_rates_]
        return self._scores(inputs).argmax(axis=1)

    def _scores(self, X: Matrix) -> Matrix:
        return self.network_.outputs(self.weights_, self.projection_(X))


def random_pairs(known: Supervision, folds: Indices, rng: np.random.Generator) -> Indices:
    """Draw pairs of the sample's rows, each within one fold so that none is lost to the split."""
    first = rng.choice(known.sample, _RANDOM_PAIRS * len(known.links()))
    second = first.copy()
    for fold in np.unique(folds[first]):
        within = folds[first] == fold
        second[within] = rng.choice(known.sample[folds[known.sample] == fold], within.sum())
    return np.column_stack([first, second])[first != second]


def cross_entropy(
    agreement: Vector, same: np.ndarray, error_rates: tuple[float, float]
) -> tuple[Vector, Vector]:
    """Return each answer's negative log likelihood, and its slope by the chance of one class."""
    missed, invented = error_rates
    trust = 1 - missed - invented
    said_same = invented + trust * agreement
    likelihood = np.where(same, said_same, 1 - said_same) + _LEAST_LIKELIHOOD
    return -np.log(likelihood), trust / np.where(same, -likelihood, likelihood)


class AnswerProblem(Problem):
    """The answers' cross-entropy.

    With a ``space``, a start is first taught the clusters that kernel CCA finds in it.
    """

    def __init__(
        self,
        network: Network,
        X: Matrix,
        known: Supervision,
        error_rates: tuple[float, float],
        space: KernelSpace | None = None,
    ) -> None:
        self._network, self._X, self._known = network, X.astype(np.float32), known
        self._pair_loss = partial(cross_entropy, error_rates=error_rates)
        self._space = space
        self.penalised = network.penalised

    def start(self, rows: Mask, rng: np.random.Generator) -> Vector:
        weights, n_classes = self._network.start(rng), self._network.n_outputs
        if self._space is None:
            return weights
        (directions,) = self._space.directions(among(self._known, rows), [_START_ALPHA])
        clusters = quick_clusters(
            self._space.features @ directions, n_classes, int(rng.integers(2**31))
        )
        targets = np.eye(n_classes, dtype=np.float32)[clusters]

        def lesson(weights: Vector) -> Vector:
            """Return the gradient of the penalised cross-entropy with the clusters."""
            outputs, backward = self._network.forward(weights, self._X)
            gradient, _ = backward((softmax(outputs, axis=1) - targets) / len(targets))
            return gradient + _START_ALPHA * self.penalised * weights

        return adam(lesson, weights, _START_STEPS)

    def objective(self, rows: Mask) -> Objective:
        pairs = AnsweredPairs(self._known, rows)
        X = self._X[pairs.items]

        def loss(weights: Vector) -> tuple[float, Vector]:
            outputs, backward = self._network.forward(weights, X)
            chances = softmax(outputs, axis=1)
            value, by_chances = pairs.mean_loss(chances, self._pair_loss)
            by_chances -= np.einsum("ij,ij->i", chances, by_chances)[:, None]
            return value, backward(chances * by_chances)[0]

        return loss


def _check_error_rates(candidates: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    rates = np.atleast_2d(np.asarray(candidates, dtype=float))
    if rates.shape[1:] != (2,) or not (rates.min() >= 0 and rates.sum(axis=1).max() < 1):
        raise ValueError(
            "error_rates must hold pairs of chances that sum to less than 1, such as "
            f"[(0, 0), (0.1, 0.2)], not {candidates!r}."
        )
    return [(missed, invented) for missed, invented in rates.tolist()]
