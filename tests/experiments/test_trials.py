import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sulearn.baselines.task import Answer
from sulearn.errors import FitError
from sulearn.experiments.collect import score
from sulearn.experiments.data.prepared import PreparedData
from sulearn.experiments.draws import TestRows, draw_trial
from sulearn.experiments.settings import Setting
from sulearn.experiments.trial import run_trial
from sulearn.registry import METHODS, Method

LEAK_FREE = "sulearn.experiments.protocols.leak_free"
SETTING = Setting(0.7, 400, 600)
LABELS = np.repeat([1, -1], 1500)
FEATURES = np.random.default_rng(0).normal(size=(3000, 3)) + 1.5 * LABELS[:, np.newaxis]
DATA = PreparedData.from_arrays(FEATURES, LABELS)
DRAW = draw_trial(LABELS, SETTING, TestRows(0, 50, 100), seed=0)


def trial(method, data=DATA):
    return replace(run_trial(method, LEAK_FREE, data, SETTING, DRAW, 3, su_prior=0.71), seconds=0)


@pytest.fixture
def as_method(monkeypatch):
    def register(run, **options):
        monkeypatch.setitem(sys.modules, "custom_method", SimpleNamespace(run=run))
        return Method("custom_method", **options)

    return register


@pytest.mark.parametrize("name", METHODS)
def test_every_method_runs_repeatably_and_blind_to_labels(name):
    method = METHODS[name]
    outcome = trial(method)
    assert outcome.status == "ok", outcome.reason
    assert trial(method) == outcome
    assert (outcome.prior is not None) == method.estimates_prior
    # Centred on the training rows, the pair members' mean is too short to outweigh its intercept.
    if name in ("majority", "su-double-hinge-as-published"):
        assert outcome.accuracy == pytest.approx(0.7)
    elif method.role != "prior" and name != "dimc":  # DIMC may cut along noise: see its docs
        assert outcome.accuracy > 0.85

    flipped = LABELS.copy()
    flipped[DRAW.train] *= -1
    assert (trial(method, replace(DATA, labels=flipped)) == outcome) == (method.role != "ceiling")


@pytest.mark.parametrize(
    ("options", "prior", "has_labels"),
    [
        ({}, None, False),
        ({"needs_prior": True}, 0.71, False),
        ({"role": "given-prior"}, 0.7, False),
        ({"role": "ceiling"}, 0.7, True),
    ],
)
def test_a_method_is_shown_only_what_its_role_allows(as_method, options, prior, has_labels):
    tasks = []
    trial(as_method(lambda t: tasks.append(t) or Answer(np.ones(len(t.test), int)), **options))
    assert (tasks[0].prior, tasks[0].labels is not None) == (prior, has_labels)


def test_leak_free_training_rows_do_not_depend_on_any_other_row(as_method):
    tasks = []
    spy = as_method(lambda t: tasks.append(t) or Answer(np.ones(len(t.test), int)))
    gappy = FEATURES.copy()
    gappy[DRAW.train[0], 0] = np.nan
    shifted = gappy + 100
    shifted[DRAW.train] = gappy[DRAW.train]
    for features in (gappy, shifted):
        trial(spy, PreparedData.from_arrays(features, LABELS))
    assert np.isfinite(tasks[0].train).all()
    np.testing.assert_array_equal(tasks[0].train, tasks[1].train)


def test_a_numerical_failure_is_a_row_and_any_other_stops_the_job(as_method):
    def raising(error):
        def run(task):
            raise error

        return as_method(run)

    outcome = trial(raising(FitError("It collapsed.")))
    assert (outcome.status, outcome.reason, outcome.accuracy) == ("failed", "It collapsed.", None)
    with pytest.raises(MemoryError):
        trial(raising(MemoryError()))
    with pytest.raises(TypeError, match="must answer with"):
        trial(as_method(lambda task: Answer(np.zeros(len(task.test), int))))


@pytest.mark.parametrize(
    ("metric", "prior", "flip", "value"),
    [
        ("accuracy", 0.7, False, 30),
        ("accuracy", 0.7, True, 70),
        ("accuracy", 0.5, False, 70),
        ("error", 0.7, False, 0.7),
        ("abs_error", 0.7, False, 0.15),
    ],
)
def test_metrics(metric, prior, flip, value):
    outcome = {"setting": {"prior": prior}, "accuracy": 0.3, "prior": 0.55}
    assert score(outcome, metric, flip) == value
