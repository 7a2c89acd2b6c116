"""A fitted model that takes tables as they are."""

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from sulearn.arrays import Features, Matrix, Vector
from sulearn.features.encoding import Encoding
from sulearn.features.familiarity import Familiarity
from sulearn.features.frames import as_frame
from sulearn.features.pictures import FILE, PICTURE
from sulearn.pair_likelihood.model import PairModel
from sulearn.tabular.columns.changes import ChangeWatch, ColumnSummary
from sulearn.tabular.columns.ids import RepeatWatch, read_ids
from sulearn.tabular.columns.items import Items, Totals
from sulearn.tabular.columns.new_items import read_columns
from sulearn.tabular.columns.values import ValueReader
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_blocks
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import count, name_key, quote, some
from sulearn.tabular.writing.replacing import UNFAMILIAR, UNFAMILIARITY

_BLOCK_FEATURES = 8_000_000


@dataclass(frozen=True, eq=False)
class TableModel:
    """What ``sulearn fit`` learns, and ``load_model`` returns.

    Attributes
    ----------
    method : str
        The name given to ``--method``.
    id_column : str
    classes : list
        The classes' names, in the order of the scorer's probabilities.
    shares : list of float
        Their known or estimated shares among the items that were fitted.
    offsets : list of float
        What a known prior adds to their log-probabilities.
    encoder, scorer
        From a typed frame to features, and from those to probabilities.
    habits : ReadOptions
        The training file's decimal mark, date order and words for a gap.
    summaries : dict
        What new items are checked against, for each column in use.
    familiarity : Familiarity or None
        What tells unfamiliar items. A model of format 1 or 2 has none.
    highest_number : int
        Of any class in the models that ``--like`` led here from, so that none is used twice.
    """

    method: str
    id_column: str
    classes: list[Any]
    shares: list[float]
    offsets: list[float]
    encoder: Encoding
    scorer: PairModel
    habits: ReadOptions
    summaries: dict[str, ColumnSummary]
    familiarity: Familiarity | None = None
    highest_number: int = 0

    @classmethod
    def of(
        cls, items: Items, encoder: Encoding, importances: Mapping[Any, float], **learned: Any
    ) -> Self:
        """Bundle what was ``learned`` from ``items`` with summaries of their columns."""
        total = sum(importances.values()) or 1.0
        summaries = {
            name: ColumnSummary.of(
                items.frame[name],
                items.units.get(name, ""),
                float(importances.get(name, 0) / total),
            )
            for name in (str(column.name) for column in encoder.columns_)
        }
        learned |= {"id_column": items.id_column, "habits": items.options}
        return cls(encoder=encoder, summaries=summaries, **learned)

    def predict(
        self,
        items: str | PathLike[str] | Features,
        *,
        id_column: str | None = None,
        options: ReadOptions | None = None,
        accept_changes: bool = False,
    ) -> pd.DataFrame:
        """Label a folder's pictures, or a file's or a frame's rows; columns are matched by name.

        Returns
        -------
        data frame
            A row for each item, in order, with the columns that ``sulearn predict`` writes. A data
            frame keeps its index, and needs no id column.

        Raises
        ------
        ValueError
            If the input is faulty or, unless ``accept_changes``, if a column that matters is blank
            or on another scale than in training.

        Warns
        -----
        UserWarning
            If a category was not seen in fitting, or a file repeats an id.
        """
        if (frame := as_frame(items)) is None:
            blocks = self.predict_blocks(items, id_column, options, accept_changes)
            return pd.concat(blocks, ignore_index=True)
        table, id_column = Table.of_frame(frame), id_column or self.id_column
        labeller = _Labeller(self, ValueReader(options or ReadOptions(), self.habits), None)
        probabilities, distances = labeller.judge(table)
        labeller.report(table.source, accept_changes)
        ids = table.text(table.position(id_column)) if table.matches(id_column) else None
        return self.labelled(ids, probabilities, distances, id_column).set_axis(frame.index)

    def predict_blocks(
        self,
        path: str | PathLike[str],
        id_column: str | None = None,
        options: ReadOptions | None = None,
        accept_changes: bool = False,
    ) -> Iterator[pd.DataFrame]:
        """Yield ``predict``'s result in parts. The checks of the whole file follow the last."""
        file, stated = Path(path), options or ReadOptions()
        key = id_column or (FILE if file.is_dir() else self.id_column)
        pictures = (
            str(column.name) for column in self.encoder.columns_ if column.kind == "picture"
        )

        def reread() -> Iterator[Table]:
            return read_blocks(file, [key], stated) if file.is_file() else iter(())  # not a pipe

        labeller = _Labeller(self, ValueReader(stated, self.habits, reread), file)
        last, repeats = None, RepeatWatch()
        for table in read_blocks(file, [key], stated, next(pictures, PICTURE)):
            if len(table):
                last, ids = table, read_ids(table, key)
                repeats.add(ids)
                yield self.labelled(ids, *labeller.judge(table), key)
        last = (last or table).require_rows()
        labeller.totals.check(last, ids.iloc[-1])
        labeller.report(last.source, accept_changes)
        if listed := repeats.listed():
            warnings.warn(f"{last.source} repeats ids: {listed}.", stacklevel=2)

    def judge(self, items: Items, rows: Sequence[int]) -> tuple[Matrix, Vector | None]:
        """Return the probabilities and unfamiliarity of some items that a later fit has read."""
        if missing := [quote(name) for name in self.summaries if not items.table.matches(name)]:
            raise ValueError(
                f"{items.table.source} lacks columns that the old model needs: {some(missing)}. "
                "Add them, if only under --ignore, or name the classes with --labels instead."
            )
        reader = ValueReader(items.options, self.habits)
        return _Labeller(self, reader, items.path).judge(items.table.take(np.array(rows)))

    def probabilities(self, features: Matrix) -> Matrix:
        """Return the probability of each of ``classes`` for encoded rows."""
        probabilities = np.asarray(self.scorer.probabilities(features), dtype=np.float64)
        if any(self.offsets):
            probabilities = probabilities * np.exp(np.subtract(self.offsets, max(self.offsets)))
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def labelled(
        self,
        ids: Sequence[str] | pd.Series | None,
        probabilities: Matrix,
        unfamiliarity: Vector | None = None,
        id_column: str | None = None,
    ) -> pd.DataFrame:
        """Return the table of labels for probabilities that are in the order of ``classes``."""
        if set(self.classes) == {-1, 1}:
            positive = probabilities[:, self.classes.index(1)]
            columns = {"label": np.where(positive >= 0.5, 1, -1), "probability": positive}
        else:
            columns = {
                "label": pd.Series(self.classes).array[probabilities.argmax(axis=1)],
                "confidence": probabilities.max(axis=1),
            }
            for name in sorted(self.classes):
                columns[f"probability_{name}"] = probabilities[:, self.classes.index(name)]
        if unfamiliarity is not None:
            # Rounded up, so that it is still above 1 for just those that are flagged.
            columns[UNFAMILIARITY] = np.ceil(100 * unfamiliarity.astype(float)) / 100
            columns[UNFAMILIAR] = pd.array(["no", "yes"], "str")[(unfamiliarity > 1).astype(int)]
        if ids is None:
            return pd.DataFrame(columns)
        name = id_column or self.id_column
        name = "id" if name_key(name) in map(name_key, columns) else name
        return pd.DataFrame({name: pd.Series(ids).array, **columns})


