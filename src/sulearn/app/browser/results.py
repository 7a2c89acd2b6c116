"""The labels, the model and the report of the very fit that the page shows."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sulearn.app.fit_page.page import write_fit_page
from sulearn.sorting.background import Background
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.verdict import HEADLINES, reasons
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.model_file import save_model
from sulearn.tabular.writing.output import write_table
from sulearn.tabular.writing.replacing import Kind, check_output

_FILES: dict[str, tuple[Kind, str]] = {
    "labels": ("labels", "labels.csv"),
    "model": ("model", "model.sulearn"),
    "report": ("page", "report.html"),
}


class Results:
    """Whatever is handed out has waited for a fit to all that the files hold."""

    def __init__(self, sorting: Sorting, background: Background, ask_command: str) -> None:
        self._sorting, self._background, self._ask_command = sorting, background, ask_command
        answers = sorting.answers.path
        self._paths = {k: answers.with_name(f"{answers.stem}-{_FILES[k][1]}") for k in _FILES}

    def describe(self) -> dict[str, Any]:
        """Return the last fit's verdict, if there is one."""
        if not (fit := self._background.fitted.fit):
            return {}
        return {
            "verdict": fit.verdict,
            "headline": HEADLINES[fit.verdict],
            "reasons": list(reasons(fit)),
            "files": {kind: path.name for kind, path in self._paths.items()},
        }

    def download(self, kind: str) -> tuple[str, io.BytesIO]:
        with TemporaryDirectory() as folder:
            self._write(self._fit(), kind, path := Path(folder, self._paths[kind].name))
            return path.name, io.BytesIO(path.read_bytes())

    def save(self) -> dict[str, Any]:
        """Write the files beside the answers, unless that would lose something of the user's."""
        fit = self._fit()
        for kind, path in self._paths.items():
            check_output(path, _FILES[kind][0])
        for kind, path in self._paths.items():
            self._write(fit, kind, path)
        return self.describe()

    def _fit(self) -> Fit:
        self._sorting.refresh()
        if not (fit := self._background.catch_up().fit):
            raise ValueError("There are no labels yet. Answer until there are two piles.")
        return fit

    def _write(self, fit: Fit, kind: str, path: Path) -> None:
        if kind == "labels":
            write_table(fit.labels, path)
        elif kind == "model":
            save_model(fit.model, path)
        else:
            write_fit_page(fit, fit.warnings, self._ask_command, path)
