"""Write down how an experiment's results were made."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sulearn.atomic import write_text
from sulearn.experiments.failures import describe_failures

FORMAT_VERSION = 2  # of provenance.json and the scores beside it; see docs/workflow.md
BORROWED = "From the record."  # starts the `reason` of a score that the run did not compute


def record_provenance(*, runs: list[str], provenance: str, experiment: dict[str, Any]) -> None:
    """Merge the data sets' records, which ``runs`` lists in the experiment's order."""
    records = [json.loads(Path(path).read_bytes()) for path in runs]
    if hopeless := "; ".join(describe_failures(records, hopeless=True)):
        raise ValueError(hopeless)

    by_dataset = dict(zip(experiment["datasets"], records, strict=True))
    methods = {name: run["borrowed"] | run["methods"] for name, run in by_dataset.items()}
    fits = [fit for record in records for fit in record["methods"].values()]
    write_provenance(
        provenance,
        experiment,
        environments=[environment for fit in fits for environment in fit["environments"]],
        cpu_seconds=sum(fit["cpu_seconds"] for fit in fits),
        **{
            digest: {name: fit[digest] for each in methods.values() for name, fit in each.items()}
            for digest in ("code", "source")
        },
        data={
            name: _as_used(record["data"], experiment["all_classes"])
            for name, record in by_dataset.items()
        },
        splits={name: record["splits"] for name, record in by_dataset.items()},
        borrowed=_borrowed(by_dataset),
        **{
            times: {
                name: {method: fit[times] for method, fit in each.items()}
                for name, each in methods.items()
            }
            for times in ("seconds_per_trial", "seconds_by_setting")
        },
    )


def _borrowed(by_dataset: dict[str, Any]) -> dict[str, Any] | None:
    """The scores that are the record's, and the methods whose code is no longer the record's."""
    loans = {name: run["borrowed"] for name, run in by_dataset.items() if run["borrowed"]}
    if not loans:
        return None
    changed = {method for loan in loans.values() for method in loan if loan[method]["changed"]}
    return {
        "methods": {name: list(loan) for name, loan in loans.items()},
        "changed": sorted(changed),
        "versions": by_dataset[next(iter(loans))]["lender"],
    }


def _as_used(facts: dict[str, Any], all_classes: bool) -> dict[str, Any]:
    counts = facts.pop("all_class_counts")
    if all_classes:
        return {**facts, "class_counts": counts, "positives": None, "negatives": None}
    return facts


def write_provenance(
    path: str, experiment: dict[str, Any], environments: Iterable[dict[str, str]], **facts: Any
) -> None:
    """Each version is a list, since blocks may have been fitted at different times."""
    versions = merged_versions({k: [v] for k, v in each.items()} for each in environments)
    content = {"format": FORMAT_VERSION, "experiment": experiment, "versions": versions, **facts}
    write_text(path, json.dumps(content, indent=1) + "\n")


def merged_versions(versions: Iterable[dict[str, list[str]]]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for each in versions:
        merged |= {name: sorted({*merged.get(name, []), *found}) for name, found in each.items()}
    return merged