class _Labeller:
    """Labels the blocks of one table, and keeps what there is to say about it."""

    def __init__(self, model: TableModel, reader: ValueReader, path: Path | None) -> None:
        self._model, self._reader, self._path = model, reader, path
        self._changes = ChangeWatch(model.summaries)
        self._unseen: Counter = Counter()
        self.totals = Totals()

    def judge(self, table: Table) -> tuple[Matrix, Vector | None]:
        """Return the rows' probabilities and, if the model can tell, their unfamiliarity."""
        model = self._model
        frame, units = read_columns(
            table, self._reader, model.encoder.columns_, model.summaries, self._path
        )
        probabilities: list[Matrix] = [np.empty((0, len(model.classes)))]
        distances: list[Vector] = [np.empty(0)]
        if len(frame):
            self._changes.add(frame, units)
            self._unseen.update(model.encoder.unseen(frame))
            self.totals.add(frame)
        for features in self._encode(frame):
            probabilities.append(model.probabilities(features))
            distances += [model.familiarity.unfamiliarity(features)] if model.familiarity else []
        return np.vstack(probabilities), np.concatenate(distances) if model.familiarity else None

    def report(self, source: str, accept_changes: bool) -> None:
        changes, matters = self._changes.findings(self._score)
        if matters and not accept_changes:
            raise ValueError(
                f"In {source}, column {some(changes, separator='; ')}. The labels would be wrong. "
                "Write it as it was for fitting or, if it is right, add --accept-changes."
            )
        if changes:
            warnings.warn(f"In {source}, column {some(changes, separator='; ')}.", stacklevel=3)
        if cells := [f"{count(n, 'cell')} of {quote(name)}" for name, n in self._unseen.items()]:
            warnings.warn(
                "New categories, or gaps where there were none, match no known category: "
                f"{some(cells)}.",
                stacklevel=3,
            )

    def _score(self, frame: pd.DataFrame) -> Matrix:
        return np.vstack(list(map(self._model.probabilities, self._encode(frame))))

    def _encode(self, frame: pd.DataFrame) -> Iterator[Matrix]:
        encoder = self._model.encoder
        step = _BLOCK_FEATURES // encoder.n_features_
        for start in range(0, len(frame), step):
            yield encoder.encode(frame.iloc[start : start + step])
