"""Name the files of fits after their recipe: a digest of all that they are made from.

A change to code, data, a library or the config leads to new names, so an old fit is never taken for
a new one, whatever Snakemake remembers.
"""

import json
from pathlib import Path
from typing import Any

from sulearn.experiments.planning.blocks import plan_blocks, read_block
from sulearn.experiments.planning.code_digest import code_digest, digest, imported_modules
from sulearn.experiments.planning.config import ConfigError
from sulearn.experiments.planning.plan import Experiment, Variant
from sulearn.experiments.planning.sources import Location
from sulearn.registry import METHODS

_PRIOR = "sulearn.su.priors.estimate"


class Fits:
    """The fits of one experiment on one data set."""

    def __init__(self, plan: Experiment, dataset: str, data: Location, block_size: int) -> None:
        self.plan, self.data, self.block_size = plan, data, block_size
        self.root = Path("results", plan.name, dataset, "fits")

    def folders(self) -> dict[str, str]:
        """Each variant's ``METHOD/RECIPE``."""
        return {variant.name: self._folder(variant) for variant in self.plan.variants}

    def files(self) -> list[Path]:
        """The stored files that hold wanted trials, and those that are yet to be made."""
        paths = []
        for variant in self.plan.variants:
            folder = self.root / self._folder(variant)
            settings = list(filter(variant.applies, self.plan.settings))
            try:
                blocks = plan_blocks(folder, settings, self.plan.trials, self.block_size)
            except ValueError as error:
                raise ConfigError(str(error)) from error
            paths += [folder / f"{block}.json" for block in blocks]
        return sorted(paths)

    def priors(self, method: str, recipe: str, block: str) -> list[Path]:
        """The file with the estimated priors of a block, if its method needs them."""
        if not self._variant(method, recipe).method.needs_prior:
            return []
        return [self.root / self._folder(self._prior_estimator()) / f"{block}.json"]

    def options(self, method: str, recipe: str, block: str) -> dict[str, Any]:
        """What the command that fits a block is told."""
        variant = self._variant(method, recipe)
        trials, settings = read_block(block, self.plan.settings)
        switches = {"--flip-labels": self.plan.flip_labels, "--all-classes": self.plan.all_classes}
        return {
            "name": variant.name,
            "estimator": variant.method.estimator,
            "params": json.dumps(variant.method.params, sort_keys=True),
            "role": variant.method.role,
            "traits": variant.method.traits,
            "protocol": self.plan.protocol,
            "test_rows": json.dumps(self.plan.test_rows),
            "switches": [switch for switch, is_on in switches.items() if is_on],
            "settings": [str(setting) for setting in settings],
            "trials": trials,
            "seed": self.plan.seed,
            "code": _code(variant),
        }

    def _folder(self, variant: Variant) -> str:
        plan, method = self.plan, variant.method
        recipe = digest(
            [method.estimator, method.params, method.role, method.traits, _code(variant)],
            [plan.seed, plan.protocol, plan.test_rows, plan.flip_labels, plan.all_classes],
            self.data.digest,
            method.needs_prior and self._folder(self._prior_estimator()),
        )
        return f"{variant.base}/{recipe[:10]}"

    def _prior_estimator(self) -> Variant:
        return Variant(self.plan.su_prior, METHODS[self.plan.su_prior], {})

    def _variant(self, method: str, recipe: str) -> Variant:
        variants = [variant for variant in self.plan.variants if variant.base == method]
        for variant in variants or [self._prior_estimator()] * (method == self.plan.su_prior):
            if self._folder(variant) == f"{method}/{recipe}":
                return variant
        raise ConfigError(f"{self.root / method / recipe} is from other code, data or settings.")


def _code(variant: Variant) -> str:
    targets = ["sulearn.experiments.fit", variant.method.estimator]
    # Left to itself, the library estimates a prior by a method that it looks up by name.
    if variant.base not in METHODS and _PRIOR in imported_modules(*targets)[0]:
        targets.append(METHODS["pair-likelihood"].estimator)
    return code_digest(*targets)
