"""Our Table 4 against the paper's, a point a cell."""

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import PALE, Page, Style
from sulearn.reporting.published import BASELINES, HINGE, INFERRED_HINGE, SQUARED
from sulearn.reporting.results import Results

_PANELS = {
    "The squared loss": [SQUARED],
    "The double hinge": [HINGE, INFERRED_HINGE],
    "The six baselines, in our code": BASELINES,
}


def draw(results: Results, metric: str) -> Page | None:
    cells = results.beside_published.query("metric == @metric").dropna(subset="mean")
    shown = {title: cells[cells["method"].isin(methods)] for title, methods in _PANELS.items()}
    if not (shown := {title: own for title, own in shown.items() if len(own)}):
        return None
    looks: dict[str, Style] = {
        name: canvas.look(i) | {"ls": ""} for i, name in enumerate(results.methods_in(cells))
    }
    values = cells[["mean", "mean_paper"]].to_numpy()
    span = values.min() - 3, values.max() + 3
    figure = canvas.new_figure(2.3)
    axes = canvas.panels(figure, len(shown), len(shown))
    for panel, (title, own) in zip(axes, shown.items(), strict=True):
        panel.plot(span, span, color=PALE, linewidth=0.6)
        for name, points in own.groupby("method"):
            panel.plot(points["mean_paper"], points["mean"], **looks[name])
        panel.set(title=title, xlim=span, ylim=span, xlabel="Published")
    axes[0].set_ylabel("Ours")
    canvas.add_legend(figure, {results.display(name): look for name, look in looks.items()})
    caption = wording.note("agreement", results, metric)
    return Page(figure, [caption, *wording.cell_notes(results, cells)])
