"""The verdicts on the paper, and then each experiment and its provenance, on one offline page."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from sulearn.experiments.names import DISCLOSURES
from sulearn.experiments.provenance import merged_versions
from sulearn.experiments.settings import DEMO_PREFIX
from sulearn.reporting import wording
from sulearn.reporting.claims import experiments, theorems
from sulearn.reporting.claims.verdicts import MEANINGS, NOT_RUN, Verdict, judge
from sulearn.reporting.layouts import figure_names, table_names
from sulearn.reporting.published import TRIALS
from sulearn.reporting.results import Results
from sulearn.reporting.tables.build import build_tables, with_display_names
from sulearn.reporting.tables.leads import contested
from sulearn.reporting.tables.table import Bold

PAPER = ("table4", "figure4", "figure5", "theory")
FIRST = (*PAPER, "cc18", "images", "texts")  # the rest keep their order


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


def render_report(runs: dict[str, Results], figures: Path, template: Path, demo: bool) -> str:
    verdicts = judge_paper(runs)
    judged = [each for each in verdicts if each.verdict != NOT_RUN]
    data = {name: facts for run in runs.values() for name, facts in run.provenance["data"].items()}
    sections = [_section(run, figures) for run in runs.values()]
    sections.sort(key=lambda each: FIRST.index(each["key"]) if each["key"] in FIRST else len(FIRST))
    methods = {name for run in runs.values() for name in run.experiment.get("methods", [])}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    return environment.from_string(template.read_text(encoding="utf-8")).render(
        demo=demo,
        verdicts=judged,
        tally=tally(verdicts),
        meanings=MEANINGS,
        rules=list(dict.fromkeys(verdict.claim.rule for verdict in judged)),
        caveats=_caveats(runs, data),
        disclosures=sorted({DISCLOSURES[name] for name in methods & DISCLOSURES.keys()}),
        paper=[section for section in sections if section["key"] in PAPER],
        beyond=[section for section in sections if section["key"] not in PAPER],
        data=dict(sorted(data.items())),
        versions=merged_versions(run.provenance["versions"] for run in runs.values()),
    )


def _section(run: Results, figures: Path) -> dict[str, Any]:
    name, layout = run.experiment["name"], run.experiment["layout"]
    files = map(Path, table_names(layout, has_published=run.published is not None))
    tables = [
        table for file in files if file.suffix == ".md" for table in build_tables(run, file.stem)
    ]
    # The leads come first, unless a table of a few data sets says more.
    if layout not in ("table4", "images", "texts"):
        tables.sort(key=lambda table: table.key != "leads")
    return {
        **run.provenance,
        "key": name.removeprefix(DEMO_PREFIX),
        "tables": [with_display_names(table, run) for table in tables],
        "images": {
            stem: b64encode((figures / f"{stem}.png").read_bytes()).decode()
            for stem in figure_names(name, layout)
            if (contested(run) if stem == f"{name}-ranks" else run.has_figure)
        },
    }


def _caveats(runs: dict[str, Results], data: dict[str, dict[str, Any]]) -> list[str]:
    caveats = []
    for name, run in runs.items():
        fewer = name in TRIALS and run.experiment["trials"] < TRIALS[name]
        trials = f"Fewer trials than the paper's {TRIALS[name]}." if fewer else ""
        borrowed = wording.borrowed_note(run)
        if text := " ".join(filter(None, [wording.partial_note(run), trials, borrowed])):
            caveats.append(f"{name}: {text}")
    resized = [
        f"{name} ({facts['rows']:,} rows of {facts['rows_at_source']:,})"
        for name, facts in data.items()
        if facts["rows_at_source"] not in (None, facts["rows"] + facts["rows_without_class"])
    ]
    if resized:
        caveats.append(f"These data sets are not the size of their source: {', '.join(resized)}.")
    return caveats + [facts["warning"] for facts in data.values() if "warning" in facts]
