"""Plan the next questions and measure the accuracy while people read."""

import threading
from collections.abc import Callable
from time import monotonic
from typing import Self

from sulearn.sorting.interview import Interview
from sulearn.sorting.progress import Measurement

_GLANCE = 1.0  # seconds between looks at the files, which others may extend
_REST = 4  # times as long as a measurement took, so that planning has the processor


class Background:
    """Two threads, for as long as a ``with`` block lasts. Either calls ``on_news`` when it has any.

    Attributes
    ----------
    measured : the latest measurement
    failure : what stopped the last plan or measurement, such as a file that was spoiled by hand
    """

    def __init__(self, interview: Interview, on_news: Callable[[], None] = lambda: None) -> None:
        self._interview, self._on_news = interview, on_news
        self.measured = Measurement()
        self._failures: dict[str, Exception | None] = {}
        self._nudged, self._ended = threading.Event(), threading.Event()
        self._threads = [
            threading.Thread(target=f, daemon=True) for f in (self._plan, self._measure)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._nudged.set()
        for thread in self._threads:
            thread.join()
        self._interview.close()

    @property
    def failure(self) -> Exception | None:
        return next(filter(None, list(self._failures.values())), None)

    def nudge(self) -> None:
        """Say that somebody has acted."""
        self._nudged.set()

    def _plan(self) -> None:
        while not self._ended.is_set():
            self._nudged.clear()
            self._attempt("plan", self._interview.replan)
            self._nudged.wait(_GLANCE)

    def _measure(self) -> None:
        sorting, seen, pause = self._interview.sorting, None, 0.0

        def update() -> None:
            self.measured = sorting.measure(evidence)

        while not self._ended.wait(pause):
            start, evidence = monotonic(), sorting.evidence
            if evidence != seen:
                self._attempt("measure", update)
            seen, pause = evidence, max(_GLANCE, _REST * (monotonic() - start))

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        try:
            work()
            self._failures[name] = None
        except Exception as error:
            self._failures[name] = error
        if not self._ended.is_set():
            self._on_news()
