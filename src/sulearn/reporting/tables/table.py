"""A table as text, ready for any format."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

Row = list[str]


class Bold(str):
    """A cell that is set in bold."""


@dataclass
class Table:
    key: str  # tells it from the other tables of its file, in a LaTeX label
    title: str
    header: Row  # the first column names a row
    sections: dict[str, list[Row]]  # rows under headings, of which "" is not shown
    notes: list[str]
    minor: Collection[str] = ()  # the columns that a paper's page has no room for

    def __post_init__(self) -> None:
        self.notes = list(filter(None, self.notes))

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.sections.values() for row in rows]

    @property
    def prose_columns(self) -> list[bool]:
        """Whether each column has words in every cell, and is set flush left."""
        columns = zip(self.header, *self.rows, strict=True)
        return [
            all(re.search("[A-Za-z]{2}", cell) for cell in cells if cell) for _, *cells in columns
        ]

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same table, with ``names`` in place of the cells and headings that they match."""

        def rename(row: Row) -> Row:
            return [names.get(cell, cell) for cell in row]

        sections = {
            names.get(heading, heading): list(map(rename, rows))
            for heading, rows in self.sections.items()
        }
        return replace(self, header=rename(self.header), sections=sections)


def bold_if(condition: bool, text: str) -> str:
    return Bold(text) if condition else text
