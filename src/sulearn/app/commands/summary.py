"""The paragraphs that ``sulearn fit`` prints. Each ends in a blank line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sulearn.features.columns import Category, Column, Vectors
from sulearn.features.embedded import Embedded
from sulearn.features.encoding import Encoding
from sulearn.tabular.items import Items
from sulearn.tabular.spelling import count, quote, some

if TYPE_CHECKING:
    from sulearn.app.labelling.fit import Fit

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


def describe_fit(fit: "Fit") -> str:
    """Say what was found, how far to trust it, and what it rests on."""
    rows = [*_describe_classes(fit), *_describe_evidence(fit)]
    leading = list(fit.diagnosis.importances.items())[:_TOP]
    paragraphs = [
        _paragraph(f"Fitted {fit.request.method}.", rows),
        _paragraph(
            "Columns that matter most (mean change in probability when shuffled):",
            [(name, f"{change:.3f}") for name, change in leading],
        ),
    ]
    if doubtful := fit.diagnosis.doubtful_answers:
        ids = fit.items.index.ids
        worst = [
            (
                f"{quote(ids[first])} and {quote(ids[second])}",
                f"called {'alike' if same else 'different'}; wrong with probability {chance:.2f}",
            )
            for first, second, same, chance in doubtful[:_TOP]
        ]
        heading = f"Pairs to look at again ({len(worst)} of {len(doubtful):,}):"
        paragraphs.append(_paragraph(heading, worst))
    return "\n".join(paragraphs)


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


def _describe_classes(fit: "Fit") -> Iterator[_Row]:
    request, shares = fit.request, fit.classifier.class_shares_
    unreliable = "" if fit.classifier.prior_reliable_ else " (unreliable)"
    sizes = np.bincount(fit.probabilities.argmax(axis=1), minlength=len(shares))
    if fit.classes != [-1, 1]:
        yield "classes", f"{len(shares)}, {'as given' if request.n_classes else 'as found'}"
        for k in np.argsort(-shares, kind="stable")[:_MOST_CLASSES]:
            share = f"estimated share {shares[k]:.0%}{unreliable}"
            yield f"label {fit.classes[k]}", f"{count(sizes[k], 'item')}; {share}"
        if len(shares) > _MOST_CLASSES:
            yield "other labels", f"{len(shares) - _MOST_CLASSES} smaller ones"
        return
    size = f"the {'larger' if shares[1] >= 0.5 else 'smaller'} class"
    examples = some(list(map(quote, request.positive_examples)))
    yield "label 1", f"the class of item {examples}, which is {size}" if examples else size
    if request.prior:
        yield "known shares", f"{request.prior:.0%} label 1, {1 - request.prior:.0%} label -1"
    yield "estimated shares", f"{shares[1]:.0%} label 1, {shares[0]:.0%} label -1{unreliable}"
    yield "items labelled 1", f"{sizes[1]:,} of {sizes.sum():,}"


def _describe_evidence(fit: "Fit") -> Iterator[_Row]:
    found, known = fit.classifier, fit.known
    if known.kinds - {"labels"}:
        verdict = "the pairs carry signal" if found.has_signal_ else "no evidence of signal"
        yield "evidence", f"{verdict} (p = {found.signal_p_value_:.2g} against shuffled partners)"
    if found.n_look_alikes_:
        pairs = count(found.n_look_alikes_, "pair")
        yield "look-alikes", f"{pairs} of near-copies, which pair likelihood sets aside"
    if len(known.different) and len(known.same):
        rates = [f"{rate:.0%} of '{answer}'" for answer, rate in found.wrong_answer_rates_.items()]
        yield "wrong answers", f"about {' and '.join(rates)}"
    if held_out := fit.diagnosis.held_out:
        right = f"{held_out.right:.0%} of {held_out.n_pairs:,} predicted"
        yield "held-out pairs", f"{right}, against {held_out.chance:.0%} by chance"
        if held_out.accuracy_range:
            low, high = held_out.accuracy_range
            yield "implied accuracy", f"{held_out.accuracy:.0%} (from {low:.0%} to {high:.0%})"
    elif fit.request.check:
        why = "only the default method is checked" if fit.request.uses_su_loss else "too few pairs"
        yield "held-out pairs", f"none: {why}"


def _paragraph(heading: str, rows: Sequence[_Row]) -> str:
    names = [name if name.isprintable() else quote(name) for name, _ in rows]
    width = max(map(len, names))
    lines = [f"  {name:{width}}  {text}" for name, (_, text) in zip(names, rows, strict=True)]
    return "\n".join([heading, *lines, ""])
