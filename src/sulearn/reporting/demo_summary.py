"""The few lines that the demo ends with."""

from collections.abc import Iterable
from pathlib import Path

from sulearn.reporting import wording
from sulearn.reporting.results import Results

SHOWN = (
    "su-squared",
    "su-double-hinge",
    "kmeans",
    "majority",
    "supervised-rbf",
)  # after the subject


def demo_summary(runs: Iterable[Results], figures: Path, page: Path) -> str:
    lines = [""]
    for run in runs:
        if run.experiment["layout"] == "benchmark" and run.metrics and len(run.settings) == 1:
            lines += [*_scores(run, run.metrics[0]), ""]
    return "\n".join([*lines, f"Figures: {figures / 'demo-*.png'}", f"Report:  {page}", ""])


def _scores(run: Results, metric: str) -> list[str]:
    cells = run.cells(metric)
    cells = cells.assign(
        text=[wording.format_cell(cell, run.scales[metric]) for _, cell in cells.iterrows()]
    )
    table = cells.pivot(index="method", columns="dataset", values="text").fillna("")
    shown = dict.fromkeys([*filter(run.is_subject, table.index), *SHOWN])
    table = table.loc[[name for name in shown if name in table.index] or table.index]
    return [
        f"{run.scales[metric].title}, with standard errors. {wording.note('marks', run, table.index)}",
        table.rename(index=run.label).rename_axis(index=None, columns=None).to_string(),
    ]
