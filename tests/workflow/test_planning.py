import subprocess
import sys

import pytest
import yaml
from tiny_project import REPOSITORY, TINY

from sulearn.experiments.planning.code_digest import imported_modules
from sulearn.experiments.planning.config import ConfigError, check_config
from sulearn.experiments.planning.fits import Fits
from sulearn.experiments.planning.plan import plan_experiments
from sulearn.experiments.planning.sources import locate
from sulearn.registry import METHODS

SCHEMA = yaml.safe_load((REPOSITORY / "workflow/schemas/config.schema.yaml").read_bytes())
DEFAULTS = {
    key: value
    for name in ("config", "sources", "experiments")
    for key, value in yaml.safe_load((REPOSITORY / f"config/{name}.yaml").read_bytes()).items()
}
OWN = {"file": "mine.csv", "target": "kind", "positive": "a"}
HINTS = {"hints": {"function": "numpy:ones"}}


def with_source(name, source):
    return {"sources": {**DEFAULTS["sources"], name: source}}


def with_tiny(**changes):
    return {"experiments": {"tiny": {**TINY, "datasets": ["magic"], **changes}}}


def with_command(**changes):
    return {"estimators": {"mine": {"command": "true", "experiments": ["benchmark"], **changes}}}


def with_table(**setting):
    return with_tiny(settings=[{"n_items": 9, **setting}])


def with_heir(**entry):
    return {"experiments": {**DEFAULTS["experiments"], "heir": entry}}


def plans(change):
    return plan_experiments(check_config({**DEFAULTS, **change}, SCHEMA))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": ["spambse"]}, "Did you mean 'spambase'.*banana, bank"),
        ({"methods": "k-means"}, "Did you mean 'kmeans'.*su-squared"),
        ({"trials": 0}, "trials.*minimum"),
        ({"datadir": "x"}, "Did you mean 'data_dir'"),
        (with_source("mine", {**OWN, "postive": 1}), "Did you mean 'positive'"),
        (with_source("mine", {"target": "kind"}), "openml_id or its file"),
        (with_source("a b; rm", OWN), "letters, digits"),
        (with_source("mine", {**OWN, "experiments": ["table5"]}), "Unknown experiment"),
        ({"experiments": {"reference": TINY}}, "taken"),
        ({"experiments": {"t": {**TINY, "layout": "table4"}}}, "one setting"),
        (with_tiny(metric=["auc", "f1"]), "'f1' is not one of.*balanced_accuracy"),
        (with_tiny(settings=[{"n_items": 9, "n_pairs": 9, "prior": 0.7}]), "Unknown key 'prior'"),
        (with_tiny(settings=[{"n_items": 9}]), "n_pairs, n_answers or n_questions"),
        (with_tiny(methods=["npu"]), "npu needs a setting with n_questions"),
        (with_tiny(per_method={"kmean": {}}), "Did you mean 'kmeans'"),
        (with_tiny(per_method={"kmeans": {"only": {"n_pairs": 7}}}), "matches none"),
        (with_tiny(per_method={"km2": {"trials": 1}}, su_prior="km2"), "cannot change km2"),
        (with_tiny(test_rows={"last": 9}), "need a table of items"),
        ({"estimators": {"mine": {"class": "mylab.Mine"}}}, "module:Class"),
        ({"estimators": {"mine": {"class": "absent:Mine"}}}, "no module 'absent'"),
        ({"estimators": {"kmeans": {"class": "sulearn:SUClassifier"}}}, "built-in method"),
        ({"estimators": {"mine": {"label": "Mine"}}}, "class or its command"),
        (with_command(role="ceiling"), "A command sees no label"),
        (with_command(asks=True), "Only a class"),
        (with_command(files=["absent.R"]), "no file matches 'absent.R'"),
        (with_command(command="echo 'open"), "no shell line"),
        (with_command(params={"seed": 1}), "cannot hold 'seed'"),
        (with_command(takes=["hints"]), "Unknown supervision 'hints'"),
        ({"metrics": {"auc": HINTS["hints"]}}, "a built-in metric has that name"),
        ({"metrics": {"mine": {"function": "absent:f"}}}, "metrics.mine: there is no module"),
        ({"supervisions": {"pairs": HINTS["hints"]}}, "a built-in setting has that name"),
        ({"supervisions": {"test": HINTS["hints"]}}, "taken"),
        (with_table(n_answers=9, n_hints=9), "Unknown key 'n_hints'"),
        (with_table(n_hints=9) | {"supervisions": HINTS}, "su-squared needs a setting of pairs"),
        (with_table(n_pairs=9, wrong_same=0.1), "for n_answers and n_questions"),
        (with_table(n_answers=9, wrong_same=0.1, wrong_answers=0.1), "in place of"),
        (with_tiny(subject="itml"), "`subject` itml is none of its methods"),
        (with_heir(splits_from="cc81"), "Did you mean 'cc18'"),
        (with_heir(splits_from="heir"), "leads back to heir"),
        (with_heir(splits_from="theory"), "theory has no splits"),
        (with_heir(splits_from="cc18", all_classes=False), "would change its splits"),
        (with_heir(splits_from="cc18", test_rows={"at_prior": 9}), "would change its splits"),
    ],
)
def test_a_mistake_in_the_config_is_named(change, message):
    with pytest.raises(ConfigError, match=message):
        plans(change)


