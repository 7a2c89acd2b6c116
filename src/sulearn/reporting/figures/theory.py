"""The appendix's theorems, measured on Gaussians."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sulearn.reporting.figures.canvas import INK, Page, curve, log_axis, look, new_figure, panels
from sulearn.reporting.results import Results
from sulearn.reporting.tables.theory import Slopes, fit_slopes
from sulearn.reporting.wording import note

GUIDE: dict[str, Any] = {"color": "#888888", "linestyle": "--", "linewidth": 1}


def draw(results: Results) -> Page:
    parts = dict(list(results.scores.groupby("part")))
    figure = new_figure(3.9)
    axes = panels(figure, 6, 3)
    _unbiasedness(axes[0], parts["unbiasedness"])
    _variance(axes[1], parts["variance"])
    _unbounded_qp(axes[2], parts["unbounded_qp"])
    for panel, slopes in zip(axes[3:], fit_slopes(results.scores), strict=True):
        _excess_risk(panel, slopes)
    return Page(figure, [note("theory", results.experiment)])


def _unbiasedness(panel: Axes, points: pd.DataFrame) -> None:
    panel.axline((0.5, 0.5), slope=1, **GUIDE)
    for index, (prior, rows) in enumerate(points.groupby("series")):
        style = {**look(index), "linestyle": "none", "label": f"π = {prior}"}
        panel.errorbar(rows["expected"], rows["mean"], rows["stderr"], **style)
    panel.set(title="Theorem 1: the estimate's mean", xlabel="True risk", ylabel="Mean SU estimate")
    panel.legend()


def _variance(panel: Axes, points: pd.DataFrame) -> None:
    panel.axvline(0.5, **GUIDE)
    curve(panel, points["x"], points["mean"], points["stderr"], color=INK, marker="o")
    panel.set(
        title="Theorem 2: its variance",
        xlabel="The first member's weight",
        ylabel="Variance of the SU estimate",
    )


def _unbounded_qp(panel: Axes, points: pd.DataFrame) -> None:
    panel.plot(points["x"], points["mean"], label="the QP as printed", color=INK, marker="o")
    panel.plot(points["x"], points["expected"], label="the true minimum", **GUIDE)
    panel.set_yscale("symlog")
    panel.yaxis.set_major_formatter("{x:g}")
    log_axis(panel, list(points["x"]))
    panel.set(title="The double hinge's QP", xlabel="Cap on the slacks", ylabel="Optimal value")
    panel.set_ylim(3 * points["mean"].min(), 3)
    panel.legend(loc="lower left", fontsize=6)


def _excess_risk(panel: Axes, slopes: Slopes) -> None:
    points = slopes.points
    panel.plot(points["x"], points["expected"], label=f"bound, slope {slopes.bound:.2f}", **GUIDE)
    label = f"measured, slope {slopes.measured:.2f} ± {slopes.stderr:.2f}"
    curve(panel, points["x"], points["mean"], points["stderr"], color=INK, marker="o", label=label)
    logs = np.log(points[["x", "mean"]])
    fitted = np.exp(logs["mean"].mean() + slopes.measured * (logs["x"] - logs["x"].mean()))
    panel.plot(points["x"], fitted, color=INK, linewidth=0.4)
    panel.set_yscale("log")
    panel.set_ylim(bottom=points["mean"].min() / 5)  # room for the legend
    panel.yaxis.set_major_formatter("{x:g}")
    panel.yaxis.set_minor_formatter("")
    log_axis(panel, list(points["x"]))
    panel.set(title="Theorem 4", xlabel=slopes.sweep, ylabel="Excess squared-loss risk")
    panel.legend(loc="lower left", fontsize=6)
