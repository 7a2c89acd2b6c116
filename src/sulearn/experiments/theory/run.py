"""Run every check of the theory, and store the measurements."""

import csv
import time

import numpy as np

from sulearn.atomic import atomic_path
from sulearn.experiments.environment import describe_environment
from sulearn.experiments.provenance import write_provenance
from sulearn.experiments.settings import derive_seed
from sulearn.experiments.theory.convexity import convexity, unbounded_qp
from sulearn.experiments.theory.theorems import (
    Measurement,
    excess_risk,
    unbiasedness,
    variance_by_weight,
)

CHECKS = (unbiasedness, variance_by_weight, convexity, excess_risk, unbounded_qp)


def check_theory(
    *, measurements: str, provenance: str, name: str, seed: int, repeats: int, code: str
) -> None:
    with atomic_path(measurements) as path, path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Measurement._fields)
        for check in CHECKS:
            rng = np.random.default_rng(derive_seed(seed, name, check.__name__))
            for part, series, *numbers in check(repeats, rng):
                writer.writerow(
                    [part, series, *("" if np.isnan(x) else f"{x:.8g}" for x in numbers)]
                )
    write_provenance(
        provenance,
        {"name": name, "layout": "theory", "seed": seed, "repeats": repeats, "partial": []},
        environments=[describe_environment()],
        cpu_seconds=time.process_time(),
        code={"theory": code},
        data={},
    )
