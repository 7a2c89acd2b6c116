"""Write OpenML's Parquet form of a data set as the ARFF that it was made from."""

from pathlib import Path
from typing import Any

import arff
import pyarrow as pa


def write_arff(table: pa.Table, categories: dict[str, list[str]], target: Path) -> None:
    """Write ``table``. ``categories`` has the values of the columns that OpenML calls nominal.

    Parquet stores categories that are spelled as digits as plain numbers. Only OpenML's list, or
    the note that pandas leaves in the file, tells them from quantities.
    """
    notes = table.schema.pandas_metadata or {}
    indexes = [name for name in notes.get("index_columns", []) if isinstance(name, str)]
    noted = {c["name"] for c in notes.get("columns", []) if c["pandas_type"] == "categorical"}
    attributes, columns = [], []
    for name in table.drop_columns(indexes).column_names:
        column, cells = table[name], table[name].to_pylist()
        kind: str | list[str] = "STRING"
        is_coded = pa.types.is_dictionary(column.type) or pa.types.is_boolean(column.type)
        if is_coded or name in categories or name in noted:
            kind, cells = _as_nominal(column, cells, categories.get(name, []))
        elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            kind = "NUMERIC"
        elif pa.types.is_decimal(column.type):
            kind, cells = "NUMERIC", column.cast(pa.float64()).to_pylist()
        elif pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
            kind, cells = "NUMERIC", _as_days(column)
        attributes.append((name, kind or "STRING"))
        columns.append(cells)
    with target.open("w", encoding="utf-8") as file:
        rows = list(zip(*columns, strict=True))
        arff.dump({"relation": "parquet", "attributes": attributes, "data": rows}, file)


def _as_days(column: pa.ChunkedArray) -> list[float | None]:
    """Days since 1970, which is what an ARFF's dates are read as."""
    ticks = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).to_pylist()
    return [None if tick is None else tick / 86_400_000_000 for tick in ticks]


def _as_nominal(
    column: pa.ChunkedArray, cells: list[Any], declared: list[str]
) -> tuple[list[str], list[str | None]]:
    """Return the categories and the cells, both spelled as OpenML declares them."""
    values = sorted({cell for cell in cells if cell is not None and cell == cell})
    if pa.types.is_dictionary(column.type):
        values = column.combine_chunks().dictionary.to_pylist()
    by_value = {_value_of(text): text for text in declared}
    spelled = {
        value: value if isinstance(value, str) else by_value.get(value, _spell(value))
        for value in values
    }
    # A dictionary keeps the ARFF's order, which OpenML's list may not.
    order = [*spelled.values(), *declared]
    if not pa.types.is_dictionary(column.type):
        order = [*declared, *order]
    return list(dict.fromkeys(order)), [spelled.get(cell) for cell in cells]


def _value_of(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False}.get(text.casefold(), text)


def _spell(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
