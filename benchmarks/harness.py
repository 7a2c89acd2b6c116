"""What the benchmarks share: draws from the workflow's prepared data, and timing.

Run ``snakemake --cores 2 fetch`` first, and the benchmarks from the same folder.
"""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from sulearn.arrays import Labels, Matrix
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.draws import TestRows, draw_trial
from sulearn.experiments.settings import Setting, derive_seed
from sulearn.su.rows import split_rows
from sulearn.supervision import Supervision

Result = TypeVar("Result")

DATASETS = (
    *("adult", "banana", "cod-rna", "higgs", "ijcnn1", "magic"),
    *("phishing", "phoneme", "spambase", "susy", "w8a", "waveform"),
)
PAPER_SETTING = Setting(prior=0.7, n_pairs=500, n_unlabeled=500)


class Drawn(NamedTuple):
    """Training rows with what is known of them and their true labels, and test rows with theirs."""

    X: Matrix
    known: Supervision
    labels: Labels
    test: Matrix
    truth: Labels
    seed: int

    @property
    def rows(self) -> tuple[Matrix, Matrix, Matrix]:
        """The pairs' first members, their second members, and the unlabeled rows."""
        return split_rows(self.X, self.known)

    @property
    def members(self) -> Matrix:
        return np.concatenate(self.rows[:2])


def load_data(dataset: str) -> PreparedData:
    folder = Path("results/data", dataset)
    if not folder.is_dir():
        raise SystemExit(f"There is no {folder}. Run `snakemake --cores 2 fetch` first.")
    return PreparedData.load(folder / "features.npy", folder / "labels.npz")


def draw_task(
    dataset: str,
    trial: int = 0,
    setting: Setting = PAPER_SETTING,
    z_score: bool = True,
    first_rows: int | None = None,
) -> Drawn:
    """Draw one trial with 100 test rows, from the whole set or from its ``first_rows``."""
    data = load_data(dataset)
    seed = derive_seed("benchmarks", dataset, setting.key, trial)
    draw = draw_trial(data.labels[:first_rows], setting, TestRows(at_prior=100), seed)
    train, test = (
        np.where(np.isnan(data.features[rows]), data.mean, data.features[rows])
        for rows in (draw.train, draw.test)
    )
    if z_score:
        train, test = data.z_scores(train), data.z_scores(test)
    return Drawn(train, draw.known, data.labels[draw.train], test, data.labels[draw.test], seed)


def timed(function: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """Return the least CPU time of ``repeats`` calls on one thread, and the last result."""
    seconds = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            result = function()
            seconds.append(time.process_time() - start)
    return min(seconds), result


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(values)))))
