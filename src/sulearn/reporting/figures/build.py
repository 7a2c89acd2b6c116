"""Which pages each figure holds."""

from sulearn.reporting import wording
from sulearn.reporting.figures import benchmark, by_dataset, canvas, ranks, theory
from sulearn.reporting.figures.canvas import Page
from sulearn.reporting.layouts import LAYOUTS
from sulearn.reporting.leaderboard import leaderboards
from sulearn.reporting.metrics import PRIOR_BIAS, PRIOR_ERROR
from sulearn.reporting.results import Results
from sulearn.reporting.tables.scores import BIAS_NOTE

_UNSIGNED = "These scores lack the errors' signs, so |mean estimate - π| cannot be shown."


def experiment_pages(results: Results) -> list[Page]:
    layout = results.experiment["layout"]
    if layout == "theory":
        return [theory.draw(results)]
    if not results.metrics:
        return _prior_pages(results)
    boards = list(leaderboards(results, results.metrics))
    priors = list(leaderboards(results, [PRIOR_ERROR] if LAYOUTS[layout].priors else []))
    if layout == "benchmark" and len(results.settings) == 1:
        # Its table has each data set, which would take too many dots. A sweep still gets curves.
        swept = boards if results.experiment["variants"] else []
        return [benchmark.draw(boards), *by_dataset.draw(results, [[b] for b in swept + priors])]
    return list(by_dataset.draw(results, [[board] for board in boards + priors]))


def rank_pages(results: Results) -> list[Page]:
    boards = leaderboards(results, results.metrics)
    pages = [ranks.draw(board) for board in boards if board.critical_difference > 0]
    return pages or [_notice(results, "Ranks need at least two methods and two data sets.")]


def _prior_pages(results: Results) -> list[Page]:
    """Both statistics of the prior's error on one page, as for the paper's Figure 4."""
    boards = list(leaderboards(results, [PRIOR_ERROR, PRIOR_BIAS]))
    kinds = dict.fromkeys(board.kind for board in boards)
    groups = [[board for board in boards if board.kind == kind] for kind in kinds]
    note = BIAS_NOTE if len(results.cells(PRIOR_BIAS)) else _UNSIGNED
    pages = [Page(figure, [*text, note]) for figure, text in by_dataset.draw(results, groups)]
    return pages or [_notice(results, "This run has no scores to draw.")]


def _notice(results: Results, text: str) -> Page:
    figure = canvas.new_figure(0.5)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return Page(figure, [wording.partial_note(results)])
