"""Our numbers beside published ones."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.metrics import METRICS, PRIOR_BIAS
from sulearn.reporting.results import Results
from sulearn.reporting.tables.table import Row, Table, bold_if


def build(results: Results) -> Iterator[Table]:
    for metric, cells in results.beside_published.groupby("metric"):
        yield _table(results, metric, cells)


def mean_gap(cells: pd.DataFrame) -> str:
    """The mean absolute difference from the paper."""
    if cells["failed"].any():
        return "failed"
    return METRICS[cells["metric"].iloc[0]].format(cells["gap"].abs().mean())


def _table(results: Results, metric: str, both: pd.DataFrame) -> Table:
    names = wording.setting_names(results.settings)
    datasets = [name for name in results.datasets if name in set(both["dataset"])]

    def row(label: str, cells: pd.DataFrame) -> Row:
        texts = {cell["dataset"]: _beside(cell) for _, cell in cells.iterrows()}
        return [label, mean_gap(cells), *(texts.get(name, "") for name in datasets)]

    by_method = {results.label(m): both[both["method"] == m] for m in results.methods_in(both)}
    if len(names) == 1:
        sections = {"": [row(label, cells) for label, cells in by_method.items()]}
    else:
        sections = {
            label: [
                *(row(names[setting], group) for setting, group in cells.groupby("setting")),
                ["all", mean_gap(cells), *[""] * len(datasets)],
            ]
            for label, cells in by_method.items()
        }
    notes = [
        wording.note("comparison", results, metric),
        wording.note("gaps" if both["stderr_paper"].notna().any() else "images_source"),
        wording.note("bias") * (metric == PRIOR_BIAS),
        *wording.cell_notes(results, both),
    ]
    header = ["Method" if len(names) == 1 else "Setting", "Mean absolute difference", *datasets]
    return Table(
        metric, f"{results.scales[metric].title}, beside the published", header, sections, notes
    )


def _beside(cell: pd.Series) -> str:
    metric = METRICS[cell["metric"]]  # only built-in ones are published
    ours = wording.format_cell({**cell, "stderr": float("nan")}, metric)
    theirs = metric.format(cell["mean_paper"])
    return bold_if(cell["differs"], f"{ours} / {theirs}")
