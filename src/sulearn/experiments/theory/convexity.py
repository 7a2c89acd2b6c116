"""Check Theorem 3, and the double hinge's QP as the appendix prints it."""

from collections.abc import Iterator

import cvxopt
import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError
from sulearn.experiments.theory.gaussians import draw_su, pair_share
from sulearn.experiments.theory.theorems import PRIOR, Measurement
from sulearn.risk import Loss, su_risk
from sulearn.su.losses import LOSSES, double_hinge
from sulearn.su.solvers.minimise import minimise_risk

ALPHA = 0.1
N_ROWS = 50


def convexity(repeats: int, rng: np.random.Generator) -> Iterator[Measurement]:
    """Theorem 3: how far the SU risk rises above the middle of random chords, at most."""
    features = _with_ones(*draw_su(PRIOR, N_ROWS, N_ROWS, rng))
    for name, loss in LOSSES.items():
        rises = []
        for one, other in 3 * rng.normal(size=(repeats, 2, features.shape[-1])):
            start, middle, end = (_risk(features, w, loss) for w in (one, (one + other) / 2, other))
            rises.append(middle - (start + end) / 2)
        yield Measurement("convexity", name, 0, max(rises), expected=0.0)


def unbounded_qp(repeats: int, rng: np.random.Generator) -> Iterator[Measurement]:
    """Solve the printed QP with a cap on its slacks. A bounded problem would stop feeling it."""
    draw = draw_su(PRIOR, N_ROWS, N_ROWS, rng)
    features = _with_ones(*draw)
    weights = minimise_risk(*draw, PRIOR, "double_hinge", ALPHA)
    minimum = _risk(features, weights, double_hinge) + ALPHA / 2 * float(weights @ weights)
    for cap in (1e1, 1e2, 1e3, 1e4, 1e5):
        optimum = _solve_with_cap(np.concatenate(features[:2]), features[2], cap)
        yield Measurement("unbounded_qp", "as printed", cap, optimum, expected=minimum)


def printed_qp(
    members: Matrix, unlabeled: Matrix, prior: float
) -> tuple[Matrix, Vector, Matrix, Vector]:
    """Return P, q, G, h of min x'Px/2 + q'x subject to Gx ≤ h, for x = (w, ξ, η).

    Appendix E.2 has slacks ξ ≥ l(z, +1) and η ≥ l(z, -1), and gives ξ a negative cost.
    """
    n, d = unlabeled.shape
    slack_costs = np.repeat([prior - 1, prior], n) / n
    linear = np.append(-pair_share(prior) * members.mean(axis=0), slack_costs) / (2 * prior - 1)
    rows, bounds = [], []
    for label, offset in ((1, 0), (-1, n)):
        for slope, intercept in ((0, 0.0), (-0.5, 0.5), (-1, 0.0)):  # the loss, piece by piece
            rows.append(np.hstack([slope * label * unlabeled, -np.eye(n, 2 * n, k=offset)]))
            bounds.append(np.full(n, -intercept))
    quadratic = np.diag(np.repeat([ALPHA, 0.0], [d, 2 * n]))
    return quadratic, linear, np.vstack(rows), np.concatenate(bounds)


def _solve_with_cap(members: Matrix, unlabeled: Matrix, cap: float) -> float:
    n, d = unlabeled.shape
    quadratic, linear, rows, bounds = printed_qp(members, unlabeled, PRIOR)
    rows = np.vstack([rows, np.eye(2 * n, d + 2 * n, k=d)])
    problem = map(cvxopt.matrix, (quadratic, linear, rows, np.append(bounds, np.full(2 * n, cap))))
    solution = cvxopt.solvers.qp(*problem, options={"show_progress": False})
    if solution["status"] != "optimal":
        raise FitError(f"cvxopt did not solve the capped QP: its status is {solution['status']}.")
    return float(solution["primal objective"])


def _risk(features: Matrix, weights: Vector, loss: Loss) -> float:
    first, second, unlabeled = features @ weights
    return su_risk(first, second, unlabeled, PRIOR, loss)


def _with_ones(*tables: Matrix) -> Matrix:
    return np.stack([np.column_stack([table, np.ones(len(table))]) for table in tables])
