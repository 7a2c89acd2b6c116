"""Run one method on a block of trials, and store the outcomes with what they were made from."""

import json
import logging
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sulearn.atomic import write_text
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.draws import TestRows, draw_trial, shortage
from sulearn.experiments.environment import describe_environment
from sulearn.experiments.fit_file import read_fits
from sulearn.experiments.settings import Setting, derive_seed
from sulearn.experiments.trial import Outcome, Protocol, run_trial
from sulearn.registry import Method, Role

logger = logging.getLogger(__name__)


def fit_block(
    *,
    features: str,
    labels: str,
    record: str,
    priors: str | None,
    fits: str,
    estimator: str,
    params: dict[str, Any],
    role: Role,
    traits: list[str],
    protocol: str,
    test_rows: dict[str, int],
    flip_labels: bool,
    all_classes: bool,
    settings: list[Setting],
    trials: range,
    seed: int,
    experiment: str,
    dataset: str,
    code: str,
) -> None:
    """``priors`` holds a prior estimator's outcomes on the same trials.

    A draw depends on names alone, so every method sees the same rows.
    """
    method = Method(estimator, params, role, **dict.fromkeys(traits, True))
    rules = Protocol(protocol, TestRows(**test_rows), flip_labels)
    data = PreparedData.load(features, labels)
    if all_classes:
        data = replace(data, labels=data.classes)
    estimates = read_fits(priors)["outcomes"] if priors else None

    def run(setting: Setting, trial: int) -> Outcome:
        prior = Outcome(**estimates[setting.key, trial]) if estimates else Outcome("ok")
        if prior.status != "ok":
            return Outcome("failed", f"No estimate of the prior: {prior.reason}")
        names = seed, experiment, dataset, setting.key, trial
        draw = draw_trial(data.labels, setting, rules.test_rows, derive_seed(*names))
        fit_seed = derive_seed(*names, "fit")
        outcome = run_trial(method, rules, data, setting, draw, fit_seed, prior.prior)
        return replace(outcome, seconds=outcome.seconds + prior.seconds)  # a user pays for both

    outcomes = []
    for setting in settings:
        reason = shortage(data.labels, setting, rules.test_rows)
        for trial in trials:
            outcome = Outcome("skipped", reason) if reason else run(setting, trial)
            logger.info("%s, trial %d: %s", setting, trial, outcome)
            outcomes.append({"setting": setting.key, "trial": trial, **asdict(outcome)})
    content = {
        "method": asdict(method),
        "seed": seed,
        "data": json.loads(Path(record).read_bytes())["content_sha256"],
        "code": code,
        "environment": describe_environment(),
        "cpu_seconds": time.process_time(),
        "outcomes": outcomes,
    }
    write_text(fits, json.dumps(content))
