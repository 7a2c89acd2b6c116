"""Read a frame's column as numbers, days, strings or vectors, whatever its dtype."""

from typing import Any

import numpy as np
import pandas as pd

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.features.durations import read_seconds

# Spreadsheets count days from here, so a date that lost its format keeps its value.
_DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC").as_unit("s")


def as_numbers(cells: pd.Series) -> Vector:
    """Return float64 with NaN for gaps. True is 1, and a duration is its seconds."""
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    elif cells.dtype.kind not in "biuf":
        read = pd.to_numeric(cells.astype(object).map(_scalar), errors="coerce")
        _refuse(cells, read.isna() & cells.notna() | (cells.dtype.kind == "c"), "a number")
        cells = read
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    _refuse(cells, np.isinf(numbers), "a finite number")
    return numbers


def as_seconds(cells: pd.Series) -> Vector:
    """Return durations in seconds and times of day in seconds since midnight, with NaN for gaps."""
    if cells.dtype.kind == "m":
        return as_numbers(cells)
    seconds = read_seconds(cells.astype(object).map(str, na_action="ignore").astype("string"))
    _refuse(cells, np.isnan(seconds) & cells.notna(), "a duration or a time such as 14:30:00")
    return seconds


def as_days(cells: pd.Series) -> Vector:
    """Return days since 1899-12-30, with NaN for gaps. A time without a zone counts as UTC."""
    if pd.api.types.infer_dtype(cells) == "period":
        cells = pd.to_datetime(cells.map(lambda period: period.start_time, na_action="ignore"))
    written = cells if pd.api.types.is_datetime64_any_dtype(cells) else cells.astype("string")
    moments = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True)
    _refuse(cells, moments.isna() & cells.notna(), "a date such as 2024-01-31")
    days = (moments.dt.as_unit("s") - _DAY_ZERO) / pd.Timedelta(days=1)
    return days.to_numpy(np.float64, na_value=np.nan)


def as_strings(cells: pd.Series) -> tuple[Indices, list[str]]:
    """Return the distinct strings, sorted, after each row's index into them; "" is the gap."""
    try:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    except (TypeError, NotImplementedError):
        raise ValueError(f"Column {cells.name!r} holds collections, not single values.") from None
    merged, distinct = pd.factorize(np.array(list(map(_spell, values)), dtype=object), sort=True)
    return merged[codes], distinct.tolist()


def as_vectors(cells: pd.Series, length: int | None = None) -> Matrix:
    """Return lists of one length as rows, with NaN for gaps. An empty list is a gap."""
    values = cells.to_numpy(object)
    lengths = np.array([len(value) if is_list(value) else 0 for value in values], dtype=int)
    length = length or int(np.bincount(lengths, lengths > 0, minlength=1).argmax())
    is_gap = (lengths == 0) & (pd.isna(values) | np.fromiter(map(is_list, values), bool))
    _refuse(cells, ~is_gap & (lengths != length), f"a list of {length} numbers")
    vectors = np.full((len(values), length), np.nan)
    for row in np.flatnonzero(~is_gap):
        try:
            vectors[row] = values[row]
        except (TypeError, ValueError):
            _refuse(cells, np.arange(len(cells)) == row, "a list of numbers")
    _refuse(cells, np.isinf(vectors).any(axis=1), "a list of finite numbers")
    return vectors


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _scalar(value: Any) -> Any:
    """Keep ``to_numeric`` from reading a date as its nanoseconds."""
    return str(value) if isinstance(value, pd.Timestamp) else value


def _spell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    # One gap turns a column of integers into floats, which must not rename its categories.
    is_whole = isinstance(value, float | np.floating) and value.is_integer()
    return str(int(value) if is_whole else value)


def _refuse(cells: pd.Series, is_stray: Any, expected: str) -> None:
    if np.any(is_stray):
        row = int(np.argmax(is_stray))
        raise ValueError(
            f"Column {cells.name!r} holds {str(cells.iloc[row])[:60]!r} for item {row + 1:,} of "
            f"{len(cells):,}, which is not {expected}. Correct it, or make it a gap."
        )
