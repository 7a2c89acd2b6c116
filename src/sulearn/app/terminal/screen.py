"""Lay out two records side by side, for a terminal of any size."""

import io
import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
from PIL import Image
from prompt_toolkit.formatted_text import StyleAndTextTuples
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from sulearn.features.pictures import read_picture
from sulearn.tabular.spelling import printable

_GUTTER, _BETWEEN_PANELS = " │ ", "  ║  "
_LONGEST_CELL = 20_000


def fit_line(text: str, width: int) -> str:
    """Cut a line that is too long, and mark the cut."""
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def record_lines(records: pd.DataFrame, width: int, height: int) -> list[str]:
    """Lay out a frame of two rows, whose first column is the id. The first line is a heading.

    Long text wraps. Many short columns flow into panels, so that less is out of sight.
    """
    rows = [
        [fit_line(printable(text), _LONGEST_CELL) for text in (str(name), *values)]
        for name, values in records.items()
    ]
    needs = [max(cell_len(row[k]) for row in rows) for k in range(3)]
    name_width, value_width = min(needs[0], max(width // 4, 4)), max(*needs[1:], 1)
    panel_width = name_width + 2 * value_width + 2 * len(_GUTTER)
    n_fitting = (width + len(_BETWEEN_PANELS)) // (panel_width + len(_BETWEEN_PANELS))
    n_panels = min(n_fitting, math.ceil((len(rows) - 1) / height))
    if n_panels <= 1:
        value_width = max(min(value_width, (width - name_width - 2 * len(_GUTTER)) // 2), 2)
        n_panels = 1

    console = Console(file=io.StringIO())
    widths = (name_width, value_width, value_width)
    heading, *body = (_wrap(row, widths, console) for row in rows)
    lines = [line for row in body for line in row]
    depth = max(math.ceil(len(lines) / n_panels), 1)
    panels = [heading + lines[start : start + depth] for start in range(0, len(lines) or 1, depth)]
    return [_BETWEEN_PANELS.join(filter(None, parts)) for parts in zip_longest(*panels)]


def picture_lines(paths: Sequence[object], width: int, height: int) -> list[StyleAndTextTuples]:
    """Draw two pictures side by side. Each character is two pixels, one above the other."""
    box = (max((width - len(_GUTTER)) // 2, 1), 2 * height)
    canvas = Image.new("RGB", (2 * box[0] + len(_GUTTER), box[1]))
    tallest = 0
    for side, path in enumerate(paths):
        if isinstance(path, str):
            picture = read_picture(path, max(box))
            picture.thumbnail(box)
            tallest = max(tallest, picture.height + picture.height % 2)
            canvas.paste(picture, (side * (box[0] + len(_GUTTER)), 0))
    rows = [[pixel.tobytes().hex() for pixel in row] for row in np.asarray(canvas)[:tallest]]
    return [
        [*((f"fg:#{a} bg:#{b}", "▀") for a, b in zip(upper, lower, strict=True)), ("", "\n")]
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    ]


def _wrap(cells: list[str], widths: tuple[int, ...], console: Console) -> list[str]:
    columns = [
        [cell] if cell_len(cell) <= width else [ln.plain for ln in Text(cell).wrap(console, width)]
        for cell, width in zip(cells, widths, strict=True)
    ]
    return [
        _GUTTER.join(
            text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)
        )
        for line in zip_longest(*columns, fillvalue="")
    ]
