"""A leaderboard's critical-difference diagram (Demšar 2006)."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import INK, Page
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.tables.columns import heading
from sulearn.reporting.tables.ranks import describe_ranks


def draw(board: Leaderboard) -> Page:
    """``board`` needs a critical difference."""
    # It loads seaborn and pyplot, which no other figure should wait for.
    from scikit_posthocs import critical_difference_diagram

    ranks = board.ranks.mean().rename(board.results.display)
    apart = np.abs(np.subtract.outer(*[ranks.to_numpy()] * 2)) >= board.critical_difference
    figure = canvas.new_figure(1)
    panel = figure.subplots()
    critical_difference_diagram(
        ranks,
        pd.DataFrame(np.where(apart, 0.0, 1.0), ranks.index, ranks.index),  # in place of p-values
        ax=panel,
        label_fmt_left="{label} ({rank:.1f}) ",
        label_fmt_right=" ({rank:.1f}) {label}",
        color_palette=dict.fromkeys(ranks.index, INK),
        elbow_props={"linewidth": 0.5},
        marker_props={"s": 6},
    )
    panel.spines["top"].set_visible(True)
    panel.set_xlim(0.9, len(ranks) + 0.1)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = f"{heading(board)[1]}: mean rank (critical difference {board.critical_difference:.2f})"
    figure.suptitle(title)
    figure.set_figheight(0.6 + 0.12 * ceil(-panel.dataLim.y0))
    for _ in range(2):  # the names move with the axis, so one layout does not settle them
        figure.draw_without_rendering()
    caption = f"{describe_ranks(board)} A bar joins methods that are closer than that."
    marks = wording.mark_note(board.results, board.contenders)
    return Page(figure, [caption, marks, wording.partial_note(board.results)])
