"""Scores along whatever an experiment sweeps."""

from math import ceil, inf
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sulearn.registry import METHODS
from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import FAINT, INK, PALE, Page, Style
from sulearn.reporting.figures.charts import (
    BEST_PUBLISHED,
    Chart,
    averaged,
    charts_of,
    each_dataset,
)
from sulearn.reporting.metrics import PRIOR_BIAS
from sulearn.reporting.results import Results

MOST_COLUMNS, MOST_TICKS, MOST_COLOURS = 4, 4, 7
GUESS, PUBLISHED, OTHERS = "Guessing the largest class", "Published", "Other methods"
_GUIDES: dict[str, Style] = {
    OTHERS: {"color": PALE, "linewidth": 0.6, "marker": ".", "zorder": 1},
    GUESS: {"color": INK, "linestyle": ":", "zorder": 3},
    PUBLISHED: {"color": INK, "linestyle": "--", "alpha": 0.45, "zorder": 0},
    BEST_PUBLISHED: {"color": INK, "linestyle": "--", "marker": "x", "markersize": 3.5},
}


def draw(results: Results, metrics: list[str], by_dataset: bool) -> Page | None:
    """None if the run sweeps nothing."""
    whole = [chart for metric in metrics for chart in charts_of(results, metric)]
    charts = [part for chart in whole for part in (each_dataset if by_dataset else averaged)(chart)]
    curves, dots = ([c for c in charts if bool(c.axis) == kind] for kind in (True, False))
    if not curves:
        return None
    looks = _looks(results, metrics[0], charts)
    sets = len(results.datasets)
    widest = sets if by_dataset and 1 < sets < MOST_COLUMNS else MOST_COLUMNS
    rows, columns = canvas.grid_shape(len(curves), widest)
    heights = [rows * (1.6 if columns > 3 else 2.1 if rows == 1 else 1.8)]
    heights += [0.55 + 0.15 * chart.cells["x"].nunique() for chart in dots]
    figure = canvas.new_figure(sum(heights), canvas.WIDTH if len(charts) > 1 else 4.5)
    top, *below = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).flat

    axes = canvas.panels(top, len(curves), widest)
    for place, (panel, chart) in enumerate(zip(axes, curves, strict=True)):
        _draw_curves(panel, chart, looks)
        if place % columns == 0 or chart.metric != curves[place - 1].metric:
            panel.set_ylabel(chart.metric.title)
    if results.scales[metrics[0]].sign > 0:  # errors start at zero instead
        limits = [limit for panel in axes for limit in panel.get_ylim()]
        for panel in axes:
            panel.set_ylim(min(limits), max(limits))
    for part, chart in zip(below, dots, strict=True):
        _draw_dots(part.subplots(), chart, looks)

    drawn = pd.concat(chart.cells for chart in charts)
    labels = set(drawn["curve"])
    used = {
        OTHERS: labels - {*looks, BEST_PUBLISHED},
        GUESS: any(_has_guess(chart) for chart in charts),
        PUBLISHED: drawn["paper"].notna().any() and BEST_PUBLISHED not in labels,
        BEST_PUBLISHED: BEST_PUBLISHED in labels,
    }
    canvas.add_legend(figure, looks | {name: _GUIDES[name] for name in used if used[name]})
    cells = pd.concat(map(results.cells, metrics))
    notes = [
        wording.note("curves", results, metrics[0], results.methods_in(cells), by_dataset),
        wording.note("bias") * any(c.metric == results.scales[PRIOR_BIAS] for c in charts),
        wording.note("images_source") * (BEST_PUBLISHED in labels),
    ]
    return Page(figure, [*notes, *wording.cell_notes(results, cells)])


def _looks(results: Results, metric: str, charts: list[Chart]) -> dict[str, Style]:
    """Colours are few, so they go to the subject, a user's own methods, and then the best."""
    merits = results.scales[metric].sign * results.cells(metric).groupby("method")["mean"].mean()
    places = {
        results.display(name): (0 if results.is_subject(name) else 1 + (name in METHODS), place)
        for place, name in enumerate(merits.sort_values(ascending=False).index)
    }
    labels = dict.fromkeys(label for chart in charts for label in chart.cells["curve"])
    labels.pop(BEST_PUBLISHED, None)
    # A curve that is no single method stands for a setting or a swept family, and comes early.
    chosen = sorted(labels, key=lambda label: places.get(label, (0, inf)))[:MOST_COLOURS]
    informed = {
        results.display(m) for m in results.experiment["methods"] if not results.competes(m)
    }
    return {
        label: canvas.look(index) | {"linestyle": "-." if label in informed else "-"}
        for index, label in enumerate(chosen)
    }


def _has_guess(chart: Chart) -> bool:
    """Among many classes a guess is far below every method, and its line would squash them."""
    best = chart.cells["mean"].max()
    return bool((chart.cells["guess"] > (best / 2 if chart.metric.sign > 0 else 0)).any())


def _draw_curves(panel: Axes, chart: Chart, looks: dict[str, Style]) -> None:
    values = chart.cells["x"].drop_duplicates().infer_objects()
    numeric = pd.api.types.is_numeric_dtype(values)
    places = {value: value if numeric else i for i, value in enumerate(values)}
    cells = chart.cells.assign(x=chart.cells["x"].map(places)).sort_values("x")
    guesses = cells.groupby("x")["guess"]
    has_guess, one_guess = _has_guess(chart), guesses.nunique().max() <= 1
    for label, points in cells.groupby("curve"):
        x, mean, stderr, paper = points[["x", "mean", "stderr", "paper"]].to_numpy(float).T
        if label == BEST_PUBLISHED:
            panel.plot(x, paper, **_GUIDES[label])
            continue
        style = looks.get(label, _GUIDES[OTHERS])
        canvas.curve(panel, x, mean, stderr if label in looks else np.nan, **style)
        colour = {"color": style["color"]}
        if not np.isnan(paper).all():
            panel.plot(x, paper, **_GUIDES[PUBLISHED] | colour)
        if has_guess and not one_guess:
            panel.plot(x, points["guess"], **_GUIDES[GUESS] | colour)
    if has_guess and one_guess:
        panel.plot(guesses.first(), **_GUIDES[GUESS])
    panel.dataLim.intervalx = min(places.values()), max(places.values())  # even where skipped
    _x_axis(panel, places, numeric)
    if chart.metric.sign < 0:  # errors are read against zero
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    panel.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    panel.set(title=chart.title, xlabel=chart.axis)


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
    if len(values) <= MOST_TICKS and min(np.diff(values), default=inf) > np.ptp(values) / 5:
        panel.set_xticks(values)
    else:
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _draw_dots(panel: Axes, chart: Chart, looks: dict[str, Style]) -> None:
    rows = list(chart.cells["x"].unique())
    cells = chart.cells.assign(y=chart.cells["x"].map(rows.index))
    for label, points in cells.groupby("curve"):
        style: Style = looks.get(label, _GUIDES[OTHERS]) | {"linestyle": "", "markersize": 3.5}
        panel.errorbar(points["mean"], points["y"], xerr=points["stderr"], **style)
    if _has_guess(chart):
        guesses = cells.groupby("y")["guess"].first()
        panel.vlines(guesses, guesses.index - 0.5, guesses.index + 0.5, **_GUIDES[GUESS])
    panel.hlines(range(len(rows)), 0, 1, FAINT, transform=panel.get_yaxis_transform(), zorder=0)
    panel.set_yticks(range(len(rows)), rows)
    panel.set(ylim=(len(rows) - 0.4, -0.6), xlabel=chart.metric.title, title=chart.title)
