"""Show a few items by the columns that help a reader to recognise them."""

from base64 import b64encode
from typing import NamedTuple

import pandas as pd

from sulearn.arrays import Indices
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.thumbnails import thumbnail
from sulearn.tabular.reading.cells import as_text

_N_COLUMNS = 5
_LONGEST_CELL = 160


class Picture(NamedTuple):
    """A cell that is shown as a picture, which is in its address."""

    address: str
    name: str


class Records:
    """The id, the columns given for display, and those that matter most. No other is ever shown."""

    def __init__(self, fit: Fit) -> None:
        self._items = items = fit.items
        self._kinds = {column.name: column.kind for column in fit.model.encoder.columns_}
        used = [name for name in fit.diagnosis.importances if self._kinds[name] != "vector"]
        used.sort(key=lambda name: name not in items.pictures)
        displayed = [name for name in items.display_only if len(items.table.matches(name)) == 1]
        self._columns = [*displayed, *used[:_N_COLUMNS]]
        self.header = [items.id_column, *self._columns]
        self.are_pictures = len(self._columns) == 1 and self._columns == items.pictures

    def row(self, position: int) -> list[str | Picture]:
        return [self._items.index.ids[position], *(self._show(position, n) for n in self._columns)]

    def usual(self, members: Indices) -> list[str]:
        """Return the members' median or commonest value in each column, where that has meaning."""
        cells = []
        for name in self._columns:
            kind = self._kinds.get(name)
            values = self._items.frame[name].iloc[members].dropna() if kind else pd.Series()
            if len(values) and kind in ("number", "date", "duration"):
                cells.append(self._cell(values.sort_values().index[len(values) // 2], name))
            elif len(values) and kind == "category":
                shares = values.value_counts(normalize=True)
                cells.append(f"{_shortened(str(shares.index[0]))} ({shares.iloc[0]:.0%})")
            else:
                cells.append("")
        return cells

    def _show(self, position: int, name: str) -> str | Picture:
        text = self._cell(position, name)
        if text and name in self._items.pictures:
            jpeg = b64encode(thumbnail(self._items.frame[name].iloc[position])).decode()
            return Picture(f"data:image/jpeg;base64,{jpeg}", text)
        return text

    def _cell(self, position: int, name: str) -> str:
        table = self._items.table
        return _shortened(as_text(table.cells[table.position(name)][position : position + 1])[0])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
