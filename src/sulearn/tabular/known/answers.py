"""The pairs table: two columns of ids, and perhaps one that says whether they are alike."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from sulearn.arrays import Indices
from sulearn.tabular.columns.ids import UNKNOWN
from sulearn.tabular.columns.items import Items
from sulearn.tabular.columns.numbers import LETTER
from sulearn.tabular.known.asked import EXACT_IDS, is_asked_header, locate_asked
from sulearn.tabular.known.listings import Listing, names_a_pair, read_listing
from sulearn.tabular.known.record_values import SIDES
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_table, read_top_rows
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import category_key, name_key, quote

SAME, DIFFERENT, UNSURE, BLANK = 1, 0, -1, -2
GONE = -3  # an item of the pair is no longer among the items
UNSURE_WORDS = ("unsure", "not sure", "don't know", "maybe", "skip", "?", "n/a", "na", "#n/a")
NOTES = WHO, CHECK, HOW, DRAWN = "who", "check", "how", "drawn"  # optional columns
BY_HAND = "by hand"  # what a check was drawn from, if ``ask`` didn't write it
CHECK_MARKS = ("yes", "last")

_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "+1"), SAME),
    **dict.fromkeys(("no", "n", "false", "f", "0"), DIFFERENT),
}
_VERDICTS = {
    **_YES_OR_NO,
    **dict.fromkeys(("same", "similar", "alike", "match"), SAME),
    **dict.fromkeys(("different", "dissimilar", "not same", "no match"), DIFFERENT),
    **dict.fromkeys(UNSURE_WORDS, UNSURE),
    "": BLANK,
}
_FEW_VERDICTS = 3  # yes, no and unsure
_FEW_ROWS = 6
_ANSWER_NAME = re.compile("same|answer|match|similar|alike|differ|verdict|duplicate|equal|label")
_OPPOSITE_NAME = re.compile(r"diff|dissimilar|\bnot\b|mismatch|unlike")
_NOTE_NAME = re.compile(r"\b(by|who|annotator|reviewer|checker|rater|batch|source|date|desk)\b")
_CLASS_NAME = re.compile("group|cluster|class|label|category")
_PARTNER_NAME = re.compile("partner|pair|match|other|similar|like|same|with|twin|second|dup|id")
_NOT_PAIRS = "If it gives each id a group or a class, pass it as --groups or --labels."


@dataclass(frozen=True, eq=False)
class Answers:
    """A pairs table, in the file's order.

    Attributes
    ----------
    pairs : int array of shape (n_rows, 2), the items' positions
    verdicts : SAME, DIFFERENT, UNSURE, BLANK or GONE for each row; SAME if the file has no answers
    answer_column : its name, or None
    headings : the rows above the first pair, as text
    notes : the cells of each of NOTES. A check has one of CHECK_MARKS, and any other row ""
    """

    pairs: Indices
    verdicts: Indices
    row_numbers: Indices
    answer_column: str | None
    headings: list[str]
    notes: list[list[str]]


def read_answers(
    path: Path,
    items: Items,
    options: ReadOptions,
    columns: Sequence[str] | None = None,
    answer: str | None = None,
    skip_unknown: bool = False,
) -> Answers:
    """Read pairs from the two named ``columns``, or else from the two that hold items' ids."""
    if (columns or answer) and is_asked_file(path):
        columns = answer = None  # they describe the other files
    if stated := bool(columns):
        listing = Listing(read_table(path, columns or (), options), [], {})
    else:
        listing = read_listing(
            path, items.index, options, n_ids=2, sheet_option=f"{options.prefix}sheet"
        )
    table = listing.table
    answer = answer or ("same" if table.matches("same") else None)
    position = None if answer is None else table.position(answer)
    if not columns and table.matches("first") and table.matches("second"):
        columns = ["first", "second"]
    id_columns = (
        list(map(table.position, columns))
        if columns
        else _id_columns(listing, items.id_column, position)
    )

    if position is None:
        for other in sorted(set(range(len(table.names))) - set(id_columns)):
            _refuse_answers(listing, other, stated)
        verdicts = np.full(len(table), SAME)
    else:
        verdicts = _read_verdicts(table, position)
    if is_asked_header(table.names) and {name_key(table.names[j]) for j in id_columns} == set(
        SIDES
    ):
        pairs = locate_asked(table, items, skip_unknown)
    else:
        # Answers are typed into a spreadsheet, which drops the zeros when it saves a CSV file.
        pairs = items.index.look_up(table, id_columns, skip_unknown, mend_zeros=answer is not None)
    verdicts = np.where((pairs == UNKNOWN).any(axis=1), GONE, verdicts)
    notes = _read_notes(table, id_columns)
    return Answers(pairs, verdicts, table.row_numbers, answer, listing.headings, notes)


def is_asked_file(path: Path) -> bool:
    """Tell whether a file starts as those that ``sulearn ask`` writes do."""
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        return any(
            list(row[:3]) == [*SIDES, "same"] and is_asked_header(row)
            for row in read_top_rows(path)
        )
    return False


