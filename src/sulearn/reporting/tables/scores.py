"""Each method's score on each data set, a section a setting, with tests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import CASE, Leaderboard, leaderboards
from sulearn.reporting.metrics import METRICS, PRIOR_BIAS, PRIOR_ERROR
from sulearn.reporting.results import Results
from sulearn.reporting.significance import DIGITS, LEVEL, holm, welch_p
from sulearn.reporting.summary import pool
from sulearn.reporting.sweeps import base_setting
from sulearn.reporting.tables.columns import gap_and_p, gap_note, heading, unranked
from sulearn.reporting.tables.table import Row, Table, bold_if

BIAS_NOTE = (
    "That the paper's Figure 4 plots |mean estimate - π|, and not the mean absolute error, is our "
    "inference."
)
_BOLD = (
    "Bold: the data set's best label-free method and those not significantly worse, by one-sided "
    "paired t-tests at 5% with Holm's correction."
)
_ARROWS = (
    "↑, ↓: higher or lower than the method's own score at {}, by two-sided Welch tests at 5% with "
    "Holm's correction over its cells."
)
_WEAK = "With so few trials, even a wide gap may not be significant."
FEW_TRIALS = 5


def build(results: Results) -> Iterator[Table]:
    """Methods that only estimate the prior are shown by that, where there are no others."""
    return map(_table, leaderboards(results, results.metrics or [PRIOR_ERROR, PRIOR_BIAS]))


def build_priors(results: Results) -> Iterator[Table]:
    return map(_table, leaderboards(results, [PRIOR_ERROR]))


def _table(board: Leaderboard) -> Table:
    results, metric = board.results, METRICS[board.metric]
    names, base = wording.setting_names(board.settings), base_setting(board.settings)
    cells = board.cells.assign(arrow=_arrows(board.cells, base))
    parts = {setting: board.at(setting) for setting in sorted(set(cells["setting"]))}
    # The tests between methods are on each trial's score, which the bias has none of.
    tested = len(board.methods) > 1 and board.metric != PRIOR_BIAS
    rows = {
        names[setting]: _rows(part, cells[cells["setting"] == setting], tested)
        for setting, part in parts.items()
    }
    header = ["Method", "Mean", *(["Gap", "p"] if tested else []), *results.datasets]
    sections = rows
    if len(board.methods) == 1 and len(parts) > 1:
        header[0] = "Setting"
        sections = {results.label(board.methods[0]): [[n, *row[1:]] for n, (row,) in rows.items()]}
    remarks = [
        f"Mean (standard error) of {wording.describe_run(results, board.settings, board.metric)}",
        metric.direction,
        BIAS_NOTE if board.metric == PRIOR_BIAS else "",
        _guess_note(board, names) if "majority" not in board.methods else "",
        "Means leave out skipped data sets." if (cells["status"] == "skipped").any() else "",
        gap_note(board) if tested else "",
        _BOLD if tested and board.label_free else "",
        _ARROWS.format(names[base]) if len(parts) > 1 else "",
        _WEAK if results.experiment["trials"] < FEW_TRIALS and (tested or len(parts) > 1) else "",
        _absent_note(board),
    ]
    notes = [" ".join(filter(None, remarks)), *wording.cell_notes(results, cells)]
    return Table(*heading(board), header, sections, notes)


def _rows(board: Leaderboard, cells: pd.DataFrame, tested: bool) -> list[Row]:
    (setting,) = board.settings.index
    by_name = cells.set_index(["method", "dataset"]).to_dict("index")
    means = pool(cells, "method").to_dict("index")

    def text(method: str, dataset: str) -> str:
        if (cell := by_name.get((method, dataset))) is None:
            return ""
        bold = tested and method in board.leaders[dataset, setting]
        return bold_if(bold, wording.format_cell(cell, board.metric) + cell["arrow"])

    return [
        [
            board.results.label(method),
            unranked(board, method) or wording.format_cell(means[method], board.metric),
            *(gap_and_p(board, method) if tested else []),
            *(text(method, dataset) for dataset in board.results.datasets),
        ]
        for method in board.means.index
    ]


def _arrows(cells: pd.DataFrame, base: int) -> np.ndarray:
    at_base = cells[cells["setting"] == base]
    both = cells.merge(at_base, on=["method", "dataset"], how="left", suffixes=("", "_base"))
    gap = (both["mean"] - both["mean_base"]).round(DIGITS).mask(both["setting"] == base)
    errors = both[["stderr", "trials", "stderr_base", "trials_base"]].to_numpy(float).T
    p = pd.Series(2 * welch_p(gap.abs(), *errors)).groupby(both["method"]).transform(holm)
    return np.where(p < LEVEL, np.where(gap > 0, "↑", "↓"), "")


def _absent_note(board: Leaderboard) -> str:
    """Name the methods that lack this metric, and the metrics that every method lacks."""
    results = board.results
    if board.metric not in results.metrics:
        return ""
    in_run = results.summary["setting"].isin(board.settings.index)
    labelling = results.summary[in_run & results.summary["metric"].isin(results.metrics)]
    methods = [name for name in results.methods_in(labelling) if name not in board.methods]
    metrics = [METRICS[m].title for m in results.experiment["metrics"] if m not in results.metrics]
    lacking = {"Without this score": methods, "No method has a score for": metrics}
    return " ".join(f"{lead}: {wording.some(names)}." for lead, names in lacking.items() if names)


def _guess_note(board: Leaderboard, names: dict[int, str]) -> str:
    means = board.cells.drop_duplicates(CASE).groupby("setting")["guess"].mean().dropna()
    if means.empty:
        return ""
    guesses = means.map(METRICS[board.metric].format)
    if guesses.nunique() == 1:
        return f"Guessing the largest class averages {guesses.iloc[0]}."
    priors = board.settings["prior"]
    each = dict.fromkeys(
        f"{guess} at {names[s] if pd.isna(priors[s]) else f'π = {priors[s]:g}'}"
        for s, guess in guesses.items()
    )
    return f"Guessing the largest class averages {'; '.join(each)}."
