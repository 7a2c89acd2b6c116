"""``sulearn reproduce``: run the packaged workflow in the current folder."""

import os
import sys
from importlib.resources import files
from pathlib import Path


def workflow_home() -> Path:
    """The folder with the Snakefile: inside an installed package, or the root of a checkout."""
    package = Path(str(files("sulearn")))
    packaged = package / "packaged"
    return packaged if packaged.is_dir() else package.parents[1]


def reproduce(arguments: list[str]) -> int:
    """Become Snakemake, so that signals and the exit status are its own."""
    snakefile = workflow_home() / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(snakefile), *arguments]
    os.execv(sys.executable, command)
