"""Make tables, figures and the report from stored scores. The workflow's rules call this."""

import argparse
import gc
import sys
from pathlib import Path

from sulearn.reporting.compare import differences
from sulearn.reporting.draw import draw
from sulearn.reporting.report import write_report


def main(argv: list[str] | None = None) -> None:
    arguments = vars(_parser().parse_args(argv))
    try:
        arguments.pop("run")(**arguments)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m sulearn.reporting", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("draw", help="write an experiment's summary, tables or figures")
    command.set_defaults(run=draw)
    command.add_argument("folder", type=Path, help="holds provenance.json and the scores")
    command.add_argument(
        "outputs",
        type=Path,
        nargs="+",
        help="paths named summary.csv; table, ranks, priors or comparison, .md or .tex; "
        "EXPERIMENT, EXPERIMENT-ranks, figure2 or figure3, .pdf or .png",
    )
    command.add_argument(
        "--published", type=Path, nargs="?", help="the published numbers for this experiment"
    )

    command = commands.add_parser("report", help="put experiments on one page")
    command.set_defaults(run=write_report)
    command.add_argument("page", type=Path)
    command.add_argument("folders", type=Path, nargs="*")
    command.add_argument("--figures", type=Path, required=True, help="the folder of PNG files")
    command.add_argument(
        "--published", type=Path, required=True, help="the published numbers' folder"
    )
    command.add_argument("--text", type=Path, help="also write the lines that the demo ends with")

    command = commands.add_parser("compare", help="list how a run differs from a record")
    command.set_defaults(run=lambda **folders: print(*differences(**folders), sep="\n"))
    command.add_argument("results", type=Path)
    command.add_argument("reference", type=Path)
    return parser


if __name__ == "__main__":
    # Figures are millions of objects that live until the end, so looking for garbage only costs.
    gc.disable()
    main()
    gc.freeze()
