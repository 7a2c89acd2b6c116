"""Show how much of a long step is done, on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_DELAY = 2.0  # seconds; a quicker command shows nothing
_TERMINAL_INTERVAL, _LOG_INTERVAL = 0.1, 5.0


class _ProgressLine(logging.Handler):
    """Rewrites one line on a terminal; in a log, adds a line now and then."""

    def __init__(self) -> None:
        super().__init__()
        self._due = monotonic() + _DELAY

    def emit(self, record: logging.LogRecord) -> None:
        share = getattr(record, "share_done", None)
        if share is None:
            return
        if share >= 1:
            erase_progress()
        elif monotonic() >= self._due:
            line, on_terminal = record.getMessage(), sys.stderr.isatty()
            erase_progress()
            print(line, end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)
            self._due = monotonic() + (_TERMINAL_INTERVAL if on_terminal else _LOG_INTERVAL)


def erase_progress() -> None:
    """Clear the terminal's current line, for something else to be printed there."""
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the ``share_done`` of what is logged to the ``sulearn`` logger."""
    logger, handler = logging.getLogger("sulearn"), _ProgressLine()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)
        erase_progress()
