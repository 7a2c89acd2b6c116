"""The one object behind asking: the items, their answers, the next questions and the fit."""

import threading
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sulearn.errors import UnusableDataError
from sulearn.features.progress import log_share, showing_progress
from sulearn.pair_likelihood.diagnosis.report import FEWEST_CHECKS
from sulearn.sorting.acts import Edit
from sulearn.sorting.answerer import INSTRUCTION, Answerer, Consultation, count_done
from sulearn.sorting.collection import Collection
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.files.answers_file import AnswersFile
from sulearn.sorting.files.names_file import PileNames
from sulearn.sorting.files.sharing import Sharing
from sulearn.sorting.fitting.fit import fit_table
from sulearn.sorting.fitting.like import named_like
from sulearn.sorting.fitting.request import Request
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.plan import Outlook
from sulearn.sorting.progress import Measurement, Progress, before_recent
from sulearn.sorting.rows import PROGRAM, Pair, Row, checks_in
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE
from sulearn.tabular.known.collect import KnownOptions, read_known
from sulearn.tabular.known.piles import label_paths
from sulearn.tabular.known.record_values import telling_columns
from sulearn.tabular.model import TableModel
from sulearn.tabular.model_file import load_model
from sulearn.tabular.writing.replacing import check_output

File = str | PathLike[str]

JOBS = 4
_ROUND = 10  # questions to a program, between two looks at its answers


