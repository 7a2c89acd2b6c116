"""Make sure that writing a file loses nothing of the user's."""

import os
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from sulearn.tabular.columns.values import NUMBER, ValueReader
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import WORKBOOK_SUFFIXES, read_blocks, read_top_rows

DESCRIPTION, MODEL_FORMAT = "model.json", "sulearn-model"
DOUBTS = ("label", "suggested", "chance_wrong")  # the columns after a doubted label's id
UNFAMILIARITY, UNFAMILIAR = "unfamiliarity", "unfamiliar"  # the last columns of predicted labels

Kind = Literal["model", "labels", "page", "summary", "answers", "doubts"]

_NOUNS = {
    "model": "a sulearn model",
    "labels": "a table of sulearn's labels",
    "page": "a report",
    "summary": "a summary of a fit",
    "answers": "a table of answers",
    "doubts": "a table of doubted labels",
}
_MARKS = {
    "page": b'<meta name="generator" content="sulearn',
    "summary": b'"written_by": "sulearn',
}


def check_output(
    path: Path, kind: Kind, inputs: Iterable[Path | None] = (), overwrite: bool = False
) -> None:
    """Refuse, before any work, a path that can't be written or that holds something else.

    Only an earlier file of the same ``kind`` is replaced, or with ``overwrite`` any but an input.
    """
    suffix, target = path.suffix.lower(), Path(os.path.realpath(path))
    if kind in ("labels", "doubts") and suffix in {*WORKBOOK_SUFFIXES, ".gz", ".zip", ".json"} - {
        ".xlsx"
    }:
        raise ValueError(f"Can't write {path}: end its name in .csv, .tsv, .xlsx or .parquet.")
    if not target.parent.is_dir():
        raise ValueError(f"Can't write {path}: there is no folder {target.parent}. Create it.")
    exists = path.exists() or os.path.lexists(target)
    if exists and not target.is_file():
        raise ValueError(f"Can't write {path}: it is not an ordinary file. Name a file.")
    for other in filter(None, inputs):
        if target == other.resolve() or (exists and other.exists() and target.samefile(other)):
            raise ValueError(
                f"Writing {path} would overwrite the input {other}. Choose another name."
            )
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise ValueError(f"Can't write {path}: it or its folder is read-only.")
    is_kept = exists and not overwrite and target.stat().st_size
    if is_kept and not _is_of_kind(path, kind):
        raise ValueError(
            f"{path} exists, and is not {_NOUNS[kind]}. Choose another name, or add --overwrite."
        )
    if is_kept and kind == "labels" and (edit := _find_edit(path)):
        raise ValueError(
            f"{path} has been edited by hand: {edit}. To keep that, choose another name; to learn "
            "from corrections, list them in a file for --labels. To lose it, add --overwrite."
        )
    check_closed(path)


def check_closed(path: Path) -> None:
    """Refuse a file that Excel or LibreOffice has open: saving it there would undo our work."""
    for file in {path, Path(os.path.realpath(path))} if path.exists() else ():
        for lock in map(file.with_name, (f"~${file.name}", f".~lock.{file.name}#")):
            if os.path.lexists(lock):
                raise ValueError(
                    f"{path} is open in a spreadsheet. Save and close it, and try again. If "
                    f"it isn't open, delete the leftover file {lock}."
                )


def _is_of_kind(path: Path, kind: Kind) -> bool:
    with (
        suppress(ValueError, KeyError, zipfile.BadZipFile),
        warnings.catch_warnings(action="ignore"),
    ):
        if kind == "model":
            with zipfile.ZipFile(path) as archive, archive.open(DESCRIPTION) as description:
                return MODEL_FORMAT.encode() in description.read(2048)
        if kind == "answers":
            return any(list(row[:3]) == ["first", "second", "same"] for row in read_top_rows(path))
        if kind in _MARKS:
            with path.open("rb") as file:
                return _MARKS[kind] in file.read(2048)
        # A table with a further column or sheet holds somebody's notes.
        ((_, *names),) = read_top_rows(path)
        if kind == "doubts":
            return tuple(names) == DOUBTS
        for last in (UNFAMILIAR, UNFAMILIARITY):
            names = names[:-1] if names[-1:] == [last] else names
        of_classes = all(name.startswith("probability_") for name in names[2:]) and len(names) > 2
        return names == ["label", "probability"] or (
            names[:2] == ["label", "confidence"] and of_classes
        )
    return False


def _find_edit(path: Path) -> str:
    """Describe a change to a table of labels, which as written follow from the probabilities."""
    if path.suffix.lower() == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            if any("comment" in name.lower() for name in archive.namelist()):
                return "it has comments"
    reader = ValueReader(ReadOptions())
    with warnings.catch_warnings(action="ignore"):
        for table in read_blocks(path, ["label"], ReadOptions()):
            labels = table.text(table.position("label")).str.removeprefix("'")
            numbers = pd.DataFrame(
                {
                    name: reader.parse(table.cells[j], NUMBER).values
                    for j, name in enumerate(table.names)
                    if j and name.startswith(("probability", "confidence"))
                }
            )
            if "probability" in numbers:
                first = numbers.pop("probability")
                chances = pd.DataFrame({"1": first, "-1": 1 - first})
                confidence = chances.max(axis=1)
            else:
                confidence = numbers.pop("confidence")
                chances = numbers.rename(columns=lambda n: n.partition("_")[2].removeprefix("'"))
            column = chances.columns.get_indexer(labels)
            own = chances.to_numpy()[np.arange(len(table)), column]
            is_sound = (column >= 0) & (abs(own - confidence) < 1e-6)
            if not is_sound.all():
                row = table.row_numbers[is_sound.argmin()]
                return f"the label in row {row} is not the one that its probabilities give"
    return ""
