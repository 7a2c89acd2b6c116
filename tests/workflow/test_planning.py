import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from sulearn.orchestration.blocks import plan_blocks, trials_of
from sulearn.orchestration.code_digest import imported_modules
from sulearn.orchestration.config import ConfigError, check_config
from sulearn.orchestration.plan import plan_experiments
from sulearn.orchestration.sources import locate
from tiny_project import REPOSITORY, TINY

from sulearn.registry import METHODS

SCHEMA = yaml.safe_load((REPOSITORY / "workflow/schemas/config.schema.yaml").read_bytes())
DEFAULTS = {
    key: value
    for name in ("config", "sources", "experiments")
    for key, value in yaml.safe_load((REPOSITORY / f"config/{name}.yaml").read_bytes()).items()
}
OWN = {"file": "mine.csv", "target": "kind", "positive": "a"}


def with_source(name, source):
    return {"sources": {**DEFAULTS["sources"], name: source}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": ["spambse"]}, "Did you mean 'spambase'.*adult, banana"),
        ({"methods": "k-means"}, "Did you mean 'kmeans'.*su-squared"),
        ({"trials": 0}, "trials.*minimum"),
        ({"datadir": "x"}, "Did you mean 'data_dir'"),
        (with_source("mine", {**OWN, "postive": 1}), "Did you mean 'positive'"),
        (with_source("mine", {**OWN, "openml_id": 3}), "exactly one of openml_id and file"),
        (with_source("a b; rm", OWN), "letters, digits"),
        (with_source("mine", {**OWN, "experiments": ["table5"]}), "Unknown experiment"),
        ({"experiments": {"reference": TINY}}, "taken"),
        ({"experiments": {"t": {**TINY, "layout": "table4"}}}, "one setting"),
    ],
)
def test_a_mistake_in_the_config_is_named(change, message):
    with pytest.raises(ConfigError, match=message):
        check_config({**DEFAULTS, **change}, SCHEMA)


def test_one_entry_puts_a_data_set_into_every_experiment_but_the_demo():
    plans = plan_experiments(check_config({**DEFAULTS, **with_source("mine", OWN)}, SCHEMA))
    joined = {name for name, plan in plans.items() if "mine" in plan.datasets}
    assert joined == {"table4", "figure4", "figure5", "benchmark", "robustness", "hard-cases"}


def test_an_experiment_of_your_own_changes_no_other():
    config = {**DEFAULTS, **with_source("mine", OWN)}
    extra = {**TINY, "datasets": ["mine", "magic"]}
    plans = plan_experiments({**config, "experiments": {**config["experiments"], "extra": extra}})
    assert plans.pop("extra").datasets == ["mine", "magic"]
    assert plans == plan_experiments(config)


def test_the_shipped_data_sets_enter_only_the_experiments_that_list_them():
    for name, plan in plan_experiments(DEFAULTS).items():
        assert plan.datasets == DEFAULTS["experiments"][name]["datasets"]


def test_the_benchmark_runs_every_registered_method():
    assert set(DEFAULTS["experiments"]["benchmark"]["methods"]) == set(METHODS)


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 25)), min_size=1, max_size=6))
def test_blocks_cover_the_trials_once_and_a_past_run_never_needs_new_ones(runs):
    existing = set()
    for n_trials, block_size in runs:
        blocks = plan_blocks(n_trials, block_size, existing)
        assert [trial for block in blocks for trial in trials_of(block)] == list(range(n_trials))
        existing |= set(blocks)
        assert plan_blocks(n_trials, block_size, existing) == blocks
    assert all(set(plan_blocks(*run, existing)) <= existing for run in runs)


def test_more_trials_keep_a_short_last_block():
    assert plan_blocks(70, 20, plan_blocks(50, 20)) == ["0-19", "20-39", "40-49", "50-59", "60-69"]


def test_data_dir_never_falls_back_or_guesses(tmp_path):
    source = DEFAULTS["sources"]["magic"]
    with pytest.raises(ConfigError, match="'magic' is not in data_dir"):
        locate("magic", source, str(tmp_path))
    (tmp_path / "Magic.CSV").write_text("a")
    assert locate("magic", source, str(tmp_path)).reader.endswith("read_table")
    (tmp_path / "magic.arff.gz").write_text("a")
    with pytest.raises(ConfigError, match="ambiguous"):
        locate("magic", source, str(tmp_path))


def loaded_by(statement):
    code = f"import sys; {statement}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_no_method_depends_on_another_baseline():
    modules = {method.module for method in METHODS.values()}
    assert all(imported_modules(module) & modules == {module} for module in modules)


def test_the_digest_covers_what_python_imports_and_the_library_stays_light():
    module = "sulearn.su.classifier"
    loaded = loaded_by(f"import {module}")
    files = {name for name in loaded if (REPOSITORY / f"src/{name.replace('.', '/')}.py").exists()}
    assert len(files) > 3
    assert files <= imported_modules(module)
    assert not loaded_by("from sulearn import *") & {"snakemake", "openml", "matplotlib"}


def test_planning_imports_nothing_heavy():
    assert not loaded_by("import sulearn.orchestration.view_jobs") & {"numpy", "pandas", "sklearn"}
