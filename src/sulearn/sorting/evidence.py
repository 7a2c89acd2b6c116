"""What the files hold, and what asking and fitting both learn from it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self

from sulearn.sorting.rows import WORDS, Row, add_answers, rows_of
from sulearn.supervision import Supervision
from sulearn.tabular.known.answers import SAME
from sulearn.tabular.known.collect import Known


class How:
    """What a row's ``how`` says. AGAIN confirms a label that an act had given already."""

    PLACING = CHOICE, NEW_PILE, MOVE, CONFIRMATION = "pile", "new pile", "move", "confirm"
    MERGE, AGAIN, WITHDRAWN = "merge", "confirm again", "was {}, until corrected"


class Evidence(NamedTuple):
    """The files at one moment. ``authors`` is the labels' column of who gave them."""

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

    def is_echo(self, row: Row) -> bool:
        """Whether a row only records an act on the piles, whose one fact is now a label."""
        said = row.pair if row.verdict == SAME else row.pair[:1]
        return row.how in (*How.PLACING, How.MERGE) and all(item in self.labels for item in said)

    def facts(self) -> list[Row]:
        """Return the answers that say something besides the labels."""
        return [row for row in self.rows if row.is_answer and not self.is_echo(row)]

    def givers(self) -> dict[int, str]:
        """Return who gave each label. An item that only bears its pile's name has nobody."""
        placings = (row for row in self.rows if row.how in How.PLACING and self.is_echo(row))
        return {**self.authors, **{row.first: row.who for row in placings}}

    def corrected(self) -> list[Row]:
        """Return the "same" answers and choices that were set aside, as they were given."""
        how = How.WITHDRAWN.format(WORDS[SAME])
        return [row._replace(verdict=SAME) for row in self.rows if row.how == how]

    def as_supervision(self, n_items: int) -> Supervision:
        """Return the same whatever the order of the rows, or of a pair's two items."""
        rows = [Row(min(row.pair), max(row.pair), row.verdict, row.who) for row in self.facts()]
        return add_answers(Supervision(n_items, groups=self.groups, labels=self.labels), rows)
