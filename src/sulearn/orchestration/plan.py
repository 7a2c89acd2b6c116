"""Resolve the config into the experiments of this run."""

from dataclasses import asdict, dataclass
from typing import Any

from sulearn.experiments.settings import expand_grids
from sulearn.registry import METHODS

DEMO_PREFIX = "demo-"


@dataclass(frozen=True)
class Experiment:
    """An experiment on data, narrowed by ``datasets``, ``methods`` and ``trials``."""

    name: str
    layout: str  # which tables and figures it gets
    seed: int
    datasets: list[str]
    methods: list[str]
    trials: int
    settings: list[dict[str, Any]]
    protocol: str
    test_rows: dict[str, int]
    su_prior: str
    metric: str
    flip_labels: bool
    partial: list[str]  # how this run falls short of the config entry

    def metrics_of(self, name: str) -> list[str]:
        method = METHODS[name]
        of_labels = [] if method.role == "prior" else [self.metric]
        return of_labels + (["abs_error"] if method.estimates_prior else [])

    def prior_estimator_for(self, name: str) -> str | None:
        return self.su_prior if METHODS[name].needs_prior and self.su_prior != "given" else None

    def describe(self) -> dict[str, Any]:
        """All that tables and figures need, so that a record can be redrawn without a config."""
        return {**asdict(self), "roles": {name: METHODS[name].role for name in self.methods}}


def plan_experiments(config: dict[str, Any]) -> dict[str, Experiment]:
    """Return every experiment on data, also those that narrowing has left empty."""
    entries = config["experiments"].items()
    return {name: _plan(name, config) for name, entry in entries if entry["layout"] != "theory"}


def _plan(name: str, config: dict[str, Any]) -> Experiment:
    entry = config["experiments"][name]
    own = [source for source in sorted(config["sources"]) if _joins(source, name, config)]
    all_datasets = list(dict.fromkeys([*entry["datasets"], *own]))
    datasets = [d for d in all_datasets if d in (config["datasets"] or all_datasets)]
    methods = [m for m in entry["methods"] if m in (config["methods"] or entry["methods"])]
    trials = config["trials"] or entry["trials"]
    sizes = {
        "data sets": (len(datasets), len(all_datasets)),
        "methods": (len(methods), len(entry["methods"])),
        "trials": (trials, entry["trials"]),
    }
    return Experiment(
        name=name,
        layout=entry["layout"],
        seed=config["seed"],
        datasets=datasets,
        methods=methods,
        trials=trials,
        settings=[asdict(setting) for setting in expand_grids(entry["settings"])],
        protocol=entry["protocol"],
        test_rows=entry["test_rows"],
        su_prior=entry.get("su_prior", "km2"),
        metric=entry.get("metric", "accuracy"),
        flip_labels=entry.get("flip_labels", False),
        partial=[f"{used} of {full} {what}" for what, (used, full) in sizes.items() if used < full],
    )


def _joins(source: str, experiment: str, config: dict[str, Any]) -> bool:
    """Whether a data set enters an experiment that does not list it."""
    chosen = config["sources"][source].get("experiments")
    return not experiment.startswith(DEMO_PREFIX) if chosen is None else experiment in chosen
