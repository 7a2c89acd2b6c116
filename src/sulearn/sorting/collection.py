"""The items of a table or a frame: their ids, their features, and what may be shown of them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sulearn.features.frames import as_frame
from sulearn.features.pictures import FILE
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.lots import Lots
from sulearn.tabular import limits
from sulearn.tabular.columns.ids import UNKNOWN
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import name_key

if TYPE_CHECKING:
    from sulearn.features.encoder import FrameEncoder
    from sulearn.questions.suggest import Suggester
    from sulearn.sorting.audit import Audit


class Collection:
    """``ids`` are a frame's own values, or a file's text. ``columns`` are for ``read_items``."""

    def __init__(
        self,
        source: Any,
        id_column: str | None,
        options: ReadOptions | None = None,
        text_model: str | None = None,
        image_model: str | None = None,
        **columns: Any,
    ) -> None:
        self._text_model, self._image_model = text_model, image_model
        columns = {key: [n] if isinstance(n, str) else n for key, n in columns.items()}
        self.index = getattr(frame := as_frame(source), "index", None)
        if frame is not None:
            if id_column is None or id_column not in frame:
                frame, id_column = _with_index(frame, id_column)
            source = Table.of_frame(frame)
        elif not isinstance(source, str | PathLike):
            raise TypeError(f"items is a data frame or a path, not a {type(source).__name__}.")
        elif (source := Path(source)).is_file() and id_column is None:
            raise ValueError(f"Name the column of {source} that holds the items' ids, as id.")
        self.items = read_items(source, id_column or FILE, options or ReadOptions(), **columns)
        self.ids: list[Any] = self.items.index.ids if frame is None else frame[id_column].tolist()
        self.lots = Lots(self.items.index.ids)

    def position(self, item: Hashable) -> int:
        if (found := self._positions.get(item, self.items.index.find([str(item)])[0])) == UNKNOWN:
            raise ValueError(f"{item!r} is no item's id. They look like {self.ids[0]!r}.")
        return int(found)

    def displayed(self, wanted: Sequence[str]) -> list[str]:
        """Return the named columns, or else all but the ignored and vectors, which tell nothing."""
        items = self.items
        names = items.shown(np.array([0])).columns.drop_duplicates(keep=False)
        if wanted := [wanted] if isinstance(wanted, str) else wanted:
            named = (items.table.names[items.table.position(name)] for name in wanted)
            return [name for name in dict.fromkeys([*named, *items.display_only]) if name in names]
        vectors = [name for name, kind in items.frame.dtypes.items() if kind == np.dtype(object)]
        return names.drop([*vectors, *items.ignored], errors="ignore").tolist()

    def records(self, pairs: Sequence[tuple[int, int]]) -> list[frozenset[int]]:
        """Return each pair as a set, in which items that agree in every usable column are one."""
        items, (rows, places) = self.items, np.unique(np.array(pairs, int), return_inverse=True)
        shown = items.shown(rows, self.displayed(()))
        has_vectors = (items.frame.dtypes == np.dtype(object)).any()
        marks = (
            rows if has_vectors or shown.empty else pd.util.hash_pandas_object(shown, index=False)
        )
        return list(map(frozenset, np.asarray(marks)[places.reshape(-1, 2)].tolist()))

    def audit(self, evidence: Evidence, trust: str | None) -> "Audit":
        from sulearn.sorting.audit import Audit

        return Audit(evidence.rows, trust, self.items.frame, self.encoder)

    @cached_property
    def suggester(self) -> "Suggester":
        from sulearn.questions.suggest import Suggester

        return Suggester(self.items.frame, encoder=self.encoder)

    @cached_property
    def encoder(self) -> "FrameEncoder":
        """Its features are in the order of their names, so that the file's order has no effect."""
        # Imported late, so that a fault in the files is reported without waiting for scikit-learn.
        from sulearn.features.encoder import FrameEncoder

        items = self.items
        pictures = [name for name in items.pictures if name not in items.display_only]
        if self._image_model and not pictures:
            raise ValueError(
                "--image-model has nothing to read. Name a column of paths with --image."
            )
        used = [name for name in items.frame if name not in items.display_only]
        frame = items.frame[sorted(used, key=lambda name: (name_key(name), name))]
        encoder = FrameEncoder(
            categorical=[name for name, dtype in frame.dtypes.items() if dtype == "category"],
            text=items.text,
            image=pictures,
            text_model=self._text_model,
            image_model=self._image_model,
            min_frequency=2,  # what one row alone says may be a name, and can teach nothing
        )
        encoder.fit(frame)
        limits.check_limit(
            len(frame) * encoder.n_features_,
            limits.MAX_CELLS,
            "rows times features (one for each category)",
            items.index.source,
            "Leave out columns of many categories with --ignore, or fit on a sample of the rows.",
        )
        if self._text_model and not any(column.kind == "text" for column in encoder.columns_):
            raise ValueError(
                f"--text-model has nothing to read: no column of {items.index.source} looks like "
                "prose. Name the column with --text."
            )
        return encoder

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {item: position for position, item in enumerate(self.ids)}


def _with_index(frame: Any, id_column: str | None) -> tuple[Any, str]:
    """Copy the index into a column, unless the ids are to come from one that is missing."""
    if id_column not in (None, frame.index.name):
        return frame, str(id_column)
    free = (name for name in (frame.index.name, "id", "index") if name and name not in frame)
    name = str(next(free, "row id"))
    return frame.reset_index(drop=True).assign(**{name: frame.index.to_flat_index()}), name
