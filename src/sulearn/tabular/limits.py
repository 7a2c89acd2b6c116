"""How large a table may be. docs/files.md states these figures."""

from sulearn.errors import UnusableDataError

MAX_COLUMNS = 2_000
MAX_ROWS = 2_000_000  # of a table that is read whole
MAX_CELLS = 100_000_000  # likewise
MAX_CELL_BYTES = 4_000_000_000  # likewise
MAX_BYTES = 1_000_000_000  # of a workbook or a model file, once unpacked


def check_limit(count: int, limit: int, what: str, where: str, fix: str) -> None:
    """Refuse ``count`` of ``what`` if that is more than ``limit``."""
    if count > limit:
        raise UnusableDataError(f"{where} has more {what} than the limit of {limit:,}. {fix}")


def check_shape(n_rows: int, n_columns: int, where: str, n_bytes: int = 0) -> None:
    """Refuse a table with too many rows, columns, cells or bytes."""
    fewer_rows = "Fit on a random sample of the rows that includes the paired ones."
    check_limit(n_rows, MAX_ROWS, "rows", where, fewer_rows)
    check_limit(n_columns, MAX_COLUMNS, "columns", where, "Delete those that you don't need.")
    check_limit(n_rows * n_columns, MAX_CELLS, "cells", where, fewer_rows)
    check_limit(n_bytes, MAX_CELL_BYTES, "bytes", where, fewer_rows)
