"""The paper's Figures 2 and 3."""

from typing import Any

import numpy as np

from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import COLOURS, PALE, Page
from sulearn.su.losses import LOSSES

GRID = np.linspace(-3, 3, 241)


def figure2() -> Page:
    cases = [(name, prior) for name in ("squared", "logistic") for prior in (0.75, 0.25)]
    styles: dict[str, dict[str, Any]] = {
        "term on S": {"color": COLOURS[0]},
        "term on U": {"color": COLOURS[1], "ls": "--"},
    }
    figure = canvas.new_figure(1.6)
    for panel, (name, prior) in zip(canvas.panels(figure, 4, 4), cases, strict=True):
        positive, negative = LOSSES[name](GRID, 1), LOSSES[name](GRID, -1)
        terms = positive - negative, prior * negative - (1 - prior) * positive
        panel.axhline(0, color=PALE, linewidth=0.6)
        for term, style in zip(terms, styles.values(), strict=True):
            panel.plot(GRID, term / (2 * prior - 1), **style)
        panel.set(title=f"{name} loss, π = {prior}", xlabel="z")
    canvas.add_legend(figure, styles)
    return Page(figure, ["The two bracketed terms of the SU risk (Eq. 5), each over 2π - 1."])


def figure3() -> Page:
    figure = canvas.new_figure(2, width=3.25)
    panel = figure.subplots()
    for (name, loss), line, colour in zip(LOSSES.items(), ("-", "--", "-."), COLOURS, strict=False):
        panel.plot(GRID, loss(GRID, 1), line, color=colour, label=name.replace("_", " "))
    panel.set(xlabel="Margin", ylabel="Loss")
    panel.legend()
    return Page(figure)
