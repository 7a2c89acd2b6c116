"""What ``sulearn fit --summary`` writes for scripts. docs/command-line.md lists the keys."""

import json
from importlib.metadata import version
from pathlib import Path

from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.verdict import next_question, reasons
from sulearn.tabular.writing.output import open_output


def write_summary(fit: Fit, warnings: list[str], ask_command: str, path: Path) -> None:
    """Write the verdict that the terminal and the page give, and what it rests on."""
    found, accuracy = fit.diagnosis, fit.diagnosis.accuracy
    step, sizes = next_question(fit, ask_command), fit.sizes.tolist()
    content = {
        "written_by": f"sulearn {version('sulearn')}",
        "verdict": found.verdict,
        "accuracy": accuracy and [accuracy.low, accuracy.high],
        "n_checked": accuracy.n_checked if accuracy else 0,
        "reasons": list(reasons(fit)),
        "next_command": step and step.command,
        "n_items": sum(sizes),
        "n_classes": len(sizes),
        "classes": [
            {
                "label": name,
                "n_items": size,
                "share": size / sum(sizes),
                "precision": accuracy and accuracy.precision[name],
                "recall": accuracy and accuracy.recall[name],
            }
            for name, size in sorted(zip(fit.classes, sizes, strict=True), key=lambda c: -c[1])
        ],
        "changes": fit.changes,
        "error_rates": {person.name: person.error_rate for person in fit.people},
        "importances": found.importances,
        "warnings": warnings,
    }
    with open_output(path) as file:
        file.write(json.dumps(content, indent=2).encode() + b"\n")
