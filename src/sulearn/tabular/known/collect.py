"""Read what is known about the items from files of pairs, groups and labels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sulearn.supervision import Supervision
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
class Known:
    """A supervision that doesn't depend on the files' row order, and lines that report on them.

    ``checks`` holds those of its answers whose first item was drawn at random.
    """

    supervision: Supervision
    checks: Supervision
    notes: list[str]


def read_known(
    items: Items,
    pairs: Sequence[Path] = (),
    groups: Path | None = None,
    labels: Path | None = None,
    options: ReadOptions | None = None,
    pair_columns: Sequence[str] | None = None,
    answer: str | None = None,
    groups_sheet: str | None = None,
    labels_sheet: str | None = None,
    skip_unknown: bool = False,
) -> Known:
    """Read the given files, and the pairs' piles. The sheet in ``options`` is that of the pairs."""
    options, index = options or ReadOptions(prefix="--pairs-"), items.index
    files = {path.resolve(): path for path in pairs}.values()  # one named twice counts once
    answers = [
        read_answers(path, items, options, pair_columns, answer, skip_unknown) for path in files
    ]
    parts = list(map(_sort_pairs, files, answers))
    found: dict[str, Any] = {}
    if parts:
        rows = pd.concat(part for part, _ in parts)
        if all(each.answer_column is None for each in answers):
            rows = rows.drop_duplicates(["first", "second"])
        found = _as_keywords(rows)
    notes = [note for _, note in parts]
    if groups:
        found["groups"], note = _read_groups(
            groups, index, replace(options, sheet=groups_sheet), skip_unknown
        )
        notes.append(note)
    named = {}
    for path in label_paths(pairs, labels):
        if path == labels or has_contents(path):
            own = replace(options, sheet=labels_sheet if path == labels else None)
            named[path], note = read_labels(path, index, own, skip_unknown)
            notes.append(note)
    found["labels"] = join_labels(named, index.ids)
    return Known(Supervision(len(index.ids), **found), _checks(len(index.ids), answers), notes)


def _checks(n_items: int, answers: Sequence[Answers]) -> Supervision:
    rows = sorted(
        (pair, verdict == SAME)
        for each in answers
        for pair, verdict, mark in zip(each.pairs.tolist(), each.verdicts, each.checks, strict=True)
        if mark and verdict in (SAME, DIFFERENT) and pair[0] != pair[1]
    )
    return Supervision(n_items).with_answers([pair for pair, _ in rows], [same for _, same in rows])


def _as_keywords(rows: pd.DataFrame) -> dict[str, Any]:
    """Put the answers in a fixed order. Names that differ only in letter case are one person's."""
    rows = rows.sort_values(["same", "first", "second", "who"], ascending=[False, True, True, True])
    pairs, same = rows[["first", "second"]].to_numpy(), rows["same"].to_numpy()
    who = rows["who"].groupby(rows["who"].str.casefold().to_numpy()).transform("min").tolist()
    return {"same": pairs[same], "different": pairs[~same], "who": who if any(who) else None}


def _sort_pairs(path: Path, answers: Answers) -> tuple[pd.DataFrame, str]:
    pairs, verdicts = np.sort(answers.pairs, axis=1), answers.verdicts
    proper = pairs[:, 0] != pairs[:, 1]
    found = pd.DataFrame(pairs, columns=["first", "second"])
    found = found.assign(same=verdicts == SAME, who=pd.array(answers.who, "str"))
    found = found[proper & np.isin(verdicts, (SAME, DIFFERENT))]
    n_listed = found["same"].sum()
    if answers.answer_column is None:  # a second answer is evidence, but a second listing is not
        found = found.sort_values("who").drop_duplicates(["first", "second"])
        if not len(found):
            fault = "pairs each item only with itself" if SAME in verdicts else "has no pairs"
            raise ValueError(f"{path} {fault}. List different items that are alike.")
    same, different = found[found["same"]], found[~found["same"]]
    what = count(len(same), "similar pair")
    what += f" and {count(len(different), 'dissimilar pair')}" if len(different) else ""
    skipped = {
        "unsure answer": np.sum(verdicts == UNSURE),
        "blank answer": np.sum(verdicts == BLANK),
        "repeated pair": n_listed - len(same),
        "self-pair": np.sum(~proper & (verdicts >= 0)),
    }
    # Headings are shown in case they were meant as pairs. One that names the answer is not.
    is_header = answers.answer_column and len(answers.headings) == 1
    return found, _note(what, path, [] if is_header else answers.headings, skipped)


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


def read_labels(
    path: Path, items: IdIndex, options: ReadOptions, skip_unknown: bool
) -> tuple[dict[int, str], str]:
    """Return the name of each labelled item's class, and a line that reports on the file."""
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
    return labels, _note(what, path, listing.headings, skipped)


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
        others = named or [j for j in others if not re.search("note|remark|comment", headed[j])]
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