class Sorting:
    """Sort items into classes by answering questions about them, as ``sulearn ask`` does.

    Parameters
    ----------
    items : data frame, or the path of a table or of a folder of photos
    id : str, optional
        The column that names the items. A frame's index serves without it.
    answers : path or list of paths, optional
        The answers file to make or extend. Any before the last are only read. Without one, the
        answers last only as long as this object.
    labels, groups : path, optional
    classes : int, optional
        The number of classes, if you know it.
    trust : str, optional
        The person whose answers overrule the others', and whose checks alone give the verdict.
    show : list of str, optional
        The columns that the answers file and a program get. By default, all but the ignored.
    reading : KnownOptions, optional
        How to read the answers, labels and groups, if a message asks.
    **columns
        ``ignore``, ``display_only``, ``categorical``, ``match_case``, ``text`` and ``image`` take
        lists of names, ``text_model`` and ``image_model`` a name, ``options`` a ``ReadOptions``
        and ``more`` further files of items, all as for ``sulearn fit``.
    """

    def __init__(
        self,
        items: Any,
        id: str | None = None,
        answers: File | Sequence[File] | None = None,
        *,
        labels: File | None = None,
        groups: File | None = None,
        classes: int | None = None,
        trust: str | None = None,
        show: Sequence[str] = (),
        reading: KnownOptions | None = None,
        **columns: Any,
    ) -> None:
        self._folder = None
        if answers is None:
            self._folder = TemporaryDirectory()
            answers = Path(self._folder.name, "answers.csv")
        *others, path = map(Path, [answers] if isinstance(answers, str | PathLike) else answers)
        labels, groups = (Path(each) if each else None for each in (labels, groups))
        tables = [items, *columns.get("more", ())] if isinstance(items, str | PathLike) else []
        inputs = [*map(Path, tables), *others, groups, *label_paths([*others, path], labels)]
        check_output(path, "answers", inputs, overwrite=True)
        if labels:
            labels.stat()  # one that was asked for must be there

        self.request, reading = Request(n_classes=classes, trust=trust), reading or KnownOptions()
        self.collection = Collection(items, id, **columns)
        self.items, self.shown = self.collection.items, self.collection.displayed(show)
        self._elsewhere = Evidence.of(read_known(self.items, others, groups, None, reading))
        self.answers = AnswersFile(path, self.items, reading.table, reading.skip_unknown)
        sheet = replace(reading.table, sheet=reading.labels_sheet)
        self.names = PileNames([*others, path], labels, self.items, sheet, reading.skip_unknown)
        learned = {column.name for column in self.collection.encoder.columns_}
        recorded = [name for name in self.shown if name in learned and not self._folder]
        self.answers.recorded = telling_columns(self.items, recorded)
        self.sharing, self.lock = Sharing(path), threading.RLock()
        self._offered: dict[frozenset[int], Row] = {}
        self._outlook: Outlook | None = None
        self._fitted: tuple[Evidence, Fit] | None = None

    def questions(self, n: int = 10, checks_only: bool = False) -> list[tuple[Hashable, Hashable]]:
        """Return the ids of the ``n`` pairs that would teach the most, with checks among them.

        The file's unanswered rows come first. Nothing is written until you answer.
        """
        if n < 0:
            raise ValueError(f"n is the number of questions: a whole number from 0, not {n!r}.")
        with self.editing():
            rows = [row for row in self.answers.rows if row.verdict == BLANK][:n]
            rows += self.outlook().round(n - len(rows), n if checks_only else None)
        self._offered |= {frozenset(row.pair): row for row in rows}
        return [(self.collection.ids[row.first], self.collection.ids[row.second]) for row in rows]

    def answer(self, first: Hashable, second: Hashable, same: bool | None, who: str = "") -> None:
        """Save whether two items are of the same kind, or None for unsure.

        The pair need not have been asked about. A person's second answer replaces their first.
        """
        if same is not None and not isinstance(same, bool | np.bool_):
            raise ValueError(f"An answer is True, False, or None for unsure, not {same!r}.")
        a, b = map(self.collection.position, (first, second))
        if a == b:
            raise ValueError(f"{first!r} can't be compared with itself.")
        verdict = UNSURE if same is None else SAME if same else DIFFERENT
        with self.editing():
            earlier = (row for row in self.answers.rows if {a, b} == set(row.pair) and not row.how)
            old = next((row for row in earlier if row.who == who or row.verdict == BLANK), None)
            row = old or self._offered.pop(frozenset((a, b)), Row(a, b, BLANK))
            self.apply(Edit([(old, row._replace(verdict=verdict, who=who or row.who))]))

    @showing_progress()
    def ask(
        self,
        answerer: Answerer,
        questions: int,
        instruction: str | None = None,
        jobs: int = JOBS,
        who: str = "",
    ) -> None:
        """Let a function, such as a language model, answer so many ``questions``.

        It is given the ``instruction`` and two records as one text, in up to ``jobs`` threads. It
        returns True or False, or words that begin with yes or no, and anything else is unsure.
        Five errors in a row raise the last. The same call then finishes what is left.
        """
        instruction, size = instruction or INSTRUCTION, max(_ROUND, jobs)
        consultation = Consultation(answerer, self.items, self.shown, instruction, jobs)
        done, failed = count_done(self.answers.rows, questions), list[Pair]()
        while pairs := self._unaudited().pairs(min(size, questions - done), failed):
            failed += pairs
            for pair, verdict in consultation.replies(pairs):
                failed.remove(pair)
                how = f"{PROGRAM}, {(done := done + 1)} of {questions}"
                with self.editing():
                    self.apply(Edit([(None, Row(*pair, verdict, who or PROGRAM, how=how))]))
                log_share("Asking the program", done / questions)

    @property
    def progress(self) -> Progress:
        """The classes so far, how right the labels are, and whether to go on."""
        self.refresh()
        outlook, ids = self.outlook(), self.items.index.ids
        source = "This sorting" if self._folder else str(self.answers.path)
        found = outlook.evidence, outlook.piles, self.measure(outlook.evidence)
        return Progress(source, list(self.answers.rows), *found, ids)

    def fit(self, like: File | TableModel | None = None) -> Fit:
        """Return the labels, the verdict and the model that ``sulearn fit [--like]`` would give."""
        old = load_model(like) if isinstance(like, str | PathLike) else like
        self.refresh()
        fit = self.fit_to(self.evidence)
        for warning in fit.warnings:
            warnings.warn(warning, stacklevel=2)
        return named_like(fit, old) if old else fit

    def fit_to(self, evidence: Evidence) -> Fit:
        """Fit to the files as they once were. The last result is kept."""
        if not (fitted := self._fitted) or fitted[0] != evidence:
            self._fitted = fitted = evidence, fit_table(self.collection, evidence, self.request)
        return fitted[1]

    def measure(self, evidence: Evidence) -> Measurement:
        """Fit, once enough items are checked for that to tell anything."""
        n_checked = self.collection.lots.checks(evidence.rows, self.request.trust).n_answered
        if n_checked >= FEWEST_CHECKS:
            with suppress(UnusableDataError):  # as when every answer so far was "same"
                earlier = Outlook(self.collection, before_recent(evidence), self.request.trust)
                moved = self.outlook(evidence).progress.changed_since(earlier.progress)
                return Measurement(n_checked, self.fit_to(evidence), moved)
        return Measurement(n_checked)

    def add_batch(self, n: int, who: str = "", n_checks: int | None = None) -> int:
        """Add up to ``n`` unanswered rows for a spreadsheet, and return how many."""
        with self.editing():
            if rows := [row._replace(who=who) for row in self.outlook().round(n, n_checks)]:
                self.answers.add_questions(self._with_lots(rows), self.shown)
        return len(rows)

    def outlook(self, evidence: Evidence | None = None) -> Outlook:
        """Return what the files show, now or as they once were. The last result is kept."""
        if not (found := self._outlook) or found.evidence != (evidence or self.evidence):
            found = Outlook(self.collection, evidence or self.evidence, self.request.trust)
        self._outlook = found
        return found

    @property
    def evidence(self) -> Evidence:
        with self.lock:
            rows = [*self._elsewhere.rows, *self.answers.rows]
            return Evidence(rows, self.names.labels, self._elsewhere.groups, self.names.authors)

    def refresh(self) -> None:
        """Read the files again, if somebody else has changed them."""
        with self.lock:
            self.answers.refresh()
            self.names.refresh()

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Keep other threads and commands from the files, which are then up to date."""
        with self.lock, self.sharing.locked():
            self.refresh()
            yield

    def apply(self, edit: Edit) -> Edit:
        """Save all of an edit or none of it, while ``editing``. Return what would take it back."""
        added = iter(self._with_lots([new for old, new in edit.changes if new and not old]))
        edit = edit._replace(
            changes=[(old, new if old else next(added)) for old, new in edit.changes]
        )
        reverse = edit.reverse(self.names.labels)
        self.names.apply(edit.names)
        try:
            if edit.changes:
                self.answers.apply(edit.changes)
        except (OSError, ValueError):
            self.names.apply(reverse.names)
            raise
        return reverse

    def _unaudited(self) -> Outlook:
        """A program is asked as if every answer stood, or it would get its own questions again."""
        rows = [row._replace(how="") if row.is_by_program else row for row in self.evidence.rows]
        return Outlook(self.collection, self.evidence._replace(rows=rows), None)

    def _with_lots(self, rows: Sequence[Row]) -> list[Row]:
        drawn, recorded = {row.first for row in checks_in(self.evidence.rows)}, []
        for row in rows:
            if row.check:
                drawn.add(row.first)
            recorded.append(
                row._replace(drawn=self.collection.lots.record(drawn)) if row.check else row
            )
        return recorded
