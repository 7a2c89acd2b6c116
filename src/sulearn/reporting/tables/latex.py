"""Tables as LaTeX floats that fit a page of 5.5 by 9 inches in 10-point type, as NeurIPS has.

A table takes the document's font size and is never scaled. One that is too wide continues
underneath, and one that is too long in the next float. Sizes are in points, estimated from above
for Computer Modern, which is wider than Times.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import wrap
from typing import NamedTuple, TypeVar

from sulearn.reporting.tables.table import Bold, Row, Table
from sulearn.reporting.templating import TEMPLATES

PAGE_WIDTH, PAGE_HEIGHT = 397.0, 645.0
LINE, GUTTER, RULES = 12.0, 6.0, 24.0  # RULES is what a tabular adds to its rows
NOTE_LINE, NOTE_CHARACTERS = 11.0, 90
CELL_CHARACTERS = (36, 24, 18, 14)  # cells are wrapped at the first that needs the fewest tabulars
LONGEST_WORD = 18
ROW_GAP = 3.0  # between rows of several lines

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "±": r"$\pm$", "·": r"$\cdot$"},
        **{
            "π": r"$\pi$",
            "λ": r"$\lambda$",
            "†": r"$\dagger$",
            "‡": r"$\ddagger$",
            "§": r"$\mathsection$",
            "‖": r"$\|$",
            "¶": r"$\mathparagraph$",
        },
        "*": "{*}",
    }
)
_BOLD_WIDTHS = {
    **dict.fromkeys(" .,:il", 3.9),
    **dict.fromkeys("()fjrst-", 4.8),
    **dict.fromkeys("0123456789acegoz/*", 5.8),
    **dict.fromkeys("bdhknpquvxy_†‡§‖¶π", 6.5),
    **dict.fromkeys("wABCDEFGHIJKLNOPQRSTUVXYZ+=<>", 9.0),
}
_WIDEST, _REGULAR = 11.9, 0.9  # any other character; and regular type's width, as a share of bold's

Item = TypeVar("Item")


class _Panel(NamedTuple):
    """Some of a section's rows and columns, as one tabular."""

    heading: str
    header: Row
    rows: list[Row]
    align: str = ""  # "l" or "r" for each column


def to_latex(tables: Iterable[Table], label: str) -> str:
    """``label`` starts each float's label, and the table's key follows it."""
    floats = [
        (table, re.sub(r"[^A-Za-z0-9]+", "-", f"{label} {table.key}").strip("-"), part, panels)
        for table in tables
        for part, panels in enumerate(_floats(table), start=1)
    ]
    template = _TEMPLATES.get_template("tables.tex.j2")
    return template.render(floats=floats, gutter=GUTTER, row_gap=ROW_GAP)


def _floats(table: Table) -> list[list[_Panel]]:
    note_lines = len(" ".join(table.notes)) / NOTE_CHARACTERS + 1
    room = max(PAGE_HEIGHT - 4 * LINE - NOTE_LINE * note_lines, 150)
    return _pack(list(_panels(table, room)), _height, room)


def _wrapped(table: Table, characters: int) -> Table:
    """The table with line breaks in its cells, and without its minor columns."""
    kept = [i for i, name in enumerate(table.header) if i == 0 or name not in table.minor]
    sections = {
        heading: [[_wrap(row[i], characters) for i in kept] for row in rows]
        for heading, rows in table.sections.items()
    }
    rows, header = [row for rows in sections.values() for row in rows], []
    for name, *cells in zip([table.header[i] for i in kept], *rows, strict=True):
        longest = max((len(line) for cell in cells for line in cell.splitlines()), default=0)
        header.append(_wrap(name, max(longest, 5)))
    return replace(table, header=header, sections=sections)


def _wrap(cell: str, characters: int) -> str:
    """Break neither within an interval nor before a mark, and no word unless it is very long."""
    glued = re.sub(r"(?<=\d) (?=to [+-])|(?<= to) (?=[+-])| (?=[†‡§‖¶*]+$)", "\0", cell)
    lines = (line.replace("\0", " ") for line in wrap(glued, characters, break_long_words=False))
    pieces = (piece for line in lines for piece in wrap(line, max(characters, LONGEST_WORD)))
    return type(cell)("\n".join(pieces))


def _layout(table: Table) -> tuple[bool, int, list[list[int]]]:
    """Whether a column overflows even alone, and how many tabulars hold which columns."""
    columns = zip(table.header, *table.rows, strict=True)
    widths = [GUTTER + max(map(_width, cells)) for cells in columns]
    groups = _pack(range(1, len(widths)), widths.__getitem__, PAGE_WIDTH - widths[0])
    return widths[0] + max(widths[1:], default=0) > PAGE_WIDTH, len(groups), groups


def _panels(whole: Table, room: float) -> Iterator[_Panel]:
    table = min((_wrapped(whole, n) for n in CELL_CHARACTERS), key=lambda each: _layout(each)[:2])
    prose, column_groups = table.prose_columns, _layout(table)[2]
    for heading, rows in table.sections.items():
        overhead = _height(_Panel(heading, table.header, []))
        for some_rows in _pack(rows, _row_height, room - overhead):
            for columns in column_groups:
                header, *body = (
                    [row[i] for i in (0, *columns)] for row in [table.header, *some_rows]
                )
                align = "".join("l" if prose[i] else "r" for i in columns)
                yield _Panel(heading, header, body, f"l{align}")


def _pack(items: Sequence[Item], size: Callable[[Item], float], room: float) -> list[list[Item]]:
    """Cut ``items`` into the fewest runs that each fit ``room``, about equally full."""
    sizes = list(map(size, items))

    def fill(limit: float) -> list[list[Item]]:
        runs: list[list[Item]] = [[]]
        used = 0.0
        for item, needed in zip(items, sizes, strict=True):
            if runs[-1] and used + needed > limit:
                runs.append([])
                used = 0.0
            runs[-1].append(item)
            used += needed
        return runs

    fewest = len(fill(room))
    attempts = (fill(room * percent / 100) for percent in range(50, 101, 5))
    return next(runs for runs in attempts if len(runs) == fewest)


def _escape(text: str) -> str:
    # pdfLaTeX stops at a character that it has no glyph for.
    text = " ".join(text.split()).translate(_ESCAPES).encode("ascii", "replace").decode()
    return re.sub(r"(?<![\w.])-(?=\d)", "$-$", text)


def _width(cell: str) -> float:
    lines = (sum(_BOLD_WIDTHS.get(letter, _WIDEST) for letter in line) for line in cell.split("\n"))
    return max(lines) * (1 if isinstance(cell, Bold) else _REGULAR)


def _row_height(row: Row) -> float:
    return ROW_GAP + LINE * (1 + max(cell.count("\n") for cell in row))


def _height(panel: _Panel) -> float:
    rows = [panel.header, *panel.rows]
    return RULES + 2 * LINE * bool(panel.heading) + sum(map(_row_height, rows))


_TEMPLATES = TEMPLATES.overlay("<%", "%>", "<<", ">>", "<#", "#>")
_TEMPLATES.filters["tex"] = _escape
