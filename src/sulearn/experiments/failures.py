"""Count failed trials, from the notes that lie beside each data set's scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Failures:
    """One method's, in one experiment."""

    method: str
    failed: int
    trials: int
    datasets: list[str]  # those with a failure
    reason: str  # of the first
    fits: Path  # the file that holds the first

    def __str__(self) -> str:
        log = Path("logs/fit", *self.fits.parts[1:3], *self.fits.parts[4:]).with_suffix(".log")
        return (
            f"{self.method} failed {self.failed:,} of {self.trials:,} trials of "
            f"{self.fits.parts[1]} on {', '.join(self.datasets)}: {' '.join(self.reason.split())} "
            f"(log: {log})"
        )


def count_failures(runs: Iterable[dict[str, Any]]) -> Iterator[Failures]:
    by_method = defaultdict(list)
    for run in runs:
        for method, facts in run["methods"].items():
            by_method[method].append(facts)
    for method, each in by_method.items():
        if failures := [failure for facts in each for failure in facts["failures"]]:
            trials, first = sum(facts["trials"] for facts in each), failures[0]
            datasets = list(dict.fromkeys(Path(failure["fits"]).parts[2] for failure in failures))
            yield Failures(
                method, len(failures), trials, datasets, first["reason"], Path(first["fits"])
            )
