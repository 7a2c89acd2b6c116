"""Run one method on one draw, and score it."""

import time
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from sulearn.arrays import Matrix
from sulearn.baselines.task import Answer, Task
from sulearn.errors import FitError, UnusableDataError
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.draws import Draw
from sulearn.experiments.settings import Setting
from sulearn.registry import Method

# Anything else is a fault of the code or the machine, and fails the job.
METHOD_FAILURES = (FitError, UnusableDataError, np.linalg.LinAlgError, FloatingPointError)


@dataclass(frozen=True)
class Outcome:
    status: str  # "ok", "failed" or "skipped"
    reason: str = ""
    accuracy: float | None = None  # a fraction, with no flipping of labels
    prior: float | None = None  # the method's own estimate
    seconds: float = 0.0  # CPU time to fit and predict


def run_trial(
    method: Method,
    protocol: str,
    data: PreparedData,
    setting: Setting,
    draw: Draw,
    seed: int,
    su_prior: float | None,
) -> Outcome:
    """Show ``method`` only what its role allows. ``protocol`` names a module of ``protocols``."""
    rules, run = import_module(protocol), import_module(method.module).run
    train, test = _fill_gaps(data.features[draw.train], data.features[draw.test])
    if not method.scales_itself:
        train, test = rules.scale(train, test, data)
    first, second, unlabeled = np.split(train, [setting.n_pairs, 2 * setting.n_pairs])
    prior = su_prior if method.needs_prior else None
    if method.role in ("given-prior", "ceiling"):
        prior = setting.prior
    labels = data.labels[draw.train] if method.role == "ceiling" else None
    task = Task(first, second, unlabeled, test, seed, prior, labels)

    start = time.process_time()
    try:
        answer = run(task, **method.options)
    except METHOD_FAILURES as failure:
        return Outcome("failed", str(failure), seconds=time.process_time() - start)
    seconds = time.process_time() - start

    _check_answer(answer, method, len(test))
    accuracy = None
    if answer.labels is not None:
        accuracy = rules.accuracy(np.asarray(answer.labels), data.labels[draw.test], setting.prior)
    estimate = None if answer.prior is None else float(answer.prior)
    return Outcome("ok", accuracy=accuracy, prior=estimate, seconds=seconds)


def _fill_gaps(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """Replace each missing number by its column's mean over the training rows."""
    means = np.nansum(train, axis=0) / np.maximum(np.sum(~np.isnan(train), axis=0), 1)
    return np.where(np.isnan(train), means, train), np.where(np.isnan(test), means, test)


def _check_answer(answer: Answer, method: Method, n_test: int) -> None:
    labels = np.asarray(answer.labels)
    if method.role != "prior" and (labels.shape != (n_test,) or set(labels.tolist()) - {-1, 1}):
        raise TypeError(
            f"{method.module} must answer with +1 or -1 for each of {n_test} test rows."
        )
    if method.estimates_prior and (answer.prior is None or not 0 <= answer.prior <= 1):
        raise TypeError(f"{method.module} must answer with a prior between 0 and 1.")
