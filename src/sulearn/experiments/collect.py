"""Score one data set's kept predictions into its ``scores.csv``, and note how they were made."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from sulearn.atomic import atomic_path, write_text
from sulearn.experiments.failures import describe_failures
from sulearn.experiments.fit_file import read_fits, read_predictions
from sulearn.experiments.metrics import score
from sulearn.experiments.provenance import BORROWED
from sulearn.experiments.settings import PAPER_COLUMNS, SETTING_COLUMNS, Setting, own_columns

PRIOR_METRICS = ["abs_error", "prior_bias"]

Row = tuple[str, int, str, Any, str, str]  # setting, trial, metric, value, status, reason


def collect_scores(
    *,
    fits: list[str],
    splits: str,
    record: str,
    loan: str | None,
    methods: dict[str, dict[str, str]],
    metrics: list[str],
    functions: dict[str, str],
    scores: str,
    run: str,
) -> None:
    """``methods`` gives each name's ``folder`` of fits and digests. One with no fits is on loan.

    ``functions`` computes the user's own metrics. Times go to ``run``, as they never repeat.
    """
    index = json.loads(Path(splits, "index.json").read_bytes())
    lender = json.loads(Path(loan).read_bytes()) if loan else {}
    rows, fitted, borrowed = {}, {}, {}
    for name, method in sorted(methods.items()):
        if paths := [path for path in fits if Path(path).parent.match(method["folder"])]:
            blocks = {path: _scored(path, index, functions) for path in paths}
            rows[name] = list(_fitted_rows(list(blocks.values()), index, metrics))
            fitted[name] = {**method, **_describe(blocks, index["settings"])}
        else:
            rows[name] = list(_borrowed_rows(lender["scores"], name, index, metrics))
            facts = lender["methods"][name]
            borrowed[name] = {**facts, "changed": facts["code"] != method["code"]}
    _write_scores(scores, rows, index)
    content = {
        "data": json.loads(Path(record).read_bytes()),
        "splits": {setting: " ".join(each) for setting, each in index["checksums"].items()},
        "methods": fitted,
        "borrowed": borrowed,
        "lender": lender.get("versions"),
    }
    write_text(run, json.dumps(content))
    for failures in describe_failures([content]):
        print(f"warning: {failures}")


def _scored(path: str, index: dict[str, Any], functions: dict[str, str]) -> dict[str, Any]:
    """Refuse fits that saw other rows, as when a new download differs from the old."""
    block = read_fits(path)
    if block["data"] != index["data"] or any(
        outcome["split"] != (index["checksums"][setting][trial] if outcome["split"] else "")
        for (setting, trial), outcome in block["outcomes"].items()
    ):
        raise ValueError(
            f"{path} was fitted on other data or splits. Delete {Path(path).parents[2]}, and run "
            "again."
        )
    for cell, kept in read_predictions(path).items():
        block["outcomes"][cell]["metrics"] |= score(kept, functions)
    return block


def _fitted_rows(
    blocks: list[dict[str, Any]], index: dict[str, Any], metrics: list[str]
) -> Iterator[Row]:
    stored = {cell: outcome for block in blocks for cell, outcome in block["outcomes"].items()}
    wanted = _metrics_of(blocks[0]["method"], metrics, stored.values())
    for name, trial in sorted(stored, key=lambda at: (index["settings"].index(at[0]), at[1])):
        outcome = stored[name, trial]
        for metric in wanted:
            if outcome["status"] != "ok":
                yield name, trial, metric, "", outcome["status"], outcome["reason"]
            elif metric in outcome["metrics"]:
                yield name, trial, metric, round(outcome["metrics"][metric], 6), "ok", ""
            else:
                yield name, trial, metric, "", "failed", "The test rows do not define this metric."


def _metrics_of(
    method: dict[str, Any], metrics: list[str], outcomes: Iterable[dict[str, Any]]
) -> list[str]:
    """A method has no rows for a metric that it cannot give, such as AUC from bare labels."""
    wanted = [] if method["role"] == "prior" else metrics
    wanted = wanted + PRIOR_METRICS * method["estimates_prior"]
    measured = {metric for outcome in outcomes for metric in outcome["metrics"]}
    return [metric for metric in wanted if metric in measured or not measured]


def _borrowed_rows(
    path: str, method: str, index: dict[str, Any], metrics: list[str]
) -> Iterator[Row]:
    names = {Setting.parse(name): name for name in index["settings"]}
    with Path(path).open(encoding="utf-8", newline="") as file:
        for row in (row for row in csv.DictReader(file) if row["method"] == method):
            keys = [*SETTING_COLUMNS, *own_columns(row)]
            written = ",".join(f"{key}={row[key]}" for key in keys if row.get(key))
            name, trial, metric = (
                names.get(Setting.parse(written)),
                int(row["trial"]),
                row["metric"],
            )
            if name and trial < index["trials"] and metric in [*metrics, *PRIOR_METRICS]:
                reason = f"{BORROWED} {row['reason']}".strip()
                yield name, trial, metric, row["value"], row["status"], reason


def _write_scores(path: str, rows: dict[str, list[Row]], index: dict[str, Any]) -> None:
    settings = {name: Setting.parse(name) for name in index["settings"]}
    used = {*PAPER_COLUMNS, *(key for setting in settings.values() for key in setting.changes)}
    columns = [*filter(used.__contains__, SETTING_COLUMNS), *own_columns(used)]
    values = {name: [s.values.get(key, 0) for key in columns] for name, s in settings.items()}
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            ["dataset", "method", *columns, "trial", "metric", "value", "status", "reason"]
        )
        for method, own in rows.items():
            writer.writerows(
                [index["dataset"], method, *values[name], *rest] for name, *rest in own
            )


def _describe(blocks: dict[str, dict[str, Any]], settings: list[str]) -> dict[str, Any]:
    ran = [
        {**outcome, "setting": setting, "fits": path}
        for path, block in blocks.items()
        for (setting, _), outcome in block["outcomes"].items()
        if outcome["status"] != "skipped"
    ]
    failed = [outcome for outcome in ran if outcome["status"] == "failed"]
    # Medians, since a job's first trial also loads or compiles code.
    times = [[outcome["seconds"] for outcome in ran if outcome["setting"] == s] for s in settings]
    return {
        "environments": [block["environment"] for block in blocks.values()],
        "cpu_seconds": sum(block["cpu_seconds"] for block in blocks.values()),
        "seconds_per_trial": median(outcome["seconds"] for outcome in ran) if ran else None,
        "seconds_by_setting": [round(median(group), 4) if group else None for group in times],
        "trials": len(ran),
        "failures": [{"reason": outcome["reason"], "fits": outcome["fits"]} for outcome in failed],
    }
