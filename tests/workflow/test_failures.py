"""A run ends by counting failed trials, and fails if a method never worked."""

import re

import psutil
import pytest
from tiny_project import TINY, Project

FLAKY = """
from sulearn.errors import FitError

class Flaky:
    calls = 0

    def __init__(self, every=2):
        self.every = every

    def fit(self, X, known):
        Flaky.calls += 1
        if Flaky.calls % self.every == 0:
            raise FitError("It collapsed.")

    def predict(self, X):
        return [1] * len(X)
"""
PROVENANCE = "results/tiny/provenance.json"


def project_with(folder, entry):
    experiments = {"tiny": {**TINY, "datasets": ["alpha"], "methods": ["mine"]}}
    project = Project(folder, estimators={"mine": entry}, experiments=experiments)
    (project.folder / "mylab.py").write_text(FLAKY)
    return project


def log_named_in(project, output, message):
    return (project.folder / re.search(rf"{message}.* \(log: (\S+)\)", output)[1]).read_text()


def test_failed_trials_are_counted_and_a_method_that_fails_all_fails_the_run(tmp_path):
    project = project_with(tmp_path, {"class": "mylab:Flaky"})
    message = "warning: mine failed 4 of 8 trials of tiny on alpha: It collapsed."
    assert "It collapsed." in log_named_in(project, project.run(PROVENANCE), message)

    project.configure(estimators={"mine": {"class": "mylab:Flaky", "params": {"every": 1}}})
    for _ in range(2):  # also when its failures are already stored
        output = project.run(PROVENANCE, succeeds=False)
        assert "error: mine failed 8 of 8 trials" in output


def test_a_command_that_lacked_something_is_tried_again(tmp_path, monkeypatch):
    command = "echo $READY | grep yes || { echo no package >&2; exit 3; }; "
    command += "sed '1s/.*/label/; 2,$s/.*/1/' {split}/test.csv > {predictions}"
    project = project_with(tmp_path, {"command": command})
    output = project.run(PROVENANCE, succeeds=False)
    message = "error: mine failed 8 of 8 trials on alpha. The command exited with status 3"
    assert "no package" in log_named_in(project, output, message)
    monkeypatch.setenv("READY", "yes")
    assert "warning" not in project.run(PROVENANCE)


@pytest.mark.parametrize(("every", "status"), [(2, 0), (1, 1)])
def test_a_run_ends_without_waiting_out_the_rate_limit(tmp_path, every, status):
    project = project_with(tmp_path, {"class": "mylab:Flaky", "params": {"every": every}})
    process = project.start(PROVENANCE, "--max-jobs-per-timespan=1000/1d")
    try:
        process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == status


def test_finished_jobs_leave_no_threads_behind(tmp_path):
    """With a thread for each job, a full run would pass a container's or a login node's limit."""
    project = Project(tmp_path, methods=["majority"], block_size=1)
    with project.start(PROVENANCE) as process:
        snakemake = psutil.Process(process.pid)
        counts = [snakemake.num_threads() for line in process.stdout if "Fitting majority" in line]
    assert (process.returncode, len(counts)) == (0, 8)
    assert counts[-1] - counts[0] < 4
