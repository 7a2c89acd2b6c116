"""Leaderboards, verdicts, tables, figures and provenance on one offline page."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from sulearn.experiments.settings import DEMO_PREFIX
from sulearn.reporting import wording
from sulearn.reporting.claims import experiments, theorems
from sulearn.reporting.claims.verdicts import judge
from sulearn.reporting.layouts import LAYOUTS, figure_names
from sulearn.reporting.leaderboard import Leaderboard, leaderboards
from sulearn.reporting.metrics import METRICS, PRIOR_ERROR
from sulearn.reporting.names import DISPLAY_NAMES, OURS
from sulearn.reporting.published import TRIALS
from sulearn.reporting.results import Results
from sulearn.reporting.tables import ranks
from sulearn.reporting.tables.build import build_tables, with_display_names
from sulearn.reporting.tables.table import Bold, Table
from sulearn.reporting.winners import describe_winners, losses, our_method

HEADLINE_LAYOUTS = ("benchmark", "answers", "many-classes", "questions")
LEADERS_SHOWN = 4


def load_runs(folders: Iterable[Path], published: Path) -> dict[str, Results]:
    """``published`` is the folder that has the paper's numbers for some experiments."""
    numbers = {path.stem: path for path in published.glob("*.csv")}
    return {folder.name: Results.load(folder, numbers.get(folder.name)) for folder in folders}


def render_report(runs: dict[str, Results], figures: Path, template: Path, demo: bool) -> str:
    judged = {"theory": runs[name]} if (name := f"{DEMO_PREFIX}theory") in runs else runs
    verdicts = [judge(claim, judged) for claim in [*theorems.CLAIMS, *experiments.CLAIMS]]
    data = {name: facts for run in runs.values() for name, facts in run.provenance["data"].items()}
    # An experiment that tests none of the paper's claims has a page about itself alone.
    is_judged = any(verdict.verdict != "not run" for verdict in verdicts)
    own = next(iter(runs.values())) if len(runs) == 1 and not is_judged and not demo else None
    boards = [
        board
        for run in runs.values()
        if run.experiment["layout"] in HEADLINE_LAYOUTS or run is own
        for board in leaderboards(run, run.metrics[:1])
    ]
    contested = [board for board in boards if our_method(board) and len(board.contenders) > 1]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    return environment.from_string(template.read_text(encoding="utf-8")).render(
        demo=demo,
        own=own and own.experiment["name"],
        ours=any(
            name in OURS for run in runs.values() for name in run.experiment.get("methods", [])
        ),
        cards=list(map(_card, boards)),
        contested=len(contested),
        won=sum(board.best == our_method(board) for board in contested),
        cases=sum(len(board.ran) for board in contested),
        losses=[loss for board in contested for loss in losses(board)],
        verdicts=[] if own else verdicts,
        tally=Counter(verdict.verdict for verdict in verdicts),
        rules=list(dict.fromkeys(verdict.claim.rule for verdict in verdicts)),
        caveats=_caveats(runs, data),
        sections=[_section(run, figures) for run in runs.values()],
        data=dict(sorted(data.items())),
        versions=_versions(runs),
    )


def _card(board: Leaderboard) -> dict[str, Any]:
    """A leaderboard cut to its leaders, ours, a user's, the best that knows more, and guessing."""
    results, rows = board.results, ranks.rows(board)
    leaders = [name for name in rows if name in board.contenders][:LEADERS_SHOWN]
    informed = [name for name in board.means.dropna().index if not results.competes(name)][:1]
    entrants = [name for name in rows if name not in DISPLAY_NAMES]
    kept = {*leaders, board.best, our_method(board), *entrants, *informed, "majority"}
    notes = [wording.mark_note(results, rows)]
    body = {"": [row for name, row in rows.items() if name in kept]}
    table = Table("", "", ranks.HEADER, body, notes, describe_winners(board))
    return {
        "experiment": results.experiment,
        "kind": board.kind,
        "metric": METRICS[board.metric].title,
        "scope": _scope(board),
        "table": with_display_names(table, results),
        "methods": len(rows),
    }


def _scope(board: Leaderboard) -> str:
    settings = wording.count(len(board.settings), "setting")
    if len(board.settings) == 1:
        settings = wording.describe_setting(board.settings.iloc[0])
    trials = wording.count(board.results.experiment["trials"], "trial")
    return f"{wording.count(len(board.set_means), 'data set')}; {settings}; {trials}"


def _section(run: Results, figures: Path) -> dict[str, Any]:
    name, layout = run.experiment["name"], LAYOUTS[run.experiment["layout"]]
    files = {
        "table": True,
        "ranks": layout.ranks,
        "priors": layout.priors and len(run.cells(PRIOR_ERROR)),
        "comparison": run.published is not None,
    }
    if run.experiment["layout"] in HEADLINE_LAYOUTS:  # a reader comes here from its leaderboard
        files = {"ranks": True, **files}
    tables = [table for file, due in files.items() if due for table in build_tables(run, file)]
    return {
        **run.provenance,
        "tables": [with_display_names(table, run) for table in tables],
        "images": {
            stem: b64encode((figures / f"{stem}.png").read_bytes()).decode()
            for stem in figure_names(name, run.experiment["layout"])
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


def _versions(runs: dict[str, Results]) -> dict[str, set[str]]:
    versions: dict[str, set[str]] = {}
    for run in runs.values():
        for name, found in run.provenance["versions"].items():
            versions.setdefault(name, set()).update(found)
    return versions
