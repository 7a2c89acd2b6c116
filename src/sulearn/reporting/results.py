"""One experiment's results, as tables, figures and the report read them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sulearn.experiments.settings import SETTING_COLUMNS
from sulearn.reporting.metrics import METRICS, PRIOR_BIAS
from sulearn.reporting.names import DISPLAY_NAMES
from sulearn.reporting.published import read_published
from sulearn.reporting.significance import LEVEL, holm, welch_p
from sulearn.reporting.stored import read_csv, read_provenance, read_scores, with_all_settings
from sulearn.reporting.summary import CELL, summarise

MARKS = {"labels": "†", "prior": "‡", "classes": "§", "borrowed": "¶"}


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

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics that score labels, but for any that no method has."""
        if self.experiment["layout"] == "figure4":  # it shows priors alone
            return []
        return [name for name in self.experiment["metrics"] if len(self.cells(name))]

    @cached_property
    def settings(self) -> pd.DataFrame:
        return with_all_settings(pd.DataFrame(self.experiment["settings"]))[SETTING_COLUMNS]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The scores, each with its ``setting``."""
        return with_all_settings(self.scores).merge(self.settings.reset_index(names="setting"))

    @cached_property
    def summary(self) -> pd.DataFrame:
        cells = summarise(self.trials)
        sizes = cells["mean"].mask(cells["metric"] == PRIOR_BIAS, cells["mean"].abs())
        guesses = [
            METRICS[cell.metric].guess(self._shares(cell.dataset, cell.prior))
            for cell in cells.itertuples()
        ]
        cells = cells.assign(mean=sizes, guess=np.where(cells["trials"] > 0, guesses, np.nan))
        return cells.sort_values(
            "dataset", key=lambda names: names.map(self.datasets.index), kind="stable"
        )

    def cells(self, metric: str, settings: Collection[int] | None = None) -> pd.DataFrame:
        cells = self.summary[self.summary["metric"] == metric]
        return cells if settings is None else cells[cells["setting"].isin(settings)]

    def methods_in(self, cells: pd.DataFrame) -> list[str]:
        """The methods that occur in ``cells``, in the config's order."""
        present = set(cells["method"])
        return [name for name in self.experiment["methods"] if name in present]

    def competes(self, method: str) -> bool:
        """Whether it is label-free: given neither the labels nor the prior."""
        return self.experiment["roles"][method] in ("label-free", "prior")

    def marks(self, method: str) -> str:
        given = self.experiment["given"][method]
        facts = ["labels"] if "labels" in given else given  # labels tell the others too
        is_borrowed = any(method in methods for methods in self.borrowed.values())
        return "".join(MARKS[fact] for fact in [*facts, *["borrowed"] * is_borrowed])

    def label(self, method: str) -> str:
        """Its name in the config, marked with what it is given."""
        return f"{method} {self.marks(method)}".strip()

    def display(self, method: str, swept: bool = True) -> str:
        """Its name for a paper, marked likewise, with or without its ``swept`` values."""
        family = self.experiment["variants"].get(method, {"method": method})["method"]
        values = method.removeprefix(family)
        name = self.experiment["labels"].get(method, DISPLAY_NAMES.get(family, family))
        parts = [name.removesuffix(values), values if swept else "", self.marks(method)]
        return " ".join(filter(None, parts))

    @cached_property
    def beside_published(self) -> pd.DataFrame:
        """The cells that both we and the paper have, with their ``gap`` and whether it ``differs``.

        Verdicts count these cells, and tables set them in bold.
        """
        paper = self.summary.assign(rounding=0.0)[:0] if self.published is None else self.published
        ran = self.summary[self.summary["status"] != "skipped"]
        both = ran.merge(
            paper[[*CELL, "mean", "stderr", "trials", "rounding"]], on=CELL, suffixes=("", "_paper")
        )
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