def test_one_entry_puts_a_data_set_into_every_experiment_but_the_demo_and_the_closed_ones():
    for name, plan in plans(with_source("mine", OWN)).items():
        is_closed = name.startswith("demo-") or name in ("cc18", "images", "texts")
        assert ("mine" in plan.datasets) != is_closed


def test_an_experiment_of_your_own_changes_no_other():
    extra = {**DEFAULTS["experiments"], "extra": {**TINY, "datasets": ["mine", "magic"]}}
    found = plans({**with_source("mine", OWN), "experiments": extra})
    assert found.pop("extra").datasets == ["mine", "magic"]
    assert found == plans(with_source("mine", OWN))


def test_the_shipped_data_sets_enter_only_the_experiments_that_list_them():
    for name, plan in plan_experiments(DEFAULTS).items():
        assert plan.datasets == DEFAULTS["experiments"][name]["datasets"]


def test_every_registered_method_is_in_a_full_experiment():
    full = [plan for name, plan in plans({}).items() if not name.startswith("demo-")]
    assert {method for plan in full for method in plan.listed} == set(METHODS)


def test_only_the_subject_of_cc18_runs_at_the_half_budgets():
    plan = plans({})["cc18"]
    methods = {
        setting: {variant.name for variant in plan.variants if setting in plan.settings_of(variant)}
        for setting in map(str, plan.settings)
    }
    assert methods.pop("n_pairs=250,n_items=1500") == {"pair-likelihood"}
    assert methods.pop("n_items=1500,n_answers=500") == {"pair-likelihood"}
    assert methods.pop("n_items=1500,n_questions=150") == {"chosen-questions"}
    assert [len(names) for names in methods.values()] == [7, 11, 10]


def test_a_method_can_have_its_own_settings_trials_and_parameters():
    own = {"only": {"n_unlabeled": [40, 80]}, "trials": 3, "params": {"random_state": 5}}
    plan = plans(with_tiny(per_method={"kmeans": own}, block_size=2, give_classes=True))["tiny"]
    first, kmeans, _ = plan.variants
    assert [len(plan.settings_of(variant)) for variant in plan.variants] == [3, 2, 3]
    assert (kmeans.method.params, first.method.given) == ({"random_state": 5}, ["prior", "classes"])
    files = Fits(plan, "magic", "", block_size=20).files(["kmeans", "majority"])
    assert [path[-8:-5] for path in files] == ["0-1", "2-2", "0-1", "2-3"]


def test_the_subject_is_a_users_only_method_unless_the_experiment_says_otherwise():
    one = with_command(params={"depth": [1, 2]})
    two = {"estimators": {**one["estimators"], "other": one["estimators"]["mine"]}}
    assert plans(one)["benchmark"].subject == ["mine"]
    assert "pair-likelihood" in plans(one)["cc18"].subject
    assert "pair-likelihood" in plans(two)["benchmark"].subject
    named = with_heir(splits_from="benchmark", subject="mine(depth=2)")
    assert plans(two | named)["heir"].subject == ["mine(depth=2)"]


