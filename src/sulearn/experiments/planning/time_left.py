"""Say how long a run still needs. Snakemake only counts jobs, which differ a hundredfold."""

import time
from collections.abc import Callable, Mapping
from threading import Thread
from typing import Any

INTERVAL = 15  # seconds
TRUST = 30  # the seconds of running that count as much as the expected costs


def seconds_left(done: float, total: float, elapsed: float, cores: int) -> float:
    """Scale the expected cost of the remaining jobs by the pace so far."""
    return (total - done) * (elapsed + TRUST) / (done + TRUST * cores)


def show_time_left(
    costs: Mapping[Any, float],
    finished: Callable[[Any], bool],
    cores: int,
    say: Callable[[str], None],
) -> None:
    """``costs`` holds each job's expected CPU seconds. A line follows whenever a job has ended."""
    start, total = time.monotonic(), sum(costs.values())

    def watch() -> None:
        shown = None
        while (done := sum(cost for job, cost in costs.items() if finished(job))) < total:
            if done != shown:
                minutes = seconds_left(done, total, time.monotonic() - start, cores) / 60
                left = f"about {minutes:.0f} min" if minutes >= 1 else "under a minute"
                say(f"Time left: {left}.")
            shown = done
            time.sleep(INTERVAL)

    Thread(target=watch, daemon=True).start()
