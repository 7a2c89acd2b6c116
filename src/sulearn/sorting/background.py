"""Plan the next questions and measure the accuracy while people read."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Self

from sulearn.errors import UnusableDataError
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.interview import Interview
from sulearn.sorting.layout import Fitted
from sulearn.sorting.progress import Measurement

_GLANCE = 1.0  # seconds between looks at the files, which others may extend
_REST = 4  # times as long as a measurement took, so that planning has the processor


class Background:
    """Two threads, for as long as a ``with`` block lasts. Either calls ``on_news`` when it has any.

    Attributes
    ----------
    measured : the latest measurement
    fitted : its fit, which is made from the start if the interview offers piles
    failure : what stopped the last plan or measurement, such as a file that was spoiled by hand
    """

    def __init__(self, interview: Interview, on_news: Callable[[], None] = lambda: None) -> None:
        self._interview, self._on_news = interview, on_news
        self.measured, self.fitted = Measurement(), Fitted(Evidence((), {}))
        self._failures: dict[str, Exception | None] = {}
        self._nudged, self._hurried, self._ended = (threading.Event() for _ in range(3))
        self._fitting = threading.Lock()
        self._threads = [
            threading.Thread(target=f, daemon=True) for f in (self._plan, self._measure)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for event in (self._ended, self._nudged, self._hurried):
            event.set()
        for thread in self._threads:
            thread.join()
        self._interview.close()

    @property
    def failure(self) -> Exception | None:
        return next(filter(None, list(self._failures.values())), None)

    def nudge(self) -> None:
        """Say that somebody has acted."""
        self._nudged.set()

    def hurry(self) -> None:
        """Say that somebody is waiting for the fit."""
        self._hurried.set()

    def catch_up(self) -> Fitted:
        """Fit and measure now, unless nothing has changed."""
        sorting = self._interview.sorting
        with self._fitting:
            if (evidence := sorting.evidence) != self.fitted.evidence:
                fitted = Fitted(evidence)
                with suppress(UnusableDataError):  # as when every answer so far was "same"
                    if self._interview.offers_piles:
                        fitted = Fitted.of(evidence, sorting.fit_to(evidence))
                self.measured, self.fitted = sorting.measure(evidence), fitted
            return self.fitted

    def _plan(self) -> None:
        while not self._ended.is_set():
            self._nudged.clear()
            self._attempt("plan", self._interview.replan)
            self._nudged.wait(_GLANCE)

    def _measure(self) -> None:
        seen = None
        while not self._ended.is_set():
            start, evidence = monotonic(), self._interview.sorting.evidence
            if evidence != seen:
                self._attempt("measure", self.catch_up)
            seen, pause = evidence, max(_GLANCE, _REST * (monotonic() - start))
            self._hurried.wait(pause)
            self._hurried.clear()

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        try:
            work()
            self._failures[name] = None
        except Exception as error:
            self._failures[name] = error
        if not self._ended.is_set():
            self._on_news()
