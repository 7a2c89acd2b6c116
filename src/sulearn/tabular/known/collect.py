"""Read what is known about the items from files of pairs, groups and labels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sulearn.tabular.columns.categories import unify_spellings
from sulearn.tabular.columns.ids import UNKNOWN, IdIndex
from sulearn.tabular.columns.items import Items
from sulearn.tabular.columns.values import GAP_WORDS
from sulearn.tabular.known.answers import (
    BLANK,
    DIFFERENT,
    SAME,
    UNSURE,
    UNSURE_WORDS,
    WHO,
    Answers,
    read_answers,
)
from sulearn.tabular.known.listings import Listing, names_a_pair, read_listing
from sulearn.tabular.known.piles import join_labels, label_paths
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.spelling import count, name_key, quote, some

_NO_GROUP = {*GAP_WORDS, *UNSURE_WORDS, "unknown"}
_NO_CLASS = _NO_GROUP - {"none", "-", "unknown", "maybe", "skip"}
_SHEET_ERROR = "#[A-Z/0]+[!?]"
_NAMES = {"group": "group|cluster", "class": "class|label"}


@dataclass(frozen=True)
class KnownOptions:
    """How to read the files of pairs, groups and labels. The sheet in ``table`` is the pairs'."""

    table: ReadOptions = field(default_factory=lambda: ReadOptions(prefix="--pairs-"))
    pair_columns: Sequence[str] | None = None
    answer: str | None = None
    groups_sheet: str | None = None
    labels_sheet: str | None = None
    skip_unknown: bool = False


class Labels(NamedTuple):
    """Some items' classes, who gave them where a column says so, and a line on the file."""

    names: dict[int, str]
    authors: dict[int, str]
    note: str


class Known(NamedTuple):
    """What the files hold, and lines that report on them."""

    answers: list[Answers]
    groups: list[list[int]]
    labels: dict[int, str]
    authors: dict[int, str]
    notes: list[str]


def read_known(
    items: Items,
    pairs: Sequence[Path] = (),
    groups: Path | None = None,
    labels: Path | None = None,
    options: KnownOptions | None = None,
) -> Known:
    """Read the given files, and the pairs' piles."""
    options, index = options or KnownOptions(), items.index
    table, skips = options.table, options.skip_unknown
    files = {path.resolve(): path for path in pairs}.values()  # one named twice counts once
    layout = options.pair_columns, options.answer
    answers = [read_answers(path, items, table, *layout, skips) for path in files]
    notes, members = list(map(_describe_pairs, files, answers)), list[list[int]]()
    if groups:
        members, note = _read_groups(
            groups, index, replace(table, sheet=options.groups_sheet), skips
        )
        notes.append(note)
    named = {}
    for path in label_paths(pairs, labels):
        if path == labels or has_contents(path):
            own = replace(table, sheet=options.labels_sheet if path == labels else None)
            named[path] = read_labels(path, index, own, skips)
    names = join_labels({path: each.names for path, each in named.items()}, index.ids)
    authors = {item: who for each in named.values() for item, who in each.authors.items()}
    return Known(answers, members, names, authors, notes + [each.note for each in named.values()])


def _describe_pairs(path: Path, answers: Answers) -> str:
    pairs, verdicts = np.sort(answers.pairs, axis=1), answers.verdicts
    proper = pairs[:, 0] != pairs[:, 1]
    same, different = (pairs[proper & (verdicts == each)] for each in (SAME, DIFFERENT))
    n_same = len(same if answers.answer_column else np.unique(same, axis=0))
    if not (n_same or answers.answer_column):
        fault = "pairs each item only with itself" if SAME in verdicts else "has no pairs"
        raise ValueError(f"{path} {fault}. List different items that are alike.")
    what = count(n_same, "similar pair")
    what += f" and {count(len(different), 'dissimilar pair')}" if len(different) else ""
    skipped = {
        "unsure answer": np.sum(verdicts == UNSURE),
        "blank answer": np.sum(verdicts == BLANK),
        "repeated pair": len(same) - n_same,
        "self-pair": np.sum(~proper & (verdicts >= 0)),
    }
    # Headings are shown in case they were meant as pairs. One that names the answer is not.
    is_header = answers.answer_column and len(answers.headings) == 1
    return _note(what, path, [] if is_header else answers.headings, skipped)


