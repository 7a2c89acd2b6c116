"""Say who wins a leaderboard, and where another method is ahead of ours."""

from typing import NamedTuple

import pandas as pd

from sulearn.reporting import wording
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.names import OURS
from sulearn.reporting.significance import DIGITS, LEVEL


class Loss(NamedTuple):
    """A case in which a label-free method has a better mean than ours."""

    dataset: str
    setting: str
    winner: str
    theirs: float
    ours: float  # NaN if it failed
    significant: bool  # ours is not bold in that case's table


def our_method(board: Leaderboard) -> str | None:
    return next(
        (name for name in OURS if name in board.contenders and board.results.competes(name)), None
    )


def losses(board: Leaderboard) -> list[Loss]:
    """Significant ones first, and then the widest."""
    if (ours := our_method(board)) is None:
        return []
    names, sign = wording.setting_names(board.settings), METRICS[board.metric].sign
    testable = board.results.experiment["trials"] > 1
    found = []
    for case, means in board.case_means[board.label_free].round(DIGITS).iterrows():
        merits = sign * means.dropna()
        if len(merits) and merits.max() > merits.get(ours, -float("inf")):
            winner = merits.idxmax()
            significant = testable and ours not in board.leaders[case]
            found.append(
                Loss(case[0], names[case[1]], winner, means[winner], means[ours], significant)
            )
    return sorted(found, key=lambda loss: (not loss.significant, -_margin(loss)))


def describe_winners(board: Leaderboard) -> str:
    """A few sentences, all computed."""
    if board.best is None or len(board.contenders) < 2:
        return ""
    sentences = [_overall(board, board.best)]
    if ours := our_method(board):
        sentences += [_by_setting(board, ours), _by_case(board, ours)]
    return " ".join(filter(None, sentences))


def _overall(board: Leaderboard, best: str) -> str:
    name, metric = board.results.display, METRICS[board.metric]
    among = " of the label-free methods" if board.label_free else ""
    text = f"{name(best)} has the best mean{among}, {metric.format(board.means[best])}."
    rivals = [m for m in board.means.dropna().index if m in board.contenders and m != best]
    ours = our_method(board)
    for rival in [m for m in rivals if m in (rivals[0], ours)]:
        gap, p = board.versus_best.loc[rival]
        test = "" if pd.isna(p) else f" ({'' if p < LEVEL else 'not '}significant)"
        text += f" {name(rival)} is {metric.format(abs(gap))} behind{test}."
    if failed := [name(m) for m in board.contenders if pd.isna(board.means[m])]:
        text += f" No mean, since a trial failed: {wording.some(failed)}."
    mean_ranks = board.ranks.mean()
    if mean_ranks.min() < mean_ranks[best]:
        text += f" {name(mean_ranks.idxmin())} has the best mean rank."
    return text


def _by_setting(board: Leaderboard, ours: str) -> str:
    if len(board.settings) < 2:
        return ""
    names = wording.setting_names(board.settings)
    winners = {setting: board.at(setting).best for setting in board.ran.index.unique("setting")}
    lost = [
        f"{board.results.display(winner)} at {names[setting]}"
        for setting, winner in sorted(winners.items())
        if winner and winner != ours
    ]
    return f"Best on average at a single setting: {wording.some(lost)}." if lost else ""


def _by_case(board: Leaderboard, ours: str) -> str:
    name, found = board.results.display, losses(board)
    cases = wording.count(len(board.ran), "case" if len(board.settings) > 1 else "data set")
    if not found:
        return f"No label-free method is ahead of {name(ours)} in any of {cases}."
    text = f"Another label-free method is ahead of {name(ours)} in {len(found)} of {cases}"
    clear = [loss for loss in found if loss.significant]
    winners = dict.fromkeys(loss.winner for loss in clear)
    wins = [_wins(board, [loss for loss in clear if loss.winner == each]) for each in winners]
    text += f", significantly in {len(clear)}: {wording.some(wins)}." if clear else "."
    if len(clear) == len(found):
        return text
    # With few trials even a wide lead passes no test, and it must not go unsaid.
    return f"{text} The widest lead that no test confirms: {_wins(board, [found[len(clear)]])}."


def _wins(board: Leaderboard, won: list[Loss]) -> str:
    """One method's wins, which come widest first."""
    datasets = ", ".join(dict.fromkeys(loss.dataset for loss in won))
    margins = [_margin(loss) for loss in won if pd.notna(loss.ours)]
    by = ""
    if margins:
        widest = METRICS[board.metric].format(margins[0])
        widest = widest if float(widest) else f"{margins[0]:.1g}"
        by = f" (by {'up to ' * (len(margins) > 1)}{widest})"
    return f"{board.results.display(won[0].winner)} on {datasets}{by}"


def _margin(loss: Loss) -> float:
    return float("inf") if pd.isna(loss.ours) else abs(loss.theirs - loss.ours)
