"""``sulearn ask``: put the most useful questions to people, in a terminal, a file or a browser."""

import argparse
import sys
from functools import partial
from pathlib import Path

from sulearn.app.commands.arguments import spell_command
from sulearn.app.commands.inputs import check_trusted, item_options, known_options
from sulearn.features.progress import showing_progress
from sulearn.sorting.answerer import run_command
from sulearn.sorting.interview import Interview
from sulearn.sorting.sorting import JOBS, Sorting
from sulearn.tabular.known.answers import BLANK, UNSURE
from sulearn.tabular.reading.files import has_contents
from sulearn.tabular.spelling import count


def run(arguments: argparse.Namespace) -> None:
    """Extend the answers file, then say what it shows so far."""
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if not (arguments.batch or arguments.browser or arguments.answerer or has_terminal):
        raise ValueError(
            "There is no terminal to ask in. To write questions to the file, add --batch 20, or "
            "to answer them on a page, --browser."
        )
    if arguments.browser:
        from sulearn.app.browser.server import listen, serve

        with listen(arguments.host, arguments.port) as listener:  # before the slow steps
            sorting = open_sorting(arguments)
            interview = Interview(sorting, arguments.n_checks, offers_piles=True)
            serve(listener, interview, arguments.who, arguments.port, _spell("ask", arguments))
    else:
        way = _add_batch if arguments.batch else _ask_program if arguments.answerer else _ask_person
        way(sorting := open_sorting(arguments), arguments)
    print(_summary(sorting, arguments))


def open_sorting(arguments: argparse.Namespace) -> Sorting:
    given = {
        name: getattr(arguments, name) for name in ("labels", "groups", "classes", "trust", "show")
    }
    given |= item_options(arguments)
    with showing_progress():
        sorting = Sorting(
            arguments.items,
            arguments.id,
            arguments.pairs,
            reading=known_options(arguments),
            **given,
        )
        piles = sorting.outlook().piles
    if not arguments.browser and arguments.who.casefold() != (arguments.trust or "").casefold():
        check_trusted(arguments.trust, sorting.evidence.rows)
    if arguments.n_checks and not piles:
        raise ValueError("There are no classes to check yet. First answer without --check.")
    return sorting


def _ask_person(sorting: Sorting, arguments: argparse.Namespace) -> None:
    from sulearn.app.terminal.terminal import Terminal

    terminal = Terminal(Interview(sorting, arguments.n_checks), arguments.who)
    terminal.run()
    if terminal.is_over:
        print("The checks are done." if arguments.n_checks else "No pair is left to ask about.")


def _ask_program(sorting: Sorting, arguments: argparse.Namespace) -> None:
    answerer, n_before = partial(run_command, arguments.answerer), len(sorting.answers.rows)
    jobs = arguments.jobs or JOBS
    sorting.ask(answerer, arguments.questions, arguments.instruction, jobs, arguments.who)
    verdicts = [row.verdict for row in sorting.answers.rows[n_before:]]
    n_unsure = verdicts.count(UNSURE)
    print(
        f"The program answered {count(len(verdicts), 'question')}"
        + (f", but {n_unsure:,} with neither yes nor no." if n_unsure else ".")
        + " To check its work, run this again without --answerer and its options."
    )


def _add_batch(sorting: Sorting, arguments: argparse.Namespace) -> None:
    path = sorting.answers.path
    if not (n_added := sorting.add_batch(arguments.batch, arguments.who, arguments.n_checks)):
        raise ValueError(f"No pair is left to ask about: {path} lists them all.")
    print(f"Added {count(n_added, 'question')} to {path}.")
    if set(sorting.shown).intersection(sorting.items.pictures) and path.suffix.lower() != ".xlsx":
        print("It has only the pictures' names. An .xlsx file would show the pictures.")


def _spell(command: str, arguments: argparse.Namespace, *outputs: str) -> str:
    is_left = arguments.labels and has_contents(arguments.labels)  # undoing may have emptied it
    named = argparse.Namespace(**vars(arguments) | ({} if is_left else {"labels": None}))
    return spell_command(command, named, arguments.pairs, *outputs)


def _summary(sorting: Sorting, arguments: argparse.Namespace) -> str:
    rows, lines = sorting.answers.rows, []
    if any(row.is_answer for row in rows):
        inputs = (arguments.items, *arguments.pairs, arguments.groups, arguments.labels)
        is_taken = Path("labels.csv").resolve() in [path.resolve() for path in inputs if path]
        outputs = ["--model", "model.sulearn", "--output", "all-" * is_taken + "labels.csv"]
        lines += [
            str(sorting.progress),
            f"To label the items: {_spell('fit', arguments, *outputs)}",
        ]
    if n_blank := sum(row.verdict == BLANK for row in rows):
        lines.append(
            f"Write yes, no or unsure under 'same' in the {count(n_blank, 'empty row')}, save and "
            "close the file, and run this command again for more."
        )
    return "\n".join(lines) or "No answers yet."
