"""Turn the options that ``fit`` and ``ask`` share into the library's."""

import argparse
from collections.abc import Sequence
from typing import Any

from sulearn.app.commands.arguments import pairs_options, read_options
from sulearn.sorting.rows import Row
from sulearn.tabular.known.collect import KnownOptions
from sulearn.tabular.spelling import quote, some

_COLUMNS = "ignore", "categorical", "text", "match_case", "image", "display_only"
_KNOWN = "pair_columns", "answer", "groups_sheet", "labels_sheet", "skip_unknown"


def item_options(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in (*_COLUMNS, "text_model", "image_model")}
    return given | {"options": read_options(arguments), "more": arguments.more_items}


def known_options(arguments: argparse.Namespace) -> KnownOptions:
    return KnownOptions(pairs_options(arguments), *(getattr(arguments, name) for name in _KNOWN))


def check_trusted(name: str | None, rows: Sequence[Row]) -> None:
    if name and all(row.stands_in(name) for row in rows):
        people = some(sorted({quote(row.who) for row in rows if row.who and not row.is_by_program}))
        raise ValueError(
            f"--trust names {quote(name)}, but no person of that name has answered. "
            + (f"The column 'who' has {people}." if people else "Give your name to ask as --who.")
        )
