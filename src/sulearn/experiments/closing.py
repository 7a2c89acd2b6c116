"""What a run ends by saying, which would otherwise lie unread in the jobs' logs."""

from collections.abc import Iterable, Iterator
from pathlib import Path


def closing_lines(since: float) -> Iterator[str]:
    """The run's summary or pages, each job's warnings, and the cause of each job's failure."""

    def written(paths: Iterable[Path]) -> list[Path]:
        return [path for path in sorted(paths) if path.stat().st_mtime >= since]

    results = Path("results")
    for path in written(results.glob("demo-summary.txt")):
        yield path.read_text(encoding="utf-8")
    for path in written([*results.glob("*report.html"), *results.glob("*/report.html")]):
        if path.name != "demo-report.html":  # its summary names it
            yield f"Report: {path}"
    for log in written(Path("logs").rglob("*.log")):
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
        if log.parts[1] != "fit":  # what a user's program prints stays in its log
            yield from (line for line in lines if line.startswith("warning: "))
        if lines and lines[-1].startswith("error: "):
            yield lines[-1] if "(log: " in lines[-1] else f"{lines[-1]} (log: {log})"
