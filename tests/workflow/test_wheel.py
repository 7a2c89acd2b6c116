import csv
import os
import re
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from tiny_project import REPOSITORY, fitted


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site packages")
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if name.endswith("local.yaml")]
        archive.extractall(folder)
    return folder


def sulearn(installed, folder, *arguments):
    run = subprocess.run(
        [sys.executable, "-P", "-m", "sulearn", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
        check=False,
    )
    output = run.stdout + run.stderr
    assert run.returncode == 0, output
    assert str(installed / "sulearn/packaged/Snakefile") in output
    return output


def test_the_wheel_runs_the_demo_in_an_empty_folder(installed, tmp_path):
    narrow = ["--config", "datasets=[breast-cancer]", "methods=[su-squared-true-prior]", "trials=2"]
    output = sulearn(installed, tmp_path, "reproduce", "--cores", "2", "demo", *narrow)
    assert "Report:" in output
    assert "Partial run" in (tmp_path / "results/demo-report.html").read_text(encoding="utf-8")
    names = {path.name for name in ("results", "figures") for path in (tmp_path / name).iterdir()}
    assert {name for name in names if not name.startswith("demo-")} == {"data"}


def test_the_guide_to_extending_works_as_printed_and_with_another_directory(installed, tmp_path):
    guide = (REPOSITORY / "docs/extending.md").read_text(encoding="utf-8")
    code, config, command = re.findall(r"```\w+\n(.*?)```", guide, re.DOTALL)
    (tmp_path / "mylab.py").write_text(code)
    (tmp_path / "config").mkdir()
    (tmp_path / "config/local.yaml").write_text(config)
    arguments = [*command.split()[1:], "-d", "out"]
    sulearn(installed, tmp_path, *arguments)

    rows = csv.DictReader((tmp_path / "out/results/sweep/summary.csv").read_text().splitlines())
    means = {(row["method"], row["metric"]): float(row["mean"]) for row in rows}
    swept = {"mine(decay=0.01)", "mine(decay=0.1)"}
    assert means.keys() == {
        (m, metric) for m in {*swept, "kmeans"} for metric in ("accuracy", "auc")
    }
    assert all(0.6 < means[method, "auc"] <= 1 for method in swept)
    assert means["mine(decay=0.01)", "auc"] != means["mine(decay=0.1)", "auc"]
    assert (tmp_path / "out/figures/sweep.pdf").exists()

    (tmp_path / "mylab.py").write_text(code.replace("0.05, 0.95", "0.1, 0.9"))
    plan = sulearn(installed, tmp_path, *arguments, "--dry-run")
    assert {method for method, *_ in fitted(plan)} == swept
