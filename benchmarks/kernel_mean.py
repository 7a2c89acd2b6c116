"""KM1 and KM2 against Algorithm 1 on cvxopt with a sparse constraint matrix, at 1,500 points.

KM2's threshold needs d(1), which is exactly zero. We use a constant, and cvxopt returns a residue
that varies with the draw, so agreement is given for the reference with either value.

It also times a whole Table 4 trial, with every method and its model selection, on the same draw.
"""

import argparse
from contextlib import suppress
from functools import partial

import numpy as np
import yaml
from harness import DATASETS, Drawn, draw_task, geometric_mean, timed
from reference_km import ReferenceEstimator

from sulearn import registry
from sulearn.app.commands.reproduce import workflow_home
from sulearn.arrays import Matrix
from sulearn.errors import FitError
from sulearn.su.priors.kernel_mean import DISTANCE_AT_ONE, kernel_mean_prior

METHODS = ("km1", "km2")
TOLERANCE = 0.02


def reference_km2(members: Matrix, unlabeled: Matrix) -> ReferenceEstimator:
    """Make one KM2 estimate, and return the estimator, which remembers its solves."""
    reference = ReferenceEstimator(members, unlabeled)
    reference.prior("km2", DISTANCE_AT_ONE)
    return reference


def table4_trial(task: Drawn) -> None:
    config = yaml.safe_load((workflow_home() / "config/experiments.yaml").read_bytes())
    prior = kernel_mean_prior(task.members, task.rows[2], "km2")
    for name in config["experiments"]["table4"]["methods"]:
        method = registry.METHODS[name]
        model = method.build(prior=prior) if method.needs_prior else method.build()
        known = task.known.replace(same=None) if method.ignores_pairs else task.known
        with suppress(FitError):  # a collapse has taken its time too
            model.fit(task.X, known).predict(task.test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1, help="draws of each data set")
    draws = parser.parse_args().draws

    print("Estimates are ours, then cvxopt's with the constant d(1), then with its own.")
    print("data set   KM2 s  cvxopt s  KM1                KM2")
    speed_ups, estimates, costs = [], [], []
    table4_trial(draw_task("phoneme"))  # loads and compiles
    for dataset in DATASETS:
        for trial in range(draws):
            task = draw_task(dataset, trial)
            rows = task.members, task.rows[2]
            seconds, _ = timed(partial(kernel_mean_prior, *rows, "km2"))
            reference_seconds, reference = timed(partial(reference_km2, *rows))
            at_one = DISTANCE_AT_ONE, reference.distance(1)
            row = [
                [kernel_mean_prior(*rows, method), *(reference.prior(method, d) for d in at_one)]
                for method in METHODS
            ]
            speed_ups.append(reference_seconds / seconds)
            estimates.append(row)
            costs.append([timed(partial(table4_trial, task))[0], reference_seconds])
            cells = "  ".join(" ".join(f"{prior:.3f}" for prior in priors) for priors in row)
            print(f"{dataset:9} {seconds:6.2f} {reference_seconds:9.1f}  {cells}", flush=True)

    print(f"\nKM2's speed-up, geometric mean: {geometric_mean(speed_ups):.0f}")
    print(
        "A Table 4 trial takes {:.1f} s on average, and cvxopt's KM2 {:.1f} s".format(
            *np.mean(costs, axis=0)
        )
    )
    for method, priors in zip(METHODS, np.swapaxes(estimates, 0, 1), strict=True):
        constant, own = (np.abs(priors[:, 1:] - priors[:, :1]) <= TOLERANCE).sum(axis=0)
        print(
            f"{method} within {TOLERANCE} of cvxopt: {constant}/{len(priors)} draws "
            f"with the same d(1), {own}/{len(priors)} with its own"
        )


if __name__ == "__main__":
    main()
