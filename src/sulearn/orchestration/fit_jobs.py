"""The inputs and arguments of each job from a download to a data set's scores."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sulearn.orchestration import paths
from sulearn.orchestration.blocks import plan_blocks, trials_of
from sulearn.orchestration.calls import call
from sulearn.orchestration.code_digest import code_digest
from sulearn.orchestration.config import ConfigError
from sulearn.orchestration.environment import describe_environment
from sulearn.orchestration.plan import Experiment, plan_experiments
from sulearn.orchestration.sources import Location, download_name, locate
from sulearn.registry import METHODS

# With no digest: Snakemake deletes an output before a rerun, and the server may be down by then.
DOWNLOAD_CALL = json.dumps({"call": "sulearn.experiments.data.download:download_data"})
_FIT = "sulearn.experiments.fit"
_THEORY = "sulearn.experiments.theory.run"


class FitJobs:
    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.experiments = plan_experiments(config)
        self.theories = [name for name in config["experiments"] if name not in self.experiments]
        self.prior_estimators = [name for name in METHODS if METHODS[name].role == "prior"]
        self.classifiers = [name for name in METHODS if name not in self.prior_estimators]
        self.downloads = {
            download: name
            for name, source in config["sources"].items()
            if (download := download_name(source))
        }
        self._blocks: dict[tuple[str, str], list[str]] = {}

    def download_arguments(self, download: str) -> dict[str, Any]:
        name = self.downloads[download]
        source = self.config["sources"][name]
        return {
            "name": name,
            "source": source,
            "url": self.config["openml_server" if "openml_id" in source else "susy_url"],
            "attempts": self.config["download_attempts"],
            "timeout": self.config["download_timeout"],
        }

    def prepare_inputs(self, dataset: str) -> dict[str, str]:
        if not (download := self._locate(dataset).download):
            return {}
        path = paths.DOWNLOAD.format(download=download)
        return {"path": path, "description": f"{path}.json"}

    def local_file(self, dataset: str) -> dict[str, str]:
        """A local file is tracked by its checksum, so that moving it reruns nothing."""
        path = self._locate(dataset).path
        return {"path": str(path)} if path else {}

    def prepare_call(self, dataset: str) -> str:
        location = self._locate(dataset)
        source = self.config["sources"][dataset]
        return call(
            "sulearn.experiments.data.prepare:prepare_data",
            loads=[location.reader],
            name=dataset,
            source={key: source[key] for key in source.keys() - {"experiments", "file"}},
            reader=location.reader,
            origin=location.origin,
        )

    def split_call(self, experiment: str, dataset: str, block: str) -> str:
        return call(
            "sulearn.experiments.splits:split_block",
            test_rows=self.experiments[experiment].test_rows,
            **self._trials(experiment, dataset, block),
        )

    def fit_inputs(self, experiment: str, dataset: str, method: str, block: str) -> dict[str, str]:
        patterns = {"features": paths.FEATURES, "labels": paths.LABELS, "splits": paths.SPLITS}
        if estimator := self.experiments[experiment].prior_estimator_for(method):
            patterns["priors"] = paths.OUTCOMES
        names = {"experiment": experiment, "dataset": dataset, "block": block, "method": estimator}
        return {key: pattern.format(**names) for key, pattern in patterns.items()}

    def fit_call(self, experiment: str, dataset: str, method: str, block: str) -> str:
        protocol = self._protocol(experiment)
        return call(
            f"{_FIT}:fit_block",
            loads=[METHODS[method].module, protocol],
            method=asdict(METHODS[method]),
            protocol=protocol,
            **self._trials(experiment, dataset, block),
        )

    def fit_stamp(self, experiment: str, method: str) -> dict[str, Any]:
        return _stamp(_FIT, METHODS[method].module, self._protocol(experiment))

    def theory_call(self, experiment: str) -> str:
        repeats = self.config["experiments"][experiment]["repeats"]
        return call(
            f"{_THEORY}:check_theory", name=experiment, seed=self.config["seed"], repeats=repeats
        )

    def theory_stamp(self) -> dict[str, Any]:
        return _stamp(_THEORY)

    def blocks_of(self, experiment: str, dataset: str) -> list[str]:
        """Every block of outcomes behind one data set's scores."""
        plan = self.require(experiment)
        names = {"experiment": experiment, "dataset": dataset}
        if (experiment, dataset) not in self._blocks:
            stored = Path().glob(paths.SPLITS.format(**names, block="*"))
            existing = [path.stem.removeprefix("trials-") for path in stored]
            blocks = plan_blocks(plan.trials, self.config["block_size"], existing)
            self._blocks[experiment, dataset] = blocks
        return [
            paths.OUTCOMES.format(**names, method=method, block=block)
            for method in plan.methods
            for block in self._blocks[experiment, dataset]
        ]

    def collect_call(self, experiment: str, dataset: str) -> str:
        plan = self.experiments[experiment]
        return call(
            "sulearn.experiments.collect:collect_scores",
            dataset=dataset,
            metrics={method: plan.metrics_of(method) for method in plan.methods},
            flip_labels=plan.flip_labels,
        )

    def provenance_call(self, experiment: str) -> str:
        description = self.experiments[experiment].describe()
        return call("sulearn.experiments.provenance:record_provenance", experiment=description)

    def for_each_dataset(self, pattern: str, experiment: str) -> list[str]:
        datasets = self.require(experiment).datasets
        return [pattern.format(experiment=experiment, dataset=dataset) for dataset in datasets]

    def require(self, experiment: str) -> Experiment:
        plan = self.experiments[experiment]
        for key in ("datasets", "methods"):
            if not getattr(plan, key):
                valid = ", ".join(self.config["experiments"][experiment][key])
                sys.exit(f"error: `{key}` leaves nothing of {experiment}, which has: {valid}.")
        return plan

    def _locate(self, dataset: str) -> Location:
        try:
            return locate(dataset, self.config["sources"][dataset], self.config["data_dir"])
        except ConfigError as error:
            sys.exit(f"error: {error}")  # Snakemake would bury an exception in a traceback

    def _protocol(self, experiment: str) -> str:
        return f"sulearn.experiments.protocols.{self.experiments[experiment].protocol}"

    def _trials(self, experiment: str, dataset: str, block: str) -> dict[str, Any]:
        plan = self.experiments[experiment]
        names = [plan.seed, experiment, dataset]
        return {"names": names, "settings": plan.settings, "trials": list(trials_of(block))}


def _stamp(*modules: str) -> dict[str, Any]:
    return {"stamp": {"code": code_digest(*modules), "environment": describe_environment()}}
