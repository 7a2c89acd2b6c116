"""Choose the charts that show every cell of a leaderboard: curves for sweeps, dots for the rest."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.names import DISPLAY_NAMES
from sulearn.reporting.summary import pool
from sulearn.reporting.sweeps import Line, base_setting, find_lines, reached, varied_columns

MOST_SHARING = 6  # lines of one method that are drawn in the same panels


class Chart(NamedTuple):
    """A panel a data set. Each cell has its ``curve`` and ``x``, and the ``paper``'s mean."""

    metric: str
    cells: pd.DataFrame
    axis: str = ""  # what x measures; without one, x names a row of dots
    title: str = ""


def charts_of(board: Leaderboard) -> list[Chart]:
    both = board.results.beside_published.rename(columns={"mean_paper": "paper"})
    cells = board.cells.merge(both[["dataset", "method", "setting", "metric", "paper"]], how="left")
    if len(board.methods) > 1 and cells["guess"].notna().any():
        cells = cells[cells["method"] != "majority"]  # the line for guessing stands for it
    cells = cells.assign(curve=cells["method"].map(board.results.display))

    lines, base = find_lines(board.settings), base_setting(board.settings)
    swept = list(_over_parameters(board, cells[cells["setting"] == base], base))
    charts = [*_over_settings(board, cells, lines), *swept]
    rest = set(board.settings.index) - reached(lines) - ({base} if swept else set())
    if rest:
        charts.append(_dots(board, cells[cells["setting"].isin({base, *rest})]))
    return [chart for chart in charts if len(chart.cells)]


def with_mean(chart: Chart) -> Chart:
    """Add a panel of means, over just the data sets that were never skipped along the chart."""
    cells = chart.cells
    whole = cells[~cells["dataset"].isin(cells["dataset"][cells["status"] == "skipped"])]
    if (n_sets := whole["dataset"].nunique()) < 2:
        return chart
    groups = whole.groupby(["curve", "x"])
    means = pool(whole, ["curve", "x"]).assign(guess=groups["guess"].mean(), paper=float("nan"))
    means = means[groups.size() == n_sets].reset_index().assign(dataset=f"Mean of {n_sets}")
    return chart._replace(cells=pd.concat([means, cells], ignore_index=True))


def _over_settings(board: Leaderboard, cells: pd.DataFrame, lines: list[Line]) -> Iterator[Chart]:
    for columns, group in groupby(lines, lambda line: line.columns):
        # Counts that grow together are plotted by their sum, as in the paper's Figure 4.
        plotted = columns if all(name.startswith("n_") for name in columns) else columns[:1]
        axis = " + ".join(wording.SETTING_WORDS[name].axis for name in plotted)
        others = [name for name in varied_columns(board.settings) if name not in columns]
        along = {
            wording.describe_setting(board.settings.loc[line.settings[0]], others): cells[
                cells["setting"].isin(line.settings)
            ].assign(x=lambda table, plotted=plotted: table[plotted].sum(axis="columns"))
            for line in group
        }
        if cells["method"].nunique() == 1 and 1 < len(along) <= MOST_SHARING:
            shared = pd.concat(table.assign(curve=context) for context, table in along.items())
            yield Chart(board.metric, shared, axis, cells["curve"].iloc[0])
        else:
            yield from (Chart(board.metric, table, axis, title) for title, table in along.items())


def _over_parameters(board: Leaderboard, cells: pd.DataFrame, setting: int) -> Iterator[Chart]:
    """A chart for each swept parameter. The methods that it does not affect are level lines."""
    results = board.results
    variants = {n: v for n, v in results.experiment["variants"].items() if n in board.methods}
    title = wording.setting_names(board.settings)[setting]
    for family in dict.fromkeys(variant["method"] for variant in variants.values()):
        params = {name: v["params"] for name, v in variants.items() if v["method"] == family}
        own = cells[cells["method"].isin(params)]
        swept = [
            key
            for key in next(iter(params.values()))
            if len({repr(p[key]) for p in params.values()}) > 1
        ]
        for key in swept:
            values = [params[name][key] for name in own["method"]]
            numeric = all(type(value) in (int, float) for value in values)
            curves = [
                ", ".join(
                    [
                        f"{DISPLAY_NAMES.get(family, family)} {results.marks(name)}".strip(),
                        *(f"{k}={params[name][k]}" for k in swept if k != key),
                    ]
                )
                for name in own["method"]
            ]
            points = own.assign(x=values if numeric else list(map(str, values)), curve=curves)
            level = cells.drop(own.index).merge(points[["x"]].drop_duplicates(), how="cross")
            yield Chart(board.metric, pd.concat([points, level]), f"{key} of {family}", title)


def _dots(board: Leaderboard, cells: pd.DataFrame) -> Chart:
    """A row for each method and setting, the best method first."""
    settings = board.settings.loc[sorted(set(cells["setting"]))]
    shared = set(varied_columns(board.settings)) - set(varied_columns(settings))
    title = wording.describe_setting(settings.iloc[0], shared)
    names = cells["setting"].map(wording.setting_names(settings))
    if len(settings) > 1 and cells["method"].nunique() == 1:
        title = ", ".join(filter(None, [cells["curve"].iloc[0], title]))
    else:
        names = (cells["curve"] + ", " + names).str.removesuffix(", ")
    order = cells["method"].map(list(board.means.index).index)
    return Chart(board.metric, cells.assign(x=names, order=order), title=title)
