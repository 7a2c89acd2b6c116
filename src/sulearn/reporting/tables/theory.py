"""How fast the excess risk falls, beside Theorem 4's bound."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from sulearn.reporting.results import Results
from sulearn.reporting.tables.table import Table
from sulearn.reporting.uncertainty import log_log_slope
from sulearn.reporting.wording import note

SWEEPS = {"n_pairs": "Pairs", "n_unlabeled": "Unlabeled points", "imbalance": "|2π - 1|"}


class Slopes(NamedTuple):
    sweep: str
    points: pd.DataFrame
    measured: float
    stderr: float
    bound: float


def fit_slopes(measurements: pd.DataFrame) -> Iterator[Slopes]:
    for series, sweep in SWEEPS.items():
        points = measurements[measurements["series"] == series]
        measured, stderr = log_log_slope(points["x"], points["mean"], points["stderr"])
        bound, _ = log_log_slope(points["x"], points["expected"], 0)
        yield Slopes(sweep, points, measured, stderr, bound)


def build(results: Results) -> Iterator[Table]:
    rows = [
        [fit.sweep, f"{fit.measured:.2f} ({fit.stderr:.2f})", f"{fit.bound:.2f}"]
        for fit in fit_slopes(results.scores)
    ]
    header = ["Against", "Measured slope", "The bound's slope"]
    yield Table("slopes", "Theorem 4", header, {"": rows}, [note("slopes", results.experiment)])
