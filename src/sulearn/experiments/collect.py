"""Gather one data set's fits into its ``scores.csv``, and note how they were made."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from sulearn.atomic import atomic_path, write_text
from sulearn.experiments.fit_file import read_fits
from sulearn.experiments.settings import PAPER_COLUMNS, SETTING_COLUMNS, Setting

PRIOR_METRICS = ["abs_error", "prior_bias"]


def collect_scores(
    *,
    fits: list[str],
    record: str,
    scores: str,
    run: str,
    dataset: str,
    methods: dict[str, str],
    settings: list[Setting],
    trials: range,
    metrics: list[str],
) -> None:
    """``methods`` gives each name's folder of fits. Times go to ``run``, as they never repeat."""
    data = json.loads(Path(record).read_bytes())
    used = {*PAPER_COLUMNS, *(name for setting in settings for name in setting.changes)}
    columns = [name for name in SETTING_COLUMNS if name in used]
    rows = [["dataset", "method", *columns, "trial", "metric", "value", "status", "reason"]]
    described = {}
    for name, folder in sorted(methods.items()):
        blocks = [_read(path, data) for path in fits if Path(path).parent.match(folder)]
        stored = {cell: row for block in blocks for cell, row in block["outcomes"].items()}
        outcomes = {
            setting: {t: stored[setting.key, t] for t in trials if (setting.key, t) in stored}
            for setting in settings
        }
        wanted = _metrics_of(blocks[0]["method"], metrics, stored.values())
        for setting, by_trial in outcomes.items():
            cell = [dataset, name, *(getattr(setting, column) for column in columns)]
            rows += [[*cell, *row] for row in _rows(by_trial, wanted)]
        times = [
            [row["seconds"] for row in by_trial.values() if row["status"] != "skipped"]
            for by_trial in outcomes.values()
        ]
        described[name] = _describe(blocks, times)

    with atomic_path(scores) as path, path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    write_text(run, json.dumps({"data": data, "methods": described}))


def _read(path: str, data: dict[str, Any]) -> dict[str, Any]:
    block = read_fits(path)
    if block["data"] != data["content_sha256"]:  # as when a new download differs from the old
        raise ValueError(
            f"{path} was fitted on another copy of the data. Delete {Path(path).parents[2]}, "
            "and run again."
        )
    return block


def _metrics_of(
    method: dict[str, Any], metrics: list[str], outcomes: Iterable[dict[str, Any]]
) -> list[str]:
    """A method has no rows for a metric that it cannot give, such as AUC from bare labels."""
    wanted = [] if method["role"] == "prior" else metrics
    wanted = wanted + PRIOR_METRICS * method["estimates_prior"]
    measured = {metric for outcome in outcomes for metric in outcome["metrics"]}
    return [metric for metric in wanted if metric in measured or not measured]


def _rows(outcomes: dict[int, dict[str, Any]], metrics: list[str]) -> Iterator[list[Any]]:
    for trial, outcome in outcomes.items():
        for metric in metrics:
            if outcome["status"] != "ok":
                yield [trial, metric, "", outcome["status"], outcome["reason"]]
            elif metric in outcome["metrics"]:
                yield [trial, metric, round(outcome["metrics"][metric], 6), "ok", ""]
            else:
                yield [trial, metric, "", "failed", "The test rows do not define this metric."]


def _describe(blocks: list[dict[str, Any]], times: list[list[float]]) -> dict[str, Any]:
    # Medians, since a job's first trial also loads or compiles code.
    pooled = [seconds for group in times for seconds in group]
    return {
        "code": blocks[0]["code"],
        "environments": [block["environment"] for block in blocks],
        "cpu_seconds": sum(block["cpu_seconds"] for block in blocks),
        "seconds_per_trial": median(pooled) if pooled else None,
        "seconds_by_setting": [round(median(group), 4) if group else None for group in times],
    }
