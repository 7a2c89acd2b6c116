"""The paragraphs that ``sulearn fit`` prints. Each ends in a blank line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sulearn.features.columns import Category, Column, Vectors
from sulearn.features.embedded import Embedded
from sulearn.features.encoding import Encoding
from sulearn.sorting.fitting.telling import excerpt, tell_classes
from sulearn.tabular.columns.items import Items
from sulearn.tabular.spelling import count, quote, some

if TYPE_CHECKING:
    from sulearn.sorting.fitting.result import Fit

_MOST_COLUMNS = 30  # a wider table's columns are counted by kind
_MOST_CLASSES = 12
_TOP = 5

_Row = tuple[str, str]


def describe_items(items: Items, encoder: Encoding) -> str:
    """Say how each column was read, in the file's order."""
    left_out = items.left_out | {str(name): why for name, why in encoder.left_out_.items()}
    is_wide = len(left_out) + len(encoder.columns_) > _MOST_COLUMNS
    described = {name: f"left out: {why}" for name, why in left_out.items()} | {
        str(column.name): column.kind if is_wide else _describe_column(column, items)
        for column in encoder.columns_
    }
    order = {name: position for position, name in enumerate(items.table.names)}
    rows = sorted(described.items(), key=lambda row: order.get(row[0], len(order)))
    heading = f"Read {count(len(items.frame), 'item')} from {items.index.source}."
    return _paragraph(heading, [(items.id_column, "id"), *(_by_kind(rows) if is_wide else rows)])


def describe_fit(fit: "Fit", ask_command: str) -> str:
    """Say what was found, how far to trust it, and what it rests on."""
    columns = [*fit.items.display_only, *list(fit.diagnosis.importances)[:_MOST_COLUMNS]]
    rows = [*_describe_classes(fit, columns), *_describe_evidence(fit)]
    leading = list(fit.diagnosis.importances.items())[:_TOP]
    paragraphs = [
        _paragraph(f"Fitted {fit.request.method}.", rows),
        _paragraph(
            "Columns that matter most (mean change in probability when shuffled):",
            [(name, f"{change:.3f}") for name, change in leading],
        ),
    ]

    def shown(*positions: int) -> list[_Row]:
        return [("", text) for row in positions if (text := excerpt(fit.items, row, columns))]

    if fit.changes is not None:
        changes = sorted(
            (kind, " -> ".join(some(list(map(repr, side))) for side in sides if side))
            for kind, *sides in map(dict.values, fit.changes)
        )
        heading = "Changed classes:" if changes else "No class is new, split, merged or gone."
        paragraphs.insert(1, _paragraph(heading, changes))
    ids = fit.items.index.ids
    if doubtful := fit.diagnosis.doubtful_answers:
        worst = []
        for first, second, same, chance in doubtful[:_TOP]:
            said = f"called {'alike' if same else 'different'}; wrong with probability {chance:.2f}"
            worst.append((f"{quote(ids[first])} and {quote(ids[second])}", said))
            worst += shown(first, second)
        heading = f"Pairs to look at again ({len(doubtful[:_TOP])} of {len(doubtful):,}):"
        paragraphs.append(_paragraph(heading, worst))
    if labels := fit.diagnosis.doubtful_labels:
        worst = []
        for row, label, suggested, chance in labels[:_TOP]:
            said = f"labelled {quote(str(label))}, but more like {quote(str(suggested))}"
            worst.append((quote(ids[row]), f"{said}; wrong with probability {chance:.2f}"))
            worst += shown(row)
        listed = f"{len(labels[:_TOP])} of {len(labels):,}"
        heading = f"Labels to look at again ({listed}; see --doubts):"
        paragraphs.append(_paragraph(heading, worst))
    return "\n".join([*paragraphs, _describe_verdict(fit, ask_command)])


def _describe_verdict(fit: "Fit", ask_command: str) -> str:
    from sulearn.sorting.fitting.verdict import next_question, reasons  # needs scikit-learn

    accuracy = fit.diagnosis.accuracy
    lines = [*([f"The accuracy is {accuracy}."] if accuracy else []), *reasons(fit)]
    if step := next_question(fit, ask_command):
        lines += [step.advice, f"  {step.command}"]
    return "\n  ".join([f"Verdict: {fit.diagnosis.verdict}.", *lines]) + "\n"


