"""``sulearn fit``: learn classes from a table of items and what is known about them."""

import argparse
import itertools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sulearn.app.commands import summary
from sulearn.app.commands.arguments import spell_command
from sulearn.app.commands.inputs import check_trusted, item_options, known_options
from sulearn.features.progress import erase_progress
from sulearn.sorting.collection import Collection
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.fitting.request import Request
from sulearn.tabular.known.answers import is_asked_file
from sulearn.tabular.known.collect import read_known
from sulearn.tabular.known.piles import label_paths
from sulearn.tabular.model_file import load_model, save_model
from sulearn.tabular.spelling import count
from sulearn.tabular.writing.output import write_table
from sulearn.tabular.writing.replacing import Kind, check_output


def run(arguments: argparse.Namespace) -> None:
    """Read, fit and write, reporting on each step."""

    def say(text: str) -> None:
        if not arguments.quiet:
            erase_progress()
            print(text)

    request = Request(
        method=arguments.method,
        n_classes=arguments.classes,
        prior=arguments.prior,
        positive_examples=arguments.positive_example,
        pairing=arguments.pairing,
        check=arguments.check,
        trust=arguments.trust,
    )
    _check_outputs(arguments)
    old = arguments.like and load_model(arguments.like)
    with _keeping_warnings() as warned:
        collection = Collection(arguments.items, arguments.id, **item_options(arguments))
        files = arguments.pairs, arguments.groups, arguments.labels
        known = read_known(collection.items, *files, known_options(arguments))
        evidence = Evidence.of(known)
        check_trusted(arguments.trust, evidence.rows)
        if old:  # so that items that it can't read are refused before the long wait
            old.judge(collection.items, [0])
        say(summary.describe_items(collection.items, collection.encoder))
        say("\n".join([*known.notes, ""]))

        # Imported late, so that a fault in the files is reported without waiting for scikit-learn.
        from sulearn.sorting.fitting.fit import fit_table
        from sulearn.sorting.fitting.like import named_like

        fit = fit_table(collection, evidence, request)
        fit = named_like(fit, old) if old else fit
        for warning in fit.warnings:
            warnings.warn(warning, stacklevel=1)
    save_model(fit.model, arguments.model)
    ask = _ask_command(arguments)
    say(summary.describe_fit(fit, ask))
    say(f"Wrote the model to {arguments.model}.")
    if arguments.output:
        write_table(fit.labels, arguments.output)
        say(f"Wrote the items' labels to {arguments.output}.")
    if arguments.doubts:
        write_table(fit.doubts, arguments.doubts)
        say(f"Wrote {count(len(fit.doubts), 'doubtful label')} to {arguments.doubts}.")
    if arguments.report:
        from sulearn.app.fit_page.page import write_fit_page

        write_fit_page(fit, warned, ask, arguments.report)
        say(f"Wrote the report to {arguments.report}.")
    if arguments.summary:
        from sulearn.app.commands.summary_file import write_summary

        write_summary(fit, warned, ask, arguments.summary)
        say(f"Wrote the summary to {arguments.summary}.")


def _ask_command(arguments: argparse.Namespace) -> str:
    """Spell the command that goes on from these answers, and adds to no file but its own."""
    files = sorted(arguments.pairs, key=is_asked_file)
    if not (files and is_asked_file(files[-1])):
        names = (Path(f"questions{n or ''}.csv") for n in itertools.count())
        files.append(next(path for path in names if not path.exists()))
    return spell_command("ask", arguments, files)


def _check_outputs(arguments: argparse.Namespace) -> None:
    tables = (
        arguments.items,
        *arguments.more_items,
        *arguments.pairs,
        arguments.groups,
        *label_paths(arguments.pairs, arguments.labels),
    )
    named: dict[Kind, Path] = {
        "model": arguments.model,
        "labels": arguments.output,
        "doubts": arguments.doubts,
        "page": arguments.report,
        "summary": arguments.summary,
    }
    outputs = {kind: path for kind, path in named.items() if path}
    for kind, path in outputs.items():
        inputs = tables if kind == "model" else (*tables, arguments.like)
        check_output(path, kind, inputs, arguments.overwrite)
    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise ValueError(
            "Two of --model, --output, --doubts, --report and --summary name one file. Rename one."
        )


@contextmanager
def _keeping_warnings() -> Iterator[list[str]]:
    """Collect the warnings for the report, and still show each at once."""
    kept, show = [], warnings.showwarning

    def keep(message: Warning | str, *where: Any, **more: Any) -> None:
        kept.append(str(message))
        show(message, *where, **more)

    with warnings.catch_warnings():
        warnings.showwarning = keep
        yield kept