def _read_groups(
    path: Path, items: IdIndex, options: ReadOptions, skip_unknown: bool
) -> tuple[list[list[int]], str]:
    listing = read_listing(path, items, options, n_ids=1, sheet_option="--groups-sheet")
    entries = _read_entries(listing, items, "group", _NO_GROUP, skip_unknown)
    members = [sorted(set(group)) for _, group in entries.groupby("name").item]
    groups = sorted(group for group in members if len(group) > 1)
    if not groups:
        raise ValueError(f"No group in {path} has two members. If it lists pairs, use --pairs.")
    what = f"{count(len(groups), 'group')} of {count(sum(map(len, groups)), 'item')} in all"
    skipped = {
        "ungrouped row": len(listing.table) - len(entries),
        "one-item group": len(members) - len(groups),
    }
    return groups, _note(what, path, listing.headings, skipped)


def read_labels(path: Path, items: IdIndex, options: ReadOptions, skip_unknown: bool) -> Labels:
    listing = read_listing(path, items, options, n_ids=1, sheet_option="--labels-sheet")
    entries = _read_entries(listing, items, "class", _NO_CLASS, skip_unknown)
    distinct = entries.drop_duplicates().sort_values("item", kind="stable")
    if len(torn := distinct[distinct.item.duplicated(keep=False)]):
        (row, item, name), (other_row, _, other) = torn[:2].itertuples()
        raise ValueError(
            f"{path} labels {quote(items.ids[item])} both {quote(name)} (row {row}) and "
            f"{quote(other)} (row {other_row}). Keep one."
        )
    classes = some([quote(name) for name in sorted(set(distinct.name))])
    what = f"{count(len(distinct), 'label')} ({classes})"
    skipped = {"unlabelled row": len(listing.table) - len(entries)}
    labels = dict(zip(distinct.item.tolist(), distinct.name.tolist(), strict=True))
    table, authors = listing.table, {}
    if len(table.names) > 2 and table.matches(WHO):
        who = table.text(table.position(WHO)).set_axis(table.row_numbers)[distinct.index]
        authors = {item: name for item, name in zip(labels, who, strict=True) if name}
    return Labels(labels, authors, _note(what, path, listing.headings, skipped))


def _read_entries(
    listing: Listing, items: IdIndex, noun: str, gaps: Collection[str], skip_unknown: bool
) -> pd.DataFrame:
    """Return the ``item`` and the ``name`` of its group or class, for each row that has one."""
    table = listing.table.require_rows()
    candidates = table.matches(items.column) or listing.id_columns() or list(listing.known)
    key = max(candidates, key=lambda j: table.text(j).nunique())
    others = [j for j in listing.known if j != key]
    if listing.has_names and any(names_a_pair(table.names[key], table.names[j]) for j in others):
        raise ValueError(f"{table.source} looks like a list of pairs. Pass it as --pairs.")
    if len(others) > 1:
        headed = {j: name_key(table.names[j]) for j in others}
        named = [j for j in others if re.search(_NAMES[noun], headed[j])]
        others = named or [
            j for j in others if not re.search("note|remark|comment|^who$", headed[j])
        ]
    if len(others) != 1:
        raise ValueError(
            f"{table.source} needs a column of ids and one that gives each a {noun}. If it has "
            f"further columns, head only that one {noun!r}."
        )
    table.require_saved(others)
    text, positions = table.text(others[0]), items.look_up(table, [key], skip_unknown)[:, 0]
    text = text.mask(
        text.str.lower().isin(gaps) | text.str.fullmatch(_SHEET_ERROR) | (positions == UNKNOWN), ""
    )
    names = unify_spellings(text, table.source, "If they differ in meaning, rename one.")
    entries = pd.DataFrame({"item": positions, "name": names}).set_axis(table.row_numbers).dropna()
    if entries.empty:
        raise ValueError(f"{table.source} gives no item a {noun}. Fill in its column.")
    return entries


def _note(what: str, path: Path, headings: Sequence[str], skipped: dict[str, Any]) -> str:
    below = f", below the heading {quote(' / '.join(headings))}" if headings else ""
    passed = ", ".join(count(number, noun) for noun, number in skipped.items() if number)
    return f"Read {what} from {path}{below}." + (f" Skipped {passed}." if passed else "")
