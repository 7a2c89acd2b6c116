"""Let several commands extend one answers file at once, each with questions of its own."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time

from filelock import FileLock, Timeout

_PATIENCE = 30  # seconds to wait for another command's write
_CLAIM_LASTS = 600  # seconds; by then its holder has walked away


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
        return {item for holder, (item, _) in self._read().items() if holder != but_by}

    def claim(self, holder: str, item: int) -> None:
        self._write(self._read() | {holder: (item, time())})

    def release(self, holders: Collection[str]) -> None:
        self._write({key: claim for key, claim in self._read().items() if key not in holders})

    def _read(self) -> dict[str, tuple[int, float]]:
        try:
            claims = json.loads(self._claims.read_bytes())
        except (OSError, ValueError):
            return {}
        return {key: claim for key, claim in claims.items() if time() - claim[1] < _CLAIM_LASTS}

    def _write(self, claims: dict[str, tuple[int, float]]) -> None:
        with suppress(OSError):
            self._claims.unlink(missing_ok=True)  # it may be another user's
            if claims:
                self._claims.write_text(json.dumps(claims))
