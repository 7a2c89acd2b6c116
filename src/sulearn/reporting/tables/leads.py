"""The subject's lead at each setting: over the best peer, over all, and where it is behind."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Lead, Leaderboard, leaderboards
from sulearn.reporting.metrics import Metric
from sulearn.reporting.results import BUYS_LABELS, Results
from sulearn.reporting.tables.table import Row, Table, bold_if
from sulearn.reporting.uncertainty import has_power

_LEAD = ["Lead (95% interval)", "Wilcoxon p", "Significant", "Sets won, lost"]
_YARDSTICKS = {"As many labels": BUYS_LABELS, "Ceiling": "ceiling"}
_MINOR = ["Significant", "CPU seconds", *_YARDSTICKS]
_HALVED = "If the subject alone gets half as many, on other draws"
_GIVEN_CLASSES = "If the subject is given the number of classes"


def build(results: Results) -> Iterator[Table]:
    if table := overview(results):
        yield table
    for metric in results.metrics:
        if boards := list(leaderboards(results, metric).values()):
            yield _leaderboard(boards)
    if table := _losses(results):
        yield table


def overview(results: Results) -> Table | None:
    """A row a setting, on the first metric: the subject, the best peer, and what labels give."""
    if not (boards := contested(results)):
        return None
    yardsticks = {title: m for title, role in _YARDSTICKS.items() if (m := results.with_role(role))}
    whose, named = subject_title(boards), set()
    sections: dict[str, list[Row]] = {}
    for title, full in views(boards).items():
        cases = {"": full, _HALVED: full.halved, _GIVEN_CLASSES: full.given_classes}
        for heading, board in cases.items():
            if board:
                shown = [board.subject, board.peers[0], *map(board.best_of, yardsticks.values())]
                named |= set(filter(None, shown))
                peer, *others = (_score_of(board, name) for name in shown[1:])
                subject = _score_of(board, board.subject, whose)
                lead = lead_cells(board.leads[board.peers[0]], board.scale)
                sections.setdefault(heading, []).append([title, subject, peer, *lead, *others])
    subjects = [whose or "Subject", "Best peer"] if boards[0].named else ["Best", "Next best"]
    header = ["What is known", *subjects, *_LEAD, *yardsticks]
    title = f"{boards[0].scale.title}: the lead at each setting"
    notes = [
        *(wording.note(name, boards) for name in ("means", "intervals", "balanced")),
        wording.note("marks", results, named),
        *wording.run_notes(boards[0]),
    ]
    return Table("leads", title, header, sections, notes, _MINOR)


def views(boards: list[Leaderboard]) -> dict[str, Leaderboard]:
    """Each setting's board by its title, and then those of the metrics that put it in context."""
    titles = wording.setting_titles(boards[0].results.settings)
    return {
        titles[first.setting] + remark: board
        for first in boards
        for remark, board in {
            "": first,
            ", if names may be swapped": first.swapped,
            ", balanced accuracy": first.balanced,
        }.items()
        if board and board.subject and board.peers
    }


def subject_title(boards: list[Leaderboard]) -> str:
    """The name that the named subject has at every setting, if there is one."""
    titles = [board.results.title(board.named[0]) if board.named else "" for board in boards]
    shortest = min(titles, key=len)
    return shortest if all(title.startswith(shortest) for title in titles) else ""


def contested(results: Results) -> list[Leaderboard]:
    """The first metric's boards that have peers: those with the named subject, if any has it."""
    boards = leaderboards(results, results.metrics[0]).values() if results.metrics else []
    has_subject = any(board.named and board.peers for board in boards)
    return [board for board in boards if board.peers and bool(board.named) == has_subject]


def _score_of(board: Leaderboard, method: str | None, header: str = "") -> str:
    """Its mean, and as much of its name as the column's ``header`` leaves unsaid."""
    if method is None:
        return ""
    name = board.results.display(method, board.setting).removeprefix(header).strip()
    return f"{board.scale.format(board.means[method])} {name}".strip()


def lead_cells(lead: Lead | None, metric: Metric) -> Row:
    if lead is None:
        return [""] * len(_LEAD)
    mean, low, high = (metric.format(x, "+") for x in (lead.mean, lead.low, lead.high))
    outcome = "undecided" if has_power(len(lead.by_dataset), lead.comparisons) else "too few sets"
    return [
        mean if pd.isna(lead.low) else f"{mean} ({low} to {high})",
        bold_if(lead.significant, "< 0.001" if lead.p < 0.001 else f"{lead.p:.3f}")
        if lead.across_datasets
        else "",
        f"yes, {'ahead' if lead.is_ahead else 'behind'}" if lead.significant else outcome,
        f"{(lead.by_dataset > 0).sum()}, {(lead.by_dataset < 0).sum()}",
    ]


def _leaderboard(boards: list[Leaderboard]) -> Table:
    results, metric = boards[0].results, boards[0].scale
    titles = wording.setting_titles(results.settings)
    has_balanced = any(board.balanced for board in boards)

    def row(board: Leaderboard, method: str) -> Row:
        mean, rank, seconds = board.means[method], board.mean_ranks.get(method), board.seconds
        ran = board.set_means[method].notna()
        balanced = board.balanced.means.get(method, nan) if board.balanced else nan
        return [
            results.label(method, board.setting),
            metric.format(mean) if ran.all() else f"on {ran.sum()} of {len(ran)} sets",
            *["" if pd.isna(balanced) else metric.format(balanced)] * has_balanced,
            "" if rank is None else f"{rank:.1f}",
            *lead_cells(board.leads.get(method), metric),
            f"{seconds[method]:.2f}" if seconds[method] >= 0.01 else "< 0.01",
        ]

    def heading(board: Leaderboard) -> str:
        whose = board.subject and board.leads and results.display(board.subject, board.setting)
        return titles[board.setting] + (f": the lead of {whose} over each" if whose else "")

    sections = {heading(board): [row(board, m) for m in board.means.index] for board in boards}
    marks = wording.note("marks", results, {name for board in boards for name in board.means.index})
    notes = [
        wording.note("leaderboard", boards),
        marks,
        *wording.run_notes(boards[0]),
    ]
    header = ["Method", "Mean", *["Balanced"] * has_balanced, "Mean rank", *_LEAD, "CPU seconds"]
    return Table(boards[0].metric, f"{metric.title}: leaderboard", header, sections, notes, _MINOR)


def _losses(results: Results) -> Table | None:
    """Each data set on which a peer has a better mean than the subject's, the widest gap first."""
    boards = [board for board in contested(results) if board.named]
    names, sections, winners = wording.setting_names(results.settings), {}, set()
    for board in boards:
        metric, means = board.scale, board.set_means
        gaps = metric.sign * means[board.peers].sub(means[board.subject], axis="index")
        widest = gaps.max(axis="columns").sort_values(ascending=False, kind="stable")
        ahead = gaps.idxmax(axis="columns")[widest.index[widest > 0]]
        winners |= set(ahead)
        sections[names[board.setting]] = [
            [
                dataset,
                results.label(peer, board.setting),
                *map(metric.format, means.loc[dataset, [peer, board.subject]]),
            ]
            for dataset, peer in ahead.items()
        ]
    if not winners:
        return None
    notes = [wording.note("losses", boards[0]), wording.note("marks", results, winners)]
    title = f"{boards[0].scale.title}: where a peer is ahead"
    header = ["Data set", "Best peer there", "Its mean", subject_title(boards) or "Subject"]
    return Table("losses", title, header, {k: rows for k, rows in sections.items() if rows}, notes)
