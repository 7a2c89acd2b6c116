"""The workflow on one core and on two, and the share of a full run that goes to starting jobs.

Run it in the folder of a finished run. It reads that run's logs and reuses its downloads.
"""

import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from sulearn.cli.reproduce import workflow_home
from sulearn.registry import METHODS

# What a `script:` rule with the usual imports at its top would load in every job.
EAGER = ("snakemake.iocontainers", "snakemake.logging", "pandas", "sklearn.base")
SLICE = ["table4", "--config", "datasets=[magic,phoneme,spambase,waveform]", "trials=20"]


def import_seconds(modules: tuple[str, ...]) -> float:
    code = f"import time, {', '.join(modules)}; print(time.process_time())"
    command = [sys.executable, "-c", code]
    return min(
        float(subprocess.check_output(command, env={"OMP_NUM_THREADS": "1"})) for _ in range(2)
    )


def start_up_share() -> None:
    jobs: Counter[tuple[str, ...]] = Counter()
    total = 0.0
    for log in Path("logs").rglob("*.log"):
        text = log.read_text(encoding="utf-8")
        ran, took = re.search(r"Running (\S+)\.\w+", text), re.search(r"Took (\S+) CPU", text)
        if ran and took and "demo" not in str(log):
            method = [METHODS[log.parent.name].module] if log.parts[1] == "fit" else []
            jobs["sulearn.orchestration.job", ran[1], *method] += 1
            total += float(took[1])
    ours, eager = (
        sum(count * import_seconds((*modules, *more)) for modules, count in jobs.items())
        for more in ((), EAGER)
    )
    print(f"{jobs.total()} jobs took {total:.0f} CPU s, of which {ours / total:.1%} was start-up.")
    print(f"With eager imports it would be {eager / (total - ours + eager):.1%}.")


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
