"""Show a few items by the columns that help a reader to recognise them."""

import pandas as pd

from sulearn.app.labelling.fit import Fit
from sulearn.arrays import Indices

_N_COLUMNS = 5
_LONGEST_CELL = 160


class Records:
    """The id, then a column of names if there is one, then the columns that matter most."""

    def __init__(self, fit: Fit) -> None:
        self._items = fit.items
        self._kinds = {column.name: column.kind for column in fit.model.encoder.columns_}
        names = [
            name
            for name, values in fit.items.frame.items()
            if name not in self._kinds
            and pd.api.types.is_string_dtype(values)
            and values.nunique() > len(values) / 2
        ]
        used = [name for name in fit.diagnosis.importances if self._kinds[name] != "vector"]
        self._columns = [*names[:1], *used][:_N_COLUMNS]
        self.header = [fit.items.id_column, *self._columns]

    def row(self, position: int) -> list[str]:
        return [self._items.index.ids[position], *(self._cell(position, n) for n in self._columns)]

    def usual(self, members: Indices) -> list[str]:
        """Return the members' median or commonest value in each column, where that has meaning."""
        cells = []
        for name in self._columns:
            values, kind = self._items.frame[name].iloc[members].dropna(), self._kinds.get(name)
            if len(values) and kind in ("number", "date"):
                cells.append(self._cell(values.sort_values().index[len(values) // 2], name))
            elif len(values) and kind == "category":
                shares = values.value_counts(normalize=True)
                cells.append(f"{_shortened(str(shares.index[0]))} ({shares.iloc[0]:.0%})")
            else:
                cells.append("")
        return cells

    def _cell(self, position: int, name: str) -> str:
        table = self._items.table
        return _shortened(table.text(table.position(name)).iloc[position])


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
