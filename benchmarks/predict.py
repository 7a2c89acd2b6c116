"""`sulearn predict` on a long CSV file, beside a process that only calls `pandas.read_csv`.

Give the number of rows, by default a million; each million takes 150 MB of temporary files.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv

N_COLUMNS = 20
N_FITTED = 2_000
BLOCK_ROWS = 50_000
LONGEST_FOR_PANDAS = 2_000_000  # it holds the whole file in memory
SULEARN = ("-m", "sulearn")


def write_items(path: Path, n_rows: int) -> np.ndarray:
    """Write two classes that differ in two columns' means and one's spread; return the first."""
    rng, classes = np.random.default_rng(0), []
    with path.open("wb") as file:
        for start in range(0, n_rows, BLOCK_ROWS):
            ids = np.arange(start, min(start + BLOCK_ROWS, n_rows))
            classes.append(larger := rng.random(len(ids)) < 0.7)
            numbers = rng.normal(size=(N_COLUMNS, len(ids)))
            numbers[:2] += 2 * larger
            numbers[2] *= 3 - 2 * larger
            block = pa.table({"id": ids} | {f"x{j}": x.round(4) for j, x in enumerate(numbers)})
            csv.write_csv(block, file, csv.WriteOptions(include_header=not start))
    return classes[0]


def measure(folder: Path, *arguments: str) -> tuple[float, float]:
    """Run Python on one thread, and return its CPU seconds and its peak memory in GB."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def main(n_rows: int = 1_000_000) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        larger = write_items(folder / "items.csv", N_FITTED)
        pairs = np.arange(N_FITTED).reshape(-1, 2)[larger[::2] == larger[1::2]]
        np.savetxt(folder / "pairs.csv", pairs, "%d", ",", header="first,second", comments="")
        write_items(folder / "new.csv", n_rows)
        fit = "fit items.csv --id id --pairs pairs.csv --model model --quiet"
        measure(folder, *SULEARN, *fit.split())
        predict = "predict model new.csv --output labels.csv --quiet"
        seconds, memory = measure(folder, *SULEARN, *predict.split())
        print(f"sulearn predict, {n_rows:,} rows: {seconds:.1f} CPU s, {memory:.2f} GB")
        if n_rows <= LONGEST_FOR_PANDAS:
            reading, memory = measure(folder, "-c", "import pandas; pandas.read_csv('new.csv')")
            print(f"pandas.read_csv: {reading:.1f} CPU s, {memory:.2f} GB")
            print(f"ratio of CPU times: {seconds / reading:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
