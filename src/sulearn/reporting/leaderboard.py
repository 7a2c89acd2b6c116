"""Compare an experiment's methods. Tables, figures and the report all read these figures.

A case is one data set at one setting. Methods are compared only on cases that they share.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix
from sulearn.reporting import significance
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.results import Results
from sulearn.reporting.significance import DIGITS, LEVEL, holm, paired_p
from sulearn.reporting.sweeps import by_kind

CASE = ["dataset", "setting"]


@dataclass(frozen=True, eq=False)
class Leaderboard:
    results: Results
    metric: str
    kind: str
    settings: pd.DataFrame

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.results.cells(self.metric, self.settings.index)

    @cached_property
    def methods(self) -> list[str]:
        return self.results.methods_in(self.cells)

    @cached_property
    def label_free(self) -> list[str]:
        return list(filter(self.results.competes, self.methods))

    @cached_property
    def ran(self) -> pd.DataFrame:
        """Whether each method ran, in each case of the contender that ran in the most."""
        ran = self._by_case("trials") > 0
        return ran[ran[ran[self.label_free or self.methods].sum().idxmax()]]

    @cached_property
    def case_means(self) -> pd.DataFrame:
        """NaN where a method failed or did not run."""
        return self._by_case("mean").loc[self.ran.index]

    @cached_property
    def set_means(self) -> pd.DataFrame:
        return _over_settings(self.case_means)

    @cached_property
    def means(self) -> pd.Series:
        """Each method's mean over the data sets, best first, and NaN if it lacks a case."""
        means = self.set_means.mean(skipna=False).round(DIGITS)
        return means.sort_values(ascending=self._sign < 0, kind="stable")

    @cached_property
    def contenders(self) -> list[str]:
        """Those that ran in every case: the label-free ones, or all where none is label-free."""
        everywhere = self.ran.all() & self.ran.any()
        return [name for name in self.label_free or self.methods if everywhere[name]]

    @cached_property
    def best(self) -> str | None:
        """The contender with the best mean."""
        return next((name for name in self.means.dropna().index if name in self.contenders), None)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The contenders' ranks on each data set. One that failed there comes last."""
        merits = self._sign * self.set_means[self.contenders].round(DIGITS)
        return merits.rank(axis="columns", ascending=False, na_option="bottom")

    @cached_property
    def critical_difference(self) -> float:
        """NaN unless there are at least two contenders and two data sets."""
        if min(self.ranks.shape) < 2:
            return np.nan
        return significance.critical_difference(len(self.contenders), len(self.ranks))

    @cached_property
    def versus_best(self) -> pd.DataFrame:
        """The ``gap`` from the best to each other method that never failed, and its ``p``."""
        tested = {}
        if self.best:
            by_case = self.case_means.sub(self.case_means[self.best], axis="index")
            failed = (by_case.isna() & self.ran).any()
            set_gaps = by_case.where(self.ran).groupby("dataset").mean()
            for name in self.methods:
                if name != self.best and not failed[name] and len(gaps := set_gaps[name].dropna()):
                    tested[name] = gaps.mean(), self._p(name, gaps)
        table = pd.DataFrame(tested.values(), index=list(tested), columns=["gap", "p"], dtype=float)
        return table.assign(p=holm(table["p"]))

    @property
    def tests_data_sets(self) -> bool:
        """Whether there are enough data sets for a test over them ever to be significant."""
        comparisons = max(len(self.results.experiment["methods"]) - 1, 1)
        return comparisons * 2.0 ** (1 - len(self.results.datasets)) < LEVEL

    @cached_property
    def leaders(self) -> dict[tuple[str, int], set[str]]:
        """In each case, the best label-free method and those that are not significantly worse."""
        merits = self._sign * self._trials[self.label_free]
        values, names = merits.to_numpy(), merits.columns.to_numpy()
        cases = merits.groupby(CASE).indices.items()
        return {case: _not_worse_than_best(values[rows], names) for case, rows in cases}

    @cached_property
    def wins(self) -> pd.Series:
        """The number of cases in which each label-free method has the best mean, ties included."""
        merits = self._sign * self.case_means[self.label_free].round(DIGITS)
        return merits.eq(merits.max(axis="columns"), axis="index").sum()

    @cached_property
    def seconds(self) -> pd.Series:
        """The mean, over each method's cases, of its median CPU time for a trial."""
        times = self.results.provenance["seconds_by_setting"]
        cells = self.cells[self.cells["trials"] > 0]
        each = [times[cell.dataset][cell.method][cell.setting] for cell in cells.itertuples()]
        means = pd.Series(each, index=cells["method"], dtype=float).groupby("method").mean()
        return means.reindex(self.methods)

    def at(self, setting: int) -> "Leaderboard":
        if len(self.settings) == 1:
            return self
        return Leaderboard(self.results, self.metric, self.kind, self.settings.loc[[setting]])

    @property
    def _sign(self) -> int:
        return METRICS[self.metric].sign

    @cached_property
    def _trials(self) -> pd.DataFrame:
        trials = self.results.trials
        own = trials[
            (trials["metric"] == self.metric) & trials["setting"].isin(self.settings.index)
        ]
        return own.pivot(index=[*CASE, "trial"], columns="method", values="value")

    @cached_property
    def _gaps_by_trial(self) -> pd.DataFrame:
        gaps = self._trials.sub(self._trials[self.best], axis="index")
        return gaps.groupby(["dataset", "trial"]).mean().groupby("trial").mean().round(DIGITS)

    @cached_property
    def _pivoted(self) -> pd.DataFrame:
        return self.cells.pivot(index=CASE, columns="method", values=["mean", "trials"])

    def _by_case(self, column: str) -> pd.DataFrame:
        return self._pivoted[column][self.methods]

    def _p(self, method: str, set_gaps: pd.Series) -> float:
        if self.tests_data_sets:
            return significance.signed_rank_p(set_gaps)
        one_sided = float(paired_p(self._gaps_by_trial[method].dropna()))
        return 2 * min(one_sided, 1 - one_sided)


def leaderboards(results: Results, metrics: list[str]) -> Iterator[Leaderboard]:
    """One for each metric and kind of supervision that has scores."""
    for metric in metrics:
        yield from _leaderboards(results, metric)


@lru_cache  # tables and figures then share each board's tests
def _leaderboards(results: Results, metric: str) -> list[Leaderboard]:
    boards = [Leaderboard(results, metric, *kind) for kind in by_kind(results.settings).items()]
    return [board for board in boards if len(board.cells)]


def _over_settings(means: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    return means.groupby("dataset").mean().mask(means.isna().groupby("dataset").any())


def _not_worse_than_best(merits: Matrix, names: np.ndarray) -> set[str]:
    """``merits`` has a row a trial, and a column for each of ``names``."""
    complete = ~np.isnan(merits).any(axis=0)
    if not complete.any():
        return set()
    merits, names = merits[:, complete], names[complete]
    best = merits.mean(axis=0).round(DIGITS).argmax()
    gaps = (merits[:, [best]] - np.delete(merits, best, axis=1)).round(DIGITS)
    is_level = (holm(paired_p(gaps)) >= LEVEL) | (gaps.mean(axis=0) == 0)
    return {names[best], *np.delete(names, best)[is_level]}
