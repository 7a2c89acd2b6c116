"""Tell a data frame from an array, whichever library made it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def as_frame(table: Any) -> "pd.DataFrame | None":
    """Return a pandas, polars or Arrow table as a pandas frame, and None for anything else."""
    if not hasattr(table, "columns"):
        return None
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    return table if hasattr(table, "iloc") else None
