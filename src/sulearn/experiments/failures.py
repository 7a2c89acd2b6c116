"""Count failed trials, from the notes that lie beside each data set's scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any


def describe_failures(runs: Iterable[dict[str, Any]], hopeless: bool = False) -> Iterator[str]:
    """A line for each method that failed some of its trials or, with ``hopeless``, all of them."""
    by_method = defaultdict(list)
    for run in runs:
        for method, facts in run["methods"].items():
            by_method[method].append(facts)
    for method, each in by_method.items():
        failures = [failure for facts in each for failure in facts["failures"]]
        trials = sum(facts["trials"] for facts in each)
        if failures and (len(failures) == trials or not hopeless):
            datasets = dict.fromkeys(Path(failure["fits"]).parts[2] for failure in failures)
            _, experiment, dataset, _, *block = Path(failures[0]["fits"]).parts
            log = Path("logs/fit", experiment, dataset, *block).with_suffix(".log")
            yield (
                f"{method} failed {len(failures):,} of {trials:,} trials of {experiment} on "
                f"{', '.join(datasets)}: {' '.join(failures[0]['reason'].split())} (log: {log})"
            )
