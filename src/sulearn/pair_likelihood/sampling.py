"""Average the model over its posterior, by Langevin dynamics with momentum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment, minimize
from sklearn.linear_model import LogisticRegression

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.errors import FitError
from sulearn.pair_likelihood.likelihood import softmax
from sulearn.pair_likelihood.posterior import Draw, Posterior

_WARM_UP = 0.4  # of the steps
_STEPS_PER_DRAW = 10
_STEPS_PER_CULL = 60
_STEP_SIZE = 0.35
_PERSISTENCE = 0.9  # the share of its momentum that a chain keeps at each step
_MAX_FORCE = 10.0  # reached only far from the posterior's bulk, where a full step would overshoot
_MAX_TEMPERATURE = 3.0  # the mean squared momentum is near one when the steps are stable


@dataclass(frozen=True)
class Estimate:
    """A fitted model: ``weights @ features.T + bias`` gives the population's class scores."""

    weights: Matrix
    bias: Vector
    shares: Vector
    share_deviation: float  # the largest class's, over the posterior
    pair_shares: Vector
    habits: Vector
    pairing: Vector
    variances: Vector  # of the weights' prior


def sample_posterior(
    posterior: Posterior,
    position: Matrix,
    n_steps: int,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> list[Draw]:
    """Run the chains side by side, or raise FitError if the dynamics are unstable."""
    momentum, fits = np.zeros_like(position), np.zeros(len(position))
    draws, temperatures, recent = [], [], []
    n_warm_up = _WARM_UP * n_steps
    for step in range(1, n_steps + 1):
        is_drawn = step % _STEPS_PER_DRAW == 0
        is_judged = is_drawn and step < n_warm_up
        draw = posterior(position, with_value=is_judged)
        recent.append(draw.steadied)
        if is_drawn:
            report(step / n_steps)
            draw, recent = draw._replace(steadied=np.mean(recent, axis=0)), []
        if is_judged:
            fits = 0.75 * fits + draw.at.value
        elif is_drawn:
            draws.append(draw)
            temperatures.append(np.mean(momentum**2))
        momentum *= _PERSISTENCE
        momentum += (1 - _PERSISTENCE**2) ** 0.5 * rng.standard_normal(momentum.shape, np.float32)
        momentum += _STEP_SIZE * np.clip(draw.force, -_MAX_FORCE, _MAX_FORCE)
        position = position + _STEP_SIZE * momentum
        if is_judged and step % _STEPS_PER_CULL == 0:
            # A chain can miss faint classes for good, so the worst are replaced by the best.
            ranked = np.nan_to_num(fits, nan=-np.inf).argsort()
            worst, best = ranked[: len(ranked) // 3], ranked[::-1][: len(ranked) // 3]
            position[worst], momentum[worst], fits[worst] = (
                position[best],
                momentum[best],
                fits[best],
            )
    if not np.mean(temperatures) < _MAX_TEMPERATURE:
        raise FitError(
            "Sampling the pair likelihood was unstable. Try kernel='linear', or fewer columns."
        )
    return draws


def average(draws: list[Draw], features: Matrix, chosen: bool = False) -> Estimate:
    """Return one model whose probabilities on ``features`` are near the draws' mean ones."""

    def every(field: Callable[[Draw], Matrix]) -> Matrix:
        return np.concatenate([field(draw) for draw in draws])

    probabilities = every(lambda draw: draw.at.probabilities)
    probabilities *= np.exp(every(lambda draw: draw.at.shift))[:, :, None]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    # Classes fit equally well in any order, so put each draw's in the order of the others'.
    mean, each = probabilities[-1], np.arange(len(probabilities))[:, None]
    for _ in range(4):
        orders = [linear_sum_assignment(mean @ p.T, maximize=True)[1] for p in probabilities]
        mean = probabilities[each, orders].mean(axis=0)

    # Dividing by the sharpness keeps a few steep draws from outvoting the rest.
    votes = 1 / every(lambda draw: draw.sharpness)
    weights = np.tensordot(votes / votes.sum(), every(lambda draw: draw.steadied)[each, orders], 1)
    variances = every(lambda draw: draw.variances).mean(axis=0)
    if chosen:
        classes = every(lambda draw: draw.at.beliefs)[each, orders].mean(axis=0).argmax(axis=0)
        if len(np.unique(classes)) == len(weights):
            weights = _fit_to_classes(features, classes, variances)
    slope, bias = _match(weights @ features.T, mean)
    shares = every(lambda draw: draw.at.shares)[each, orders]
    habits = every(lambda draw: draw.habits)
    return Estimate(
        weights=slope * weights,
        bias=bias,
        shares=shares.mean(axis=0),
        share_deviation=float(shares[:, shares.mean(axis=0).argmax()].std()),
        pair_shares=every(lambda draw: draw.at.pair_shares)[each, orders].mean(axis=0),
        habits=np.r_[habits[each, orders].mean(axis=0), habits[:, -4:].mean(axis=0)],
        pairing=every(lambda draw: draw.at.pairing).mean(axis=0),
        variances=variances,
    )


def _fit_to_classes(features: Matrix, classes: Indices, variances: Vector) -> Matrix:
    """Return the weights that best give every row its likeliest class, under their prior.

    Chosen questions seek out the rows that the model gets wrong, so nearly all others are right.
    """
    scales = np.sqrt(variances)
    is_binary = classes.max() == 1
    fitted = LogisticRegression(C=1 if is_binary else 0.5, max_iter=1000).fit(
        features * scales, classes
    )
    return scales * (np.outer([-0.5, 0.5], fitted.coef_) if is_binary else fitted.coef_)


def _match(scores: Matrix, target: Matrix) -> tuple[float, Vector]:
    """Return the slope and bias with which ``scores`` come nearest the probabilities ``target``.

    Mean weights are bolder than mean probabilities, the more so the less the facts say.
    """
    unit = float(scores.std()) + 1e-9
    scores = scores.astype(np.float64) / unit

    def loss(parameters: Vector) -> tuple[float, Vector]:
        p = softmax(parameters[0] * scores + parameters[1:, None])
        slopes = np.r_[np.sum((p - target) * scores), (p - target).sum(axis=1)]
        return -float(np.sum(target * np.log(p))), slopes

    best = minimize(loss, np.r_[1.0, np.log(target.mean(axis=1))], jac=True, method="L-BFGS-B").x
    return best[0] / unit, best[1:]
