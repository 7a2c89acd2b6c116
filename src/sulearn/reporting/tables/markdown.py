"""Tables as Markdown."""

import re
from collections.abc import Iterable

from sulearn.reporting.tables.table import Table
from sulearn.reporting.templating import TEMPLATES


def to_markdown(tables: Iterable[Table]) -> str:
    template = TEMPLATES.get_template("table.md.j2")
    return "\n".join(template.render(table=table, text=_escape) for table in tables)


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(text.split()))
