"""Columns as Arrow arrays, and their cells as text. A column that has a type keeps it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Cells: TypeAlias = pa.ChunkedArray

# In a workbook each cell has a type of its own, and a stored number has no decimal mark to doubt.
MIXED = pa.struct([("text", pa.string()), ("number", pa.float64())])

_FRACTIONAL = (float, np.floating, Decimal)
_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


def mixed_cells(values: Sequence[Any]) -> pa.Array:
    """Return a column of Python objects."""
    numbers = [float(value) if isinstance(value, _FRACTIONAL) else None for value in values]
    fields = [pa.array(map(_spell, values), pa.string()), pa.array(numbers, pa.float64())]
    return pa.StructArray.from_arrays(fields, fields=list(MIXED))


def series_cells(series: pd.Series) -> pa.Array:
    """Return a data frame's column."""
    with suppress(pa.ArrowException):
        if series.dtype != object or series.map(pd.api.types.is_list_like).any():
            return pa.array(series, from_pandas=True)
    return mixed_cells(series.tolist())


def holds_numbers(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def holds_vectors(kind: pa.DataType) -> bool:
    is_list = isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    return is_list and holds_numbers(kind.value_type)


def as_text(cells: Cells) -> pd.Series:
    """Return ``spell_out``'s text as a series."""
    return pd.Series(pd.array(spell_out(cells), dtype=_TEXT))


def spell_out(cells: Cells) -> Cells:
    """Return cells as text, without surrounding spaces; "" is an empty cell."""
    if cells.type == MIXED:
        cells = pc.struct_field(cells, "text")
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        with suppress(pa.ArrowInvalid):  # or else a long id would get an exponent
            cells = cells.cast(pa.int64())
    elif pa.types.is_duration(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        # A cast would give what is stored: ticks, the ordinals of periods, the bytes of UUIDs.
        is_pandas = getattr(cells.type, "extension_name", "").startswith("pandas.")
        values = cells.to_pandas() if is_pandas else cells.to_pylist()
        cells = pa.array(map(_spell, values), pa.large_string())
    elif holds_vectors(cells.type):
        lengths = pc.list_value_length(cells).cast(pa.string())
        cells = pc.binary_join_element_wise("[", lengths, " numbers]", "")
    try:
        text = cells.cast(pa.large_string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        text = pa.array(map(_spell, cells.to_pylist()), pa.large_string())
    return pc.utf8_trim_whitespace(text.fill_null(""))


def _spell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # a workbook holds the id 7 as 7.0
    if isinstance(value, timedelta):  # 0:29:10 and -0:29:10, whichever library made it
        span = timedelta(seconds=value.total_seconds())
        return f"-{-span}" if timedelta(-1) < span < timedelta() else str(span)
    return str(value)
