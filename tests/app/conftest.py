import shlex
import shutil
from typing import NamedTuple

import pytest

from sulearn.app.commands.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def fitted_example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for command in (
            "example .",
            "fit items.csv --pairs pairs.csv --id tag --model model --quiet",
            "predict model items.csv --output labels.csv --quiet",
        ):
            assert main(command.split()) == 0
    return folder


@pytest.fixture
def example(fitted_example, tmp_path, monkeypatch):
    """Work in a copy of the example, which also has a fitted `model` and its `labels.csv`."""
    shutil.copytree(fitted_example, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def sulearn(capsys):
    """Run a command line in this process."""

    def sulearn(command):
        capsys.readouterr()
        return Outcome(main(shlex.split(command)), *capsys.readouterr())

    return sulearn


@pytest.fixture
def refusal(sulearn):
    """Run a command line that must fail with one line of error, and return that line."""

    def refusal(command):
        status, _, err = sulearn(command)
        assert status != 0
        (line,) = err.splitlines()
        assert line.startswith("sulearn: error: ")
        return line

    return refusal
