"""Run one method on a block of stored splits, and store the outcomes with what they came from."""

import json
import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from sulearn.atomic import atomic_path, write_text
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.draws import TestRows
from sulearn.experiments.environment import cpu_seconds, describe_environment
from sulearn.experiments.fit_file import read_fits
from sulearn.experiments.settings import Setting
from sulearn.experiments.splits import read_split
from sulearn.experiments.trial import Outcome, Protocol, run_trial
from sulearn.registry import Method

logger = logging.getLogger(__name__)


def fit_block(
    *,
    data: list[str],
    splits: str,
    settings: list[str],
    priors: str | None,
    method: dict[str, Any],
    fits: str,
    predictions: str,
) -> None:
    """Fit the trials that the file ``fits`` is named after, as in ``trials-0-19.json``.

    ``data`` is the files of features and labels, and ``priors`` holds a prior estimator's outcomes
    on the same trials.
    """
    entry = Method(**method)
    index = json.loads(Path(splits, "index.json").read_bytes())
    protocol = Protocol(index["protocol"], TestRows(**index["test_rows"]), index["flip_labels"])
    prepared = PreparedData.load(*data)
    if index["all_classes"]:
        prepared = replace(prepared, labels=prepared.classes)
    estimates = read_fits(priors)["outcomes"] if priors else None

    def run(name: str, trial: int) -> Outcome:
        if name in index["skipped"]:
            return Outcome("skipped", index["skipped"][name])
        checksum = index["checksums"][name][trial]
        draw, seed = read_split(Path(splits, name, f"{trial}.json"), checksum)
        prior = Outcome(**estimates[name, trial]) if estimates else Outcome("ok")
        if prior.status != "ok":
            return Outcome("failed", f"No estimate of the prior: {prior.reason}", split=checksum)
        setting = Setting.parse(name)
        outcome = run_trial(entry, protocol, prepared, setting, draw, seed, prior.prior)
        # A user pays for the prior too.
        return replace(outcome, seconds=outcome.seconds + prior.seconds, split=checksum)

    first, last = map(int, Path(fits).stem.split("-")[1:])
    outcomes = []
    arrays: dict[str, Any] = {}
    for name in settings:
        for trial in range(first, last + 1):
            outcome = run(name, trial)
            logger.info("%s, trial %d: %s", name, trial, outcome)
            outcomes.append({"setting": name, "trial": trial, **vars(outcome)})
            arrays |= {f"{name}/{trial}/{k}": v for k, v in outcomes[-1].pop("predictions").items()}

    # A program may only lack a package, so its failures are not stored as its result.
    ran = [outcome for outcome in outcomes if outcome["status"] != "skipped"]
    if entry.external and ran and all(outcome["status"] == "failed" for outcome in ran):
        raise ValueError(
            f"{Path(fits).parts[-3]} failed {len(ran)} of {len(ran)} trials on {index['dataset']}. "
            f"{ran[0]['reason']}"
        )
    content = {
        "method": asdict(entry),
        "data": index["data"],
        "environment": describe_environment(),
        "cpu_seconds": cpu_seconds(),
        "outcomes": outcomes,
    }
    with atomic_path(predictions) as temporary:
        np.savez_compressed(temporary, **arrays)
    write_text(fits, json.dumps(content))
