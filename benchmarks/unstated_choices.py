"""Measure what the paper leaves open: how much each choice moves its numbers.

The figures in docs/reproduction.md come from here. None of them was used to pick a default.
"""

import argparse
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any
from unittest.mock import patch

import cvxopt
import numpy as np
from harness import DATASETS, PAPER_SETTING, Drawn, draw_task
from reference_km import ReferenceEstimator
from scipy.linalg import orth
from scipy.optimize import minimize
from scipy.special import entr, expit
from threadpoolctl import threadpool_limits

from sulearn.arrays import Indices, Labels, Matrix, Vector
from sulearn.baselines import lloyd
from sulearn.baselines.clustering import dimc
from sulearn.baselines.information import imsat, smic
from sulearn.baselines.metric_learning import itml, seraph
from sulearn.errors import FitError
from sulearn.experiments.settings import Setting
from sulearn.experiments.theory.convexity import printed_qp
from sulearn.registry import METHODS
from sulearn.su.priors import kernel_mean
from sulearn.supervision import Supervision

TRIALS = range(3)
FLOOR = 0.538  # the least estimate that Algorithm 1's search can return
LIBSVM_TRAINING_ROWS = {"adult": 32_561, "ijcnn1": 49_990}


def last_iterate_of_the_unbounded_qp() -> None:
    """The authors' code gives both slack vectors a negative cost, and keeps cvxopt's last point."""
    print("The unbounded QP: cvxopt's status, and its last iterate's cosine with the members' mean")
    for dataset in DATASETS:
        task = draw_task(dataset)
        rows = np.column_stack([task.X, np.ones(len(task.X))])
        members, unlabeled = np.split(rows, [task.known.same.size])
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
    small = Setting(prior=0.7, n_pairs=100, n_unlabeled=100)
    tasks = (draw_task(dataset, setting=small) for dataset in DATASETS)
    residues = [ReferenceEstimator(task.members, task.rows[2]).distance(1) for task in tasks]
    print(f"cvxopt's d(1) on 300 points: {min(residues):.1e} to {max(residues):.1e}")


def baselines_under_other_choices() -> None:
    variants: list[tuple[str, str, ModuleType, dict[str, Any]]] = [
        ("kmeans", "one start", lloyd, {"N_STARTS": 1}),
        ("itml", "bound at the pairs' 95th percentile", itml, {"distance_bounds": _loose_bounds}),
        ("seraph", "10 steps", seraph, {"N_STEPS": 10}),
        ("3smic", "chosen by LSMI alone", smic, {"select": lambda lsmi, _: int(np.argmax(lsmi))}),
        ("dimc", "20 steps", dimc, {"N_STEPS": 20}),
        ("imsat", "L-BFGS, full gradient", imsat, {"learn_weights": _lbfgs_imsat, "COLLAPSED": 0}),
    ]
    print(f"\n{'Clustering accuracy':46}", *(f"{name[:5]:>5}" for name in DATASETS), " mean")
    for name, label, module, changes in variants:
        _print_accuracies(f"{name}, default", partial(_predict, name))
        with patch.multiple(module, **changes):
            _print_accuracies(f"{name}, {label}", partial(_predict, name))
    _print_accuracies("dimc, orthonormal features", _orthonormal_dimc)


def kmeans_on_other_rows() -> None:
    print("\nk-means over 20 draws: on the unlabeled rows, and on the pair members too")
    for dataset, n_training in LIBSVM_TRAINING_ROWS.items():
        for label, first_rows in (("all rows", None), ("LIBSVM's training part", n_training)):
            tasks = [draw_task(dataset, trial, first_rows=first_rows) for trial in range(20)]
            pooled = [task._replace(known=Supervision(len(task.X))) for task in tasks]
            means = (
                np.mean([_accuracy(_predict("kmeans", task), task) for task in draws])
                for draws in (tasks, pooled)
            )
            print(f"  {dataset:7} from {label:23}", *(f"{mean:5.1f}" for mean in means))


def _km2(task: Drawn) -> float:
    return kernel_mean.kernel_mean_prior(task.members, task.rows[2], "km2")


def _predict(name: str, task: Drawn) -> Labels:
    method = METHODS[name]
    rows = np.concatenate([task.X, task.test]) if method.transductive else task.X
    known = task.known.replace(n_items=len(rows))
    known = known.replace(same=None) if method.ignores_pairs else known
    return method.build(random_state=task.seed).fit(rows, known).predict(task.test)


def _accuracy(predicted: Labels, task: Drawn) -> float:
    share = float(np.mean(predicted == task.truth))
    return 100 * max(share, 1 - share)


def _print_accuracies(label: str, predict: Callable[[Drawn], Labels]) -> None:
    means = []
    for dataset in DATASETS:
        tasks = (draw_task(dataset, trial) for trial in TRIALS)
        means.append(np.mean([_accuracy(predict(task), task) for task in tasks]))
    print(f"{label:46}", *(f"{mean:5.1f}" for mean in [*means, np.mean(means)]), flush=True)


def _orthonormal_dimc(task: Drawn) -> Labels:
    X, test = np.split(orth(np.concatenate([task.X, task.test])), [len(task.X)])
    try:
        return _predict("dimc", task._replace(X=X, test=test))
    except FitError:  # M is zero, which puts every unpaired row in one cluster
        return np.ones_like(task.truth)


def _loose_bounds(members: Matrix) -> Vector:
    first, second = np.split(members, 2)
    return np.percentile(np.square(first - second).sum(axis=1), [95, 95])


def _lbfgs_imsat(rows: Matrix, pairs: Indices, seed: int) -> Vector:
    """Minimise IMSAT's objective without holding the first member's prediction constant."""

    def objective(weights: Vector) -> tuple[float, Vector]:
        logits = rows @ weights
        p, partners = expit(logits), logits[pairs[:, 1]]
        firsts = p[pairs[:, 0]]
        information = entr(p.mean()) + entr(1 - p.mean()) - np.mean(entr(p) + entr(1 - p))
        value = np.mean(np.logaddexp(0, partners) - firsts * partners) - information
        through_firsts = -(partners * firsts * (1 - firsts)) @ rows[pairs[:, 0]] / len(pairs)
        return value, imsat.gradient(weights, rows, pairs) + through_firsts

    start = imsat.INITIAL_SCALE * np.random.default_rng(seed).standard_normal(rows.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 500}).x


STUDIES = {
    "qp": last_iterate_of_the_unbounded_qp,
    "km2": km2_and_the_solvers_residue,
    "baselines": baselines_under_other_choices,
    "kmeans": kmeans_on_other_rows,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
    with threadpool_limits(1):
        for study in parser.parse_args().only:
            STUDIES[study]()
