"""A folder of pictures as a table, and a table's column of pictures as their paths."""

import warnings
from functools import cache
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pyarrow as pa

from sulearn.features.pictures import FILE, list_folder
from sulearn.tabular.columns.categories import with_gaps
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import count, quote, some

_UNSUPPORTED = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".raf", ".rw2", ".jxl", ".psd")


def read_folder(folder: Path, column: str) -> Table:
    """Return a row for each picture, whose path is both its id and its one column."""
    names, others = list_folder(folder)
    stems = {Path(name).with_suffix("") for name in names}
    raw = [path for path in map(Path, others) if path.suffix.lower() in _UNSUPPORTED]
    if lost := [quote(path.as_posix()) for path in raw if path.with_suffix("") not in stems]:
        warnings.warn(
            f"Left out {count(len(lost), 'picture')} in a raw or rare format: {some(lost)}. "
            "Export them as JPEG.",
            stacklevel=2,
        )
    if garbled := [quote(name) for name in names if name.encode(errors="ignore").decode() != name]:
        raise ValueError(f"In {folder}, some names are not in UTF-8: {some(garbled)}. Rename them.")
    headings = list(dict.fromkeys([FILE, column]))
    return Table.of_columns(str(folder), [pa.array(names)] * len(headings), headings)


def read_paths(table: Table, position: int, items: Path | None) -> pd.Series:
    """Return where a column's pictures are. A relative path starts beside the table, or here."""
    if items and items.is_dir():  # a file's name may start with a space
        return pd.Series([str(items / name) for name in table.cells[position].to_pylist()])
    starts = [items.parent, Path()] if items else [Path()]

    @cache
    def listing(folder: Path) -> dict[str, str]:
        return {normalize("NFC", entry.name): entry.name for entry in folder.glob("*")}

    def as_on_disk(path: Path) -> Path:
        """A Mac stores an accent apart from its letter, which a keyboard doesn't."""
        if path.exists() or not path.name:
            return path
        folder = as_on_disk(path.parent)
        return folder / listing(folder).get(normalize("NFC", path.name), path.name)

    def locate(cell: str) -> str:
        places = [start / path for start in starts for path in (cell, cell.replace("\\", "/"))]
        return str(next(filter(Path.is_file, chain(places, map(as_on_disk, places))), places[0]))

    return with_gaps(table.text(position)).map(locate, na_action="ignore").astype("str")
