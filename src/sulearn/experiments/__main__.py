"""The commands that the workflow's rules run: ``python -m sulearn.experiments STEP ...``."""

import argparse
import json
import logging
import resource
import sys
import time
from pkgutil import resolve_name
from typing import Any

from sulearn.experiments.settings import Setting

logger = logging.getLogger("sulearn")


def trial_range(text: str) -> range:
    first, last = map(int, text.split("-"))
    return range(first, last + 1)


# Each step's function and options. A function is named, so that a job imports only its own.
STEPS = {
    "fetch": ("data.download:download_data", "path description name source url attempts timeout"),
    "prepare": (
        "data.prepare:prepare_data",
        "name source reader origin path description features labels record",
    ),
    "fit": (
        "fit:fit_block",
        "features labels record priors fits estimator params role traits protocol test-rows "
        "flip-labels all-classes settings trials seed experiment dataset code",
    ),
    "collect": (
        "collect:collect_scores",
        "fits record scores run dataset methods settings trials metrics",
    ),
    "provenance": ("provenance:record_provenance", "runs provenance experiment"),
    "theory": ("theory.run:check_theory", "measurements provenance name seed repeats code"),
}
_JSON, _INTEGER, _LIST = {"type": json.loads}, {"type": int}, {"nargs": "*"}
_OPTIONAL = {"nargs": "?", "required": False}
_SWITCH = {"action": "store_true", "required": False}
# Any other option is one required string.
OPTIONS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(["source", "params", "test-rows", "methods", "provenance experiment"], _JSON),
    **dict.fromkeys(["priors", "prepare path", "prepare description"], _OPTIONAL),
    **dict.fromkeys(["traits", "metrics", "runs", "collect fits"], _LIST),
    **dict.fromkeys(["flip-labels", "all-classes"], _SWITCH),
    **dict.fromkeys(["seed", "repeats", "attempts"], _INTEGER),
    "origin": _JSON | _OPTIONAL,
    "timeout": {"type": float},
    "settings": {"type": Setting.parse, "nargs": "+"},
    "trials": {"type": trial_range, "metavar": "FIRST-LAST"},
}


def main() -> int:
    """Return the exit status. A failure's last line is its cause."""
    parser = argparse.ArgumentParser("python -m sulearn.experiments")
    steps = parser.add_subparsers(dest="step", required=True)
    for step, (_, options) in STEPS.items():
        command = steps.add_parser(step)
        for name in options.split():
            form = OPTIONS.get(f"{step} {name}", OPTIONS.get(name, {}))
            command.add_argument(f"--{name}", **{"required": True, **form})
    arguments = vars(parser.parse_args())

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    try:
        resolve_name(f"sulearn.experiments.{STEPS[arguments.pop('step')][0]}")(**arguments)
    except Exception as error:
        logger.exception("The job failed.")
        cause = str(error) if isinstance(error, ValueError | OSError) else repr(error)
        print("error:", *cause.split(), file=sys.stderr)
        return 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    logger.info("Took %.2f CPU seconds and %.0f MB.", time.process_time(), megabytes)
    return 0


if __name__ == "__main__":
    sys.exit(main())
