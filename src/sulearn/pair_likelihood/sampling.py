"""Average the model over its posterior, by Langevin dynamics with momentum."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError
from sulearn.pair_likelihood.nuisance import STRAY
from sulearn.pair_likelihood.posterior import Posterior

_WARM_UP = 0.4  # of the steps
_STEPS_PER_DRAW = 10
_STEPS_PER_CULL = 60
_STEP_SIZE = 0.35
_PERSISTENCE = 0.9  # the share of its momentum that a chain keeps at each step
_MAX_FORCE = 10.0  # reached only far from the posterior's bulk, where a full step would overshoot
_MAX_TEMPERATURE = 3.0  # the mean squared momentum is near one when the steps are stable


class Estimate(NamedTuple):
    """The posterior's means, or else one draw, with a first axis for the chains."""

    weights: Matrix  # (n_classes, n_features)
    probabilities: Matrix  # (n_classes, n_rows), in the population
    shares: Vector
    pair_shares: Vector
    noise: Vector  # the last four of the nuisances' logits
    pairing: Vector
    bias: Vector  # in the population
    share_deviation: float = 0.0  # the largest class's, over the posterior


def sample_posterior(
    posterior: Posterior,
    position: Matrix,
    n_steps: int,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Estimate:
    """Run the chains side by side, or raise FitError if even short steps are unstable."""
    momentum, fits, step_size = np.zeros_like(position), np.zeros(len(position)), _STEP_SIZE
    draws, temperatures, votes = [], [], []
    recent: deque[Matrix] = deque(maxlen=_STEPS_PER_DRAW)
    n_warm_up = _WARM_UP * n_steps
    for step in range(1, n_steps + 1):
        is_drawn = step % _STEPS_PER_DRAW == 0
        draw = posterior(position, with_value=is_drawn and step < n_warm_up)
        recent.append(draw.weights)
        if is_drawn:
            report(step / n_steps)
            at, temperature = draw.at, np.mean(momentum**2)
            step_size *= 0.7 if temperature > _MAX_TEMPERATURE / 2 else 1
        if is_drawn and step < n_warm_up:
            fits = 0.75 * fits + at.value
        elif is_drawn:
            shift = at.shares / at.probabilities.mean(axis=2)
            p = at.probabilities * shift.astype(np.float32)[:, :, None]
            p /= p.sum(axis=1, keepdims=True)
            weights = posterior.contrasts @ np.mean(recent, axis=0)
            draws.append(
                (
                    weights,
                    p,
                    at.shares,
                    at.pair_shares,
                    draw.logits[:, STRAY:],
                    at.pairing,
                    draw.bias + np.log(shift),
                )
            )
            # Dividing by the sharpness keeps a few steep draws from outvoting the rest.
            votes.append(1 / draw.sharpness)
            temperatures.append(temperature)
        momentum *= _PERSISTENCE
        momentum += (1 - _PERSISTENCE**2) ** 0.5 * rng.standard_normal(momentum.shape, np.float32)
        momentum += step_size * np.clip(draw.force, -_MAX_FORCE, _MAX_FORCE)
        position = position + step_size * momentum
        if step < n_warm_up and step % _STEPS_PER_CULL == 0:
            # A chain can miss faint classes for good, so the worst are replaced by the best.
            ranked = np.nan_to_num(fits, nan=-np.inf).argsort()
            worst, best = ranked[: len(ranked) // 3], ranked[::-1][: len(ranked) // 3]
            for state in (position, momentum, fits):
                state[worst] = state[best]
    if not np.mean(temperatures) < _MAX_TEMPERATURE:
        raise FitError(
            "Sampling the pair likelihood was unstable. Try kernel='linear', or fewer columns."
        )
    return _average([np.concatenate(field) for field in zip(*draws, strict=True)], np.hstack(votes))


def _average(draws: list[Matrix], votes: Vector) -> Estimate:
    weights, probabilities, shares = draws[:3]
    if shares.shape[1] == 2:  # they fit equally well in either order, so align the draws
        leanings = probabilities[:, 1] - probabilities[:, 0]
        signs = np.where(leanings @ leanings[-1] < 0, -1, 1)
        for _ in range(3):
            signs = np.where(leanings @ (signs @ leanings) < 0, -1, 1)
        for field in draws[:4]:
            field[signs < 0] = field[signs < 0, ::-1]
    means = Estimate(*(field.mean(axis=0) for field in draws))
    return means._replace(
        weights=np.tensordot((votes / votes.sum()).astype(np.float32), weights, 1),
        share_deviation=float(shares[:, means.shares.argmax()].std()),
    )
