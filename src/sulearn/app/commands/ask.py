"""``sulearn ask``: put the most useful questions to a person, in a terminal or in a file."""

import argparse
import sys
from pathlib import Path

import numpy as np

from sulearn.app.asking.answers_file import AnswersFile
from sulearn.app.asking.interview import Interview
from sulearn.app.asking.progress import RECENT, count_classes, describe_change, describe_classes
from sulearn.app.commands.arguments import pairs_options, spell_command
from sulearn.app.commands.inputs import build_encoder, load_items, load_known
from sulearn.features.progress import showing_progress
from sulearn.questions.suggest import Suggester
from sulearn.supervision import Supervision
from sulearn.tabular.answers import BLANK, DIFFERENT, SAME, UNSURE
from sulearn.tabular.items import Items
from sulearn.tabular.record_values import telling_columns
from sulearn.tabular.replacing import check_output
from sulearn.tabular.spelling import count


def run(arguments: argparse.Namespace) -> None:
    """Extend the answers file, then say what it shows so far."""
    if arguments.batch is None and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise ValueError(
            "There is no terminal to ask in. To write questions to the file, add --batch 20."
        )
    inputs = [path for path in (arguments.items, arguments.groups, arguments.labels) if path]
    check_output(arguments.pairs, "answers", inputs, overwrite=True)
    with showing_progress():
        items = load_items(arguments)
        shown = _shown_columns(items, arguments.show)
        besides = load_known(arguments, items, pairs=[]).supervision
        answers = AnswersFile(
            arguments.pairs, items, pairs_options(arguments), arguments.skip_unknown
        )
        encoder = build_encoder(arguments, items)
        suggester = Suggester(items.frame, encoder=encoder)
    learned = {column.name for column in encoder.columns_}
    answers.recorded = telling_columns(items, [name for name in shown if name in learned])

    if arguments.batch is None:
        from sulearn.app.asking.terminal import Terminal

        interview = Interview(answers, suggester, besides)
        Terminal(interview, items, shown).run()
        if interview.is_over:
            print("No pair is left to ask about.")
    else:
        avoid = answers.having(UNSURE, BLANK)
        pairs = suggester.suggest(answers.known(besides), arguments.batch, avoid)
        if not len(pairs):
            raise ValueError(f"No pair is left to ask about: {answers.path} lists them all.")
        answers.add_questions(pairs, shown)
        print(f"Added {count(len(pairs), 'question')} to {answers.path}.")
        if set(shown).intersection(items.pictures) and answers.path.suffix.lower() != ".xlsx":
            print("It has only the pictures' names. An .xlsx file would show the pictures.")
    print(_summary(answers, suggester, besides, items, _fit_command(arguments)))


def _shown_columns(items: Items, wanted: list[str]) -> list[str]:
    """Return the named columns, or else all but the ignored and vectors, which tell nothing."""
    names = items.shown(np.array([0])).columns.drop_duplicates(keep=False)
    if wanted:
        named = (items.table.names[items.table.position(name)] for name in wanted)
        return [name for name in dict.fromkeys([*named, *items.display_only]) if name in names]
    vectors = [name for name, kind in items.frame.dtypes.items() if kind == np.dtype(object)]
    return names.drop([*vectors, *items.ignored], errors="ignore").tolist()


def _fit_command(arguments: argparse.Namespace) -> str:
    inputs = (arguments.items, arguments.pairs, arguments.groups, arguments.labels)
    is_taken = Path("labels.csv").resolve() in [path.resolve() for path in inputs if path]
    outputs = [
        "--model",
        "model.sulearn",
        "--output",
        "all-labels.csv" if is_taken else "labels.csv",
    ]
    return spell_command("fit", arguments, arguments.pairs, *outputs)


def _summary(
    answers: AnswersFile, suggester: Suggester, besides: Supervision, items: Items, fit: str
) -> str:
    n_same, n_different, n_unsure, n_blank = map(
        answers.verdicts.count, (SAME, DIFFERENT, UNSURE, BLANK)
    )
    lines = []
    if n_answers := n_same + n_different:
        now, earlier = (suggester.progress(answers.known(besides, n)) for n in (0, RECENT))
        lines += [
            f"{answers.path} holds {count(n_answers, 'answer')}: {n_same} same, {n_different} "
            f"different{f', and {n_unsure} skipped besides' if n_unsure else ''}.",
            f"{count_classes(now)}:",
            *(f"  {phrase}" for phrase in describe_classes(now, items.index.ids, n_members=3)),
            describe_change(now, earlier, n_answers),
            f"To label the items: {fit}",
        ]
    if n_blank:
        lines.append(
            f"Write yes, no or unsure under 'same' in the {count(n_blank, 'empty row')}, save and "
            "close the file, and run this command again for more."
        )
    return "\n".join(lines) or "No answers yet."
