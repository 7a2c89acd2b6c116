"""The piles' names, kept as the labels of their members, which ``sulearn fit`` reads too."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sulearn.sorting.files.sheets import TextSheet, new_dialect, save, stamp
from sulearn.tabular.columns.items import Items
from sulearn.tabular.columns.values import GAP_WORDS
from sulearn.tabular.known.answers import UNSURE_WORDS
from sulearn.tabular.known.collect import Labels, read_labels
from sulearn.tabular.known.piles import join_labels, label_paths
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import has_contents, read_sheets
from sulearn.tabular.spelling import category_key, name_key

Names = Mapping[int, str | None]  # by the item's position; None for no name

_LONGEST = 100


class PileNames:
    """The labels that ``fit`` would read. A name is changed in each file that has it."""

    def __init__(
        self,
        pairs: Sequence[Path],
        labels: Path | None,
        items: Items,
        options: ReadOptions,
        skip_unknown: bool = False,
    ) -> None:
        """The sheet in ``options`` is that of ``labels``."""
        self._ids, plain = items.index.ids, replace(options, sheet=None)
        self._files = [
            NamesFile(path, items, options if path == labels else plain, skip_unknown)
            for path in label_paths(pairs, labels)
        ]
        self._join()

    def refresh(self) -> None:
        for file in self._files:
            file.refresh()
        self._join()

    def as_saved(self, name: str, replacing: str | None = None) -> str:
        """Return a typed name in any spelling that another pile gives it, or refuse it."""
        name = " ".join(name.split())
        if len(name) > _LONGEST:
            raise ValueError(f"A name can have at most {_LONGEST} characters. Shorten it.")
        if (name and name.lower() in (*GAP_WORDS, *UNSURE_WORDS)) or name.startswith(
            tuple("=+-@#'")
        ):
            raise ValueError(
                f"In a spreadsheet, {name!r} would read as a gap or a formula. Choose another name."
            )
        others = set(self.labels.values()) - {replacing}
        return next((n for n in others if category_key(n) == category_key(name)), name)

    def apply(self, names: Names) -> None:
        """Give some items these names, all or none. New ones join the file with most classes."""
        fullest = max(self._files, key=lambda file: len(set(file.labels.values())))
        with ExitStack() as undo:
            for file in self._files:
                own = {i: n for i, n in names.items() if i in file.labels or file is fullest}
                before = {item: file.labels.get(item) for item in own}
                file.apply(own)
                undo.callback(file.apply, before)
            self._join()
            undo.pop_all()

    def _join(self) -> None:
        self.labels = join_labels({file.path: file.labels for file in self._files}, self._ids)
        self.authors = {item: who for file in self._files for item, who in file.authors.items()}


class NamesFile:
    """A file of labels, which need not exist yet. It is edited in place, as the answers are."""

    def __init__(
        self, path: Path, items: Items, options: ReadOptions, skip_unknown: bool = False
    ) -> None:
        self.path, self._items, self._options = path, items, options
        self._skip_unknown = skip_unknown
        self.labels: dict[int, str] = {}
        self.authors: dict[int, str] = {}
        self._seen: tuple[int, ...] = ()
        self._load()

    def refresh(self) -> None:
        """Read the file again, if it has changed."""
        if stamp(self.path) != self._seen:
            with warnings.catch_warnings(action="ignore"):  # they were shown at the start
                self._load()

    def apply(self, names: Names) -> None:
        """Give some items these names, all or none."""
        labels = {item: name for item, name in {**self.labels, **names}.items() if name}
        if labels == self.labels:
            return
        sheet, top, id_column, name_column = self._open()
        ids = ("".join(cells[id_column:][:1]).strip() for cells in sheet.rows[top + 1 :])
        listed = self._items.index.find(list(ids)).tolist()
        for line, item in enumerate(listed, start=top + 1):
            if name := names.get(item):
                sheet.write(line, {name_column: name})
            elif item in names and sum(map(bool, sheet.rows[line])) > 2:  # it has a note
                sheet.write(line, {name_column: ""})
            elif item in names:
                sheet.clear(line)
        for item in sorted(set(labels).intersection(names).difference(listed)):
            cells = {id_column: self._items.index.ids[item], name_column: labels[item]}
            sheet.write(len(sheet.rows), cells)
        if labels or sum(map(any, sheet.rows)) > 1:
            self._seen = save(sheet.as_bytes(), self.path, self._seen)
        else:
            self.path.unlink()  # fit refuses a file of labels that has none
            self._seen = ()
        self.labels = labels

    def _load(self) -> None:
        seen = stamp(self.path)
        found = Labels({}, {}, "")
        if has_contents(self.path):
            found = read_labels(self.path, self._items.index, self._options, self._skip_unknown)
        self.labels, self.authors, self._seen = found.names, found.authors, seen

    def _open(self) -> tuple[TextSheet, int, int, int]:
        """Return the file, its header's row, and the columns of its ids and its names."""
        header = [key := self._items.id_column, "class" if name_key(key) == "label" else "label"]
        if self.path.suffix.lower() in (".csv", ".tsv", ".txt"):
            encoding, separator = new_dialect(self.path, self._options)
            if has_contents(self.path):
                (table,) = read_sheets(self.path, replace(self._options, sheet=None))
                encoding, separator = table.encoding or encoding, table.separator or separator
            sheet = TextSheet(self.path, encoding, separator, header)
            for top, cells in enumerate(sheet.rows):  # a title may stand above the header
                places = {name_key(text): j for j, text in enumerate(cells) if text.strip()}
                if (ids := places.pop(name_key(key), None)) is not None:
                    named = [j for text, j in places.items() if re.search("class|label", text)]
                    if len(columns := named or list(places.values())) == 1:
                        return sheet, top, ids, columns[0]
        raise ValueError(
            f"Names can't be added to {self.path}. Save it as a CSV file of two columns, with the "
            f"first line {','.join(header)}, and give that to --labels."
        )
