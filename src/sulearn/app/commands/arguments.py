"""The commands' options."""

import argparse
import re
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from sulearn.tabular.options import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    METHODS,
    PAIRINGS,
    QUOTES,
    ReadOptions,
)

_ITEMS = "a table (CSV or TSV, gzipped or not, a workbook or Parquet), or a folder of photos"
_TABLE_FORMATS = ".csv, .tsv, .xlsx or .parquet"
_LIST: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
_COMMANDS = {
    "fit": (
        "Learn classes from items and pairs, groups or labels.",
        "items.csv --id tag --pairs pairs.csv --model my.sulearn --output labels.csv",
    ),
    "predict": ("Label items with a fitted model.", "my.sulearn new_items.csv --output labels.csv"),
    "ask": (
        "Ask whether items are alike, choosing the pairs that teach most.",
        "items.csv --id tag --pairs replies.csv",
    ),
    "example": ("Write the tutorial's small, synthetic files.", "seedlings"),
    "reproduce": ("Run the paper's experiments; takes Snakemake's arguments.", "demo --cores 2"),
}

_Add = Callable[..., argparse.Action]


class _Once(argparse.Action):
    """Store a value, and refuse a second one that would take its place."""

    def __call__(self, parser: Any, parsed: Any, value: Any, flag: str | None = None) -> None:
        if vars(parsed).setdefault("given", {}).setdefault(self.dest, value) != value:
            parser.error(f"{flag} was given twice, but takes only one value")
        setattr(parsed, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sulearn: error: {message}. See '{self.prog} --help'.\n")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Parse any command but ``reproduce``, which is only listed."""
    examples = {name: f"  sulearn {name} {example}" for name, (_, example) in _COMMANDS.items()}
    parser = _Parser(
        prog="sulearn",
        description="Sort records into classes, given pairs known to be alike or to differ.",
        epilog="\n".join(["examples:", *examples.values()]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"sulearn {version('sulearn')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {
        name: subparsers.add_parser(
            name,
            help=purpose,
            description=purpose,
            epilog=f"example:\n{examples[name]}",
            formatter_class=parser.formatter_class,
            allow_abbrev=False,
        )
        for name, (purpose, _) in _COMMANDS.items()
    }
    _add_fit(commands["fit"])
    _add_predict(commands["predict"])
    _add_ask(commands["ask"])
    commands["example"].add_argument("folder", type=Path, metavar="FOLDER", help="where to write")

    parsed = parser.parse_args(arguments)
    if parsed.command in ("fit", "ask") and parsed.id is None:
        if parsed.items.is_file():
            commands[parsed.command].error("name the items' id column with --id")
        parsed.id = "file"  # of a folder's pictures
    if parsed.command == "fit" and not parsed.pairs:
        if not (parsed.groups or parsed.labels):
            commands["fit"].error("give what you know with --pairs, --groups or --labels")
        if parsed.answer or parsed.pair_columns:
            commands["fit"].error("--answer and --pair-columns name columns of --pairs")
    if parsed.command == "ask":
        _check_ask(parsed, commands["ask"].error)
    return parsed


def _check_ask(parsed: argparse.Namespace, error: Callable[[str], NoReturn]) -> None:
    if not parsed.browser and (parsed.host or parsed.port is not None):
        error("--host and --port go with --browser")
    if parsed.answerer is None and (parsed.questions or parsed.instruction or parsed.jobs):
        error("--questions, --instruction and --jobs go with --answerer")
    if parsed.answerer is not None and not (parsed.answerer.strip() and parsed.questions):
        error("--answerer needs a command, and --questions to say how many it is to answer")
    if parsed.answerer and parsed.n_checks:
        error("only a person can answer checks, so --check doesn't go with --answerer")


def spell_command(
    command: str, arguments: argparse.Namespace, pairs: list[Path], *more: str
) -> str:
    """Write ``fit`` or ``ask`` with every option in ``arguments`` that bears on what is read."""
    shared = _Parser(add_help=False)
    _add_known(shared.add_argument)
    _add_columns(shared)
    _add_reading_known(_add_reading(shared))
    options = {} if arguments.items.is_dir() else {"id": arguments.id}
    options |= {"pairs": pairs[0]} | {
        name: getattr(arguments, name) for name in vars(shared.parse_args([]))
    }
    words = ["sulearn", command, *map(_spell_path, (arguments.items, *arguments.more_items))]
    for name, value in options.items():
        flag, values = "--" + name.replace("_", "-"), value if isinstance(value, list) else [value]
        texts = [
            str(each).replace("\t", "tab") if name.endswith("separator") else str(each)
            for each in values
        ]
        if value is True:
            words.append(flag)
        elif value and any(text.startswith("-") for text in texts):
            words += [f"{flag}={text}" for text in texts]
        elif value:
            words += [flag, *texts]
    for path in pairs[1:]:
        words += ["--pairs", _spell_path(path)]
    return shlex.join([*words, *more])


def _spell_path(path: Path) -> str:
    return re.sub("^-", "./-", str(path))  # or it would be taken for an option


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    """Collect the options that describe the items table."""
    return ReadOptions(
        encoding=arguments.encoding,
        separator=arguments.separator,
        sheet=arguments.sheet,
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        missing=tuple(arguments.missing),
        quotes=arguments.quotes,
    )


def pairs_options(arguments: argparse.Namespace) -> ReadOptions:
    """Collect the options that describe the tables of pairs, groups and labels."""
    return ReadOptions(
        encoding=arguments.pairs_encoding,
        separator=arguments.pairs_separator,
        sheet=arguments.pairs_sheet,
        quotes=arguments.pairs_quotes,
        prefix="--pairs-",
    )


def _add_fit(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s ITEMS [MORE ...] [--id COLUMN] --model MODEL [--pairs PAIRS] [options]"
    _add_items(parser)
    add = parser.add_argument_group("what is known", "Give at least one table.").add_argument
    add("--pairs", type=Path, action="append", default=[],
        help="two ids a row: alike, or with a column that says so; repeat it for more")  # fmt: skip
    _add_known(add)

    add = parser.add_argument_group("writing").add_argument
    add("--model", type=Path, required=True, help="the model file to write")
    add("--output", type=Path, metavar="FILE", help=f"the items' labels, as {_TABLE_FORMATS}")
    add("--report", type=Path, metavar="PAGE.html", help="a page on the fit")
    add("--summary", type=Path, metavar="FILE.json", help="the verdict and classes, for scripts")
    add("--doubts", type=Path, metavar="FILE", help="the given labels that are likely wrong")
    add("--check", action="store_true", help="also say how well held-out pairs are predicted")
    _add_writing(add)

    add = parser.add_argument_group("learning").add_argument
    add("--like", type=Path, metavar="OLD_MODEL", help="keep this model's names for the classes")
    add("--positive-example", metavar="ID", action="append", default=[],
        help="an item whose class gets label 1; repeat it for more")  # fmt: skip
    add("--prior", type=_share, metavar="SHARE", help="the known share of label 1, such as 0.3")
    add("--method", choices=METHODS, default=METHODS[0], help="default: %(default)s")
    add("--pairing", choices=PAIRINGS, default=PAIRINGS[0],
        help="how similar pairs were made (default: %(default)s)")  # fmt: skip

    _add_columns(parser)
    _add_reading_known(_add_reading(parser))


def _add_predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a file written by sulearn fit")
    add("items", type=Path, metavar="ITEMS", help=_ITEMS)
    add("--output", type=Path, required=True, metavar="FILE", help=f"a {_TABLE_FORMATS} to write")
    add("--id", metavar="COLUMN", help="the id column, if its name has changed since fitting")
    add("--text-model", metavar="NAME", help="the text model, if it has moved since fitting")
    add("--image-model", metavar="NAME", help="the image model, likewise")
    add("--accept-changes", action="store_true",
        help="go on even if a column is blank, or looks changed in unit or scale")  # fmt: skip
    _add_writing(add)
    _add_reading(parser)


def _add_ask(parser: argparse.ArgumentParser) -> None:
    _add_items(parser)
    add = parser.add_argument
    add("--pairs", type=Path, action="append", required=True, metavar="ANSWERS",
        help="the table to make or extend; any given before it are only read")  # fmt: skip
    way = parser.add_mutually_exclusive_group().add_argument
    way("--batch", type=partial(_whole, 1), metavar="N", help="add N unanswered rows, and exit")
    way("--browser", action="store_true", help="ask on a page, where piles can be seen and named")
    way("--answerer", metavar="COMMAND", help="a program that reads each question as its input")
    add("--questions", type=partial(_whole, 1), metavar="N", help="how many it is to answer")
    add("--instruction", metavar="TEXT", help="what it is asked about the two records")
    add("--jobs", type=partial(_whole, 1), metavar="N", help="how many at once (default: 4)")
    add("--port", type=_port, metavar="N", help="the page's port (default: 8642; 0 for any)")
    add("--host", metavar="ADDRESS", help="where it listens (default: 127.0.0.1, for you alone)")
    add("--who", type=_name, default="", metavar="NAME", help="who answers, to save with each")
    add("--check", type=partial(_whole, 1), metavar="N", dest="n_checks",
        help="only place N more items drawn at random, to measure the accuracy")  # fmt: skip
    add(
        "--show",
        metavar="COLUMN",
        help="the columns to display (default: all not ignored)",
        **_LIST,
    )
    _add_known(add)
    _add_columns(parser)
    _add_reading_known(_add_reading(parser))


def _add_items(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("items", type=Path, metavar="ITEMS", help=_ITEMS)
    parser.add_argument("more_items", type=Path, nargs="*", metavar="MORE",
                        help="further items, such as new ones, with the same columns")  # fmt: skip
    parser.add_argument("--id", metavar="COLUMN", help="a table's id column")


def _add_known(add: _Add) -> None:
    add("--groups", type=Path, help="an id and a group a row; a group's items are alike")
    add("--labels", type=Path, help="an id and a class a row, for any of the items")
    add("--classes", type=partial(_whole, 2), metavar="N", help="how many (default: find out)")
    add("--trust", type=_name, metavar="NAME", help="the person who overrules other answerers")
    add("--skip-unknown", action="store_true", help="pass over rows whose ids are not in ITEMS")


def _add_writing(add: _Add) -> None:
    add("--overwrite", action="store_true", help="replace even a file that sulearn didn't write")
    add("--quiet", action="store_true", help="print only warnings and errors")


def _add_columns(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument
    for flag, purpose in (
        ("--ignore", "leave out, and show nobody"),
        ("--display-only", "show to people, but don't learn from"),
        ("--categorical", "read as categories"),
        ("--match-case", "keep apart categories that differ only in letter case"),
        ("--text", "read as prose"),
        ("--image", "read as the paths of pictures"),
    ):
        add(flag, metavar="COLUMN", help=purpose, **_LIST)
    add("--text-model", metavar="NAME",
        help="read prose with a sentence-embedding model from the Hugging Face hub or a folder, "
        "such as sentence-transformers/all-MiniLM-L6-v2")  # fmt: skip
    add(
        "--image-model",
        metavar="NAME",
        help="likewise for pictures (default: facebook/dinov2-small)",
    )


def _add_reading(parser: argparse.ArgumentParser) -> _Add:
    add = parser.add_argument_group("reading", "Needed only when a message asks.").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", type=_separator, metavar="CHARACTER", help="one character, or 'tab'")
    add("--quotes", choices=QUOTES, help='whether a " that starts a cell encloses it')
    add("--decimal", choices=DECIMAL_MARKS, help="the decimal mark")
    add("--date-order", choices=DATE_ORDERS, help="how to read 01/02/2024")
    add("--missing", metavar="WORD", help="means a gap", **_LIST)
    add("--sheet", metavar="NAME", help="the sheet that holds the items")
    return add


def _add_reading_known(add: _Add) -> None:
    add("--answer", metavar="COLUMN", help="says whether a pair is alike, unless 'same' does")
    add("--pair-columns", nargs=2, metavar="COLUMN", help="the pairs' two id columns")
    add("--pairs-encoding", metavar="NAME", help="--encoding, for the pairs, groups and labels")
    add("--pairs-separator", type=_separator, metavar="CHARACTER", help="--separator, likewise")
    add("--pairs-quotes", choices=QUOTES, help="--quotes, likewise")
    for table in ("pairs", "groups", "labels"):
        add(f"--{table}-sheet", metavar="NAME", help=f"the sheet that holds the {table}")


def _whole(least: int, text: str) -> int:
    if not (text.isdecimal() and int(text) >= least):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)


def _name(text: str) -> str:
    return " ".join(text.split())


def _share(text: str) -> float:
    try:
        share = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share between 0 and 1, such as 0.3")
    return share


def _separator(text: str) -> str:
    character = "\t" if text.lower() in ("tab", r"\t") else text
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one character such as ';', or 'tab'")
    return character
