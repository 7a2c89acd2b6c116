"""Splits as files, and when the record's scores count as scores on them."""

import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from sulearn.experiments import borrow, splits
from sulearn.experiments.draws import TestRows, draw_trial
from sulearn.experiments.settings import Setting, derive_seed

LABELS = np.resize([1, 1, -1], 900)
PAIRS, ANSWERS, TOO_LARGE = (
    Setting(0.7, 9, 9),
    Setting(n_items=30, n_answers=9),
    Setting(0.7, 9, 900),
)
SETTINGS = [PAIRS, ANSWERS, TOO_LARGE]
DESIGN = {
    "experiment": "tiny",
    "settings": list(map(str, SETTINGS)),
    "seed": 4,
    "trials": 3,
    "test_rows": {"at_prior": 10},
    "all_classes": False,
    "protocol": "paper",
    "flip_labels": False,
}
TERMS = {
    **DESIGN,
    "su_prior": "km2",
    "metrics": ["accuracy"],
    "give_classes": False,
    "per_method": {},
}


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("labels.npz", labels=LABELS)
    Path("data.json").write_text('{"content_sha256": "abc"}')
    files = {"labels": "labels.npz", "record": "data.json", "splits": "splits"}
    splits.build_splits(**files, dataset="alpha", design=DESIGN)
    return json.loads(Path("splits/index.json").read_bytes())


@pytest.mark.parametrize("setting", [PAIRS, ANSWERS])
def test_a_stored_split_is_the_draw_that_its_names_seed(index, setting):
    stored, seed = splits.read_split(
        Path(f"splits/{setting}/2.json"), index["checksums"][str(setting)][2]
    )
    names = 4, "tiny", "alpha", setting.key, 2
    draw = draw_trial(LABELS, setting, TestRows(at_prior=10), derive_seed(*names))
    assert seed == derive_seed(*names, "fit")
    np.testing.assert_equal([stored.train, stored.test], [draw.train, draw.test])
    np.testing.assert_equal(vars(stored.known), vars(draw.known))
    assert list(index["skipped"]) == [str(TOO_LARGE)]


def test_the_manuals_lines_load_a_split(index):
    page = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    code = re.sub(r'results/[^"]*/splits/[^/]*', f"splits/{PAIRS}", code)
    np.save("features.npy", LABELS[:, np.newaxis])
    loaded = {}
    exec(re.sub(r"results/data/\w+/", "", code), loaded)
    assert loaded["items"].ravel().tolist() == loaded["split"]["train_classes"]
    assert loaded["test"].ravel().tolist() == loaded["split"]["test_classes"]


@pytest.fixture
def record(index):
    return {
        "experiment": {**TERMS, "settings": [setting.values for setting in SETTINGS[::-1]]},
        "data": {"alpha": {"content_sha256": "abc"}},
        "splits": {"alpha": {name: " ".join(each) for name, each in index["checksums"].items()}},
        "versions": {},
        "code": {"kmeans": "0"},
        "source": {"kmeans": "1"},
        "seconds_per_trial": {"alpha": {"kmeans": 1}},
        "seconds_by_setting": {"alpha": {"kmeans": [None, 2, 1]}},
    }


def loan(record, source="1", **changes):
    Path("record.json").write_text(json.dumps(record))
    files = {"splits": "splits", "record": "record.json", "loan": "loan.json"}
    borrow.match_record(
        **files, experiment={**TERMS, **changes}, sources={"kmeans": source, "new": "2"}
    )
    return json.loads(Path("loan.json").read_bytes())["methods"]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 5},
        {"trials": 4},
        {"protocol": "leak_free"},
        {"su_prior": "given"},
        {"flip_labels": True},
        {"give_classes": True},
        {"per_method": {"kmeans": {"trials": 1}}},
        {"test_rows": {"at_prior": 11}},
        {"metrics": ["accuracy", "auc"]},
        {"settings": [str(Setting(0.6, 9, 9))]},
    ],
)
def test_nothing_is_borrowed_on_other_terms(record, change):
    assert loan(record, trials=2)["kmeans"]["seconds_by_setting"] == [1, 2, None]
    assert not loan(record, **change)


def test_nothing_is_borrowed_for_a_method_that_was_or_may_have_been_edited(record, capsys):
    assert not loan(record, source="edited")
    assert "their code has changed: kmeans" in capsys.readouterr().out
    del record["source"]
    assert not loan(record)


def own_split(monkeypatch, function, classes=-LABELS):
    monkeypatch.setitem(sys.modules, "mylab", SimpleNamespace(draw=function))
    design = {**DESIGN, "supervisions": {"hints": {"function": "mylab:draw"}}}
    setting = Setting.parse("n_items=30,n_hints=5")
    return splits.encode(classes, setting, design, 4, "tiny", "alpha", setting.key, 0)


def test_a_users_facts_are_seeded_stored_and_about_the_classes_as_scored(monkeypatch, tmp_path):
    def draw(classes, n, rng):
        return np.c_[rows := rng.integers(len(classes), size=n), classes[rows]]

    (tmp_path / "0.json").write_bytes(content := own_split(monkeypatch, draw))
    assert own_split(monkeypatch, draw) == content
    stored, _ = splits.read_split(tmp_path / "0.json", splits.checksum(content))
    rows, classes = stored.facts["hints"].T
    assert classes.tolist() == LABELS[stored.train][rows].tolist()  # the larger class is 1
    assert (len(rows), stored.known.kinds) == (5, set())


@pytest.mark.parametrize("facts", [np.ones((5, 2)), np.ones((4, 2), int), np.ones(5, int), None])
def test_facts_of_another_form_are_refused(monkeypatch, facts):
    with pytest.raises(ValueError, match="mylab:draw must return an array of integers"):
        own_split(monkeypatch, lambda classes, n, rng: facts)


def test_the_records_splits_are_still_drawn_from_its_seeds():
    """These are the checksums that version 0.3.0 gives."""
    found = [
        splits.checksum(splits.encode(LABELS, setting, DESIGN, 4, "tiny", "alpha", setting.key, 0))
        for setting in (PAIRS, Setting(n_items=30, n_pairs=4, n_answers=9, wrong_answers=0.3))
    ]
    assert found == ["207d7590f411", "1e39f551cb98"]


def test_nothing_is_borrowed_for_other_data_or_splits(record):
    assert not loan({**record, "data": {"alpha": {"content_sha256": "other"}}})
    record["splits"]["alpha"][str(PAIRS)] = record["splits"]["alpha"][str(ANSWERS)]
    assert not loan(record)
    del record["splits"]
    assert not loan(record)
