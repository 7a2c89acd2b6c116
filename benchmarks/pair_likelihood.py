"""Pair likelihood on the twelve sets: its fitting time, and whether its safeguards work.

Times are against ``supervised-rbf`` with its cross-validation, on the same 1,500 rows. The other
columns count draws: honest pairs in which signal was found, honest pairs of which any were set
aside or refused, false alarms on re-matched pairs, and nearest-neighbour pairs that were refused.
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
from harness import DATASETS, draw_task, timed
from scipy.spatial.distance import cdist

from sulearn import PairLikelihoodClassifier, stack_su
from sulearn.baselines import supervised_rbf
from sulearn.baselines.task import Task
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.classifier import NoSignalWarning

HEADINGS = ("ours, s", "rbf, s", "signal", "set aside", "false alarm", "refused")


def fit(task: Task) -> PairLikelihoodClassifier | None:
    """Return None if the pairs are refused."""
    X, y = stack_su((task.first, task.second), task.unlabeled)
    try:
        with warnings.catch_warnings(action="ignore", category=NoSignalWarning):
            return PairLikelihoodClassifier(random_state=0).fit(X, y)
    except UnusableDataError:
        return None


def scaled(task: Task) -> Task:
    scale = FeatureScaling.fit(task.train).transform
    tables = ("first", "second", "unlabeled", "test")
    return replace(task, **{name: scale(getattr(task, name)) for name in tables})


def rematched(task: Task) -> Task:
    return replace(task, second=np.random.default_rng(task.seed).permutation(task.second))


def nearest_neighbours(task: Task) -> Task:
    """Pair each first member with its nearest training row, by distance between z-scores."""
    rows = task.train / np.maximum(task.train.std(axis=0), 1e-12)
    distances = cdist(rows[: task.n_pairs], rows, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return replace(task, second=task.train[distances.argmin(axis=1)])


def measure(task: Task) -> list[float]:
    seconds, honest = timed(lambda: fit(task))
    rival_seconds, _ = timed(lambda: supervised_rbf.run(scaled(task)))
    random = fit(rematched(task))
    return [
        seconds,
        rival_seconds,
        honest is not None and honest.has_signal_,
        honest is None or honest.n_look_alikes_ > 0,
        random is not None and random.has_signal_,
        fit(nearest_neighbours(task)) is None,
    ]


def show(name: str, draws: np.ndarray) -> None:
    times = [f"{seconds:.2f}" for seconds in draws[:, :2].mean(axis=0)]
    counts = [f"{count:.0f}/{len(draws)}" for count in draws[:, 2:].sum(axis=0)]
    print(f"{name:10}", *(f"{cell:>11}" for cell in times + counts), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    trials = range(parser.parse_args().trials)
    print(f"{'':10}", *(f"{heading:>11}" for heading in HEADINGS))
    results = []
    for dataset in DATASETS:
        results.append(np.array([measure(draw_task(dataset, t, z_score=False)) for t in trials]))
        show(dataset, results[-1])
    everything = np.concatenate(results)
    show("all", everything)
    print(f"Time, ours over supervised-rbf: {everything[:, 0].sum() / everything[:, 1].sum():.2f}")


if __name__ == "__main__":
    main()
