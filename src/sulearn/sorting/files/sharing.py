"""Let several commands extend one answers file at once, each with questions of its own."""

import json
import os
import socket
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import NamedTuple

import psutil
from filelock import FileLock, Timeout

_PATIENCE = 30  # seconds to wait for another command's write
_CLAIM_LASTS = 180  # seconds, unless it is renewed; a hidden tab does so only once a minute


class _Claim(NamedTuple):
    item: int
    since: float
    host: str
    process: int

    @property
    def is_live(self) -> bool:
        was_killed = self.host == socket.gethostname() and not psutil.pid_exists(self.process)
        return time() - self.since < _CLAIM_LASTS and not was_killed


class Sharing:
    """A lock, and a note of the item that each person has on screen, in two hidden files.

    The note is only a courtesy: if it is lost, two people may get one question.
    """

    def __init__(self, answers: Path) -> None:
        self._answers = real = answers.resolve()
        self._claims = real.with_name(f".{real.name}.asking")
        self._lock = FileLock(real.with_name(f".{real.name}.lock"), _PATIENCE, mode=0o666)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except Timeout:
            raise ValueError(
                f"Another sulearn command has been writing to {self._answers} for {_PATIENCE} "
                "seconds. Let it finish or stop it, and try again."
            ) from None

    def claimed(self, but_by: str) -> set[int]:
        """Return the items that the others are being asked about."""
        return {claim.item for holder, claim in self._read().items() if holder != but_by}

    def claim(self, holder: str, item: int) -> None:
        own = (claims := self._read()).get(holder)
        if not own or own.item != item or time() - own.since > _CLAIM_LASTS / 4:
            self._write(claims | {holder: _Claim(item, time(), socket.gethostname(), os.getpid())})

    def release(self, holders: Collection[str]) -> None:
        self._write({key: claim for key, claim in self._read().items() if key not in holders})

    def _read(self) -> dict[str, _Claim]:
        try:
            claims = {key: _Claim(*c) for key, c in json.loads(self._claims.read_bytes()).items()}
        except (OSError, TypeError, ValueError):
            return {}
        return {key: claim for key, claim in claims.items() if claim.is_live}

    def _write(self, claims: dict[str, _Claim]) -> None:
        with suppress(OSError):
            self._claims.unlink(missing_ok=True)  # it may be another user's
            if claims:
                self._claims.write_text(json.dumps(claims))
