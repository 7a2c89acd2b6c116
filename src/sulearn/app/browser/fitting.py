"""Run ``sulearn fit`` for the page: the very command that a person would type."""

import json
import re
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sulearn.sorting.fitting.verdict import HEADLINES

_OUTPUTS = {
    "labels": ("--output", "labels.csv"),
    "model": ("--model", "model.sulearn"),
    "report": ("--report", "report.html"),
}
_PROGRESS = re.compile(r"(.+): (\d+)% done")


class Fitting:
    """One fit at a time, whose files go beside the answers and are named after them."""

    def __init__(self, answers: Path, command: Callable[..., str]) -> None:
        self._command, self._lock = command, threading.Lock()
        self._paths = {
            kind: answers.with_name(f"{answers.stem}-{ending}")
            for kind, (_, ending) in _OUTPUTS.items()
        }
        self._process: subprocess.Popen[str] | None = None
        self._status: dict[str, Any] = {"stage": "idle"}

    def status(self) -> dict[str, Any]:
        """Return the ``stage``, which is idle, running, done or failed, and all that was said."""
        files = {kind: path.name for kind, path in self._paths.items()}
        return self._status | {"files": files, "command": self._spelled()}

    def result(self, kind: str) -> Path | None:
        """Return a file that the last fit wrote."""
        return self._paths.get(kind) if self._status["stage"] == "done" else None

    def start(self, version: str) -> None:
        """Fit, unless a fit is running. ``version`` is a mark of what the files hold now."""
        with self._lock:
            if self._status["stage"] == "running":
                return
            folder = TemporaryDirectory()
            words = shlex.split(self._spelled())
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-Xutf8", "-m", *words, f"--summary={folder.name}/fit.json"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            self._status = {"stage": "running", "version": version, "lines": [], "step": "Reading"}
            threading.Thread(target=self._follow, args=[process, folder], daemon=True).start()

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    def _spelled(self) -> str:
        return self._command(*(f"{_OUTPUTS[kind][0]}={p}" for kind, p in self._paths.items()))

    def _follow(self, process: subprocess.Popen[str], folder: TemporaryDirectory[str]) -> None:
        with process, folder:
            for line in map(str.rstrip, process.stdout or ()):
                if found := _PROGRESS.fullmatch(line):
                    self._status |= {"step": found[1], "share": int(found[2]) / 100}
                elif folder.name not in line:
                    self._status["lines"].append(line)
                    self._status |= {} if line else {"step": "Fitting", "share": None}
            if process.wait():
                said = [line for line in self._status["lines"] if "error" in line.lower()]
                error = (
                    said[-1].removeprefix("sulearn: error: ") if said else "The fit was stopped."
                )
                self._status |= {"stage": "failed", "error": error}
            else:
                summary = json.loads(Path(folder.name, "fit.json").read_bytes())
                headline = HEADLINES[summary["verdict"]]
                self._status |= {"stage": "done", "summary": summary, "headline": headline}