def test_an_experiment_inherits_the_splits_and_joiners_of_another_through_a_third():
    change = with_heir(splits_from="many-classes", metric="nmi") | with_source("own", OWN)
    change["experiments"]["last"] = {"splits_from": "heir", "methods": ["kmeans"]}
    found = plans(change | with_command(experiments=["many-classes"]))
    first, heir, last = (found[name] for name in ("many-classes", "heir", "last"))
    assert first.design == heir.design == last.design
    assert first.datasets == last.datasets
    assert "own" in last.datasets
    assert (heir.listed, heir.subject) == (first.listed, ["mine"])
    assert (last.listed, last.metrics) == (["kmeans"], ["nmi"])


def test_a_kind_of_supervision_runs_the_methods_that_take_it_and_those_that_use_no_pairs():
    settings = [{"n_items": 9, "n_hints": 5}, {"n_items": 9, "n_questions": 5}]
    methods = ["mine", "rca", "npu", "sconf", "kmeans", "supervised"]
    change = with_tiny(settings=settings, methods=methods, metric="accuracy")
    plan = plans(change | with_command(takes=["hints"], experiments=[]) | {"supervisions": HINTS})
    hints, questions = "n_items=9,n_hints=5", "n_items=9,n_questions=5"
    found = list(map(plan["tiny"].settings_of, plan["tiny"].variants))
    assert found == [[hints], *[[questions]] * 3, *[[hints, questions]] * 2]
    assert plan["tiny"].describe()["cannot_ask"] == ["mine", "rca", "sconf"]
    assert plan["tiny"].metrics == ["accuracy", "balanced_accuracy"]


def test_a_list_of_parameters_is_swept_and_numbers_come_back_from_text():
    params = {"lam": ["1e-3", "0.1"], "loss": "squared", "verbose": "False"}
    entry = {"class": "sulearn:SUClassifier", "params": params, "experiments": ["tiny"]}
    plan = plans({"estimators": {"mine": entry}, **with_tiny(methods=[], trials="3")})["tiny"]
    assert plan.describe()["methods"] == ["mine(lam=0.001)", "mine(lam=0.1)"]
    assert plan.variants[0].method.params == {"lam": 0.001, "loss": "squared", "verbose": False}
    assert plan.trials == 3


@pytest.mark.parametrize(
    ("su_prior", "role", "given"), [("given", "given-prior", ["prior"]), ("km2", "label-free", [])]
)
def test_a_method_is_marked_by_what_it_is_really_told(su_prior, role, given):
    described = plans(with_tiny(su_prior=su_prior))["tiny"].describe()
    assert (described["roles"]["su-squared"], described["given"]["su-squared"]) == (role, given)
    assert described["given"]["kmeans"] == ["classes"]


@pytest.mark.parametrize(("name", "reader"), [("susy", "read_susy"), ("magic", "read_table")])
def test_a_local_file_replaces_one_built_in_source(tmp_path, name, reader):
    (tmp_path / "copy.csv").write_text("a")
    merged = {**DEFAULTS["sources"][name], "file": "copy.csv"}
    source = check_config({**DEFAULTS, **with_source(name, merged)}, SCHEMA)["sources"][name]
    found = locate(name, source, None, start=tmp_path)
    assert (found.download, found.path) == (None, tmp_path / "copy.csv")
    assert found.reader.endswith(reader)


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


def test_a_fit_depends_on_no_drawing_planning_or_unrelated_method():
    far = (
        "sulearn.reporting",
        "sulearn.app",
        "sulearn.experiments.planning",
        "sulearn.experiments.metrics",
        "sulearn.tabular",
    )
    for name, method in METHODS.items():
        modules, _ = imported_modules("sulearn.experiments.fit", method.estimator)
        assert method.estimator.partition(":")[0] in modules
        assert not [module for module in modules if module.startswith(far)], name
        if name in ("su-squared", "km2", "kmeans"):
            assert not [module for module in modules if "pair_likelihood" in module], name


def test_the_digest_covers_what_python_imports_and_the_library_stays_light():
    loaded = loaded_by("import sulearn.su.classifier")
    files = {name for name in loaded if (REPOSITORY / f"src/{name.replace('.', '/')}.py").exists()}
    assert len(files) > 3
    assert files - {"sulearn.registry"} <= imported_modules("sulearn:SUClassifier")[0]
    assert not loaded_by("from sulearn import *") & {"snakemake", "requests", "matplotlib"}


def test_planning_imports_nothing_heavy():
    loaded = loaded_by("import sulearn.experiments.planning.fits, sulearn.reporting.layouts")
    assert not loaded & {"numpy", "pandas", "sklearn"}
