"""One experiment's results, as tables, figures and the report read them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sulearn.experiments.names import DEFAULT_SUBJECT, DISPLAY_NAMES
from sulearn.registry import METHODS
from sulearn.reporting.metrics import PRIOR_BIAS, PRIOR_ERROR, SWAPPED, Metric, metrics_of
from sulearn.reporting.published import read_published
from sulearn.reporting.stored import (
    read_csv,
    read_provenance,
    read_scores,
    setting_columns,
    with_all_settings,
)
from sulearn.reporting.summary import summarise
from sulearn.reporting.uncertainty import LEVEL, holm, welch_p

MARKS = {"labels": "†", "some labels": "*", "prior": "‡", "classes": "§"}
MARKS |= {"random pairs": "‖", "borrowed": "¶"}
BUYS_LABELS = "labels"  # the role of a method that spends its judgements on true labels
_ERROR_RATES = ["wrong_answers", "wrong_same", "wrong_different"]


@dataclass(frozen=True, eq=False)
class Results:
    """A setting goes by its position in ``settings``."""

    provenance: dict[str, Any]
    scores: pd.DataFrame  # the theory's measurements, for that layout
    published: pd.DataFrame | None = None

    @classmethod
    def load(cls, folder: Path, published: Path | None = None) -> Self:
        provenance = read_provenance(folder)
        if provenance["experiment"]["layout"] == "theory":
            return cls(provenance, read_csv(folder / "measurements.csv"))
        scores = read_scores(folder, provenance["experiment"]["datasets"])
        return cls(provenance, scores, read_published(published) if published else None)

    @property
    def experiment(self) -> dict[str, Any]:
        return self.provenance["experiment"]

    @property
    def datasets(self) -> list[str]:
        return self.experiment["datasets"]

    @property
    def borrowed(self) -> dict[str, list[str]]:
        """For each data set, the methods whose scores are the committed record's."""
        return loan["methods"] if (loan := self.provenance.get("borrowed")) else {}

    @property
    def subject(self) -> list[str]:
        """The entries that it is about. At each setting, the first of them there counts."""
        return self.experiment.get("subject", DEFAULT_SUBJECT)

    def is_subject(self, method: str) -> bool:
        return method in self.subject or self.entry(method) in self.subject

    def entry(self, method: str) -> str:
        """Its name without any swept values."""
        return self.experiment["variants"].get(method, {"method": method})["method"]

    @cached_property
    def scales(self) -> dict[str, Metric]:
        """How each metric is named, read and printed."""
        return metrics_of(self.experiment)

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics that score labels, but for any that no method has."""
        if self.experiment["layout"] == "figure4":  # it shows priors alone
            return []
        named = dict.fromkeys([*self.experiment["metrics"], SWAPPED])
        return [name for name in named if len(self.cells(name))]

    @property
    def drawn_metrics(self) -> list[str]:
        """The first metric or, where no method gives labels, the errors of the prior."""
        return self.metrics[:1] or [PRIOR_ERROR, PRIOR_BIAS]

    @property
    def has_figure(self) -> bool:
        if self.experiment["layout"] == "theory":
            return True
        return bool(self.cells(self.drawn_metrics[0])["mean"].notna().any())

    @cached_property
    def settings(self) -> pd.DataFrame:
        settings = with_all_settings(pd.DataFrame(self.experiment["settings"]))
        return settings[setting_columns(settings)]

    @cached_property
    def reading_order(self) -> list[int]:
        """The settings: correct answers first, and pairs before answers before questions."""
        keys = [*_ERROR_RATES, "n_questions", "n_answers"]
        return list(self.settings.sort_values(keys, kind="stable").index)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The scores, each with its ``setting``."""
        settings = self.settings.reset_index(names="setting")
        trials = with_all_settings(self.scores).merge(settings)
        once = trials["method"].isin(self.run_once)
        if not once.any():
            return trials
        everywhere = trials[once].drop(columns=settings.columns.drop("n_items")).merge(settings)
        return pd.concat([trials[~once], everywhere], ignore_index=True)

    @cached_property
    def run_once(self) -> list[str]:
        """Methods that are shown no pairs and label the items in place need only one setting.

        Its scores stand at the other settings too, or such a method would be no one's peer there.
        """
        if not self.experiment.get("test_rows", {}).get("in_place"):
            return []
        settings = with_all_settings(self.scores).drop_duplicates(["method", *self.settings])
        lone = settings.drop_duplicates("method", keep=False)["method"]
        blind = [name for name, method in METHODS.items() if method.ignores_pairs]
        return [name for name in lone if name in blind and len(self.settings) > 1]

    @cached_property
    def summary(self) -> pd.DataFrame:
        cells = summarise(self.trials)
        sizes = cells["mean"].mask(cells["metric"] == PRIOR_BIAS, cells["mean"].abs())
        guesses = [
            self.scales[cell.metric].guess(self._shares(cell.dataset, cell.prior))
            for cell in cells.itertuples()
        ]
        cells = cells.assign(mean=sizes, guess=np.where(cells["trials"] > 0, guesses, np.nan))
        return cells.sort_values(
            "dataset", key=lambda names: names.map(self.datasets.index), kind="stable"
        )

    @cached_property
    def fewer_trials(self) -> pd.Series:
        """The number of trials of each method that has fewer than the experiment."""
        each = self.summary.groupby("method")["trials"].max()
        return each[each.between(1, self.experiment["trials"] - 1)]

    def cells(self, metric: str, settings: Collection[int] | None = None) -> pd.DataFrame:
        cells = self.summary[self.summary["metric"] == metric]
        return cells if settings is None else cells[cells["setting"].isin(settings)]

    def methods_in(self, cells: pd.DataFrame) -> list[str]:
        """The methods that occur in ``cells``, in the config's order."""
        present = set(cells["method"])
        return [name for name in self.experiment["methods"] if name in present]

    @cached_property
    def _competing_roles(self) -> set[str]:
        roles = self.experiment["roles"]
        return {"label-free", "prior", *(roles[name] for name in roles if self.is_subject(name))}

    def competes(self, method: str) -> bool:
        """Whether it is given neither the labels nor the prior, or else what the subject is."""
        return self.experiment["roles"][method] in self._competing_roles

    def with_role(self, role: str) -> list[str]:
        return [name for name, own in self.experiment["roles"].items() if own == role]

    @cached_property
    def _given_random_pairs(self) -> dict[str, set[int]]:
        """For each method that can't ask, its settings in which others choose their questions."""
        built_in = [name for name, m in METHODS.items() if m.uses_pairs and not m.asks]
        cannot_ask = self.summary["method"].isin(self.experiment.get("cannot_ask", built_in))
        cells = self.summary[cannot_ask & (self.summary["n_questions"] > 0)]
        return {name: set(own) for name, own in cells.groupby("method")["setting"]}

    def marks(self, method: str, setting: int | None = None) -> str:
        """What it is given at one setting, or else at any."""
        given = self.experiment["given"][method]
        facts = ["labels"] if "labels" in given else list(given)  # labels tell the others too
        if method in self.with_role(BUYS_LABELS):
            facts = ["some labels"]
        if (unasked := self._given_random_pairs.get(method)) and setting in (None, *unasked):
            facts.append("random pairs")
        if any(method in methods for methods in self.borrowed.values()):
            facts.append("borrowed")
        return "".join(MARKS[fact] for fact in facts)

    def label(self, method: str, setting: int | None = None) -> str:
        """Its name in the config, marked with what it is given."""
        return f"{method} {self.marks(method, setting)}".strip()

    def title(self, method: str) -> str:
        """Its entry's name for a paper."""
        entry = self.entry(method)
        name = self.experiment["labels"].get(method, DISPLAY_NAMES.get(entry, entry))
        return name.removesuffix(method.removeprefix(entry))

    def display(self, method: str, setting: int | None = None, swept: bool = True) -> str:
        """That name, marked likewise, with or without its ``swept`` values."""
        values = method.removeprefix(self.entry(method)) * swept
        return " ".join(filter(None, [self.title(method), values, self.marks(method, setting)]))

    @cached_property
    def published_cells(self) -> pd.DataFrame:
        """The published numbers for this run's data sets, each with its ``setting``."""
        if self.published is None:
            return self.summary.assign(rounding=0.0, name="")[:0]
        plain = self.settings[~self.settings[_ERROR_RATES].any(axis="columns")]
        cells = self.published.merge(plain.reset_index(names="setting"))
        return cells[cells["dataset"].isin(self.datasets)]

    @cached_property
    def beside_published(self) -> pd.DataFrame:
        """The cells that both we and the paper have, with their ``gap`` and whether it ``differs``.

        Verdicts count these cells, and tables set them in bold.
        """
        cell = ["dataset", "method", "setting", "metric"]
        paper = self.published_cells[[*cell, "mean", "stderr", "trials", "rounding"]]
        ran = self.summary[self.summary["status"] != "skipped"]
        both = ran.merge(paper, on=cell, suffixes=("", "_paper"))
        gap = both["mean"] - both["mean_paper"]
        beyond_rounding = (gap.abs() - both["rounding"]).clip(lower=0)
        errors = both[["stderr", "trials", "stderr_paper", "trials_paper"]].to_numpy(float).T
        p = pd.Series(2 * welch_p(beyond_rounding, *errors), index=both.index)
        adjusted = p.groupby([both["metric"], both["method"]]).transform(holm)
        return both.assign(gap=gap, differs=adjusted < LEVEL)

    def _shares(self, dataset: str, prior: float) -> list[float]:
        """The classes' shares among the test rows: the set's own, where no prior is imposed."""
        if not np.isnan(prior):
            return [prior, 1 - prior]
        counts = self.provenance["data"][dataset]["class_counts"]
        return [count / sum(counts) for count in counts]
