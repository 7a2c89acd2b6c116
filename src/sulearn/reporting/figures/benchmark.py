"""Each method's mean over the data sets, beside its fitting time."""

from collections.abc import Sequence

import numpy as np

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import FAINT, INK, Page
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.summary import pool

SHORTEST = 1e-3  # seconds; anything faster is drawn here
_GUESS = {"color": INK, "linestyle": ":"}


def draw(boards: Sequence[Leaderboard]) -> Page:
    """``boards`` has one for each metric, all of the same single setting."""
    first, results = boards[0], boards[0].results
    methods = list(dict.fromkeys(name for board in boards for name in board.means.index))
    rows = np.arange(len(methods))
    figure = canvas.new_figure(0.6 + 0.125 * len(methods))
    *axes, clock = figure.subplots(1, len(boards) + 1, sharey=True)
    for panel, board in zip(axes, boards, strict=True):
        pooled = pool(board.cells, "method").reindex(methods)
        means = board.means.reindex(methods)
        panel.errorbar(means, rows, xerr=pooled["stderr"], color=INK, marker="o", linestyle="")
        for row in rows[pooled["status"] == "failed"]:
            panel.text(
                0.02, row, "failed", transform=panel.get_yaxis_transform(), va="center", size=6
            )
        panel.axvline(board.cells["guess"].mean(), **_GUESS)
        panel.set_xlabel(METRICS[board.metric].title)

    seconds = first.seconds.reindex(methods).clip(lower=SHORTEST)
    clock.set(xlabel="CPU seconds", ylim=(len(rows) - 0.4, -0.6))
    clock.plot(seconds, rows, "o", color=INK)
    clock.set_xlim(SHORTEST / 2, 2 * max(seconds.fillna(1)))
    clock.set_xscale("log")
    clock.xaxis.set_major_formatter("{x:g}")
    clock.set_xticks([], minor=True)
    clock.set_yticks(rows, list(map(results.display, methods)))
    for panel in figure.axes:
        panel.grid(axis="y", color=FAINT)
    if any(board.cells["guess"].notna().any() for board in boards):
        canvas.add_legend(figure, {"Guessing the largest class": _GUESS})

    sets = wording.count(len(first.set_means), "data set")
    run = wording.describe_run(results, first.settings, first.metric)
    caption = f"Means and one standard error over {sets}, each with {run}"
    return Page(figure, [caption, *wording.cell_notes(results, first.cells)])
