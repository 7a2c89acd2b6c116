"""The items as the page shows them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from sulearn.sorting.thumbnails import thumbnail
from sulearn.tabular.columns.ids import UNKNOWN
from sulearn.tabular.columns.items import Items
from sulearn.tabular.spelling import quote

_SAMPLE_ROWS = 2_000
_PROSE = 40  # characters in a column's longer cells
_LONGEST_CELL = 20_000
_SMALL, _LARGE = 320, 1_000  # pixels


class Cards:
    """Gives out the ``shown`` columns, and no others."""

    def __init__(self, items: Items, shown: Sequence[str]) -> None:
        self.items, self._shown = items, list(shown)
        sample = np.arange(0, len(items.frame), 1 + len(items.frame) // _SAMPLE_ROWS)
        lengths = items.shown(sample)[self._shown].map(len).quantile(0.9)
        self._pictures = [name for name in shown if name in items.pictures]
        self._numbers = {
            name: (values, np.sort(values[sample][np.isfinite(values[sample])]))
            for name in shown
            if name in items.frame and (values := items.frame[name].to_numpy()).dtype == float
        }
        kinds = {name: "prose" for name in shown if name in items.text or lengths[name] > _PROSE}
        kinds |= dict.fromkeys(self._pictures, "picture")
        self.columns = [
            {"name": name, "kind": kinds.get(name, "value"), "length": int(lengths[name])}
            for name in shown
        ]

    def id_of(self, item: int) -> str:
        return self.items.index.ids[item]

    def find(self, item_id: str) -> int:
        (item,) = self.items.index.find([item_id]).tolist()
        if item == UNKNOWN:
            raise ValueError(f"{quote(item_id)} is not among the items. Reload the page.")
        return item

    def matching(self, query: str) -> np.ndarray:
        """Mark the items whose id and cells have every word."""
        found = np.ones(len(self.items.frame), bool)
        for word in query.lower().split():
            found &= self._texts.str.contains(word, regex=False).to_numpy(bool)
        return found

    def of(self, wanted: Iterable[int]) -> dict[int, dict[str, Any]]:
        """Return each item's id and cells, and how high its numbers rank in their columns."""
        positions = np.array(list(dict.fromkeys(wanted)), np.intp)
        texts = self.items.shown(positions)[self._shown].to_numpy()
        levels = np.full(texts.shape, None)
        for j, name in enumerate(self._shown):
            if name in self._numbers:
                values, sample = self._numbers[name]
                ranks = sample.searchsorted(values[positions]) / max(len(sample), 1)
                levels[:, j] = np.where(np.isnan(values[positions]), None, ranks.round(2))
        return {
            item: {
                "id": self.id_of(item),
                "number": item,
                "cells": [self._cell(item, *cell) for cell in zip(self._shown, row, strict=True)],
                "levels": level.tolist(),
            }
            for item, row, level in zip(positions.tolist(), texts, levels, strict=True)
        }

    def picture(self, item_id: str, column: str, is_large: bool) -> bytes:
        """Return a fresh JPEG of an item's picture, so never the bytes of a file."""
        item = self.find(item_id)
        path = self.items.frame[column].iloc[item] if column in self._pictures else None
        if not isinstance(path, str):
            raise ValueError(f"{quote(item_id)} has no picture under {quote(column)}.")
        return thumbnail(path, _LARGE if is_large else _SMALL)

    @cached_property
    def _texts(self) -> pd.Series:
        cells = self.items.shown(np.arange(len(self.items.frame)))[self._shown].to_numpy().tolist()
        rows = zip(self.items.index.ids, cells, strict=True)
        return pd.Series([" ".join([item_id, *row]).lower() for item_id, row in rows])

    def _cell(self, item: int, name: str, text: str) -> str:
        if name in self._pictures and text:
            return "picture?" + urlencode({"item": self.id_of(item), "column": name})
        return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
