"""What the files hold, and what asking and fitting both learn from it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self

from sulearn.sorting.rows import Row, add_answers, rows_of
from sulearn.supervision import Supervision
from sulearn.tabular.known.collect import Known


class Evidence(NamedTuple):
    """The files at one moment. ``authors`` says who gave a label, where that is known."""

    rows: Sequence[Row]
    labels: Mapping[int, str]
    groups: Sequence[Sequence[int]] = ()
    authors: Mapping[int, str] = MappingProxyType({})

    @classmethod
    def of(cls, known: Known) -> Self:
        """A second answer is evidence, but a second listing of a similar pair is not."""
        rows = [row for each in known.answers if each.answer_column for row in rows_of(each)]
        lists = [row for each in known.answers if not each.answer_column for row in rows_of(each)]
        listed = {frozenset(row.pair): row for row in sorted(lists, reverse=True)}
        return cls([*listed.values(), *rows], known.labels, known.groups, known.authors)

    def as_supervision(self, n_items: int) -> Supervision:
        """Return the same whatever the order of the rows, or of a pair's two items."""
        rows = [Row(min(row.pair), max(row.pair), row.verdict, row.who) for row in self.rows]
        return add_answers(Supervision(n_items, groups=self.groups, labels=self.labels), rows)
