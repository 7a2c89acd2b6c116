"""The non-convex methods' losses, against their formulas and against finite differences."""

import numpy as np
import pytest
from baselines.planted import blobs, central_difference, draw, draw_answers
from scipy.special import expit

from sulearn.baselines.network import Network, adam
from sulearn.baselines.pair_losses.cips import ProductProblem
from sulearn.baselines.pair_losses.mcl import AnswerProblem
from sulearn.baselines.pair_losses.spherepair import SphereProblem
from sulearn.baselines.penalty_path import fit_along_path, penalise
from sulearn.baselines.risks.su_corrected import CorrectedProblem
from sulearn.errors import FitError

X, KNOWN, *_ = draw_answers(blobs, [20, 10], n_answers=40, wrong=0.2)
KNOWN = KNOWN.replace(groups=[[1, 2, 4]])
PAIRS = np.concatenate([KNOWN.links(), KNOWN.different])
SAME = np.arange(len(PAIRS)) < len(KNOWN.links())
SU = draw(blobs, n_pairs=10, n_unlabeled=10)
ALL = np.ones(30, dtype=bool)
PROBLEMS = {
    "cips": ProductProblem(X, KNOWN),
    "mcl": AnswerProblem(Network(3, 5, 4), X, KNOWN, (0.1, 0.2)),
    "spherepair": SphereProblem(Network(3, 5, 4), X, KNOWN),
    "su-corrected": CorrectedProblem(Network(3, 5, 1), SU.X, SU.known, 0.6),
}


def random_weights(name, seed=0):
    return np.random.default_rng(seed).normal(0, 0.5, len(PROBLEMS[name].penalised))


def outputs(weights, rows, n_outputs):
    lower, upper = Network(rows.shape[1], 5, n_outputs).layers(weights)
    return np.maximum(rows @ lower[:-1] + lower[-1], 0) @ upper[:-1] + upper[-1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", PROBLEMS)
def test_gradients_match_finite_differences(name, seed):
    problem, weights = PROBLEMS[name], random_weights(name, seed)
    objective = penalise(problem.objective(np.arange(30) % 7 > 0), 0.1 * problem.penalised)
    expected = [
        central_difference(lambda point: objective(point)[0], weights, axis)
        for axis in np.eye(len(weights))
    ]
    np.testing.assert_allclose(objective(weights)[1], expected, rtol=1e-4, atol=1e-6)


def test_cips_is_the_logistic_loss_of_the_scores_product():
    weights = random_weights("cips")
    products = (X @ weights[:-1] + weights[-1])[PAIRS].prod(axis=1)
    expected = np.log1p(np.exp(-np.where(SAME, products, -products))).mean()
    assert PROBLEMS["cips"].objective(ALL)(weights)[0] == pytest.approx(expected)


def test_mcl_sums_over_both_rows_classes():
    weights = random_weights("mcl")
    odds = np.exp(outputs(weights, X, 4))
    first, second = (odds / odds.sum(axis=1, keepdims=True))[PAIRS.T]
    said_same = np.einsum("ik,il,kl->i", first, second, np.where(np.eye(4), 0.9, 0.2))
    expected = -np.log(np.where(SAME, said_same, 1 - said_same)).mean()
    assert PROBLEMS["mcl"].objective(ALL)(weights)[0] == pytest.approx(expected, rel=1e-4)


def test_spherepair_is_the_loss_of_the_angles_plus_the_decoders_error():
    weights = random_weights("spherepair", seed=2)
    encoder, decoder = np.split(weights, [Network(3, 5, 4).size])
    encoder[-4:] -= outputs(encoder, X, 4).mean(axis=0)
    points = outputs(encoder, X, 4)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    angles = np.arccos(points[PAIRS].prod(axis=1).sum(axis=1))
    assert angles[~SAME].min() < np.pi / 2 < angles[~SAME].max()
    apart = (1 - np.cos(2 * np.minimum(angles, np.pi / 2))) / 2
    expected = -np.log(np.where(SAME, (1 + np.cos(angles)) / 2, apart) + 1e-6).mean()
    expected += 0.02 * np.square(outputs(decoder, points, 3) - X).mean()
    assert PROBLEMS["spherepair"].objective(ALL)(weights)[0] == pytest.approx(expected, rel=1e-4)


def test_the_corrected_risk_turns_a_negative_part_around():
    objective = PROBLEMS["su-corrected"].objective(ALL)
    theta, prior = 0.36 / 0.52, 0.6
    weights = adam(lambda w: objective(w)[1], random_weights("su-corrected"), 100) * 2
    chances = np.split(expit(outputs(weights, SU.X, 1)[:, 0]), [20])
    positive, negative = ([np.mean((p - target) ** 2) for p in chances] for target in (1, 0))
    parts = np.array(
        [
            prior * ((1 - prior) * positive[0] - (1 - theta) * positive[1]),
            (1 - prior) * (theta * negative[1] - prior * negative[0]),
        ]
    ) / (theta - prior)
    assert parts.min() < 0
    assert objective(weights)[0] == pytest.approx(np.abs(parts).sum(), rel=1e-4)
    slope = central_difference(lambda point: objective(point)[0], weights, weights)
    assert objective(weights)[1] @ weights == pytest.approx(slope, rel=1e-4)


def test_adam_finds_the_bottom_of_a_badly_scaled_bowl():
    curvatures = np.array([1e-3, 1, 1e3])
    found = adam(lambda w: curvatures * (w - 1), np.zeros(3, dtype=np.float32), 400)
    np.testing.assert_allclose(found, 1, atol=1e-3)


def test_adam_does_not_return_broken_weights():
    with pytest.raises(FitError, match="Scale the features"):
        adam(lambda w: np.full_like(w, np.nan), np.zeros(3), 2)


def test_the_path_takes_the_best_held_out_penalty_and_the_best_start():
    class Wells:
        """The weights stay where they start; the second of them records the penalty."""

        penalised = np.array([0.0, 1.0])
        starts = iter([3.0, 1.0, 2.0])

        def start(self, rows, rng):
            return np.array([next(self.starts), 0.0])

        def objective(self, rows):
            return lambda weights: (weights[0], np.zeros(2))

        def held_out_loss(self, weights, rows):
            return abs(weights[1] - 0.1)

    def minimise(objective, start):
        return np.array([start[0], objective(np.ones(2))[1][1]])

    fit = fit_along_path(Wells(), minimise, [1, 0.1, 0.01], np.arange(3), None)
    assert (fit.alpha, fit.weights[0]) == (0.1, 1.0)
