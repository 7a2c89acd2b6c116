"""Choose the charts that show every cell of a leaderboard: curves for sweeps, dots for the rest."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard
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
    families: dict[str, dict[str, dict[str, Any]]] = {}
    for name, variant in board.results.experiment["variants"].items():
        families.setdefault(variant["method"], {})[name] = variant["params"]
    title = wording.setting_names(board.settings)[setting]
    for params in families.values():
        own = cells[cells["method"].isin(params)]
        values = pd.DataFrame([params[name] for name in own["method"]], own.index, dtype=object)
        texts = values.map(str).loc[:, lambda table: table.nunique() > 1]
        for key in texts:
            curves = own["method"].map(lambda name: board.results.display(name, swept=False))
            for other in texts.columns.drop(key):
                curves += f", {other}=" + texts[other]
            numeric = values[key].map(type).isin([int, float]).all()
            points = own.assign(
                x=values[key].astype(float) if numeric else texts[key], curve=curves
            )
            level = cells.drop(own.index).merge(points[["x"]].drop_duplicates(), how="cross")
            yield Chart(board.metric, pd.concat([points, level]), key, title)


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
