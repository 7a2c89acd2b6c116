"""``sulearn ask``: put the most useful questions to people, in a terminal, a file or a browser."""

import argparse
import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sulearn.app.commands.arguments import pairs_options, spell_command
from sulearn.app.commands.inputs import build_encoder, load_items, load_known
from sulearn.features.progress import showing_progress
from sulearn.questions.suggest import Suggester
from sulearn.sorting.files.answers_file import AnswersFile
from sulearn.sorting.files.names_file import PileNames
from sulearn.sorting.interview import Interview
from sulearn.sorting.progress import (
    advise,
    count_classes,
    describe_accuracy,
    describe_classes,
    measure,
)
from sulearn.sorting.rows import rows_of
from sulearn.tabular.columns.items import Items
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE, read_answers
from sulearn.tabular.known.piles import label_paths
from sulearn.tabular.known.record_values import telling_columns
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.spelling import count
from sulearn.tabular.writing.replacing import check_output

_LISTED_CLASSES = 12


def run(arguments: argparse.Namespace) -> None:
    """Extend the answers file, then say what it shows so far."""
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if not (arguments.batch or arguments.browser or has_terminal):
        raise ValueError(
            "There is no terminal to ask in. To write questions to the file, add --batch 20, or "
            "to answer them on a page, --browser."
        )
    if arguments.browser:
        from sulearn.app.browser.server import listen, serve

        with listen(arguments.host, arguments.port) as listener:  # before the slow steps
            interview, items, shown = open_interview(arguments)
            fit = partial(_fit_command, arguments)
            serve(listener, interview, items, shown, arguments.who, fit)
    else:
        interview, items, shown = open_interview(arguments)
        (_add_batch if arguments.batch else _ask_in_terminal)(interview, items, shown, arguments)
    print(_summary(interview, items, arguments))


def open_interview(arguments: argparse.Namespace) -> tuple[Interview, Items, list[str]]:
    """Read the files; return the interview, the items, and the columns to show."""
    *others, path = arguments.pairs
    named = label_paths(arguments.pairs, arguments.labels)
    inputs = [arguments.items, *arguments.more_items, *others, arguments.groups, *named]
    check_output(path, "answers", inputs, overwrite=True)
    options, skips = pairs_options(arguments), arguments.skip_unknown
    layout = arguments.pair_columns, arguments.answer
    with showing_progress():
        items = load_items(arguments)
        shown = _shown_columns(items, arguments.show)
        if arguments.labels:
            arguments.labels.stat()  # one that was asked for must be there
        groups = argparse.Namespace(**vars(arguments) | {"labels": None})
        besides = load_known(groups, items, pairs=[]).supervision
        elsewhere = [
            row
            for other in dict.fromkeys(map(Path.resolve, others))
            for row in rows_of(read_answers(other, items, options, *layout, skips))
        ]
        answers = AnswersFile(path, items, options, skips)
        labels_options = replace(options, sheet=arguments.labels_sheet)
        names = PileNames(arguments.pairs, arguments.labels, items, labels_options, skips)
        encoder = build_encoder(arguments, items)
        learned = {column.name for column in encoder.columns_}
        answers.recorded = telling_columns(items, [name for name in shown if name in learned])
        suggester = Suggester(items.frame, encoder=encoder)
        interview = Interview(
            answers, names, suggester, besides, elsewhere, arguments.n_checks, arguments.browser
        )
    if arguments.n_checks and not interview.piles:
        raise ValueError("There are no classes to check yet. First answer without --check.")
    return interview, items, shown


def _ask_in_terminal(
    interview: Interview, items: Items, shown: list[str], arguments: argparse.Namespace
) -> None:
    from sulearn.app.terminal.terminal import Terminal

    terminal = Terminal(interview, items, shown, arguments.who)
    terminal.run()
    if terminal.is_over:
        print("The checks are done." if arguments.n_checks else "No pair is left to ask about.")


def _add_batch(
    interview: Interview, items: Items, shown: list[str], arguments: argparse.Namespace
) -> None:
    path = interview.answers.path
    if not (n_added := interview.add_batch(arguments.batch, arguments.who, shown)):
        raise ValueError(f"No pair is left to ask about: {path} lists them all.")
    print(f"Added {count(n_added, 'question')} to {path}.")
    if set(shown).intersection(items.pictures) and path.suffix.lower() != ".xlsx":
        print("It has only the pictures' names. An .xlsx file would show the pictures.")


def _shown_columns(items: Items, wanted: list[str]) -> list[str]:
    """Return the named columns, or else all but the ignored and vectors, which tell nothing."""
    names = items.shown(np.array([0])).columns.drop_duplicates(keep=False)
    if wanted:
        named = (items.table.names[items.table.position(name)] for name in wanted)
        return [name for name in dict.fromkeys([*named, *items.display_only]) if name in names]
    vectors = [name for name, kind in items.frame.dtypes.items() if kind == np.dtype(object)]
    return names.drop([*vectors, *items.ignored], errors="ignore").tolist()


def _fit_command(arguments: argparse.Namespace, *outputs: str) -> str:
    is_left = arguments.labels and has_contents(arguments.labels)  # undoing may have emptied it
    named = argparse.Namespace(**vars(arguments) | ({} if is_left else {"labels": None}))
    first, *others = arguments.pairs
    more = (word for path in others for word in ("--pairs", re.sub("^-", "./-", str(path))))
    return spell_command("fit", named, first, *more, *outputs)


def _summary(interview: Interview, items: Items, arguments: argparse.Namespace) -> str:
    verdicts = [row.verdict for row in interview.answers.rows]
    n_same, n_different, n_unsure, n_blank = map(verdicts.count, (SAME, DIFFERENT, UNSURE, BLANK))
    lines = []
    if n_answers := n_same + n_different:
        interview.replan()
        piles, evidence = interview.piles, interview.evidence
        measured = measure(interview.suggester, interview.besides, evidence)
        phrases = describe_classes(piles[:_LISTED_CLASSES], items.index.ids, n_members=3)
        if rest := piles[_LISTED_CLASSES:]:
            phrases.append(f"{sum(pile.share for pile in rest):.0%} in {len(rest)} more")
        inputs = (arguments.items, *arguments.pairs, arguments.groups, arguments.labels)
        is_taken = Path("labels.csv").resolve() in [path.resolve() for path in inputs if path]
        outputs = ["--model", "model.sulearn", "--output", "all-" * is_taken + "labels.csv"]
        lines += [
            f"{interview.answers.path} holds {count(n_answers, 'answer')}: {n_same} same, "
            f"{n_different} different{f', and {n_unsure} skipped besides' if n_unsure else ''}.",
            f"{count_classes(piles)}:",
            *(f"  {phrase}" for phrase in phrases),
            describe_accuracy(measured),
            advise(measured, piles, evidence).text,
            f"To label the items: {_fit_command(arguments, *outputs)}",
        ]
    if n_blank:
        lines.append(
            f"Write yes, no or unsure under 'same' in the {count(n_blank, 'empty row')}, save and "
            "close the file, and run this command again for more."
        )
    return "\n".join(lines) or "No answers yet."
