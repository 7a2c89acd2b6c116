"""Read new items' columns as the kinds that a model was fitted on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sulearn.arrays import Vector
from sulearn.features.columns import Category, Column, Number
from sulearn.tabular.columns.categories import respell, with_gaps
from sulearn.tabular.columns.changes import ColumnSummary
from sulearn.tabular.columns.dates import SERIAL_RANGE, from_days
from sulearn.tabular.columns.numbers import SYMBOLS
from sulearn.tabular.columns.values import (
    DATE,
    GLANCE_ROWS,
    NUMBER,
    ValueReader,
    from_seconds,
    read_durations,
    read_vectors,
)
from sulearn.tabular.reading.photos import read_paths
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import quote, some

_NEARER_ANOTHER_UNIT = 1000**0.5


def read_columns(
    table: Table,
    reader: ValueReader,
    columns: Sequence[Column],
    summaries: Mapping[str, ColumnSummary],
    path: Path | None,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return a typed frame under the model's names, and the units of its numbers."""
    positions = _find(table, [str(column.name) for column in columns])
    table.require_saved(positions.values())
    typed: dict[str, np.ndarray | pd.Series] = {}
    units = {}
    for column, (name, position) in zip(columns, positions.items(), strict=True):
        if isinstance(column, Category):
            typed[name] = respell(table.text(position), column.categories)
        elif column.kind == "date":
            typed[name] = from_days(_read_days(table, position, reader))
        elif column.kind == "duration":
            typed[name] = from_seconds(read_durations(table, position, reader))
        elif column.kind == "picture":
            typed[name] = read_paths(table, position, path)
        elif isinstance(column, Number) and summaries[name].ticks and _has_ticks(table, position):
            typed[name] = _read_ticks(table, position, column.fill)
        elif isinstance(column, Number):
            typed[name], _, units[name] = reader.read(table, position, NUMBER, usual=column.fill)
            _check_unit(table, name, units[name], summaries[name].unit)
        elif column.kind == "vector":
            typed[name] = read_vectors(table, position)
        else:
            typed[name] = with_gaps(table.text(position))
    return pd.DataFrame(typed), units


def _find(table: Table, names: Sequence[str]) -> dict[str, int]:
    found = {name: table.position(name) for name in names if table.matches(name)}
    # A column X can't stand in for a missing x if the model needs both.
    owners = {position: name for name, position in found.items()}
    owners |= {position: name for name, position in found.items() if table.names[position] == name}
    if missing := [quote(name) for name in names if owners.get(found.get(name, -1)) != name]:
        raise ValueError(
            f"{table.source} lacks columns that the model needs: {some(sorted(missing))}. "
            "Add them, or fit again with --ignore."
        )
    return found


def _check_unit(table: Table, name: str, unit: str, fitted: str) -> None:
    # A workbook keeps $ and % in a cell's format, and its CSV export puts them in the text.
    if unit not in ("", fitted) and (fitted or unit not in SYMBOLS):
        raise ValueError(
            f"{table.source}, column {quote(name)}, is in {quote(unit)}, but the model was fitted "
            f"on {quote(fitted) if fitted else 'bare numbers'}. Write the column as it was then."
        )


def _read_days(table: Table, position: int, reader: ValueReader) -> Vector:
    """Read dates, or the serial numbers that a spreadsheet leaves when they lose their format."""
    low, high = SERIAL_RANGE
    days, strays, _ = reader.parse(table.cells[position][:GLANCE_ROWS], NUMBER)
    if not strays.any():
        days, strays, _ = reader.parse(table.cells[position], NUMBER)
    if strays.any() or ((days <= low) | (days >= high)).any():
        return reader.read(table, position, DATE).values
    return days


def _has_ticks(table: Table, position: int) -> bool:
    kind = table.cells[position].type
    return pa.types.is_duration(kind) or getattr(kind, "extension_name", "") == "pandas.period"


def _read_ticks(table: Table, position: int, usual: float) -> Vector:
    """Read durations or periods as formats 1 and 2 did: as a count of whatever the file stores."""
    ticks = table.cells[position].cast(pa.int64()).to_numpy().astype(float)
    sizes = np.abs(ticks[np.abs(ticks) > 0])
    if (
        usual
        and sizes.size
        and abs(np.log(np.median(sizes / abs(usual)))) > np.log(_NEARER_ANOTHER_UNIT)
    ):
        raise ValueError(
            f"{table.source} seems to store {quote(table.names[position])} in another unit than "
            "this older model was fitted on. Fit it again, and any unit will do."
        )
    return ticks
