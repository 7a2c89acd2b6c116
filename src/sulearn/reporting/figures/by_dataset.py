"""Any experiment's figure: a page for each metric and kind of supervision, a panel a data set."""

from collections.abc import Iterator, Sequence
from math import inf

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import Page
from sulearn.reporting.figures.charts import Chart, charts_of, with_mean
from sulearn.reporting.figures.panels import (
    CURVE_GUIDES,
    Style,
    chart_height,
    draw_curves,
    draw_dots,
)
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.names import DISPLAY_NAMES, OURS
from sulearn.reporting.results import Results
from sulearn.reporting.sweeps import by_kind


def draw(results: Results, groups: Sequence[Sequence[Leaderboard]]) -> Iterator[Page]:
    """A page for each group. A colour means the same thing on every page."""
    pages = [[chart for board in group for chart in charts_of(board)] for group in groups]
    if results.published is None:  # the paper's own figures have no such panel
        pages = [list(map(with_mean, charts)) for charts in pages]
    looks = _looks(results, groups, [chart for charts in pages for chart in charts if chart.axis])
    for group, charts in zip(groups, pages, strict=True):
        heights = list(map(chart_height, charts))
        figure = canvas.new_figure(sum(heights))
        parts = figure.subfigures(len(charts), height_ratios=heights, squeeze=False)
        legend: dict[str, list[Style]] = {}
        for part, chart in zip(parts.flat, charts, strict=True):
            kind = f"From {group[0].kind}" if len(by_kind(results.settings)) > 1 else ""
            if title := ": ".join(filter(None, [kind, chart.title])):
                part.suptitle(title, weight="bold")
            styles = draw_curves(part, chart, looks) if chart.axis else draw_dots(part, chart)
            for label, style in styles.items():
                legend.setdefault(label, []).append(style)
        # Where curves and dots share a page, a guide's entry shows both its line and its mark.
        order = [label for label in [*looks, *CURVE_GUIDES] if label in legend]
        canvas.add_legend(figure, {label: legend[label][-1] | legend[label][0] for label in order})
        run = wording.describe_run(results, group[0].settings, group[0].metric)
        notes = wording.cell_notes(results, pd.concat(board.cells for board in group))
        yield Page(figure, [f"Means and one standard error of {run}", *notes])


def _looks(
    results: Results, groups: Sequence[Sequence[Leaderboard]], charts: Sequence[Chart]
) -> dict[str, Style]:
    """Colours are few, so they go first to ours and a user's own, then to each page's best."""
    places: dict[str, tuple[int, float]] = {}
    for board in (board for group in groups for board in group):
        means = board.cells.groupby("method")["mean"].mean()  # a rare failure costs no colour
        best_first = (METRICS[board.metric].sign * means).sort_values(ascending=False).index
        for place, name in enumerate(best_first):
            priority = (0 if name in OURS else 2 if name in DISPLAY_NAMES else 1, place)
            label = results.display(name)
            places[label] = min(priority, places.get(label, priority))
    labels = dict.fromkeys(label for chart in charts for label in chart.cells["curve"])
    # A curve that is no single method stands for a setting or a swept family, and counts as ours.
    chosen = sorted(labels, key=lambda label: places.get(label, (0, inf)))[: len(canvas.COLOURS)]
    return {label: canvas.look(index) for index, label in enumerate(chosen)}
