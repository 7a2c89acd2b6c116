"""Each method's score on each data set, a section a setting."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.metrics import PRIOR_BIAS, PRIOR_ERROR, Metric
from sulearn.reporting.results import Results
from sulearn.reporting.summary import pool
from sulearn.reporting.tables.table import Row, Table, bold_if
from sulearn.reporting.uncertainty import DIGITS

MOST_COLUMNS = 14  # of data sets; any more go down the page


def build(results: Results) -> Iterator[Table]:
    """Methods that only estimate the prior are shown by that, where there are no others."""
    return _tables(results, results.metrics or [PRIOR_ERROR, PRIOR_BIAS])


def build_priors(results: Results) -> Iterator[Table]:
    return _tables(results, [PRIOR_ERROR])


def cell_texts(
    results: Results, metric: str, cells: pd.DataFrame
) -> dict[tuple[str, int, str], str]:
    """By data set, setting and method. The best mean of several that compete is bold."""
    informed = [name for name in results.experiment["methods"] if not results.competes(name)]
    merits = (results.scales[metric].sign * cells["mean"]).round(DIGITS)
    merits = merits.mask(cells["method"].isin(informed))
    rivals = merits.groupby([cells["dataset"], cells["setting"]])
    is_best = (merits == rivals.transform("max")) & (rivals.transform("count") > 1)
    return {
        (cell["dataset"], cell["setting"], cell["method"]): bold_if(
            best, wording.format_cell(cell, results.scales[metric])
        )
        for cell, best in zip(cells.to_dict("records"), is_best, strict=True)
    }


def describe_cells(results: Results, metric: str) -> list[str]:
    cells = results.cells(metric)
    methods = results.methods_in(cells)
    has_bold = sum(map(results.competes, methods)) > 1
    cases = cells.dropna(subset="guess").drop_duplicates(["dataset", "setting"])
    guesses = cases.groupby("setting")["guess"].mean().map(results.scales[metric].format)
    remarks = wording.note("scores", results, metric, methods, has_bold, guesses)
    return [remarks, *wording.cell_notes(results, cells)]


def _tables(results: Results, metrics: list[str]) -> Iterator[Table]:
    for table in (_table(results, metric) for metric in metrics if len(results.cells(metric))):
        yield from _turned(table) if len(results.datasets) > MOST_COLUMNS else [table]


def _table(results: Results, metric: str) -> Table:
    cells = results.cells(metric)
    texts, means = cell_texts(results, metric, cells), _means(cells, results.scales[metric])
    names, methods = wording.setting_names(results.settings), results.methods_in(cells)
    merits = results.scales[metric].sign * cells.groupby(["setting", "method"])["mean"].mean()

    def row(label: str, setting: int, method: str) -> Row:
        each = [texts.get((dataset, setting, method), "") for dataset in results.datasets]
        return [label, means[setting, method], *each]

    def ranked(setting: int) -> list[str]:
        best_first = merits[setting].sort_values(ascending=False, kind="stable").index
        return sorted(best_first, key=lambda name: not results.competes(name))

    settings = list(filter(set(cells["setting"]).__contains__, results.reading_order))
    header = ["Method", "Mean", *results.datasets]
    sections = {names[s]: [row(results.label(m, s), s, m) for m in ranked(s)] for s in settings}
    if len(methods) == 1 and len(settings) > 1:
        header[0] = "Setting"
        sections = {results.label(methods[0]): [row(names[s], s, methods[0]) for s in settings]}
    return Table(
        metric, results.scales[metric].title, header, sections, describe_cells(results, metric)
    )


def _turned(table: Table) -> Iterator[Table]:
    """A table for each section, with a row a data set."""
    for name, rows in table.sections.items():
        (_, *columns), *body = map(list, zip(table.header, *rows, strict=True))
        key, title = (", ".join(filter(None, [own, name])) for own in (table.key, table.title))
        yield Table(key, title, ["Data set", *columns], {"": body}, table.notes)


def _means(cells: pd.DataFrame, metric: Metric) -> dict[tuple[int, str], str]:
    """Over the data sets. A method that ran on fewer of them than another has no mean."""
    ran = (cells["trials"] > 0).groupby([cells["setting"], cells["method"]]).sum()
    most = ran.groupby("setting").max()
    return {
        (setting, method): wording.format_cell({**mean, "stderr": float("nan")}, metric)
        if ran[setting, method] == most[setting]
        else f"on {ran[setting, method]} of {most[setting]} sets"
        for (setting, method), mean in pool(cells, ["setting", "method"]).to_dict("index").items()
    }
