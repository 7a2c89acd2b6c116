"""The entry point: run one command, and turn any mistake into one line."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any

from sulearn.app.commands.arguments import parse_arguments
from sulearn.errors import FitError
from sulearn.features.progress import erase_progress, showing_progress

_SIGNALLED = 128  # a shell adds the signal's number to this
_OBJECTS_A_COLLECTION = 20_000


class _Stopped(BaseException):
    """A signal asked the process to end. Unwinding removes any file that is half written."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run ``sulearn`` with ``argv``, by default the process's arguments; return its exit status."""
    if argv is None:  # the process is ours
        # Seeking garbage among the libraries' objects, as they load and again at the end, would
        # take a third of a short command.
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A column's name may be in any script; and a line that can't be written must fail at once.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        _say("error", "Interrupted.")
        return _SIGNALLED + signal.SIGINT
    except _Stopped as stop:
        _say("error", f"Stopped by {signal.Signals(stop.args[0]).name}.")
        return _SIGNALLED + stop.args[0]
    except MemoryError:
        _say("error", "Out of memory. Use fewer rows or columns.")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _say("error", f"{where}{error.strerror}." if error.strerror else error)
        _drop_unwritable_output()
    except (ValueError, FitError) as error:
        _say("error", error)
    return 1


def _run(arguments: list[str]) -> int:
    # Commands are imported on demand, so that --help and usage errors are instant.
    if arguments[:1] == ["reproduce"]:
        return import_module("sulearn.app.commands.reproduce").reproduce(arguments[1:])
    try:
        parsed = parse_arguments(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    progress = nullcontext() if getattr(parsed, "quiet", True) else showing_progress()
    with _stopping_cleanly(), warnings.catch_warnings(), progress:
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: _say("warning", message)
        import_module(f"sulearn.app.commands.{parsed.command}").run(parsed)
    return 0


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    put_off: list[Any] = []

    def stop(number: int, frame: Any) -> None:
        if not any(each.f_code.co_name == "__del__" for each, _ in traceback.walk_stack(frame)):
            raise _Stopped(number)
        # Python ignores an exception in a destructor, so the signal must come again.
        put_off.append(threading.Timer(0.01, os.kill, (os.getpid(), number)))
        put_off[-1].start()

    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    caught = [n for n in numbers if signal.getsignal(n) is signal.SIG_DFL]  # nohup ignores one
    for number in caught:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for timer in put_off:
            timer.cancel()
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        if put_off:
            raise _Stopped(put_off[0].args[1])


def _drop_unwritable_output() -> None:
    """Keep Python from complaining, as it exits, of output that a full disk or pipe refused."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(level: str, message: object) -> None:
    erase_progress()
    print(f"sulearn: {level}: {' '.join(str(message).splitlines())}", file=sys.stderr)
