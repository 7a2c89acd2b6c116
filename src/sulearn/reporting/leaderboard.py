"""Compare methods at one setting, data set by data set. Tables and figures all read this."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from sulearn.experiments.names import GIVEN_CLASSES, RELATIVES
from sulearn.reporting.metrics import BALANCED, SWAPPED, Metric
from sulearn.reporting.results import Results
from sulearn.reporting.uncertainty import DIGITS, LEVEL, holm, mean_interval, signed_rank_p

FEWEST_DATASETS = 5  # for an interval across them; with two, it would span most of the scale
NEAR_A_GUESS = 5  # points of accuracy
BUDGETS = ["n_pairs", "n_answers", "n_questions"]

Pair = frozenset[str]


class Lead(NamedTuple):
    """How much better one method is than another, whichever way the metric runs."""

    by_dataset: pd.Series
    low: float  # of its interval, which is NaN where the differences do not vary
    high: float
    p: float  # Wilcoxon's across data sets, with Holm's correction; NaN with too few
    comparisons: int  # the number that both are corrected for

    @property
    def mean(self) -> float:
        return float(self.by_dataset.mean())

    @property
    def across_datasets(self) -> bool:
        """Otherwise the interval is across trials, and speaks for these data sets alone."""
        return len(self.by_dataset) >= FEWEST_DATASETS

    @property
    def significant(self) -> bool:
        """The one thing that the word means, in every output."""
        return self.p < LEVEL

    @property
    def is_ahead(self) -> bool:
        """By the signed ranks, which one huge difference cannot overturn as it can the mean."""
        gaps = self.by_dataset[self.by_dataset != 0]
        return bool(gaps.abs().rank() @ np.sign(gaps) > 0)


@dataclass(frozen=True, eq=False)
class Leaderboard:
    results: Results
    metric: str
    setting: int
    scores: pd.DataFrame  # a row for each data set and trial, and a column for each method
    _p_values: dict[Pair, float] = field(default_factory=dict, init=False)

    @property
    def scale(self) -> Metric:
        return self.results.scales[self.metric]

    @cached_property
    def set_means(self) -> pd.DataFrame:
        """A row a data set, and NaN where a method has no score."""
        return self.scores.groupby("dataset", sort=False).mean().round(DIGITS)

    @property
    def is_uneven(self) -> bool:
        return bool(self.scores.isna().any(axis=None))

    @cached_property
    def means(self) -> pd.Series:
        """Each method's mean over the data sets, best first, and NaN if it lacks one of them."""
        means = self.set_means.mean(skipna=False).round(DIGITS)
        return means.sort_values(ascending=self.scale.sign < 0, kind="stable")

    @cached_property
    def contenders(self) -> list[str]:
        """Those with a mean, best first: the ones that compete, or all where none does."""
        whole = list(self.means.dropna().index)
        return list(filter(self.results.competes, whole)) or whole

    @cached_property
    def named(self) -> list[str]:
        """The experiment's subject, if here: one method, or its swept versions, best first."""
        each = (
            [m for m in self.contenders if name in (m, self.results.entry(m))]
            for name in self.results.subject
        )
        return next(filter(None, each), [])

    @property
    def subject(self) -> str | None:
        """The method whose leads are measured: the named one, or else the best."""
        return next(iter(self.named or self.contenders), None)

    @cached_property
    def peers(self) -> list[str]:
        """The subject's rivals among the contenders, best first."""
        own = [self.subject, *self.named, *(r for m in self.named for r in RELATIVES.get(m, []))]
        return [name for name in self.contenders if name not in own]

    def best_of(self, methods: Collection[str]) -> str | None:
        return next((name for name in self.means.dropna().index if name in methods), None)

    @cached_property
    def mean_ranks(self) -> pd.Series:
        merits = self.scale.sign * self.set_means[self.contenders]
        return merits.rank(axis="columns", ascending=False).mean()

    @cached_property
    def leads(self) -> dict[str, Lead]:
        """The subject's lead over each other method, on the draws that both ran.

        The leads over its peers hold together, so one may be picked after the fact, as the best
        peer's is. The other methods are no rivals, and are corrected for among themselves.
        """
        others = [name for name in self.scores if name not in (self.subject, *self.peers)]
        return self.leads_over(self.peers) | self.leads_over(others)

    def leads_over(self, methods: list[str]) -> dict[str, Lead]:
        """A subject picked for being best is corrected for each that it was picked from."""
        if (subject := self.subject) is None:
            return {}
        candidates = self.named or self.contenders
        p = self._tested(Pair([a, b]) for a in candidates for b in methods if a != b)
        leads = {}
        for name in methods:
            by_dataset = self._gaps(subject, name, "dataset")
            is_few = len(by_dataset) < FEWEST_DATASETS
            sample = self._gaps(subject, name, "trial") if is_few else by_dataset
            low, high = mean_interval(sample, len(p))
            leads[name] = Lead(by_dataset, low, high, p[Pair([subject, name])], len(p))
        return leads

    @cached_property
    def cliques(self) -> list[list[str]]:
        """The longest runs of contenders, in order of mean rank, of which no two differ."""
        order = list(self.mean_ranks.sort_values(kind="stable").index)
        p = self._tested(map(Pair, combinations(order, 2)))
        runs: list[list[str]] = [[]]
        for name in order:
            differing = [i for i, other in enumerate(runs[-1]) if p[Pair([name, other])] < LEVEL]
            if differing:
                runs.append(runs[-1][differing[-1] + 1 :])
            runs[-1].append(name)
        return [run for run in runs if len(run) > 1]

    @property
    def swapped(self) -> "Leaderboard | None":
        """Beside accuracy, the board on which two classes' names may be swapped."""
        is_due = self.metric == "accuracy"
        return leaderboards(self.results, SWAPPED).get(self.setting) if is_due else None

    @cached_property
    def balanced(self) -> "Leaderboard | None":
        """The board of balanced accuracy, where on some data set accuracy is near a guess."""
        if self.metric != "accuracy" or self.subject is None:
            return None
        guesses = self.results.cells(self.metric, [self.setting]).groupby("dataset")["guess"].max()
        is_near = (self.set_means[self.subject] - guesses < NEAR_A_GUESS).any()
        return leaderboards(self.results, BALANCED).get(self.setting) if is_near else None

    @property
    def halved(self) -> "Leaderboard | None":
        """This board, with the subject's scores from half the budget, if no peer ran there."""
        settings = self.results.settings
        doubled = settings.assign(**2 * settings[BUDGETS])
        for setting, half in leaderboards(self.results, self.metric).items():
            is_half = doubled.loc[setting].equals(settings.loc[self.setting])
            if is_half and self.named and half.subject == self.subject and not half.peers:
                return self._with_subject(half.scores[half.subject])
        return None

    @property
    def given_classes(self) -> "Leaderboard | None":
        """This board, with the subject's scores when it is told the number of classes."""
        told = GIVEN_CLASSES.get(self.subject or "")
        return self._with_subject(self.scores[told]) if told in self.scores else None

    def _with_subject(self, scores: pd.Series) -> "Leaderboard":
        return replace(self, scores=self.scores.assign(**{str(self.subject): scores}))

    @cached_property
    def seconds(self) -> pd.Series:
        """The mean, over each method's data sets, of its median CPU time for a trial."""
        times, means = self.results.provenance["seconds_by_setting"], {}
        for name, scores in self.set_means.items():
            each = np.array([times[dataset][name] for dataset in scores.dropna().index], float)
            means[name] = np.nanmean(
                each if name in self.results.run_once else each[:, self.setting]
            )
        return pd.Series(means)

    def _gaps(self, first: str, second: str, by: str) -> pd.Series:
        gaps = self.scale.sign * (self.scores[first] - self.scores[second])
        return gaps.groupby(by, sort=False).mean().round(DIGITS).dropna()

    def _tested(self, pairs: Iterable[Pair]) -> dict[Pair, float]:
        """Each pair's p-value across the data sets, corrected for all of these pairs."""
        family = list(dict.fromkeys(pairs))
        for pair in set(family) - self._p_values.keys():  # with ties, a test can take a while
            first, second = pair
            gaps = self._gaps(first, second, "dataset")
            self._p_values[pair] = signed_rank_p(gaps) if len(gaps) >= FEWEST_DATASETS else np.nan
        return dict(zip(family, holm([self._p_values[pair] for pair in family]), strict=True))


@lru_cache  # tables and figures then share each board's figures
def leaderboards(results: Results, metric: str) -> dict[int, Leaderboard]:
    """One for each setting that has scores.

    A failed trial counts as a guess of the largest class. Leaving it out would flatter the method,
    and leaving the method out would flatter its rivals. Where a guess has no such score, as for
    calibration, the method has none on that data set.
    """
    cell = ["setting", "dataset", "method"]
    cells = results.cells(metric)
    scored = cells[(cells["status"] == "ok") | cells["guess"].notna()]
    trials = results.trials.query("metric == @metric and status != 'skipped'")
    trials = scored[[*cell, "guess"]].merge(trials, on=cell)
    values = trials.assign(value=trials["value"].fillna(trials["guess"]))
    tables = {
        setting: own.pivot(index=["dataset", "trial"], columns="method", values="value")
        for setting, own in values.groupby("setting")
    }
    settings = filter(tables.__contains__, results.reading_order)
    return {setting: Leaderboard(results, metric, setting, tables[setting]) for setting in settings}
