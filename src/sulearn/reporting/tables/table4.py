"""The paper's Table 4: a row a data set, a column a method."""

from collections.abc import Iterator

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard, leaderboards
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.results import Results
from sulearn.reporting.significance import DIGITS, LEVEL, welch_p
from sulearn.reporting.summary import pool
from sulearn.reporting.tables.columns import heading, unranked
from sulearn.reporting.tables.table import Row, Table, bold_if

_BOLD = (
    "Bold, by the paper's rule: not worse than the row's best label-free method, by an unpaired "
    "one-sided t-test at 5%."
)


def build(results: Results) -> Iterator[Table]:
    for board in leaderboards(results, results.metrics):
        names = wording.setting_names(board.settings)
        sections = {
            names[setting]: _rows(board.at(setting), board.methods)
            for setting in sorted(set(board.cells["setting"]))
        }
        run = wording.describe_run(results, board.settings, board.metric)
        notes = [
            f"Mean (standard error) of {run} {_BOLD}",
            *wording.cell_notes(results, board.cells),
        ]
        header = ["Data set", *map(results.label, board.methods)]
        yield Table(*heading(board), header, sections, notes)


def not_worse_than_best(row: pd.DataFrame, metric: str) -> set[str]:
    """The paper's bold rule, on cells indexed by method."""
    scored = row.dropna(subset="mean")
    if scored.empty:
        return set()
    merit = METRICS[metric].sign * scored["mean"]
    best, gap = scored.loc[merit.idxmax()], (merit.max() - merit).round(DIGITS)
    p = welch_p(gap, best["stderr"], best["trials"], scored["stderr"], scored["trials"])
    return set(scored.index[(p >= LEVEL) | (gap == 0)])


def _rows(board: Leaderboard, methods: list[str]) -> list[Row]:
    def texts(cells: pd.DataFrame) -> dict[str, str]:
        return {name: wording.format_cell(cell, board.metric) for name, cell in cells.iterrows()}

    rows = []
    for dataset in board.results.datasets:
        cells = board.cells[board.cells["dataset"] == dataset].set_index("method")
        bold = not_worse_than_best(cells[cells.index.isin(board.label_free)], board.metric)
        row = texts(cells)
        rows.append([dataset, *(bold_if(name in bold, row.get(name, "")) for name in methods)])
    means = {
        m: unranked(board, m) or text for m, text in texts(pool(board.cells, "method")).items()
    }
    return [*rows, ["Mean", *(means.get(name, "") for name in methods)]]
