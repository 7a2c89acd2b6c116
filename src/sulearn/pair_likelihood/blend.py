"""Mix the learners into one model, with weights that the facts set."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.beliefs import ErrorRates, infer
from sulearn.pair_likelihood.facts import Facts, check_n_classes
from sulearn.pair_likelihood.learners import Learners, Line
from sulearn.pair_likelihood.likelihood import softmax
from sulearn.pair_likelihood.model import PairModel
from sulearn.pair_likelihood.ridge import predictable
from sulearn.pair_likelihood.task import Task

_FIRMNESS = 3.0  # the precision of the prior on each weight and bias
_WORTH_KEEPING = 0.001  # nats a node


@dataclass(frozen=True, eq=False)
class Blend:
    """A model, its learners' weights, and what it makes of the ``rows`` that they learned from."""

    model: PairModel
    weights: dict[str, float]
    rows: Indices
    chances: Matrix  # by the other rows alone
    beliefs: Matrix
    errors: ErrorRates

    def about(self, rows: Indices, probabilities: Matrix) -> tuple[Matrix, Matrix]:
        """Return any rows' chances and beliefs, given the model's ``probabilities`` for them."""
        chances, beliefs = probabilities.copy(), probabilities.copy()
        _, here, there = np.intersect1d(rows, self.rows, return_indices=True)
        chances[here], beliefs[here] = self.chances[there], self.beliefs[there]
        return chances, beliefs


def blend_learners(
    task: Task, facts: Facts, beliefs: Matrix, errors: ErrorRates, only: Collection[str] = ()
) -> Blend:
    """Fit the learners, or ``only`` some, to the nodes' beliefs, and weigh them."""
    check_n_classes(beliefs.shape[1], "The pairs show")
    task.report("Blending the learners", 0.75)
    learners = Learners(task.items, facts.rows, beliefs)
    suited = learners.suited_to(task)
    fits = {name: suited[name]() for name in only or suited}
    scores = np.array([fit.left_out.T for fit in fits.values()], np.float32)
    judged = predictable(beliefs)
    # A guess leans on each label itself, so a repeated slip would pass for classes that overlap.
    if (is_labelled := np.isin(np.arange(len(beliefs)), facts.labelled[:, 0]) & judged).any():
        doubted = infer(facts, softmax(scores.mean(axis=0)).T, errors, beliefs).beliefs
        beliefs = np.where(is_labelled[:, None], doubted, beliefs)
    # The first weights follow the guess. Each round of EM moves them towards the facts.
    for least_gain in (0, 0, _WORTH_KEEPING * judged.sum()):
        weights, bias = _weigh_fewest(scores[:, :, judged], beliefs[judged].T, least_gain)
        chances = softmax(np.tensordot(weights, scores, 1) + bias[:, None]).T
        chances[~judged] = beliefs[~judged]
        weighed, *_, errors = infer(facts, chances, errors, beliefs)
        beliefs = np.where(facts.degrees[:, None] > 0, weighed, beliefs)

    kept = {name: float(w) for name, w in zip(fits, weights, strict=True) if w > 0}
    slopes, experts = np.zeros((task.basis.n_additive, len(bias))), []
    for part, weight in ((fits[name].part(), weight) for name, weight in kept.items()):
        if isinstance(part, Line):
            slopes, bias = slopes + weight * part.weights, bias + weight * part.bias
        else:
            experts.append(replace(part, weight=weight * part.weight))
    coef, knots, bumps = task.basis.by_column(slopes[:, 1:] - slopes[:, :1])
    intercept, order = bias[1:] - bias[0] - learners.origin @ coef, np.arange(len(bias))
    model = PairModel(task.items.scaling, intercept, coef, knots, bumps, order, tuple(experts))
    return Blend(model, kept, facts.rows, chances, beliefs, errors)


def _weigh_fewest(scores: Matrix, targets: Matrix, gain: float) -> list[Vector]:
    """Drop each learner, the last first, for as long as the blend loses next to nothing."""
    loss, best = _weigh(scores, targets, used := np.ones(len(scores), bool))
    for place in range(len(scores) - 1, 0 if gain > 0 else len(scores), -1):
        fewer = used & (np.arange(len(scores)) != place)
        if (trial := _weigh(scores, targets, fewer))[0] < loss + gain:
            used, best = fewer, trial[1]
    return np.split(best, [len(scores)])


def _weigh(scores: Matrix, targets: Matrix, used: Vector) -> tuple[float, Vector]:
    """Return the least cross-entropy with ``targets``, and the weights and bias that reach it."""
    n, n_classes = scores.shape[:2]
    usual = np.r_[used / used.sum(), np.zeros(n_classes)]
    flat = (scores - scores.mean(axis=1, keepdims=True)).reshape(n, -1)
    curvature = np.r_[np.vecdot(flat, flat) / n_classes / 10, targets.sum(axis=1) / 3]
    units = (_FIRMNESS + curvature) ** -0.5

    def loss(position: Vector) -> tuple[float, Vector]:
        x = (position * units).astype(np.float32)
        p = softmax((x[:n] @ flat).reshape(targets.shape) + x[n:, None])
        missed, pull = p - targets, _FIRMNESS * (x - usual)
        value = pull @ (x - usual) / 2 - np.sum(targets * np.log(p), dtype=float)
        return value, units * (pull + np.r_[flat @ missed.ravel(), missed.sum(axis=1)])

    bounds = [(0, None if is_used else 0) for is_used in used] + [(None, None)] * n_classes
    found = minimize(loss, usual / units, jac=True, bounds=bounds, options={"ftol": 1e-5})
    return found.fun - _FIRMNESS * np.sum((found.x * units - usual) ** 2) / 2, found.x * units
