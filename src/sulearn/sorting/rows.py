"""A row of the answers file, and what a list of them says."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sulearn.supervision import Supervision
from sulearn.tabular.known.answers import BLANK, DIFFERENT, GONE, SAME, UNSURE, Answers

Pair = tuple[int, int]

WORDS = {SAME: "yes", DIFFERENT: "no", UNSURE: "unsure", BLANK: ""}
PROGRAM = "program"  # how a program's rows begin their ``how``


class Row(NamedTuple):
    """``how`` names the act behind a row that was no question to a person.

    In a check, ``drawn`` says what its first item was drawn from.
    """

    first: int
    second: int
    verdict: int
    who: str = ""
    check: str = ""
    how: str = ""
    drawn: str = ""

    @property
    def pair(self) -> Pair:
        return self.first, self.second

    @property
    def is_answer(self) -> bool:
        return self.verdict in (SAME, DIFFERENT) and self.first != self.second

    @property
    def is_by_program(self) -> bool:
        return self.how.startswith(PROGRAM)

    def stands_in(self, trust: str | None) -> bool:
        """Whether it yields to other answers, as a program's or as not the trusted person's."""
        return self.is_by_program or (bool(trust) and self.who.casefold() != str(trust).casefold())


Change = tuple[Row | None, Row | None]  # before and after; None where there is no row


def rows_of(answers: Answers) -> list[Row]:
    columns = *answers.pairs.T.tolist(), answers.verdicts.tolist(), *answers.notes
    return [Row(*cells) for cells in zip(*columns, strict=True)]


def add_answers(known: Supervision, rows: Sequence[Row]) -> Supervision:
    """Add the answers in a fixed order. Names that differ only in letter case are one person's."""
    answers = sorted(row for row in rows if row.is_answer)
    names = {name.casefold(): name for name in sorted({row.who for row in answers}, reverse=True)}
    who = [names[row.who.casefold()] for row in answers] if any(names) else None
    pairs, same = [row.pair for row in answers], [row.verdict == SAME for row in answers]
    return known.with_answers(pairs, same, who)


def open_pairs(rows: Sequence[Row]) -> list[Pair]:
    """Return the pairs that were skipped, or still await an answer."""
    return [row.pair for row in rows if row.verdict in (UNSURE, BLANK)]


def checks_in(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.check and row.verdict != GONE and not row.is_by_program]


def acts_in(rows: Sequence[Row]) -> list[Row]:
    """Return the first row of each thing that somebody did: one choice of a pile fills several."""
    return [
        row
        for before, row in pairwise([Row(-1, -1, BLANK), *rows])
        if row.verdict != GONE
        and not (row.how and (row.first, row.who, row.how) == (before[0], before.who, before.how))
    ]
