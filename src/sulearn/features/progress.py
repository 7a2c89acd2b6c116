"""Tell how much of a long step is done: to the ``sulearn`` logger, and from there to a person."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

_DELAY = 2.0  # seconds; quicker work shows nothing
_LOG_INTERVAL = 5.0
_BAR = "{desc} {bar:40} {percentage:3.0f}% {remaining} left"

_logger = logging.getLogger("sulearn")


def log_share(step: str, share_done: float, level: int = logging.INFO) -> None:
    """Log a line whose record also has the share, from 0 to 1, as ``share_done``."""
    extra = {"share_done": float(share_done), "step": step}
    _logger.log(level, "%s: %d%% done", step, 100 * share_done, extra=extra)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show a bar with the time left on standard error, for any long step within the block.

    Where that is neither a terminal nor a notebook, a line is added now and then.
    """
    display, level = _Display(), _logger.level
    _logger.addHandler(display)
    _logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        _logger.setLevel(level)
        _logger.removeHandler(display)
        display.erase()


def erase_progress() -> None:
    """Take down the bar, for something else to be printed in its place."""
    for handler in _logger.handlers:
        if isinstance(handler, _Display):
            handler.erase()


class _Display(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._due = monotonic() + _DELAY
        self._bar: tqdm | None = None

    def emit(self, record: logging.LogRecord) -> None:
        step, share = getattr(record, "step", None), getattr(record, "share_done", 1)
        if step is None or monotonic() < self._due:
            return
        if share >= 1:
            self.erase()
        elif sys.stderr.isatty() or "ipykernel" in sys.modules:
            self._draw(step, share)
        else:
            print(record.getMessage(), file=sys.stderr, flush=True)
            self._due = monotonic() + _LOG_INTERVAL

    def erase(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _draw(self, step: str, share: float) -> None:
        from tqdm import tqdm

        if self._bar is None or self._bar.desc != step or share < self._bar.n:
            self.erase()  # its speed is no guide any more
            self._bar = tqdm(desc=step, total=1, initial=share, leave=False, bar_format=_BAR)
        self._bar.update(share - self._bar.n)