def _read_notes(table: Table, id_columns: list[int]) -> list[list[str]]:
    """In a table that isn't laid out as ``ask``'s, any but ``who`` means something else."""
    sides = tuple(name_key(table.names[j]) for j in id_columns)
    is_own = sides == tuple(SIDES) and table.matches("same")

    def cells(name: str) -> pd.Series:
        is_there = (is_own or name == WHO) and set(table.matches(name)) - set(id_columns)
        return table.text(table.position(name)) if is_there else pd.Series("", range(len(table)))

    who, marks, how, drawn, exact = map(cells, (*NOTES, EXACT_IDS))
    marks = marks.map({cell: category_key(cell) for cell in marks.unique()})
    marks = marks.mask(marks.map(_YES_OR_NO) == SAME, CHECK_MARKS[0])
    marks = marks.where(marks.isin(CHECK_MARKS), "")
    drawn = drawn.mask((marks != "") & (drawn == "") & (exact == ""), BY_HAND)
    return [each.tolist() for each in (who, marks, how, drawn)]


def _id_columns(listing: Listing, id_name: str, answer: int | None) -> list[int]:
    table = listing.table
    found = [j for j in listing.known if j != answer]
    if len(found) > 2:
        found = [j for j in listing.id_columns() if j != answer]
    if len(found) > 2:  # an answer of 1 may also be an id
        found = [j for j in found if not _keys(table, j).isin(_VERDICTS).all()]
    if len(found) != 2:
        raise ValueError(
            f"{table.source} needs exactly two columns of the items' ids, but has {len(found)}. "
            f"Check the file, or name the two with --pair-columns. {_NOT_PAIRS}"
        )
    if answer is None and any(
        _holds_groups(listing, id_name, *order) for order in (found, found[::-1])
    ):
        raise ValueError(
            f"{table.source} doesn't look like pairs. {_NOT_PAIRS} If it does hold pairs, name "
            "its columns first and second."
        )
    return found


def _holds_groups(listing: Listing, id_name: str, members: int, groups: int) -> bool:
    """Tell whether a column names groups. Their numbers may well be ids too."""
    table = listing.table
    if not listing.known[members] or (
        listing.has_names and names_a_pair(table.names[members], table.names[groups])
    ):
        return False
    if listing.known[groups] < listing.known[members] / 2:
        return True
    keys, name = _keys(table, groups), name_key(table.names[groups])
    if not keys.str.fullmatch(r"-?[0-9]{1,9}").all():
        return False
    describes_ids = members in table.matches(id_name) and not _PARTNER_NAME.search(name)
    if _CLASS_NAME.search(name) or (describes_ids and name_key(id_name) not in name):
        return True
    numbers = keys.astype(int).unique()
    counts_up = numbers.min() <= 1 and np.ptp(numbers) + 1 == len(numbers) < len(table)
    repeats = len(table) >= _FEW_ROWS and (counts_up or len(numbers) <= len(table) / 2)
    return repeats and table.text(members).nunique() >= 0.9 * len(table)


def _refuse_answers(listing: Listing, position: int, stated: bool) -> None:
    """Refuse a column that might mark pairs that differ; on less doubt if the ids were stated."""
    table = listing.table
    keys, name = _keys(table, position), name_key(table.names[position])
    verdicts = keys[keys != ""].map(_VERDICTS)
    if verdicts.empty or (keys.map(_VERDICTS).eq(SAME).all() and not _OPPOSITE_NAME.search(name)):
        return
    says_no = (verdicts == DIFFERENT) & ~keys[verdicts.index].str.isdigit()
    speaks = verdicts.notna().mean() >= 0.5 or says_no.any() or _ANSWER_NAME.search(name)
    has_few = 1 < keys.nunique() <= min(_FEW_VERDICTS, len(table) - 1)
    is_numbered = (
        keys[verdicts.index].str.fullmatch(rf"{LETTER}{{2,}} ?\d+").all()
    )  # desk 1, desk 2
    if speaks or (has_few and not (stated or is_numbered or _NOTE_NAME.search(name))):
        values = " or ".join(map(quote, table.text(position).unique()[:2]))
        column = quote(table.names[position]) if listing.has_names else position + 1
        raise ValueError(
            f"{table.source}, column {column}, holds {values}, so some rows may be pairs that "
            "differ. If it says which are alike, head it 'same' or name it with --answer. If every "
            f"pair is alike, {'delete it' if speaks else 'name the two ids with --pair-columns'}."
        )


def _read_verdicts(table: Table, position: int) -> Indices:
    table.require_saved([position])
    keys, name = _keys(table, position), table.names[position]
    where = f"{table.source}, column {quote(name)},"
    if _OPPOSITE_NAME.search(name_key(name)) and keys.isin(_YES_OR_NO).any():
        raise ValueError(
            f"In {where} a yes may mean that a pair differs. Write 'same' or 'different' in its "
            "cells or, if yes means alike, head it 'same'."
        )
    # Beside 0, a -1 could as well mean unsure.
    verdicts = keys.map(_VERDICTS if (keys == "0").any() else {**_VERDICTS, "-1": DIFFERENT})
    if (unread := np.flatnonzero(verdicts.isna())).size:
        raise ValueError(
            f"{where} has {quote(table.text(position)[unread[0]])} in row "
            f"{table.row_numbers[unread[0]]}, which is no answer. Write yes or no, same or "
            "different, true or false, 1 or 0, or unsure."
        )
    return verdicts.to_numpy(int)


def _keys(table: Table, position: int) -> pd.Series:
    text = table.text(position)
    return text.map({cell: category_key(cell) for cell in text.unique()}).astype(text.dtype)
