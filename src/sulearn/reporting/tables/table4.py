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
        cells = results.cells(metric)
        methods = results.methods_in(cells)
        notes = [wording.note("table4", results, metric), *wording.cell_notes(results, cells)]
        header = ["Data set", *map(results.label, methods)]
        rows = _rows(results, cells, metric, methods)
        yield Table(metric, results.scales[metric].title, header, {"": rows}, notes)


def bold_by_the_papers_rule(row: pd.DataFrame, metric: Metric) -> set[str]:
    """``row`` has one data set's cells, indexed by method."""
    scored = row.dropna(subset="mean")
    if scored.empty:
        return set()
    merit = metric.sign * scored["mean"]
    best, gap = scored.loc[merit.idxmax()], (merit.max() - merit).round(DIGITS)
    p = welch_p(gap, best["stderr"], best["trials"], scored["stderr"], scored["trials"])
    return set(scored.index[(p >= LEVEL) | (gap == 0)])


def _rows(results: Results, cells: pd.DataFrame, metric: str, methods: list[str]) -> list[Row]:
    def texts(own: pd.DataFrame, bold: set[str]) -> Row:
        each = {
            name: wording.format_cell(cell, results.scales[metric]) for name, cell in own.iterrows()
        }
        return [bold_if(name in bold, each.get(name, "")) for name in methods]

    rows = []
    for dataset, own in cells.set_index("method").groupby("dataset", sort=False):
        label_free = own[[results.competes(name) for name in own.index]]
        rows.append(
            [dataset, *texts(own, bold_by_the_papers_rule(label_free, results.scales[metric]))]
        )
    return [*rows, ["Mean", *texts(pool(cells, "method"), set())]]
