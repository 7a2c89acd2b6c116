"""Measure what the paper leaves open: how much each choice moves its numbers.

The figures in docs/reproduction.md come from here. None of them was used to pick a default.
"""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any
from unittest.mock import patch

import cvxopt
import numpy as np
from harness import DATASETS, PAPER_SETTING, draw_scored_task, draw_task
from scipy.optimize import minimize
from scipy.special import entr, expit
from threadpoolctl import threadpool_limits

from sulearn.arrays import Matrix, Vector
from sulearn.baselines import dimc, imsat, itml, kmeans, seraph, smic, two_means
from sulearn.baselines.task import Answer, Task
from sulearn.experiments.theory.convexity import printed_qp
from sulearn.su.priors import kernel_mean

TRIALS = range(3)
FLOOR = 0.538  # the least estimate that Algorithm 1's search can return


def last_iterate_of_the_unbounded_qp() -> None:
    """The authors' code gives both slack vectors a negative cost, and keeps cvxopt's last point."""
    print("The unbounded QP: cvxopt's status, and its last iterate's cosine with the members' mean")
    for dataset in DATASETS:
        task = draw_task(dataset)
        rows = np.column_stack([task.train, np.ones(len(task.train))])
        members, unlabeled = np.split(rows, [2 * task.n_pairs])
        quadratic, linear, constraints, bounds = printed_qp(members, unlabeled, FLOOR)
        linear[-len(unlabeled) :] *= -1
        p, q, g, h = map(cvxopt.matrix, (quadratic, linear, constraints, bounds))
        options = {"show_progress": False}
        solution = cvxopt.solvers.qp(cvxopt.sparse(p), q, cvxopt.sparse(g), h, options=options)
        weights, mean = np.ravel(solution["x"])[: rows.shape[1]], members.mean(axis=0)
        cosine = weights @ mean / np.linalg.norm(weights) / np.linalg.norm(mean)
        print(f"  {dataset:9} {solution['status']:8} {cosine:.4f}", flush=True)


def km2_and_the_solvers_residue() -> None:
    for residue in (kernel_mean.DISTANCE_AT_ONE, 0.0):
        with patch.object(kernel_mean, "DISTANCE_AT_ONE", residue):
            tasks = (draw_task(dataset, trial) for dataset in DATASETS for trial in TRIALS)
            priors = np.array([_km2(task) for task in tasks])
        at_floor, error = np.sum(priors < FLOOR + 1e-3), np.abs(priors - PAPER_SETTING.prior).mean()
        print(f"KM2, d(1) = {residue:g}: {at_floor}/{len(priors)} at the floor, error {error:.3f}")


def baselines_under_other_choices() -> None:
    variants: list[tuple[str, ModuleType, dict[str, Any]]] = [
        ("one start", kmeans, {"N_STARTS": 1}),
        ("bound at the pairs' 95th percentile", itml, {"distance_bound": _loose_bound}),
        ("10 steps", seraph, {"N_STEPS": 10}),
        ("chosen by LSMI alone", smic, {"select": lambda lsmi, splits: int(np.argmax(lsmi))}),
        ("20 steps", dimc, {"N_STEPS": 20}),
        ("L-BFGS on the full gradient", imsat, {"learn_weights": _lbfgs_imsat, "COLLAPSED": 0}),
    ]
    print(f"\n{'Clustering accuracy':46}", *(f"{name[:5]:>5}" for name in DATASETS), " mean")
    for label, module, changes in variants:
        name = module.__name__.rpartition(".")[2]
        _print_accuracies(f"{name}, default", module.run)
        with patch.multiple(two_means if module is kmeans else module, **changes):
            _print_accuracies(f"{name}, {label}", module.run)


def _km2(task: Task) -> float:
    members = np.concatenate([task.first, task.second])
    return kernel_mean.kernel_mean_prior(members, task.unlabeled, "km2")


def _print_accuracies(label: str, run: Callable[[Task], Answer]) -> None:
    def accuracy(dataset: str, trial: int) -> float:
        task, truth = draw_scored_task(dataset, trial)
        share = np.mean(run(task).labels == truth)
        return 100 * max(share, 1 - share)

    means = [np.mean(list(map(partial(accuracy, dataset), TRIALS))) for dataset in DATASETS]
    print(f"{label:46}", *(f"{mean:5.1f}" for mean in [*means, np.mean(means)]), flush=True)


def _loose_bound(members: Matrix) -> float:
    first, second = np.split(members, 2)
    return float(np.percentile(np.square(first - second).sum(axis=1), 95))


def _lbfgs_imsat(rows: Matrix, n_pairs: int, seed: int) -> Vector:
    """Minimise IMSAT's objective without holding the first member's prediction constant."""

    def objective(weights: Vector) -> tuple[float, Vector]:
        logits = rows @ weights
        p, partners = expit(logits), logits[n_pairs : 2 * n_pairs]
        firsts = p[:n_pairs]
        information = entr(p.mean()) + entr(1 - p.mean()) - np.mean(entr(p) + entr(1 - p))
        value = np.mean(np.logaddexp(0, partners) - firsts * partners) - information
        through_firsts = -(partners * firsts * (1 - firsts)) @ rows[:n_pairs] / n_pairs
        return value, imsat.gradient(weights, rows, n_pairs) + through_firsts

    start = imsat.INITIAL_SCALE * np.random.default_rng(seed).standard_normal(rows.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 500}).x


if __name__ == "__main__":
    with threadpool_limits(1):
        last_iterate_of_the_unbounded_qp()
        km2_and_the_solvers_residue()
        baselines_under_other_choices()
