"""The file that both ways of asking extend, and that ``sulearn fit --pairs`` reads."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sulearn.app.asking.sheets import HEADER, TextSheet, find_header, has_contents
from sulearn.app.asking.workbook import Worksheet
from sulearn.app.thumbnails import thumbnail
from sulearn.arrays import Indices
from sulearn.supervision import Supervision
from sulearn.tabular import limits
from sulearn.tabular.answers import BLANK, DIFFERENT, SAME, UNSURE, read_answers
from sulearn.tabular.asked import EXACT_IDS, spell_exactly
from sulearn.tabular.files import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES, read_sheets
from sulearn.tabular.items import Items
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.output import open_output
from sulearn.tabular.record_values import SIDES, heading, shown_values
from sulearn.tabular.replacing import check_closed
from sulearn.tabular.spelling import name_key

Pair = tuple[int, int]

_WORDS = {SAME: "yes", DIFFERENT: "no", UNSURE: "unsure", BLANK: ""}
_UNEDITABLE = {*WORKBOOK_SUFFIXES, *PARQUET_SUFFIXES, ".gz", ".zip", ".json"} - {".xlsx"}
_MOST_COLUMNS = (
    limits.MAX_COLUMNS - len(HEADER) - 1
) // 2  # of a record; each takes two of the file's
_HEADER_ROWS = 50


class AnswersFile:
    """Questions and their answers. Each change replaces the file whole, before it returns.

    Attributes
    ----------
    pairs : list of pairs of positions, in the file's order
    verdicts : SAME, DIFFERENT, UNSURE, BLANK or GONE for each pair
    recorded : the columns whose values go beside a single answer, to tell later whose it was
    """

    def __init__(
        self, path: Path, items: Items, options: ReadOptions, skip_unknown: bool = False
    ) -> None:
        suffix = path.suffix.lower()
        if suffix in _UNEDITABLE:
            raise ValueError(
                f"Can't add to {path}. Keep the answers in a .csv, .tsv or .xlsx file."
            )
        self.path, self._items, self._seen = path, items, _stamp(path)
        self.pairs: list[Pair] = []
        self.verdicts: list[int] = []
        self.recorded: Sequence[str] = ()
        self._encoding = options.encoding or "utf-8"
        separator = options.separator or ("\t" if suffix == ".tsv" else ",")
        if has_contents(path):
            separator = self._read(options, skip_unknown) or separator
        self._sheet = (
            Worksheet(path, options.sheet)
            if suffix == ".xlsx"
            else TextSheet(path, self._encoding, separator)
        )
        self._header = find_header(self._sheet.rows) or 0
        self._rows = [
            i for i, row in enumerate(self._sheet.rows) if i > self._header and "".join(row).strip()
        ]
        if len(self._rows) != len(self.pairs):
            raise ValueError(
                f'{path} has a stray ", or a row under its header that is no pair, so adding rows '
                "might damage it. Leave one header, and one row for each pair."
            )
        if "same" not in map(name_key, self._sheet.rows[self._header]):  # a list of similar pairs
            (column,) = self._columns(["same"])
            for row in self._rows:
                self._sheet.write(row, {column: _WORDS[SAME]})

    def known(self, besides: Supervision, but_last: int = 0) -> Supervision:
        """Return ``besides`` with the file's answers added, except for the last few."""
        answers = [
            (pair, verdict == SAME)
            for pair, verdict in zip(self.pairs, self.verdicts, strict=True)
            if verdict in (SAME, DIFFERENT) and pair[0] != pair[1]
        ]
        answers = answers[: max(len(answers) - but_last, 0)]
        return besides.with_answers([pair for pair, _ in answers], [same for _, same in answers])

    def having(self, *verdicts: int) -> list[Pair]:
        """Return the pairs whose verdict is one of these."""
        return [pair for pair, v in zip(self.pairs, self.verdicts, strict=True) if v in verdicts]

    def add_questions(self, pairs: Indices, shown: Sequence[str]) -> None:
        """Add unanswered rows, with the two records' ``shown`` columns next to each other."""
        fix = "Choose some with --show."
        limits.check_limit(len(shown), _MOST_COLUMNS, "columns to show", "The items table", fix)
        self._append([(first, second) for first, second in pairs.tolist()], BLANK, shown)
        if isinstance(self._sheet, Worksheet):
            small = cache(thumbnail)
            for name in set(shown).intersection(self._items.pictures):
                columns = self._columns([heading(side, name) for side in SIDES])
                for row, pair in zip(self._rows[-len(pairs) :], pairs, strict=True):
                    for column, path in zip(columns, self._items.frame[name][pair], strict=True):
                        if isinstance(path, str):
                            self._sheet.show_picture(row, column, small(path))
        self._save()

    def add_answer(self, pair: Pair, verdict: int) -> None:
        """Add a row."""
        self._append([pair], verdict, self.recorded)
        self._save()

    def remove_last(self) -> None:
        """Take back the last row."""
        self.pairs.pop()
        self.verdicts.pop()
        self._sheet.write(self._rows.pop(), dict.fromkeys(self._record_columns(self.recorded), ""))
        self._save()

    def set_verdict(self, index: int, verdict: int) -> None:
        """Fill in or clear the answer to ``pairs[index]``."""
        self.verdicts[index] = verdict
        self._sheet.write(self._rows[index], {self._columns(HEADER)[2]: _WORDS[verdict]})
        self._save()

    def _read(self, options: ReadOptions, skip_unknown: bool) -> str | None:
        """Take in the answers, as ``fit`` would read them; return a text file's separator."""
        for table in read_sheets(self.path, options):
            if find_header(map(table.row, range(min(len(table), _HEADER_ROWS)))) is not None:
                break
        else:
            raise ValueError(
                f"{self.path} has no header with the columns first and second. If it lists pairs, "
                "head their ids so. To start afresh, give --pairs a new file's name."
            )
        answers = read_answers(self.path, self._items, options, skip_unknown=skip_unknown)
        self.pairs = [(first, second) for first, second in answers.pairs.tolist()]
        self.verdicts = answers.verdicts.tolist()
        self._encoding = table.encoding or self._encoding
        return table.separator

    def _columns(self, names: Sequence[str]) -> list[int]:
        """Return where these columns are. Missing ones go to the right of all that is typed."""
        header = self._sheet.rows[self._header]
        places = {name_key(name): j for j, name in enumerate(header) if name_key(name) in HEADER}
        places |= {name.strip(): j for j, name in enumerate(header)}
        if missing := [name for name in names if name not in places]:
            used = max(j for row in self._sheet.rows for j, text in enumerate(row) if text)
            self._sheet.write(self._header, dict(enumerate(missing, start=used + 1)))
            places |= {name: j for j, name in enumerate(missing, start=used + 1)}
        return [places[name] for name in names]

    def _record_columns(self, shown: Sequence[str]) -> list[int]:
        values = [heading(side, name) for name in shown for side in SIDES]
        return self._columns([*HEADER, *values, EXACT_IDS])

    def _append(self, pairs: list[Pair], verdict: int, shown: Sequence[str]) -> None:
        columns = self._record_columns(shown)
        values = shown_values(self._items, np.ravel(pairs), shown).to_numpy()
        for pair, both in zip(pairs, values.reshape(len(pairs), 2, len(shown)), strict=True):
            ids = [self._items.index.ids[position] for position in pair]
            cells = [*ids, _WORDS[verdict], *both.T.ravel(), spell_exactly(ids)]
            self._rows.append(max([self._header, *self._rows[-1:]]) + 1)
            self._sheet.write(self._rows[-1], dict(zip(columns, cells, strict=True)))
            self.pairs.append(pair)
            self.verdicts.append(verdict)

    def _save(self) -> None:
        with open_output(self.path) as file:
            file.write(self._sheet.as_bytes())
            check_closed(self.path)
            if _stamp(self.path) != self._seen:
                raise ValueError(
                    f"Another program has changed {self.path}, so it was left as it is. Run the "
                    "command again to go on from there."
                )
        self._seen = _stamp(self.path)


def _stamp(path: Path) -> tuple[int, ...]:
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
