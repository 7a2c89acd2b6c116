"""Write the record's results into the README and the manual, so that none is copied by hand.

A page asks for one between ``<!-- record: KIND ARGUMENTS -->`` and ``<!-- end -->``.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from sulearn.atomic import write_text
from sulearn.reporting import wording
from sulearn.reporting.claims.verdicts import MEANINGS, NOT_RUN
from sulearn.reporting.leaderboard import Leaderboard, leaderboards
from sulearn.reporting.metrics import PRIOR_ERROR
from sulearn.reporting.report import judge_paper, load_runs, tally
from sulearn.reporting.results import BUYS_LABELS, Results
from sulearn.reporting.tables import leads
from sulearn.reporting.tables.build import build_tables, with_display_names
from sulearn.reporting.tables.comparison import mean_gap
from sulearn.reporting.tables.markdown import to_markdown
from sulearn.reporting.tables.table import Row, Table

BLOCK = re.compile(r"(<!-- record: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


@dataclass(frozen=True)
class _Record:
    runs: dict[str, Results]
    root: str  # the checkout, as the page links to it


def outdated_pages(checkout: Path) -> dict[Path, str]:
    """The new text of each page whose results are not the record's."""
    folders = sorted(path.parent for path in checkout.glob("results/reference/*/provenance.json"))
    if not folders:
        raise ValueError(f"There is no record in {checkout / 'results/reference'}.")
    runs, pages = load_runs(folders, checkout / "config/published"), {}
    for path in [checkout / "README.md", *sorted(checkout.glob("docs/*.md"))]:
        old = path.read_text(encoding="utf-8")
        record = _Record(runs, "" if path.parent == checkout else "../")
        if (new := _filled(old, record)) != old:
            pages[path] = new
    return pages


def _filled(page: str, record: _Record) -> str:
    def fill(block: re.Match[str]) -> str:
        kind, *arguments = block[2].split()
        if kind not in _KINDS:
            raise ValueError(f"`{block[2]}` starts with none of {', '.join(_KINDS)}.")
        if arguments and arguments[0] not in record.runs:
            text = f"The record has no run of `{arguments[0]}`.\n"
        else:
            text = _KINDS[kind](record, *arguments)
        return f"{block[1]}\n{text}\n{block[3]}"

    return BLOCK.sub(fill, page)


def _markdown(header: Row, rows: list[Row], *notes: str) -> str:
    return to_markdown([Table("", "", header, {"": rows}, list(notes))])


def _source(record: _Record, name: str, file: str) -> str:
    versions = ", ".join(record.runs[name].provenance["versions"]["sulearn"])
    link = f"{record.root}results/reference/{name}/{file}.md"
    return f"\nRecorded with sulearn {versions} ([in full]({link})).\n"


def _leads(record: _Record, name: str) -> str:
    run = record.runs[name]
    if (table := leads.overview(run)) is None:
        raise ValueError(f"The record's {name} has no peer to measure a lead over.")
    boards = list(leaderboards(run, run.metrics[0]).values())
    # The pages say once what an interval means.
    notes = [note for note in table.notes if note != wording.note("intervals", boards)]
    text = to_markdown([replace(table, title="", notes=[" ".join(notes)])])
    return text.removesuffix("\n") + _source(record, name, "ranks")


def _headline(record: _Record, name: str) -> str:
    """The leads for a first look: no marks, and the lead from half the budget as a column."""
    run = record.runs[name]
    boards = leads.contested(run)

    def mean(board: Leaderboard | None, method: str | None) -> str:
        return board.scale.format(board.means[method]) if board and method else ""

    rows = []
    for title, board in leads.views(boards).items():
        peer, labelled = board.peers[0], board.best_of(run.with_role(BUYS_LABELS))
        lead, _, verdict, _ = leads.lead_cells(board.leads[peer], board.scale)
        ours = [mean(board, board.subject), mean(board.halved, board.subject)]
        best = f"{mean(board, peer)} {run.title(peer)}"
        rows.append([title, *ours, best, lead, verdict, mean(board, labelled)])
    header = ["What is known", leads.subject_title(boards), "With half as many", "Best peer"]
    header += ["Lead (95% interval)", "Significant", "With labels instead"]
    filled = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    header, *rows = map(list, zip(*filled, strict=True))
    text = _markdown(header, rows, *wording.run_notes(boards[0]))
    return text + _source(record, name, "ranks")


