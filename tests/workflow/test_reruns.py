"""A change reruns what it affects, and nothing else. The edits are made in a copy of the code."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from tiny_project import REPOSITORY, SCORES, Project, fitted

from sulearn.experiments.fit_file import read_predictions
from sulearn.experiments.metrics import score


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("code")
    shutil.copy(REPOSITORY / "Snakefile", home)
    for folder in ("src", "workflow", "config", "profiles"):
        shutil.copytree(REPOSITORY / folder, home / folder, ignore=lambda *_: ["local.yaml"])
    project = Project(home, home=home, datasets=["alpha"], methods=["su-squared", "kmeans"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(home / "src"))
        project.first_run = project.run("tiny", "--printshellcmds")
        yield project


@contextmanager
def edited(path, addition="\nEDITED = True\n"):
    """Change a file but not its time stamp, as restoring an older copy would."""
    before, stat = path.read_bytes(), path.stat()
    try:
        path.write_bytes(before + addition.encode())
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        yield
    finally:
        path.write_bytes(before)


def test_a_run_shows_its_inputs_and_its_report(project):
    assert "Preparing alpha from copies/alpha.arff" in project.first_run
    assert "Report: results/tiny/report.html" in project.first_run


def test_a_comment_reruns_nothing(project):
    with edited(project.home / "src/sulearn/baselines/clustering/kmeans.py", "# why\n"):
        assert "Nothing to be done" in project.run("tiny", "--dry-run")


def test_an_edit_refits_the_methods_that_use_it(project):
    with edited(project.home / "src/sulearn/su/solvers/squared.py"):
        assert fitted(project.run("tiny", "--dry-run")) == {("su-squared", "alpha", "0-3")}


@pytest.mark.parametrize("file", ["figures/canvas.py", "templates/notes.j2"])
def test_editing_a_plot_or_touching_the_data_refits_nothing(project, file):
    (project.folder / "copies/alpha.arff").touch()
    with edited(project.home / "src/sulearn/reporting" / file):
        plan = project.run("tiny", "--dry-run")
    assert "Drawing the tables and figures of tiny" in plan
    assert not fitted(plan)


def test_snakemakes_own_report_holds_the_figure(project):
    project.run("tiny", "--report", "run.html")
    page = (project.folder / "run.html").read_text(encoding="utf-8")
    assert "tiny.png" in page
    assert re.search("Drawn from the scores in.*results/tiny", page)


def test_a_printed_command_can_be_pasted(project):
    command = re.search(r"Shell command: (.* fit .*KMeans.*)", project.first_run)[1]
    output = project.folder / re.search(r"--fits (\S+)", command)[1]

    def metrics():
        return {cell: score(kept, {}) for cell, kept in read_predictions(output).items()}

    before = metrics()
    assert before
    output.with_suffix(".npz").write_text("PK")
    with pytest.raises(ValueError, match="npz is missing or damaged"):
        metrics()
    output.unlink()
    subprocess.run(command, shell=True, cwd=project.folder, check=True)
    assert metrics() == before


def test_a_seed_counts_when_snakemake_has_forgotten_the_last(project):
    before = project.scores()
    shutil.rmtree(project.folder / ".snakemake")
    assert len(fitted(project.run(SCORES[0], "--config", "seed=1"))) == 2
    assert project.scores() != before

    shutil.rmtree(project.folder / ".snakemake")
    assert not fitted(project.run(SCORES[0]))
    assert project.scores() == before


def test_a_damaged_fit_or_split_is_named(project):
    folder = project.folder / "results/tiny/alpha"
    for path in folder.glob("fits/kmeans/*/*.json"):
        path.write_text('{"outcomes": [{"sett')
    output = project.run(SCORES[0], succeeds=False)
    assert re.search(r"kmeans/\w+/trials-0-3.json is damaged. Delete it", output)

    shutil.rmtree(folder / "fits/kmeans")
    with edited(next(folder.glob("splits/*/0.json")), " "):
        output = project.run(SCORES[0], succeeds=False)
    assert "0.json is missing or altered. Delete results/tiny/alpha/splits" in output


def test_a_method_that_the_experiment_does_not_list_is_refused(project):
    output = project.run("tiny", "--config", "methods=[kmeans,itml]", succeeds=False)
    assert "`methods` names itml, which tiny does not list" in output
    assert "Traceback" not in output
