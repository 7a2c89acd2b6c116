import csv
import os
import re
import shutil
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


def blocks(heading):
    guide = (REPOSITORY / "docs/extending.md").read_text(encoding="utf-8")
    section = guide.partition(f"\n## {heading}")[2].partition("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def test_the_wheel_runs_the_demo_in_an_empty_folder(installed, tmp_path):
    narrow = ["--config", "datasets=[breast-cancer]", "methods=[su-squared-true-prior]", "trials=2"]
    output = sulearn(installed, tmp_path, "reproduce", "--cores", "2", "demo", *narrow)
    assert "Report:" in output
    assert "Partial run" in (tmp_path / "results/demo-report.html").read_text(encoding="utf-8")
    names = {path.name for name in ("results", "figures") for path in (tmp_path / name).iterdir()}
    assert {name for name in names if not name.startswith("demo-")} == {"data"}


def test_the_guide_to_extending_works_as_printed_and_with_another_directory(installed, tmp_path):
    code, config, command = blocks("A class")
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
    assert "mine (decay=0.01)" in (tmp_path / "out/results/sweep/report.html").read_text()

    (tmp_path / "mylab.py").write_text(code.replace("0.05, 0.95", "0.1, 0.9"))
    plan = sulearn(installed, tmp_path, *arguments, "--dry-run")
    assert {method for method, *_ in fitted(plan)} == swept


THRESHOLD = """#!/bin/sh
awk -F, 'NR == 1 {print "label"; next} {print ($1 > 0 ? 1 : -1)}' "$1/test.csv" > "$2"
"""
ENTRY = """
experiments:
  benchmark: {datasets: [generated-waveform], methods: [kmeans, majority], trials: 3}
"""
MINE = """estimators:
  mine: {command: "sh mine.sh {split} {predictions}", experiments: [benchmark]}
"""


def test_a_script_enters_the_benchmark_at_the_cost_of_its_own_fits(installed, tmp_path):
    def run(*arguments, target="benchmark"):
        output = sulearn(site, folder, "reproduce", "--cores", "1", target, *arguments)
        return {method for method, *_ in fitted(output)}

    def rows():
        text = (folder / scores).read_text()
        return {(r["method"], r["trial"]): r for r in csv.DictReader(text.splitlines())}

    # The real record's data is not bundled, so this copy of the wheel gets a record of its own.
    site, folder = shutil.copytree(installed, tmp_path / "site"), tmp_path / "lab"
    scores = "results/benchmark/generated-waveform/scores.csv"
    (folder / "config").mkdir(parents=True)
    (folder / "config/local.yaml").write_text(ENTRY)
    assert run(target="results/benchmark/provenance.json") == {"kmeans", "majority"}
    recorded, record = rows(), site / "sulearn/packaged/results/reference/benchmark"
    shutil.rmtree(record)
    shutil.move(folder / "results/benchmark", record)

    (folder / "config/local.yaml").write_text(ENTRY + MINE)
    (folder / "mine.sh").write_text(THRESHOLD)
    assert run() == {"mine"}
    first = rows()
    assert first.keys() == {*recorded, *(("mine", trial) for trial in "012")}
    for cell, row in recorded.items():
        assert first[cell] == {**row, "reason": "From the record."}
    leaderboard = (folder / "results/benchmark/ranks.md").read_text()
    for phrase in ("| mine |", "| kmeans §¶ |", "marked ¶ were not fitted in this run"):
        assert phrase in leaderboard

    (folder / "mine.sh").write_text(THRESHOLD.replace("$1 > 0", "$7 < 0"))
    assert run(target=scores) == {"mine"}
    assert {cell[0] for cell, row in rows().items() if row != first[cell]} == {"mine"}
    (folder / "mine.sh").write_text(THRESHOLD)
    assert not run(target=scores)
    assert rows() == first

    shutil.rmtree(folder / ".snakemake")
    assert run("--config", "seed=1", target=scores) == {"mine", "kmeans", "majority"}
    assert not any(row["reason"] for row in rows().values())
    assert not run(target=scores)
    assert rows() == first
