"""Find the items that a sheet of questions is about, whatever has befallen its ids.

``sulearn ask`` writes each pair's ids a second time, in a form that a spreadsheet leaves alone, and
the records' values beside them.
"""

import re
import warnings
from collections.abc import Sequence
from decimal import Decimal
from urllib import parse

import numpy as np

from sulearn.arrays import Indices
from sulearn.tabular.columns.ids import UNKNOWN, IdIndex
from sulearn.tabular.columns.items import Items
from sulearn.tabular.known.record_values import SIDES, ShownRecords, heading
from sulearn.tabular.reading.table import Table
from sulearn.tabular.spelling import count, name_key, quote, some

EXACT_IDS = "exact ids"

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_MOST_CHANGED = 0.2  # of the records; more are no longer corrections
_MOST_GONE = 0.5
_MOST_LOOK_ALIKES = 100


def spell_exactly(ids: Sequence[str]) -> str:
    """Write ids in ASCII, as no number, date or formula is written."""
    return " ".join("#" + parse.quote(text, safe="/") for text in ids)


def is_asked_header(names: Sequence[str]) -> bool:
    keys = set(map(name_key, names))
    shows_records = any(key.startswith(heading(SIDES[0], "")) for key in keys)
    return keys.issuperset(SIDES) and (EXACT_IDS in keys or shows_records)


def locate_asked(sheet: Table, items: Items, skip_unknown: bool) -> Indices:
    """Return each row's two positions, with ``UNKNOWN`` for a record that is no longer there."""
    index, records = items.index, ShownRecords(sheet, items)
    typed = index.read(sheet, [sheet.position(side) for side in SIDES]).ravel()
    exact = _read_exact(sheet)
    ids, is_retyped = _restore(typed, exact, index, sheet.source)
    positions = index.find_padded(ids, sheet.source, where=exact == "")

    look_alikes = {}
    moved: dict[str, str] = {}
    changed: dict[str, str] = {}
    in_doubt = (positions == UNKNOWN) | records.conflicts(positions) & ~is_retyped
    for record in np.flatnonzero(in_doubt).tolist():
        if (key := records.key(record)) not in look_alikes:
            look_alikes[key] = records.look_alikes(record)
        others = look_alikes[key]
        rounded = [
            i for i in others[:_MOST_LOOK_ALIKES] if _may_be_saved_as(index.ids[i], ids[record])
        ]
        if len(rounded) == 1 and not exact[record]:
            positions[record] = rounded[0]
        elif positions[record] != UNKNOWN and (
            len(others) or records.is_unlike(record, positions[record])
        ):
            where = f"{quote(ids[record])} (row {sheet.row_numbers[record // 2]})"
            changed.setdefault(ids[record], where)
            if len(others) == 1:
                moved.setdefault(ids[record], f"{where} is now {quote(index.ids[others[0]])}")
            positions[record] = UNKNOWN

    if len(moved) > 1 or len(changed) > max(1, _MOST_CHANGED * len(set(ids))):
        raise ValueError(
            f"{sheet.source} shows other records than {index.source} has under the same ids: "
            f"{some(list((moved or changed).values()), 3)}. If the ids were made again, use the "
            "items as they were when the questions were asked. If only their values have changed, "
            "delete the sheet's columns headed 'first: ...' and 'second: ...'."
        )
    if changed:
        warnings.warn(
            f"Skipped the answers about {some(list(changed.values()))}: {sheet.source} shows other "
            f"values than {index.source} has. If it is the same record, clear them in the sheet.",
            stacklevel=2,
        )
    is_gone = (positions == UNKNOWN) & ~np.isin(ids, list(changed))
    # An id that ask wrote is no slip of the hand, so its item was deleted.
    were_deleted = ((exact != "") | records.has_values)[is_gone].all()
    are_few = len(set(ids[is_gone])) <= _MOST_GONE * len(set(ids))
    shape = len(sheet), 2
    index.report_unknown(
        sheet,
        ids.reshape(shape),
        is_gone.reshape(shape),
        skip_unknown or (were_deleted and are_few),
    )
    return positions.reshape(shape)


def _read_exact(sheet: Table) -> np.ndarray:
    """Return two ids for each row, which are empty where it has no sound record of them."""
    exact = np.full((len(sheet), 2), "", object)
    for row, text in enumerate(
        sheet.text(sheet.position(EXACT_IDS)) if sheet.matches(EXACT_IDS) else ()
    ):
        if found := re.fullmatch(r"#(\S+) #(\S+)", text):
            exact[row] = list(map(parse.unquote, found.groups()))
    return exact.ravel()


def _restore(
    typed: np.ndarray, exact: np.ndarray, index: IdIndex, source: str
) -> tuple[np.ndarray, np.ndarray]:
    """Undo a spreadsheet's changes to the ids, but not a person's; and mark the latter."""
    ids, is_retyped, garbled = typed.copy(), np.zeros(len(typed), bool), {}
    for record in np.flatnonzero((exact != "") & (exact != typed)):
        now, then = typed[record], exact[record]
        found, meant = index.find([now, then])
        if _may_be_saved_as(then, now) or found == meant != UNKNOWN:
            ids[record] = then
        elif found != UNKNOWN:
            is_retyped[record] = True
        else:
            ids[record] = then
            garbled[then] = f"{quote(now)} as {quote(then)}"
    if garbled:
        warnings.warn(
            f"{count(len(garbled), 'id')} in {source} changed after being written, so the column "
            f"{EXACT_IDS!r} was used to read {some(list(garbled.values()), 3)}.",
            stacklevel=3,
        )
    return ids, is_retyped


def _may_be_saved_as(original: str, saved: str) -> bool:
    """Tell whether a spreadsheet could have made one number of the other."""
    original, saved = original.replace(",", "."), saved.replace(",", ".")
    if not (_NUMBER.fullmatch(original) and _NUMBER.fullmatch(saved)):
        return False
    before, after = Decimal(original), Decimal(saved)
    last_place = Decimal(10) ** int(after.as_tuple().exponent)
    is_rounded = abs(before - after) <= max(last_place / 2, abs(before) / 10**14)
    return is_rounded or saved == re.sub(r"\.(?=\d{3}$)", "", original)  # 1.100 as eleven hundred