def _describe_column(column: Column, items: Items) -> str:
    text, name = column.kind, str(column.name)
    if isinstance(column, Category):
        text += ": " + some([quote(each) for each in column.categories if each], limit=3)
    elif isinstance(column, Vectors):
        text += f" of {count(column.width, 'number')}"
    elif isinstance(column, Embedded):
        text += f", read by {column.model}"
    elif column.kind == "duration":
        text += ", as a number of seconds"
    elif name in items.units:
        text += f" in {items.units[name]}"
    n_gaps = int(items.frame[name].isna().sum())
    return text + (f"; {count(n_gaps, 'gap')}" if n_gaps else "")


def _by_kind(rows: Sequence[_Row]) -> list[_Row]:
    names = defaultdict(list)
    for name, kind in rows:
        names[kind].append(quote(name))
    return [(count(len(each), "column"), f"{kind} ({some(each)})") for kind, each in names.items()]


def _describe_classes(fit: "Fit", columns: list[str]) -> Iterator[_Row]:
    request, sizes = fit.request, fit.sizes
    is_given = request.n_classes or request.two_class_option
    yield "classes", f"{len(sizes)}, {'as given' if is_given else 'as found'}"
    examples = some(list(map(quote, request.positive_examples)))
    telling = tell_classes(fit.items, fit.chosen, fit.confidence, columns)
    order = np.argsort(-sizes, kind="stable")
    for k in order[:_MOST_CLASSES]:
        whose = f", the class of item {examples}" if examples and fit.classes[k] == 1 else ""
        size = _share(sizes[k], sizes.sum()) + whose
        yield f"label {fit.classes[k]}", f"{size}  {telling.get(k, '')}".rstrip()
        yield from [("", checked)] if (checked := _checked(fit, k)) else []
    if len(rest := order[_MOST_CLASSES:]):
        yield count(len(rest), "other label"), _share(sizes[rest].sum(), sizes.sum())


def _checked(fit: "Fit", k: int) -> str:
    from sulearn.sorting.fitting.verdict import span

    found, name = fit.diagnosis.accuracy, fit.classes[k]
    both = {"precision": found.precision[name], "recall": found.recall[name]} if found else {}
    return "; ".join(f"{measure} {span(ends)}" for measure, ends in both.items() if ends)


def _share(size: int, total: int) -> str:
    return f"{count(size, 'item')} ({size / total:.{0 if 0.05 < size / total < 0.95 else 1}%})"


def _describe_evidence(fit: "Fit") -> Iterator[_Row]:
    found, known = fit.classifier, fit.known
    # Signal is a low bar, which bad labels often clear. So only its absence is news.
    if fit.diagnosis.verdict == "unusable":
        yield "evidence", f"no evidence of signal (p = {found.signal_p_value_:.2g})"
    if found.n_look_alikes_:
        pairs = count(found.n_look_alikes_, "pair")
        yield "look-alikes", f"{pairs} of near-copies, which pair likelihood sets aside"
    if len(known.different) and len(known.same) and not fit.diagnosis.disputed:
        rates = [f"{rate:.0%} of '{answer}'" for answer, rate in found.wrong_answer_rates_.items()]
        yield "wrong answers", f"about {' and '.join(rates)}"
    for name, n_answers, error_rate in fit.people[:_MOST_CLASSES]:
        yield f"by {name}", f"{count(n_answers, 'answer')}, about {error_rate:.0%} of them wrong"
    if (held_out := fit.diagnosis.held_out) and not fit.request.uses_su_loss:
        right = f"{held_out.right:.0%} of {held_out.n_pairs:,} predicted"
        yield "held-out pairs", f"{right}, against {held_out.chance:.0%} by chance"
    elif fit.request.check:
        why = "only the default method is checked" if fit.request.uses_su_loss else "too few pairs"
        yield "held-out pairs", f"none: {why}"


def _paragraph(heading: str, rows: Sequence[_Row]) -> str:
    names = [name if name.isprintable() else quote(name) for name, _ in rows]
    width = max(map(len, names), default=0)
    lines = [f"  {name:{width}}  {text}" for name, (_, text) in zip(names, rows, strict=True)]
    return "\n".join([heading, *lines, ""])
