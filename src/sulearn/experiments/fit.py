"""Run one method on a block of trials, in every setting, and store the outcomes."""

import json
import logging
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from sulearn.atomic import write_text
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.seeds import derive_seed
from sulearn.experiments.settings import Setting
from sulearn.experiments.splits import stored_draw
from sulearn.experiments.trial import Outcome, run_trial
from sulearn.registry import Method

logger = logging.getLogger(__name__)


def fit_block(
    *,
    features: str,
    labels: str,
    splits: str,
    outcomes: str,
    names: list[Any],
    settings: list[dict[str, Any]],
    trials: list[int],
    method: dict[str, Any],
    protocol: str,
    stamp: dict[str, Any],
    priors: str | None = None,
) -> None:
    """``priors`` is a prior estimator's block for the same trials; without it, priors are true."""
    data = PreparedData.load(features, labels)
    estimates = _read_outcomes(priors) if priors else None
    records = []
    with np.load(splits) as stored:
        for setting in (Setting(**values) for values in settings):
            for trial in trials:
                draw = stored_draw(stored, setting, trial)
                prior = (
                    estimates[setting, trial] if estimates else Outcome("ok", prior=setting.prior)
                )
                if isinstance(draw, str):
                    outcome = Outcome("skipped", draw)
                elif prior.status != "ok":
                    outcome = Outcome("failed", f"No estimate of the prior: {prior.reason}")
                else:
                    seed = derive_seed(*names, setting.key, trial, "fit")
                    outcome = run_trial(
                        Method(**method), protocol, data, setting, draw, seed, prior.prior
                    )
                    # A user pays for the prior as well.
                    outcome = replace(outcome, seconds=outcome.seconds + prior.seconds)
                logger.info("%s, trial %d: %s", setting, trial, outcome)
                records.append({"setting": asdict(setting), "trial": trial, **asdict(outcome)})
    block = {**stamp, "cpu_seconds": time.process_time(), "outcomes": records}
    write_text(outcomes, json.dumps(block))


def _read_outcomes(path: str) -> dict[tuple[Setting, int], Outcome]:
    outcomes = {}
    for record in json.loads(Path(path).read_bytes())["outcomes"]:
        key = Setting(**record.pop("setting")), record.pop("trial")
        outcomes[key] = Outcome(**record)
    return outcomes
