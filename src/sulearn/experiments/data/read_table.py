"""Read a CSV, TSV, Excel or Parquet table, with the reader that ``sulearn fit`` uses."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix
from sulearn.experiments.data.raw import RawData
from sulearn.features.cells import as_vectors
from sulearn.features.kinds import MAX_CATEGORIES, is_near_unique
from sulearn.tabular import limits
from sulearn.tabular.columns.dates import in_days
from sulearn.tabular.columns.items import type_columns
from sulearn.tabular.columns.values import ValueReader
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_sheets, read_table
from sulearn.tabular.spelling import category_key, quote

_OPTIONS = ("encoding", "separator", "sheet", "decimal", "date_order", "quotes")
_FEW = 10


def read(path: Path, source: dict[str, Any]) -> RawData:
    try:
        return _read(Path(path), source)
    except ValueError as error:
        if " --" not in str(error):
            raise
        hint = "Here an option is a key of the config entry: --date-order is date_order."
        raise ValueError(f"{error} {hint}") from error


def read_options(source: dict[str, Any]) -> ReadOptions:
    stated = {key: source[key] for key in _OPTIONS if key in source}
    return ReadOptions(**stated, missing=tuple(map(str, source.get("missing", []))))


def _read(path: Path, source: dict[str, Any]) -> RawData:
    options = read_options(source)
    target, ignore = source["target"], source.get("ignore", [])
    if source.get("header", True):
        table = read_table(path, [target], options).require_rows()
    else:
        table = read_sheets(path, options)[0]
        table = table.under(table.header(-1))
    frame, _, left_out = type_columns(
        table,
        ValueReader(options),
        target,
        ignore,
        source.get("categorical", []),
        match_case=source.get("match_case", []),
    )
    blocks = {name: _features(cells, table.source) for name, cells in frame.items()}
    features = [block for block in blocks.values() if block is not None]
    if not features:
        raise ValueError(
            f"{path} has no column to learn from: each is ignored, empty or free text."
        )
    n_cells = len(frame) * sum(block.shape[1] for block in features)
    fix = "Leave out columns that have many categories with --ignore."
    limits.check_limit(n_cells, limits.MAX_CELLS, "rows times features", table.source, fix)
    ignored = {table.names[j] for name in ignore for j in table.matches(name)}
    return RawData(
        np.hstack(features, dtype=np.float64),
        np.array(table.text(table.position(target)).tolist(), dtype=str),
        len(table.names) - len(ignored) - 1,
        [name for name in [*left_out, *blocks] if name not in ignored and blocks.get(name) is None],
    )


def _features(cells: pd.Series, source: str) -> Matrix | None:
    """Return a column's features, with NaN for a missing number, or None if it is of no use."""
    if cells.dtype == float:
        numbers_the_rows = len(cells) > _FEW and (np.diff(cells) == 1).all()
        return None if numbers_the_rows else cells.to_numpy()[:, None]
    if cells.dtype.kind == "M":
        return in_days(cells)[:, None]
    if cells.dtype == object:
        return as_vectors(cells, len(cells.dropna().iloc[0]))
    codes, distinct = pd.factorize(cells.astype(object).fillna(""), sort=True)
    if cells.dtype != "category" and is_near_unique(len(distinct), cells.count()):
        return None
    where, fix = f"{source}, column {quote(cells.name)},", "Leave it out with --ignore."
    limits.check_limit(len(distinct), MAX_CATEGORIES, "categories", where, fix)
    return codes[:, None] == np.argsort([category_key(text) for text in distinct], kind="stable")
