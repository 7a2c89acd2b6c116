"""A change leads to new names for the fits that it affects, and for no others."""

import json
import sys
from importlib import invalidate_caches, metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_project import TINY

from sulearn.experiments.planning import code_digest, sources
from sulearn.experiments.planning.blocks import plan_blocks, read_block
from sulearn.experiments.planning.config import ConfigError
from sulearn.experiments.planning.fits import Fits
from sulearn.experiments.planning.plan import plan_experiments
from sulearn.experiments.settings import Setting, trial_range

MODULES = {
    "mylab/__init__.py": "",
    "mylab/method.py": "import helper\nfrom . import part\nfrom sulearn.baselines import ITML\n",
    "mylab/part.py": "def run():\n    from .deep.inner import x\n",
    "mylab/deep/inner.py": "x = 1\n",
    "mylab/unused.py": "",
    "helper.py": "import cvxopt\n",
    "alpha.arff": "",
}
SOURCE = {"file": "alpha.arff", "target": "kind"}
EVERY_METHOD = {"mine", "su-squared", "kmeans"}


def forget():
    invalidate_caches()
    for cached in (*vars(code_digest).values(), sources._checksum):
        getattr(cached, "cache_clear", list)()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in MODULES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    yield tmp_path
    forget()


def fits(seed=0, params=None, source=SOURCE, **changes):
    forget()
    entry = {**TINY, "datasets": ["alpha"], "methods": sorted(EVERY_METHOD), **changes}
    config = {
        **dict.fromkeys(["datasets", "methods", "trials"]),
        "seed": seed,
        "sources": {},
        "estimators": {"mine": {"class": "mylab.method:Mine", "params": params or {"a": 1}}},
        "experiments": {"tiny": entry},
    }
    return Fits(plan_experiments(config)["tiny"], "alpha", sources.locate("alpha", source, None), 9)


def refitted(before, after):
    return {name for name, folder in after.folders().items() if folder not in before.values()}


@pytest.mark.parametrize(
    ("file", "addition", "methods"),
    [
        ("mylab/method.py", "x = 2", {"mine"}),
        ("mylab/__init__.py", "x = 2", {"mine"}),
        ("mylab/deep/inner.py", "x = 2", {"mine"}),
        ("helper.py", "x = 2", {"mine"}),
        ("helper.py", "# why", set()),
        ("mylab/unused.py", "x = 2", set()),
        ("alpha.arff", "1,2", EVERY_METHOD),
    ],
)
def test_an_edit(folder, file, addition, methods):
    before = fits().folders()
    (folder / file).write_text(MODULES[file] + addition)
    assert refitted(before, fits()) == methods


@pytest.mark.parametrize(
    ("change", "methods"),
    [
        ({"seed": 1}, EVERY_METHOD),
        ({"protocol": "leak_free"}, EVERY_METHOD),
        ({"source": {**SOURCE, "positive": "no"}}, EVERY_METHOD),
        ({"su_prior": "km1"}, {"su-squared"}),
        ({"params": {"a": [1, 2]}}, {"mine(a=2)"}),
        ({"metric": ["auc"], "trials": 9, "layout": "by-setting"}, set()),
    ],
)
def test_a_change_of_config(folder, change, methods):
    assert refitted(fits().folders(), fits(**change)) == methods


@pytest.mark.parametrize(
    ("library", "affected", "spared"),
    [("scipy", EVERY_METHOD, set()), ("cvxopt", {"mine"}, {"kmeans"})],
)
def test_an_upgrade(folder, monkeypatch, library, affected, spared):
    before, version = fits().folders(), metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: "99" if name == library else version(name)
    )
    assert affected <= refitted(before, fits()) <= EVERY_METHOD - spared


def test_a_name_from_a_lazy_package_leads_to_its_own_module_alone(folder):
    forget()
    modules, _ = code_digest.imported_modules("mylab.method:Mine")
    assert "sulearn.baselines.metric_learning.itml" in modules
    assert "sulearn.baselines.metric_learning.seraph" not in modules


@pytest.mark.parametrize("content", ["", '{"outcomes": [{"sett', "{}", '{"outcomes": []}', "\xff"])
def test_a_damaged_file_is_named(folder, content):
    path = fits().files()[0]
    path.parent.mkdir(parents=True)
    path.write_text(content, encoding="latin-1")
    with pytest.raises(ConfigError, match=f"{path} is damaged. Delete it"):
        fits().files()


def cells(block, wanted):
    trials, named = read_block(block, wanted)
    return [(setting.key, trial) for setting in named for trial in trial_range(trials)]


RUNS = st.tuples(st.sets(st.integers(1, 20), min_size=1), st.integers(1, 12), st.integers(1, 7))


@settings(max_examples=40)
@given(st.lists(RUNS, min_size=1, max_size=4))
def test_whatever_came_before_a_run_fits_exactly_the_trials_that_are_new(runs):
    done = set()
    with TemporaryDirectory() as name:
        for sizes, n_trials, block_size in runs:
            wanted, new = [Setting(0.7, size, 5) for size in sizes], []
            blocks = plan_blocks(Path(name), wanted, n_trials, block_size)
            for path in (Path(name, f"{block}.json") for block in blocks):
                if not path.exists():
                    held = cells(path.stem, wanted)
                    rows = [{"setting": key, "trial": t, "status": "ok"} for key, t in held]
                    path.write_text(json.dumps({"outcomes": rows}))
                    new += held
            assert sorted(new) == sorted(
                {(s.key, t) for s in wanted for t in range(n_trials)} - done
            )
            assert sorted(plan_blocks(Path(name), wanted, n_trials, block_size)) == sorted(blocks)
            done |= set(new)
