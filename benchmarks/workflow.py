"""The workflow on one core and on two, and the share of a full run that goes to starting jobs.

Run it in the folder of a finished run. It reads that run's fits and reuses its downloads.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sulearn.app.commands.reproduce import workflow_home
from sulearn.experiments.fit_file import read_fits

SLICE = ["table4", "--config", "datasets=[magic,phoneme,spambase,waveform]", "trials=20"]


def start_up_share() -> None:
    code = "import time, sulearn.experiments.fit; print(time.process_time())"
    command, one_thread = [sys.executable, "-c", code], {**os.environ, "OMP_NUM_THREADS": "1"}
    start_up = min(float(subprocess.check_output(command, env=one_thread)) for _ in range(2))
    files = [
        path for path in Path("results").glob("*/*/fits/*/*/*.json") if "demo" not in str(path)
    ]
    total = sum(read_fits(path)["cpu_seconds"] for path in files)
    share = len(files) * start_up / total
    print(f"{len(files)} fitting jobs took {total:.0f} CPU s, of which {share:.1%} was start-up.")


def run_slice(cores: int) -> float:
    with TemporaryDirectory() as folder:
        for reused in ("config", "results/downloads"):
            if Path(reused).is_dir():
                shutil.copytree(reused, Path(folder, reused))
        snakemake = [sys.executable, "-m", "snakemake", "-s", str(workflow_home() / "Snakefile")]
        start = time.perf_counter()
        subprocess.run(
            [*snakemake, f"-c{cores}", *SLICE], cwd=folder, check=True, capture_output=True
        )
        return time.perf_counter() - start


if __name__ == "__main__":
    start_up_share()
    one, two = run_slice(1), run_slice(2)
    print(
        f"Table 4 on four sets: {one:.0f} s on one core, {two:.0f} s on two: {one / two:.2f} times."
    )
