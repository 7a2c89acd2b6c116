"""Read an experiment's files. Those of format 1 come out as the present format's would."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sulearn.experiments.provenance import FORMAT_VERSION
from sulearn.experiments.settings import DEFAULTS, SETTING_COLUMNS, own_columns
from sulearn.registry import METHODS, Method

_TEXT = dict.fromkeys(["dataset", "method", "reason"], str)
_NUMERIC_SETTINGS = [name for name in SETTING_COLUMNS if name != "pairing"]


def read_csv(path: Path) -> pd.DataFrame:
    """Read scores or measurements, keeping names such as "NA" or "007" as text."""
    numbers = ["value", "mean", "stderr", "expected", *_NUMERIC_SETTINGS]
    blanks = {column: [""] for column in numbers}
    return pd.read_csv(path, dtype=_TEXT, keep_default_na=False, na_values=blanks)


def read_scores(folder: Path, datasets: Iterable[str]) -> pd.DataFrame:
    return pd.concat(
        [read_csv(folder / name / "scores.csv") for name in datasets], ignore_index=True
    )


def setting_columns(table: pd.DataFrame) -> list[str]:
    return [*SETTING_COLUMNS, *own_columns(table)]


def with_all_settings(table: pd.DataFrame) -> pd.DataFrame:
    """Add the settings that a file leaves out, at their defaults, so that any two can be joined."""
    absent = {name: value for name, value in DEFAULTS.items() if name not in table}
    own = dict.fromkeys(own_columns(table), 0)
    numeric = table.assign(**absent).fillna(own)
    numeric = numeric.astype(dict.fromkeys([*_NUMERIC_SETTINGS, *own], float))
    return numeric.round(dict.fromkeys(_NUMERIC_SETTINGS, 12))  # parsers differ in the last bit


def read_provenance(folder: Path) -> dict[str, Any]:
    path = folder / "provenance.json"
    provenance = json.loads(path.read_bytes())
    if provenance["format"] > FORMAT_VERSION:
        raise ValueError(f"{path} was written by a newer sulearn. Upgrade to read it.")
    if provenance["format"] == 1 and provenance["experiment"]["layout"] != "theory":
        _upgrade(provenance)
    return provenance


def _upgrade(provenance: dict[str, Any]) -> None:
    """Format 1 had one metric, two classes, one time for all settings, and roles as registered."""
    experiment = provenance["experiment"]
    roles, given = experiment["roles"], {}
    for name in experiment["methods"]:
        method = METHODS.get(name, Method(""))  # a fork's own method is not there
        if method.needs_prior and experiment["su_prior"] == "given":
            roles[name] = "given-prior"
        given[name] = replace(method, role=roles[name]).given
    experiment.update(metrics=[experiment.pop("metric")], given=given, variants={}, labels={})
    for facts in provenance["data"].values():
        facts["class_counts"] = sorted([facts["positives"], facts["negatives"]], reverse=True)
    provenance["seconds_by_setting"] = {
        dataset: {name: [seconds] * len(experiment["settings"]) for name, seconds in times.items()}
        for dataset, times in provenance["seconds_per_trial"].items()
    }
