"""For a few data sets: a section for each, a column a setting, and any published rows beneath."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.results import Results
from sulearn.reporting.tables.scores import cell_texts, describe_cells
from sulearn.reporting.tables.table import Row, Table


def build(results: Results) -> Iterator[Table]:
    return (_table(results, metric) for metric in results.metrics)


def _table(results: Results, metric: str) -> Table:
    cells, form = results.cells(metric), results.scales[metric].format
    published = results.published_cells.query("metric == @metric")
    both = results.beside_published.query("metric == @metric").dropna(subset="gap")
    # A published figure competes for the bold, under its name in that paper.
    theirs = published.assign(method=published["name"].map("Published: {}".format), status="ok")
    texts = cell_texts(results, metric, pd.concat([cells, theirs], ignore_index=True))
    names = dict(zip(published["method"], published["name"], strict=True))
    for cell in both.itertuples():
        label = f"Ours minus published: {names[cell.method]}"
        texts[cell.dataset, cell.setting, label] = form(cell.gap, "+")
    labels = {name: name for _, _, name in texts if name not in results.experiment["methods"]}
    labels = {name: results.label(name) for name in results.methods_in(cells)} | labels

    def rows(dataset: str) -> list[Row]:
        every = (
            [label, *(texts.get((dataset, s, name), "") for s in results.reading_order)]
            for name, label in labels.items()
        )
        return [row for row in every if any(row[1:])]

    titles = wording.setting_titles(results.settings)
    header = ["Method", *(titles[setting] for setting in results.reading_order)]
    sections = {dataset: rows(dataset) for dataset in results.datasets}
    notes = [*describe_cells(results, metric), wording.note("images_source") * bool(len(published))]
    return Table(metric, results.scales[metric].title, header, sections, notes)
