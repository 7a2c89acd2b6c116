"""Draw one chart, as curves or as dots, with a panel for each data set."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import FAINT, INK, PALE
from sulearn.reporting.figures.charts import Chart
from sulearn.reporting.metrics import METRICS

Style = dict[str, Any]

MOST_COLUMNS, MOST_TICKS = 5, 4
GUESS, PUBLISHED, OTHERS = "Guessing the largest class", "Published", "Other methods"
CURVE_GUIDES: dict[str, Style] = {
    OTHERS: {"color": PALE, "linewidth": 0.6, "zorder": 1},
    GUESS: {"color": INK, "linestyle": ":", "zorder": 3},
    PUBLISHED: {"color": INK, "linestyle": "--", "alpha": 0.45, "zorder": 0},
}
_DOT_GUIDES: dict[str, Style] = {
    GUESS: {"color": INK, "linestyle": "", "marker": "|", "markersize": 7, "markeredgewidth": 0.6},
    PUBLISHED: {"color": PALE, "linestyle": "", "marker": "s", "markersize": 4, "zorder": 0},
}


def chart_height(chart: Chart) -> float:
    rows, columns = canvas.grid_shape(chart.cells["dataset"].nunique(), MOST_COLUMNS)
    curves = 1.15 if columns > 3 else 1.7
    return 0.4 + rows * (curves if chart.axis else 0.45 + 0.11 * chart.cells["x"].nunique())


def _panels(part: FigureBase, chart: Chart) -> Iterator[tuple[Axes, pd.DataFrame]]:
    groups = chart.cells.groupby("dataset", sort=False)
    axes = canvas.panels(part, groups.ngroups, MOST_COLUMNS)
    for panel, (dataset, cells) in zip(axes, groups, strict=True):
        panel.set_title(dataset)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_label_coords(0.5, 0.5)  # it has none, and placing one would measure the ticks
        yield panel, cells


def draw_curves(part: FigureBase, chart: Chart, looks: dict[str, Style]) -> dict[str, Style]:
    """Draw the chart, and return the entries that it needs in the legend."""
    values = chart.cells["x"].drop_duplicates().infer_objects()
    numeric = pd.api.types.is_numeric_dtype(values)
    places = {value: value if numeric else i for i, value in enumerate(values)}
    has_published = _guides_in(chart)[PUBLISHED]
    span = min(places.values()), max(places.values())
    for panel, cells in _panels(part, chart):
        cells = cells.assign(x=cells["x"].map(places)).sort_values("x")
        one_guess = cells.groupby("x")["guess"].nunique().max() <= 1
        for label, points in cells.groupby("curve"):
            style = looks.get(label, CURVE_GUIDES[OTHERS])
            x, mean, stderr = (points[name].to_numpy(float) for name in ("x", "mean", "stderr"))
            canvas.curve(panel, x, mean, stderr if label in looks else np.nan, **style)
            colour = {"color": style["color"]}
            if has_published:
                panel.plot(x, points["paper"], **CURVE_GUIDES[PUBLISHED] | colour)
            if not one_guess:
                panel.plot(x, points["guess"], **CURVE_GUIDES[GUESS] | colour)
        if one_guess:
            panel.plot(cells.groupby("x")["guess"].first(), **CURVE_GUIDES[GUESS])
        panel.dataLim.intervalx = span  # also where some settings are skipped
        _x_axis(panel, places, numeric)
        if METRICS[chart.metric].sign < 0:  # errors are read against zero
            panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
        panel.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    part.supxlabel(chart.axis)
    part.supylabel(METRICS[chart.metric].title)
    labels = set(chart.cells["curve"])
    shown = {OTHERS: labels - looks.keys(), **_guides_in(chart)}
    guides = {label: style for label, style in CURVE_GUIDES.items() if shown[label]}
    return {label: style for label, style in looks.items() if label in labels} | guides


def _x_axis(panel: Axes, places: dict[Any, float], numeric: bool) -> None:
    if not numeric:
        panel.set_xticks(list(places.values()), list(places))
        panel.margins(x=0.2)
        return
    values = sorted(places)
    if values[0] > 0 and values[-1] >= 4 * values[0]:
        ratios, steps = np.diff(np.log(values)), np.diff(values)
        if np.std(ratios) / np.mean(ratios) <= np.std(steps) / np.mean(steps):  # more even so
            canvas.log_axis(panel, values[:: ceil(len(values) / MOST_TICKS)])
            return
    panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def draw_dots(part: FigureBase, chart: Chart) -> dict[str, Style]:
    """Draw the chart, and return the entries that it needs in the legend."""
    rows = list(chart.cells.sort_values(["order", "setting"])["x"].drop_duplicates())
    for panel, cells in _panels(part, chart):
        y = cells["x"].map(rows.index)
        panel.plot(cells["paper"], y, **_DOT_GUIDES[PUBLISHED])
        panel.plot(cells["guess"], y, **_DOT_GUIDES[GUESS])
        panel.errorbar(cells["mean"], y, xerr=cells["stderr"], color=INK, marker="o", linestyle="")
        across = panel.get_yaxis_transform()
        panel.hlines(range(len(rows)), 0, 1, FAINT, transform=across, zorder=-1)
        for height, status in zip(y, cells["status"], strict=True):
            if status != "ok":
                panel.text(0.03, height, status, transform=across, va="center", size=6)
        first = panel.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        panel.set_yticks(range(len(rows)) if first else [], rows if first else [])
        panel.set_ylim(len(rows) - 0.4, -0.6)
        if METRICS[chart.metric].sign < 0:
            panel.set_xlim(0, 1.05 * panel.get_xlim()[1])
        panel.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    part.supxlabel(METRICS[chart.metric].title)
    return {label: style for label, style in _DOT_GUIDES.items() if _guides_in(chart)[label]}


def _guides_in(chart: Chart) -> dict[str, bool]:
    return {
        GUESS: chart.cells["guess"].notna().any(),
        PUBLISHED: chart.cells["paper"].notna().any(),
    }
