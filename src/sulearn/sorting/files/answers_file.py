"""The file that every way of asking extends, and that ``sulearn fit --pairs`` reads."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sulearn.sorting.files.sheets import (
    HEADER,
    TextSheet,
    find_header,
    new_dialect,
    save,
    stamp,
)
from sulearn.sorting.files.workbook import Worksheet
from sulearn.sorting.rows import WORDS, Change, Row, rows_of
from sulearn.sorting.thumbnails import thumbnail
from sulearn.tabular import limits
from sulearn.tabular.columns.items import Items
from sulearn.tabular.known.answers import NOTES, SAME, read_answers
from sulearn.tabular.known.asked import EXACT_IDS, spell_exactly
from sulearn.tabular.known.record_values import SIDES, heading, shown_values
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import (
    PARQUET_SUFFIXES,
    WORKBOOK_SUFFIXES,
    has_contents,
    read_sheets,
)
from sulearn.tabular.spelling import name_key

_UNEDITABLE = {*WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES, ".gz", ".zip", ".json"} - {".xlsx"}
_MOST_COLUMNS = (limits.MAX_COLUMNS - len(HEADER) - len(NOTES) - 1) // 2  # each takes two
_HEADER_ROWS = 50


class AnswersFile:
    """Questions and their answers. Each change replaces the file whole, before it returns.

    Attributes
    ----------
    rows : in the file's order
    recorded : the columns whose values go beside a single answer, to tell later whose it was
    """

    def __init__(
        self, path: Path, items: Items, options: ReadOptions, skip_unknown: bool = False
    ) -> None:
        if path.suffix.lower() in _UNEDITABLE:
            raise ValueError(
                f"Can't add to {path}. Keep the answers in a .csv, .tsv or .xlsx file."
            )
        self.path, self._items, self._options = path, items, options
        self._skip_unknown = skip_unknown
        self.rows: list[Row] = []
        self.recorded: Sequence[str] = ()
        self._seen: tuple[int, ...] | None = None
        self._load()

    def refresh(self) -> None:
        """Read the file again, if somebody else has changed it."""
        if stamp(self.path) != self._seen:
            with warnings.catch_warnings(action="ignore"):  # they were shown at the start
                self._load()

    def add_questions(self, rows: Sequence[Row], shown: Sequence[str]) -> None:
        """Add unanswered rows, with the two records' ``shown`` columns next to each other."""
        fix = "Choose some with --show."
        limits.check_limit(len(shown), _MOST_COLUMNS, "columns to show", "The items table", fix)
        seen, self._seen = self._seen, None
        self._append(rows, shown)
        if isinstance(self._sheet, Worksheet):
            small = cache(thumbnail)
            for name in set(shown).intersection(self._items.pictures):
                columns = self._columns([heading(side, name) for side in SIDES])
                for line, row in zip(self._lines[-len(rows) :], rows, strict=True):
                    paths = self._items.frame[name][list(row.pair)]
                    for column, path in zip(columns, paths, strict=True):
                        if isinstance(path, str):
                            self._sheet.show_picture(line, column, small(path))
        self._seen = save(self._sheet.as_bytes(), self.path, seen)

    def apply(self, changes: Sequence[Change]) -> None:
        """Add, rewrite and remove rows, all or none. A row that is no longer there is let be."""
        before, seen, self._seen = list(self.rows), self._seen, None  # a failure calls for a reread
        try:
            for old, new in changes:
                if old is not None and old in self.rows:
                    self._rewrite(len(self.rows) - 1 - self.rows[::-1].index(old), new)
            self._append([new for old, new in changes if new and not old], self.recorded)
            self._seen = save(self._sheet.as_bytes(), self.path, seen)
        except BaseException:
            self.rows = before
            raise

    def _load(self) -> None:
        path, options, seen = self.path, self._options, stamp(self.path)
        encoding, separator = new_dialect(path, options)
        rows = []
        if has_contents(path):
            for table in read_sheets(path, options):
                if find_header(map(table.row, range(min(len(table), _HEADER_ROWS)))) is not None:
                    break
            else:
                raise ValueError(
                    f"{path} has no header with the columns first and second. If it lists pairs, "
                    "head their ids so. To start afresh, give --pairs a new file's name."
                )
            rows = rows_of(read_answers(path, self._items, options, None, None, self._skip_unknown))
            encoding, separator = table.encoding or encoding, table.separator or separator
        self._sheet = sheet = (
            Worksheet(path, options.sheet)
            if path.suffix.lower() == ".xlsx"
            else TextSheet(path, encoding, separator)
        )
        self._header = find_header(sheet.rows) or 0
        self._lines = [
            i for i, cells in enumerate(sheet.rows) if i > self._header and "".join(cells).strip()
        ]
        if len(self._lines) != len(rows):
            raise ValueError(
                f'{path} has a stray ", or a row under its header that is no pair, so adding rows '
                "might damage it. Leave one header, and one row for each pair."
            )
        if "same" not in map(name_key, sheet.rows[self._header]):  # a list of similar pairs
            (column,) = self._columns(["same"])
            for line in self._lines:
                sheet.write(line, {column: WORDS[SAME]})
        self.rows, self._seen = rows, seen

    def _columns(self, names: Sequence[str]) -> list[int]:
        """Return where these columns are. Missing ones go to the right of all that is typed."""
        header, own = self._sheet.rows[self._header], (*HEADER, *NOTES)
        places = {name_key(name): j for j, name in enumerate(header) if name_key(name) in own}
        places |= {name.strip(): j for j, name in enumerate(header)}
        if missing := [name for name in names if name not in places]:
            used = max(j for row in self._sheet.rows for j, text in enumerate(row) if text)
            self._sheet.write(self._header, dict(enumerate(missing, start=used + 1)))
            places |= {name: j for j, name in enumerate(missing, start=used + 1)}
        return [places[name] for name in names]

    def _write(self, line: int, cells: dict[str, str]) -> None:
        columns = self._columns(list(cells))
        self._sheet.write(line, dict(zip(columns, cells.values(), strict=True)))

    def _append(self, rows: Sequence[Row], shown: Sequence[str]) -> None:
        if not rows:
            return
        headings = [heading(side, name) for name in shown for side in SIDES]
        values = shown_values(self._items, np.ravel([row.pair for row in rows]), shown).to_numpy()
        for row, both in zip(rows, values.reshape(len(rows), 2, len(shown)), strict=True):
            ids = [self._items.index.ids[position] for position in row.pair]
            cells = dict(zip(HEADER, [*ids, WORDS[row.verdict]], strict=True))
            cells |= {name: getattr(row, name) for name in NOTES if getattr(row, name)}
            cells |= dict(zip(headings, both.T.ravel(), strict=True))
            self._lines.append(max([self._header, *self._lines[-1:]]) + 1)
            self._write(self._lines[-1], cells | {EXACT_IDS: spell_exactly(ids)})
            self.rows.append(row)

    def _rewrite(self, index: int, new: Row | None) -> None:
        old, line = self.rows[index], self._lines[index]
        if new is None:
            self._sheet.clear(line)
            del self.rows[index], self._lines[index]
            return
        notes = {n: getattr(new, n) for n in NOTES if getattr(new, n) != getattr(old, n)}
        self._write(line, {"same": WORDS[new.verdict], **notes})
        self.rows[index] = new
