"""Carry an estimate from a sample of the facts over to many more.

With many facts the posterior is narrow, so its mode serves for its mean, at far less cost.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.special import logit

from sulearn.arrays import Matrix, Vector
from sulearn.errors import FitError
from sulearn.pair_likelihood.graph import Graph
from sulearn.pair_likelihood.habits import MOST_LOGIT, habit_units
from sulearn.pair_likelihood.likelihood import Evaluation, Likelihood
from sulearn.pair_likelihood.posterior import ROW_CURVATURE, contrasts
from sulearn.pair_likelihood.sampling import Estimate

_MAX_ITERATIONS = 1000
# In nats for each node: stop when an iteration gains less, which is far under the sampling error.
_TOLERANCE = 3e-7


def refine(estimate: Estimate, features: Matrix, graph: Graph, pairing: str) -> Estimate:
    """Climb from ``estimate`` to the posterior's mode, with its scales held fixed.

    ``features`` are those of the graph's rows. Raises FitError if L-BFGS does not converge.
    """
    n_classes, n_nodes = len(estimate.bias), graph.n_nodes
    likelihood, to_classes = Likelihood(graph, n_classes, 1, pairing), contrasts(n_classes)
    precision = np.append(1 / estimate.variances, 1e-3)  # the last weight is the bias
    design = features[:: 1 + len(features) // 5000].astype(np.float64)
    design = np.column_stack([design, np.ones(len(design))])
    curvature = ROW_CURVATURE / (n_classes - 1) * n_nodes / len(design) * design.T @ design
    factor = np.linalg.cholesky((curvature + np.diag(precision)) / n_nodes)
    units = habit_units(graph, n_classes) * np.sqrt(n_nodes) / 2

    def unpack(position: Vector) -> tuple[Matrix, Vector, Evaluation]:
        whitened, habits = np.split(position, [-len(units)])
        free = solve_triangular(factor.T, whitened.reshape(n_classes - 1, -1).T).T
        scores = to_classes @ (free[:, :-1].astype(np.float32) @ features.T + free[:, -1:])
        habits = np.clip(habits * units, -MOST_LOGIT, MOST_LOGIT)
        return free, habits, likelihood(scores.astype(np.float32)[None], habits[None], 2, True)

    def objective(position: Vector) -> tuple[float, Vector]:
        free, _, at = unpack(position)
        by_score = to_classes.T @ at.by_score[0]
        slope = precision * free - np.column_stack([by_score @ features, by_score.sum(axis=1)])
        slope = np.r_[
            solve_triangular(factor, slope.T, lower=True).T.ravel(), -at.by_habit[0] * units
        ]
        return (np.sum(precision * free**2) / 2 - at.value[0]) / n_nodes, slope / n_nodes

    # The rows hold the classes in other shares than the population does.
    member_share = np.clip(graph.members.mean(), 1e-3, 1 - 1e-3)
    pooled = member_share * estimate.pair_shares + (1 - member_share) * estimate.shares
    bias = estimate.bias + np.log(pooled / estimate.shares)
    free = 2 * to_classes.T @ np.column_stack([estimate.weights, bias])
    habits = np.r_[logit(member_share * estimate.pair_shares / pooled), estimate.habits[-4:]]
    options = {"maxiter": _MAX_ITERATIONS, "ftol": _TOLERANCE, "maxcor": 30}
    start = np.r_[(free @ factor).ravel(), habits / units]
    result = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    # On loops the value is approximate, so a line search can fail where the slope is all but flat.
    if not (result.success or result.jac @ result.jac < 100 * _TOLERANCE):
        raise FitError(f"Fitting all the pairs did not converge: {result.message}")

    free, habits, at = unpack(result.x)
    weights = to_classes @ free
    return replace(
        estimate,
        weights=weights[:, :-1],
        bias=weights[:, -1] + at.shift[0],
        shares=at.shares[0],
        pair_shares=at.pair_shares[0],
        habits=habits,
        pairing=at.pairing[0],
    )
