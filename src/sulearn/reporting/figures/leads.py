"""For each setting: each method's mean, the lead over it on each data set, and its time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FixedLocator, NullLocator

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import COLOURS, FAINT, INK, PALE, Page, Style
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.results import BUYS_LABELS, Results
from sulearn.reporting.tables.leads import subject_title

SHORTEST = 1e-3  # seconds; anything faster is drawn here
ROW = 0.125  # inches
_SUBJECT = COLOURS[0]
_KINDS = {"Peer": INK, "As many labels": COLOURS[2], "Given all labels or the prior": COLOURS[1]}
_LEAD_TICKS = np.array([-50, -20, -10, -5, 0, 5, 10, 20, 50])  # in hundredths of the metric's scale
_DOT: Style = {"marker": "o", "linestyle": "", "markersize": 3}
_SWAPPED: Style = {**_DOT, "color": INK, "markerfacecolor": "none", "markeredgewidth": 0.5}
_BALANCED: Style = {**_SWAPPED, "marker": "D", "markersize": 2.5}
_ONE_SET: Style = {"marker": "|", "linestyle": "", "color": PALE, "markersize": 5, "mew": 0.6}


def draw(boards: list[Leaderboard]) -> Page:
    results, metric = boards[0].results, boards[0].scale
    heights = [len(board.means) + 0.6 for board in boards]
    figure = canvas.new_figure(0.5 + ROW * sum(heights) + 0.22 * len(boards))
    compared = any(board.leads for board in boards)
    widths = [2, 3, 1.2] if compared else [2, 1.2]
    grid = figure.subplots(
        len(boards),
        len(widths),
        sharex="col",
        squeeze=False,
        height_ratios=heights,
        width_ratios=widths,
    )
    titles = wording.setting_titles(results.settings)
    for board, axes in zip(boards, grid, strict=True):
        methods = sorted(board.means.index, key=lambda name: _kind(results, name))
        rows = np.arange(len(methods))
        if board.swapped:
            axes[0].plot(board.swapped.means.reindex(methods), rows, **_SWAPPED)
        if board.balanced:
            axes[0].plot(board.balanced.means.reindex(methods), rows, **_BALANCED)
        colours = [_colour(board, name) for name in methods]
        axes[0].scatter(board.means[methods], rows, 9, colours, zorder=3)
        axes[-1].scatter(board.seconds[methods].clip(lower=SHORTEST), rows, 9, colours, zorder=3)
        if board.leads:
            _draw_leads(axes[1], board, methods, colours)
        for panel in axes:
            panel.hlines(rows, 0, 1, FAINT, transform=panel.get_yaxis_transform(), zorder=0)
            panel.set(yticks=[], ylim=(len(rows) - 0.3, -0.7))
        axes[0].set_yticks(rows, [results.display(name, board.setting) for name in methods])
        axes[0].set_title(titles[board.setting], loc="left", weight="bold")

    first, *between, clock = grid[-1]
    first.set_xlabel(metric.title)
    whose = subject_title(boards) or (
        "the blue one" if any(b.named for b in boards) else "the best"
    )
    for panel in between:
        panel.set_xlabel(f"Lead of {whose} over the method")
        _stretch_near_zero(panel, hundredth=1 if metric.digits == 1 else 0.01)
    slowest = max(board.seconds.max() for board in boards)
    clock.set(xscale="log", xlabel="CPU seconds", xlim=(SHORTEST / 2, 2 * max(slowest, 1)))
    canvas.log_axis(clock, [tick for tick in (0.01, 1, 100) if tick < clock.get_xlim()[1]])

    shown = {name for board in boards for name in board.means.index}
    legend = {
        **{
            label: _DOT | {"color": colour}
            for kind, (label, colour) in enumerate(_KINDS.items())
            if kind and any(_kind(results, name) == kind for name in shown)
        },
        "If names may be swapped": _SWAPPED if any(board.swapped for board in boards) else {},
        "Balanced accuracy": _BALANCED if any(board.balanced for board in boards) else {},
        "One data set": _ONE_SET if compared else {},
        "Mean and 95% interval": {"marker": "o", "color": INK} if compared else {},
    }
    canvas.add_legend(figure, {label: style for label, style in legend.items() if style})
    caption = wording.note("leads", boards, any(p.get_xscale() != "linear" for p in between))
    notes = [wording.note("marks", results, shown), *wording.run_notes(boards[0])]
    return Page(figure, [caption, *notes])


def _kind(results: Results, method: str) -> int:
    """Its place in ``_KINDS``."""
    return 0 if results.competes(method) else 1 if method in results.with_role(BUYS_LABELS) else 2


def _colour(board: Leaderboard, method: str) -> str:
    colours = list(_KINDS.values())
    return _SUBJECT if method == board.subject else colours[_kind(board.results, method)]


def _draw_leads(panel: Axes, board: Leaderboard, methods: list[str], colours: list[str]) -> None:
    rows = [row for row, name in enumerate(methods) if name in board.leads]
    leads, colours = [board.leads[methods[row]] for row in rows], [colours[row] for row in rows]
    each = [lead.by_dataset for lead in leads]
    panel.axvline(0, color=_SUBJECT, linewidth=0.6)
    panel.plot(np.concatenate(each), np.repeat(rows, list(map(len, each))), **_ONE_SET)
    panel.scatter([lead.mean for lead in leads], rows, 9, colours, zorder=3)
    # An interval from two trials can be wider than the scale, and must not set it.
    ends = [[(lead.low, row), (lead.high, row)] for lead, row in zip(leads, rows, strict=True)]
    panel.add_collection(LineCollection(ends, colors=colours, zorder=3), autolim=False)


def _stretch_near_zero(panel: Axes, hundredth: float) -> None:
    """A few data sets have huge leads, which on an even axis would squash every interval."""
    if np.ptp(panel.get_xlim()) > 40 * hundredth:
        panel.set_xscale("asinh", linear_width=8 * hundredth)
        panel.xaxis.set_major_locator(FixedLocator(list(hundredth * _LEAD_TICKS)))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.xaxis.set_major_formatter("{x:g}")
