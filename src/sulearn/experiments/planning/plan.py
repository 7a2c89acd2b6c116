"""Resolve the config into the experiments of this run."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from sulearn.experiments.planning.config import ConfigError
from sulearn.experiments.settings import DEMO_PREFIX, Setting, combinations, expand_grids
from sulearn.registry import METHODS, Method

# An experiment's other keys are used as written.
_RESOLVED = {"datasets", "methods", "settings", "trials", "metric"}


@dataclass(frozen=True)
class Variant:
    """A method as an experiment runs it, with one value of each swept parameter."""

    base: str  # the name of its entry
    method: Method
    swept: dict[str, Any]
    label: str | None = None

    @property
    def suffix(self) -> str:
        values = ", ".join(f"{name}={value}" for name, value in self.swept.items())
        return f"({values})" if values else ""

    @property
    def name(self) -> str:
        return self.base + self.suffix

    @property
    def given(self) -> list[str]:
        """What it is told that a user would not know."""
        role, classes = self.method.role, self.method.needs_classes
        facts = {"labels": role == "ceiling", "prior": role == "given-prior", "classes": classes}
        return [fact for fact, is_given in facts.items() if is_given]

    def applies(self, setting: Setting) -> bool:
        if self.method.asks:
            return setting.n_questions > 0
        return not self.method.needs_different or setting.n_answers + setting.n_questions > 0


@dataclass(frozen=True)
class Experiment:
    """An experiment on data, narrowed by ``datasets``, ``methods`` and ``trials``."""

    name: str
    seed: int
    datasets: list[str]
    listed: list[str]  # the methods before narrowing
    variants: list[Variant]
    trials: int
    settings: list[Setting]
    test_rows: dict[str, int]
    metrics: list[str]
    partial: list[str]  # how this run falls short of the config entry
    layout: str = "by-setting"  # which tables and figures it gets
    protocol: str = "leak_free"
    su_prior: str = "km2"
    flip_labels: bool = False
    all_classes: bool = False

    def describe(self) -> dict[str, Any]:
        """All that tables and figures need, so that a record can be redrawn without a config."""
        named = {variant.name: variant for variant in self.variants}
        return {
            **{key: value for key, value in asdict(self).items() if key != "listed"},
            "methods": list(named),
            "roles": {name: v.method.role for name, v in named.items()},
            "given": {name: v.given for name, v in named.items()},
            "labels": {name: v.label + v.suffix for name, v in named.items() if v.label},
            "variants": {
                name: {"method": v.base, "params": v.swept} for name, v in named.items() if v.swept
            },
        }


def plan_experiments(config: dict[str, Any]) -> dict[str, Experiment]:
    """Return every experiment on data, also those that narrowing has left empty."""
    entries = config["experiments"].items()
    return {name: _plan(name, config) for name, e in entries if e.get("layout") != "theory"}


def _plan(name: str, config: dict[str, Any]) -> Experiment:
    entry = config["experiments"][name]
    default = [] if name.startswith(DEMO_PREFIX) else [name]
    all_datasets = _with_joiners(entry["datasets"], config["sources"], name, default)
    listed = _with_joiners(entry["methods"], config["estimators"], name, [])
    datasets = [d for d in all_datasets if d in (config["datasets"] or all_datasets)]
    methods = [m for m in listed if m in (config["methods"] or listed)]
    trials = config["trials"] or entry["trials"]
    sizes = {
        "data sets": (len(datasets), len(all_datasets)),
        "methods": (len(methods), len(listed)),
        "trials": (trials, entry["trials"]),
    }
    settings, su_prior = expand_grids(entry["settings"]), entry.get("su_prior", Experiment.su_prior)
    variants = [v for method in methods for v in _variants(method, config, su_prior)]
    for variant in variants:
        if not any(map(variant.applies, settings)):
            needs = "n_questions" if variant.method.asks else "n_answers or n_questions"
            raise ConfigError(f"experiments.{name}: {variant.base} needs a setting with {needs}.")
    metric = entry.get("metric", "accuracy")
    return Experiment(
        **{key: entry[key] for key in entry.keys() - _RESOLVED},
        datasets=datasets,
        variants=variants,
        settings=settings,
        trials=trials,
        name=name,
        seed=config["seed"],
        listed=listed,
        metrics=metric if isinstance(metric, list) else [metric],
        partial=[f"{used} of {full} {what}" for what, (used, full) in sizes.items() if used < full],
    )


def _with_joiners(
    listed: list[str], entries: dict[str, Any], experiment: str, default: list[str]
) -> list[str]:
    """Add the data sets or methods whose own entries name the experiment."""
    joiners = [n for n in sorted(entries) if experiment in entries[n].get("experiments", default)]
    return list(dict.fromkeys([*listed, *joiners]))


def _variants(name: str, config: dict[str, Any], su_prior: str) -> list[Variant]:
    entry = config["estimators"].get(name, {})
    traits = {k: entry[k] for k in entry.keys() - {"class", "params", "label", "experiments"}}
    method = METHODS.get(name) or Method(entry["class"], **traits)
    if method.needs_prior and su_prior == "given":
        method = replace(method, role="given-prior", needs_prior=False)
    grid = entry.get("params", {})
    return [
        Variant(
            name,
            replace(method, params=method.params | params),
            {key: value for key, value in params.items() if isinstance(grid[key], list)},
            entry.get("label"),
        )
        for params in combinations(grid)
    ]
