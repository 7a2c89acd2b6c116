"""The verdicts on the paper, and then each experiment and its provenance, on one offline page."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from sulearn.atomic import write_text
from sulearn.experiments.names import DISCLOSURES
from sulearn.experiments.provenance import merged_versions
from sulearn.experiments.settings import DEMO_PREFIX
from sulearn.reporting import wording
from sulearn.reporting.claims import experiments, theorems
from sulearn.reporting.claims.verdicts import MEANINGS, NOT_RUN, Verdict, judge
from sulearn.reporting.layouts import LAYOUTS, figure_names, table_names
from sulearn.reporting.published import TRIALS
from sulearn.reporting.results import Results
from sulearn.reporting.tables.build import build_tables, with_display_names
from sulearn.reporting.tables.leads import contested
from sulearn.reporting.templating import TEMPLATES

FIRST = ("table4", "figure4", "figure5", "theory", "cc18", "images", "texts")
IN_BRIEF = ("su-squared", "su-double-hinge", "kmeans", "majority", "supervised-rbf")


def load_runs(folders: Iterable[Path], published: Path) -> dict[str, Results]:
    """``published`` is the folder that has the published numbers for some experiments."""
    numbers = {path.stem: path for path in published.glob("*.csv")}
    return {folder.name: Results.load(folder, numbers.get(folder.name)) for folder in folders}


def judge_paper(runs: dict[str, Results]) -> list[Verdict]:
    judged = {"theory": runs[name]} if (name := f"{DEMO_PREFIX}theory") in runs else runs
    return [judge(claim, judged) for claim in [*theorems.CLAIMS, *experiments.CLAIMS]]


def tally(verdicts: list[Verdict]) -> dict[str, int]:
    counts = Counter(each.verdict for each in verdicts)
    return {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


def write_report(
    page: Path, folders: list[Path], figures: Path, published: Path, text: Path | None
) -> None:
    """With ``text``, also write the lines that the demo ends with."""
    runs = load_runs(folders, published)
    verdicts = judge_paper(runs)
    data = {name: facts for run in runs.values() for name, facts in run.provenance["data"].items()}
    methods = {name for run in runs.values() for name in run.experiment.get("methods", [])}
    content = TEMPLATES.get_template("report.html.j2").render(
        demo=all(name.startswith(DEMO_PREFIX) for name in runs),
        verdicts=[each for each in verdicts if each.verdict != NOT_RUN],
        tally=tally(verdicts),
        meanings=MEANINGS,
        disclosures=sorted({DISCLOSURES[name] for name in methods & DISCLOSURES.keys()}),
        runs=sorted((_section(run, figures) for run in runs.values()), key=_place),
        data=data,
        versions=merged_versions(run.provenance["versions"] for run in runs.values()),
    )
    write_text(page, content)
    if text:
        summary = TEMPLATES.get_template("demo-summary.txt.j2")
        write_text(text, summary.render(runs=runs, in_brief=_in_brief, figures=figures, page=page))


def _in_brief(run: Results) -> pd.DataFrame:
    """The subject's scores, and those of a few other methods, for a terminal."""
    cells, scale = run.cells(run.metrics[0]), run.scales[run.metrics[0]]
    cells = cells.assign(text=cells.apply(wording.format_cell, axis="columns", metric=scale))
    table = cells.pivot(index="method", columns="dataset", values="text").fillna("")
    shown = dict.fromkeys([*filter(run.is_subject, table.index), *IN_BRIEF])
    return table.loc[[name for name in shown if name in table.index] or table.index]


def _place(section: dict[str, Any]) -> int:
    return FIRST.index(section["key"]) if section["key"] in FIRST else len(FIRST)


def _section(run: Results, figures: Path) -> dict[str, Any]:
    name, layout = run.experiment["name"], run.experiment["layout"]
    files = map(Path, table_names(layout, has_published=run.published is not None))
    tables = [
        table for file in files if file.suffix == ".md" for table in build_tables(run, file.stem)
    ]
    # The leads come first, unless a table of a few data sets says more.
    if LAYOUTS[layout].table == "scores":
        tables.sort(key=lambda table: table.key != "leads")
    return {
        **run.provenance,
        "key": name.removeprefix(DEMO_PREFIX),
        "papers_trials": TRIALS.get(name),
        "results": run,
        "tables": [with_display_names(table, run) for table in tables],
        "images": {
            stem: b64encode((figures / f"{stem}.png").read_bytes()).decode()
            for stem in figure_names(name, layout)
            if (contested(run) if stem == f"{name}-ranks" else run.has_figure)
        },
    }
