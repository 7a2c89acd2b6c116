"""Keep what was slow to compute on disk, under digests of what it was computed from."""

import hashlib
import os
import sqlite3
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from platformdirs import user_cache_path

MAX_ENTRIES = 1_000_000  # the oldest make way

_PATIENCE = 60  # seconds, for another process that is writing

# For each cache that can't be used, what stands in for it until the process ends.
_stand_ins: dict[Path, sqlite3.Connection] = {}


def key_of(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


def look_up(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """Return the entries that there are for these keys."""
    found: dict[bytes, bytes] = {}

    def read(cache: sqlite3.Connection) -> None:
        for key in keys:
            found.update(cache.execute("SELECT key, value FROM entries WHERE key = ?", [key]))

    _transact(read)
    return found


def store(entries: Mapping[bytes, bytes]) -> None:
    def write(cache: sqlite3.Connection) -> None:
        cache.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())
        oldest = "rowid <= (SELECT max(rowid) FROM entries) - ?"
        cache.execute(f"DELETE FROM entries WHERE {oldest}", [MAX_ENTRIES])

    if entries:
        _transact(write)


def _transact(work: Callable[[sqlite3.Connection], None]) -> None:
    """A read-only home, a full disk or a damaged cache costs time, but stops nothing."""

    def run(cache: sqlite3.Connection) -> None:
        cache.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB)")
        with cache:
            cache.execute("BEGIN")
            work(cache)

    path = Path(os.environ.get("SULEARN_CACHE") or user_cache_path("sulearn"), "vectors.sqlite")
    if path not in _stand_ins:
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)  # vectors tell of the texts and pictures
            with closing(sqlite3.connect(path, _PATIENCE)) as cache:
                return run(cache)
        except (OSError, sqlite3.Error) as error:
            warnings.warn(
                f"Can't keep vectors in {path} ({error}), so the next run will compute them again. "
                "Delete that file, or name another folder in SULEARN_CACHE.",
                stacklevel=2,
            )
            _stand_ins[path] = sqlite3.connect(":memory:", check_same_thread=False)
    return run(_stand_ins[path])