def _tests(record: _Record, *names: str) -> str:
    """Each lead over the best peer, by the test that was chosen first and by the present one."""
    rows = []
    for run in (record.runs[name] for name in names if name in record.runs):
        titles = wording.setting_titles(run.settings)
        for board in leads.contested(run):
            peer, others = board.peers[0], list(board.leads)
            interval, *_ = leads.lead_cells(first := board.leads_over(others)[peer], board.scale)
            _, p, verdict, _ = leads.lead_cells(board.leads[peer], board.scale)
            earlier = "yes" if first.low > 0 or first.high < 0 else "undecided"
            place = f"{run.experiment['name']}: {titles[board.setting]}"
            rows.append([place, interval, earlier, p, verdict])
    header = ["", "First test: t-interval", "Significant", "Present test: p", "Significant"]
    return _markdown(header, rows)


def _figure(record: _Record, name: str, kind: str = "results") -> str:
    stem = name if kind == "results" else f"{name}-{kind}"
    return f"![The {kind} of {name}]({record.root}figures/reference/{stem}.png)\n"


def _scores(record: _Record, name: str) -> str:
    run = record.runs[name]
    table = with_display_names(build_tables(run, "table")[0], run)
    text = to_markdown([replace(table, title="", notes=[" ".join(table.notes)])])
    return text.removesuffix("\n") + _source(record, name, "table")


def _means(record: _Record, name: str, *methods: str) -> str:
    """A row for each method and setting, with its error of the prior where it estimates one."""
    run = record.runs[name]
    titles, metrics = wording.setting_names(run.settings), [run.metrics[0], PRIOR_ERROR]

    def mean(metric: str, setting: int, method: str) -> str:
        board = leaderboards(run, metric).get(setting)
        known = board and method in board.means.dropna()
        return run.scales[metric].format(board.means[method]) if board and known else ""

    rows = [
        [
            ", ".join(filter(None, [run.display(method) * (len(methods) > 1), titles[setting]])),
            *(mean(metric, setting, method) for metric in metrics),
        ]
        for setting in run.settings.index
        for method in methods
    ]
    boards = list(leaderboards(run, metrics[0]).values())
    notes = [
        wording.note("means", boards),
        wording.note("marks", run, methods),
        *wording.run_notes(boards[0]),
    ]
    header = ["", *(run.scales[metric].title for metric in metrics)]
    text = _markdown(header, rows, " ".join(filter(None, notes)))
    return text.removesuffix("\n") + _source(record, name, "table")


def _gaps(record: _Record, name: str, *methods: str) -> str:
    """How far each method is from the paper's cells."""
    run, rows = record.runs[name], []
    both = run.beside_published
    for method in methods:
        for metric, cells in both[both["method"] == method].groupby("metric"):
            label = run.display(method) + f": {run.scales[metric].title}" * (
                both["metric"].nunique() > 1
            )
            means = (
                run.scales[metric].format(cells[side].mean()) for side in ("mean", "mean_paper")
            )
            rows.append(
                [label, *means, mean_gap(cells), f"{cells['differs'].sum()} of {len(cells)}"]
            )
    header = ["Method", "Our mean", "Published", "Mean absolute gap", "Cells beyond sampling error"]
    return _markdown(header, rows) + _source(record, name, "comparison")


def _tally(record: _Record) -> str:
    verdicts = judge_paper(record.runs)
    counts = "; ".join(f"{verdict}, {number}" for verdict, number in tally(verdicts).items())
    return f"**The verdicts on the paper's {len(verdicts)} claims:** {counts}.\n"


def _verdicts(record: _Record) -> str:
    verdicts = [each for each in judge_paper(record.runs) if each.verdict != NOT_RUN]
    rows = [[claim.source, claim.statement, verdict] for claim, verdict, _ in verdicts]
    meanings = "".join(
        f"- **{name.capitalize()}:** {MEANINGS[name]}.\n" for name in tally(verdicts)
    )
    return f"{_markdown(['Where', 'Claim', 'Verdict'], rows)}\n{meanings}"


_KINDS: dict[str, Callable[..., str]] = {
    "leads": _leads,
    "headline": _headline,
    "tests": _tests,
    "figure": _figure,
    "scores": _scores,
    "means": _means,
    "gaps": _gaps,
    "tally": _tally,
    "verdicts": _verdicts,
}


def main(checkout: Path) -> None:
    for path, text in outdated_pages(checkout).items():
        write_text(path, text)
        print(f"Rewrote the results in {path}")


if __name__ == "__main__":
    main(Path(__file__).parents[1])
