"""Tables as Markdown."""

import re
from collections.abc import Iterable

from sulearn.reporting.tables.table import Bold, Row, Table


def to_markdown(tables: Iterable[Table]) -> str:
    return "\n".join(f"### {_escape(table.title)}\n\n{untitled(table)}" for table in tables)


def untitled(table: Table) -> str:
    return "\n\n".join(_blocks(table)) + "\n"


def _blocks(table: Table) -> Iterable[str]:
    rule = "| --- |" + "".join(
        " --- |" if prose else " ---: |" for prose in table.prose_columns[1:]
    )
    for heading, rows in table.sections.items():
        if heading:
            yield f"#### {_escape(heading)}"
        yield "\n".join([_line(table.header), rule, *map(_line, rows)])
    yield from map(_escape, table.notes)


def _line(row: Row) -> str:
    cells = (f"**{_escape(cell)}**" if isinstance(cell, Bold) else _escape(cell) for cell in row)
    return f"| {' | '.join(cells)} |"


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(text.split()))
