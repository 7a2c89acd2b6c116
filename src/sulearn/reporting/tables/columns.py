"""The headings, cells and notes that tables of scores and of ranks share."""

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.sweeps import by_kind


def heading(board: Leaderboard) -> tuple[str, str]:
    """A table's key and title. They name the kind of supervision only if there are several."""
    title = METRICS[board.metric].title
    if len(by_kind(board.results.settings)) == 1:
        return board.metric, title
    return f"{board.metric} {board.kind}", f"{title} from {board.kind}"


def unranked(board: Leaderboard, method: str) -> str:
    """What stands in place of the mean of a method that applies to only some cases."""
    ran = board.ran[method]
    return "" if ran.all() else f"in {ran.sum()} of {len(ran)} cases"


def gap_and_p(board: Leaderboard, method: str) -> list[str]:
    if method not in board.versus_best.index:
        return ["", ""]
    gap, p = board.versus_best.loc[method]
    return [METRICS[board.metric].format(gap, "+"), wording.format_p(p)]


def gap_note(board: Leaderboard) -> str:
    test = (
        "Wilcoxon signed-rank test over the data sets"
        if board.tests_data_sets
        else "paired t-test over trials, which speaks for these data sets alone"
    )
    return (
        f"Gap and p compare a method with the {'label-free ' if board.label_free else ''}one of "
        f"best mean, on the cases that both ran, by a two-sided {test}, with Holm's correction."
    )
