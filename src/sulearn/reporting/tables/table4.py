"""The paper's Table 4: a row a data set, a column a method."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.metrics import Metric
from sulearn.reporting.results import Results
from sulearn.reporting.summary import pool
from sulearn.reporting.tables.table import Row, Table, bold_if
from sulearn.reporting.uncertainty import DIGITS, LEVEL, welch_p


def build(results: Results) -> Iterator[Table]:
    for metric in results.metrics:
        cells, scale = results.cells(metric), results.scales[metric]
        methods, rows = results.methods_in(cells), []
        for dataset, own in cells.set_index("method").groupby("dataset", sort=False):
            bold = bold_by_the_papers_rule(own[list(map(results.competes, own.index))], scale)
            rows.append([dataset, *_texts(own, scale, methods, bold)])
        rows.append(["Mean", *_texts(pool(cells, "method"), scale, methods, set())])
        notes = [wording.note("table4", results, metric), *wording.cell_notes(results, cells)]
        header = ["Data set", *map(results.label, methods)]
        yield Table(metric, scale.title, header, {"": rows}, notes)


def bold_by_the_papers_rule(row: pd.DataFrame, metric: Metric) -> set[str]:
    """``row`` has one data set's cells, indexed by method."""
    scored = row.dropna(subset="mean")
    if scored.empty:
        return set()
    merit = metric.sign * scored["mean"]
    best, gap = scored.loc[merit.idxmax()], (merit.max() - merit).round(DIGITS)
    p = welch_p(gap, best["stderr"], best["trials"], scored["stderr"], scored["trials"])
    return set(scored.index[(p >= LEVEL) | (gap == 0)])


def _texts(row: pd.DataFrame, metric: Metric, methods: list[str], bold: set[str]) -> Row:
    each = {name: wording.format_cell(cell, metric) for name, cell in row.iterrows()}
    return [bold_if(name in bold, each.get(name, "")) for name in methods]
