"""Critical-difference diagrams (Demšar 2006), with the bars that Benavoli and others (2016) advise.

Those come from Wilcoxon's test of each pair. One critical difference of mean ranks would make the
verdict on two methods depend on which others were run.
"""

from math import ceil, comb

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sulearn.reporting import wording
from sulearn.reporting.figures import canvas
from sulearn.reporting.figures.canvas import COLOURS, INK, Page
from sulearn.reporting.leaderboard import Leaderboard
from sulearn.reporting.results import Results
from sulearn.reporting.tables.leads import contested
from sulearn.reporting.uncertainty import has_power

WIDTH, TALLEST = 5.4, 8.0  # inches: within a page of one column, with room for a caption
HEAD, BAR, ROW = 0.5, 0.055, 0.14  # inches for the title and axis, for a bar, and for a name
LETTER, WIDEST_NAME = 0.055, 2.0  # inches; longer names are set smaller
MOST_TICKS = 12


def draw(results: Results) -> Page:
    if not (boards := contested(results)):  # the workflow must write a file all the same
        return Page(canvas.new_figure(0.1, WIDTH))
    n_panels = max(int(TALLEST / max(map(_height, boards))), 1)
    first, *rest = (_figure(boards[i : i + n_panels]) for i in range(0, len(boards), n_panels))
    marks = wording.note("marks", results, {name for board in boards for name in board.contenders})
    notes = [wording.note("ranks", boards), marks, *wording.run_notes(boards[0])]
    return Page(first, notes, rest)


def _height(board: Leaderboard) -> float:
    return HEAD + BAR * (len(board.cliques) + 1) + ROW * (ceil(len(board.contenders) / 2) + 1)


def _figure(boards: list[Leaderboard]) -> Figure:
    top = height = sum(map(_height, boards))
    figure = Figure((WIDTH, height), dpi=canvas.DPI)
    wanted = LETTER * max(len(_name(board, name)) for board in boards for name in board.contenders)
    margin = (min(wanted, WIDEST_NAME) + ROW) / WIDTH
    for board in boards:
        top -= _height(board)
        box = margin, top / height, 1 - 2 * margin, (_height(board) - HEAD) / height
        _draw_board(figure.add_axes(box), board, size=7 * min(WIDEST_NAME / wanted, 1))
    return figure


def _name(board: Leaderboard, method: str) -> str:
    return f"{board.results.display(method, board.setting)} ({board.mean_ranks[method]:.2f})"


def _draw_board(panel: Axes, board: Leaderboard, size: float) -> None:
    """Heights are in inches below the axis. The better half is named on the left."""
    ranks = board.mean_ranks.sort_values(kind="stable")
    count, below_bars = len(ranks), BAR * (len(board.cliques) + 1)
    for level, clique in enumerate(board.cliques, start=1):
        ends = ranks[clique[0]], ranks[clique[-1]]
        panel.plot(ends, [BAR * level] * 2, color=INK, lw=2, solid_capstyle="round", clip_on=False)
    for place, (name, rank) in enumerate(ranks.items()):
        edge, side, row = (1, -1, place) if place < count / 2 else (count, 1, count - 1 - place)
        depth, colour = below_bars + ROW * (row + 0.5), COLOURS[0] if name in board.named else INK
        panel.plot([rank, rank, edge], [0, depth, depth], color=colour, lw=0.6, clip_on=False)
        panel.annotate(
            _name(board, name),
            (edge, depth),
            (3 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            color=colour,
            size=size,
        )
    panel.set(xlim=(1, count), ylim=(_height(board) - HEAD, 0), yticks=[])
    panel.set_xticks(range(1, count + 1, ceil(count / MOST_TICKS)))
    panel.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False)
    panel.spines[:].set_visible(False)
    panel.spines["top"].set_visible(True)
    title = wording.setting_titles(board.results.settings)[board.setting]
    caveat = "" if has_power(len(board.set_means), comb(count, 2)) else " (too few sets to test)"
    panel.set_title(f"Mean rank: {title}{caveat}", pad=14, wrap=True)
