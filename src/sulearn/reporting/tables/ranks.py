"""A leaderboard as a table, and the cases in which another method is ahead of ours."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard, leaderboards
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.results import Results
from sulearn.reporting.significance import friedman_p
from sulearn.reporting.summary import pool
from sulearn.reporting.tables.columns import gap_and_p, gap_note, heading, unranked
from sulearn.reporting.tables.table import Row, Table, bold_if
from sulearn.reporting.winners import describe_winners, losses, our_method

HEADER = ["Method", "Mean rank", "Mean", "Gap", "p", "Best in", "Seconds"]


def build(results: Results) -> Iterator[Table]:
    for board in leaderboards(results, results.metrics):
        yield _leaderboard(board)
        if losses(board):
            yield _losses(board)


def rows(board: Leaderboard) -> dict[str, Row]:
    """The contenders by mean rank, and then the others by mean."""
    mean_ranks = board.ranks.mean().reindex(board.means.index).sort_values(kind="stable")
    totals = pool(board.cells, "method")

    def row(method: str, rank: float) -> Row:
        mean = {**totals.loc[method], "mean": board.means[method], "stderr": float("nan")}
        seconds = board.seconds[method]
        return [
            board.results.label(method),
            "" if pd.isna(rank) else f"{rank:.1f}",
            bold_if(
                method == board.best and method in board.label_free,
                unranked(board, method) or wording.format_cell(mean, board.metric),
            ),
            *gap_and_p(board, method),
            f"{board.wins[method]} of {board.ran[method].sum()}"
            if method in board.label_free
            else "",
            "" if pd.isna(seconds) else f"{seconds:.2f}" if seconds >= 0.01 else "< 0.01",
        ]

    return {method: row(method, rank) for method, rank in mean_ranks.items()}


def describe_ranks(board: Leaderboard) -> str:
    """How the ranks were made, and the tests on them."""
    averaged = f", each averaged over {len(board.settings)} settings" * (len(board.settings) > 1)
    sentences = [
        f"Mean ranks over {wording.count(len(board.ranks), 'data set')}{averaged}; 1 is best.",
        wording.describe_run(board.results, board.settings, board.metric),
    ]
    if len(board.contenders) < len(board.methods):
        who = "label-free methods" if board.label_free else "methods"
        sentences.append(f"Only {who} that ran in every case are ranked.")
    if board.cells["failed"].any():
        sentences.append("A method ranks last on a data set where any of its trials failed.")
    if pd.notna(p := friedman_p(board.ranks)):
        sentences.append(f"Friedman's test of equal ranks has p {_equals(wording.format_p(p))}.")
    if pd.notna(board.critical_difference):
        sentences.append(f"Nemenyi's critical difference at 5% is {board.critical_difference:.2f}.")
    return " ".join(sentences)


def _leaderboard(board: Leaderboard) -> Table:
    key, title = heading(board)
    remarks = [
        describe_ranks(board),
        gap_note(board),
        "Best in: the cases (a data set at a setting) in which it has the best label-free mean. "
        "Seconds: the median CPU time to fit and predict, with any prior that it needs.",
    ]
    notes = [" ".join(remarks), *wording.cell_notes(board.results, board.cells)]
    sections = {"": list(rows(board).values())}
    return Table(key, f"{title}: leaderboard", HEADER, sections, notes, describe_winners(board))


def _losses(board: Leaderboard) -> Table:
    results, metric, found = board.results, METRICS[board.metric], losses(board)
    key, title = heading(board)
    body = [
        [
            wording.place(loss.dataset, loss.setting),
            results.label(loss.winner),
            bold_if(loss.significant, metric.format(loss.theirs)),
            "failed" if pd.isna(loss.ours) else metric.format(loss.ours),
        ]
        for loss in found
    ]
    notes = [
        f"Means of {wording.describe_run(results, board.settings, board.metric)} Bold: "
        "significantly ahead, by a one-sided paired t-test at 5% with Holm's correction over the "
        "case's methods.",
        wording.mark_note(results, [loss.winner for loss in found]),
    ]
    header = ["Case", "Best method", "Its mean", results.label(str(our_method(board)))]
    title = f"{title}: where another method is ahead"
    return Table(f"{key} losses", title, header, {"": body}, list(filter(None, notes)))


def _equals(p: str) -> str:
    return p if p.startswith("<") else f"= {p}"
