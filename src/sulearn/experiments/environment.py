"""Describe the software that a result is computed with, and the time that it takes."""

import platform
import resource
import shutil
import subprocess
import time
from functools import cache
from importlib.metadata import version
from importlib.resources import files

PACKAGES = ("sulearn", "numpy", "scipy", "scikit-learn", "numba", "cvxopt", "pandas", "snakemake")


@cache
def describe_environment() -> dict[str, str]:
    return {
        "commit": _commit(),
        "platform": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{package: version(package) for package in PACKAGES},
    }


def cpu_seconds() -> float:
    """The CPU time so far of this process, and of the programs that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _commit() -> str:
    # An installed copy may lie inside some other project's checkout.
    if not shutil.which("git") or not _git("ls-files", "__init__.py"):
        return "none (an installed copy)"
    edited = " (edited)" if _git("status", "--porcelain", "--", ".") else ""
    return _git("rev-parse", "--short=12", "HEAD") + edited


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(files("sulearn")), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
