"""Run the tutorial's code blocks in order, and hold the docs to what the program does."""

import re
import runpy
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parents[2] / "docs"


def without_estimates(text):
    """Return the words alone: estimates may differ a little between platforms."""
    return set(re.sub(r"\d[\d.,e-]*", "", text).split())


def test_the_tutorial(sulearn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = re.sub(r"\\\n +", "", (DOCS / "tutorial.md").read_text("utf-8"))
    printed, namespace = "", {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", tutorial, re.DOTALL):
        if language == "sh":  # those marked "bash" need a person, or a download
            for program, arguments in (line.split(" ", 1) for line in code.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(arguments)
                elif program == "python":
                    runpy.run_path(arguments)
                else:
                    assert program == "sulearn"
                    status, printed, errors = sulearn(arguments)
                    assert status == 0
                    assert "warning" not in errors
        elif language == "python":
            exec(code, namespace)
        elif language == "text":
            assert without_estimates(code) <= without_estimates(printed)
        elif language == "csv":
            assert Path("varieties.csv").read_text().startswith(code.split()[0])

    assert 110 <= pd.read_csv("questions.csv")["same"].count() <= 120  # some checks take two
    assert "verdict reliable" in Path("varieties.html").read_text("utf-8")
    assert namespace["accuracy"] > 0.9
    answers = pd.read_csv("answers.csv", index_col="tag")["variety"]
    for output in ("new_varieties.csv", "paired.csv"):
        labels = pd.read_csv(output, index_col="tag")["label"]
        assert (labels == answers[labels.index]).mean() >= 0.85
