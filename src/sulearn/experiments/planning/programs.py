"""Resolve a method that is a command: where it runs, in what environment, and on which files."""

import glob
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sulearn.experiments.planning.code_digest import file_checksum
from sulearn.experiments.planning.config import ConfigError

TIMEOUT = 600  # seconds for one trial
_OWN_NAMES = {"split", "predictions", "seed", "n_classes", "random_state"}
_OWN_NAMES |= {"command", "folder", "timeout", "launcher"}


@dataclass(frozen=True)
class Program:
    params: dict[str, Any]  # for sulearn.experiments.command.Command
    files: dict[str, str]  # the checksum of each file that it depends on
    conda: Path | None  # the file that describes its environment


def find_program(name: str, entry: dict[str, Any], start: Path) -> Program:
    """It runs in the working folder if its files are there, and else where the run began."""
    if taken := _OWN_NAMES & entry.get("params", {}).keys():
        raise ConfigError(f"estimators.{name}: `params` cannot hold {min(taken)!r}. Rename it.")
    listed = [*entry.get("files", []), *filter(None, [entry.get("conda")])]
    patterns = [*map(glob.escape, _words(name, entry["command"])), *listed]
    is_here = any(not path.is_absolute() for p in patterns for path in _matches(p, Path()))
    folder = Path() if is_here else Path(os.path.relpath(start))
    for pattern in listed:
        if not _matches(pattern, folder):
            raise ConfigError(f"estimators.{name}: no file matches {pattern!r} in {start}.")
    paths = {path for pattern in patterns for path in _matches(pattern, folder)}
    # The system's programs are left out, since they may differ between a cluster's nodes.
    if (found := shutil.which(entry["command"].split()[0])) and os.access(found, os.W_OK):
        paths.add(Path(found))

    params = {"command": entry["command"], "folder": str(folder)}
    params["timeout"] = entry.get("timeout", TIMEOUT)
    conda = _matches(entry["conda"], folder)[0] if "conda" in entry else None
    if conda:
        prefix = Path(environment_folder(conda), "prefix").absolute()
        params["launcher"] = [conda_program(), "run", "--prefix", str(prefix)]
    return Program(params, {str(path): file_checksum(path) for path in sorted(paths)}, conda)


def environment_folder(description: Path) -> str:
    return f"results/environments/{file_checksum(description)[:10]}"


def conda_program() -> str:
    # A shell function often stands for these, and then a variable has the program's path.
    names = ["micromamba", "mamba", "conda", *map(os.getenv, ["MAMBA_EXE", "CONDA_EXE"])]
    if found := next((name for name in names if name and shutil.which(name)), None):
        return found
    raise ConfigError("A method has a `conda` file. Install micromamba, mamba or conda to run it.")


def _words(name: str, command: str) -> set[str]:
    """All that could be the name of a file, but for those that it redirects its output to."""
    read = re.sub(r"""(>+|\btee( -a)?\b)\s*("[^"]*"|'[^']*'|[^\s;|&'"]+)""", " ", command)
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise ConfigError(f"estimators.{name}: its `command` is no shell line: {error}.") from error
    # A name with a space is one word of the shell's, and one inside quoted code is part of a word.
    spaced = [word.rpartition("=")[2] for word in words if " " in word]
    kept = [word for word in spaced if word in read.replace("\\ ", " ")]
    return {*kept, *re.findall(r"(?:\$\{\w+\}|[\w./~+@$-])+", read)}


def _matches(pattern: str, folder: Path) -> list[Path]:
    expanded = os.path.expandvars(os.path.expanduser(pattern))  # noqa: PTH111
    found = glob.glob(expanded, root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(found) if (folder / name).is_file()]
