"""Take the gzip and zip layers off a stream, whatever its name or its server claims."""

import gzip
import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

MAX_LAYERS = 4


@contextmanager
def unpacked(stream: Any) -> Iterator[Any]:
    """Yield the innermost content of a buffered binary stream; of a zip, its largest file."""
    with ExitStack() as stack:
        for _ in range(MAX_LAYERS):
            start = stream.peek(4)
            if start.startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            elif start.startswith(b"PK\x03\x04"):
                if not (isinstance(stream, io.BufferedReader) and stream.seekable()):
                    # A zip's index is at its end, so all of it has to come first.
                    source, stream = stream, stack.enter_context(TemporaryFile())
                    shutil.copyfileobj(source, stream)
                archive = stack.enter_context(ZipFile(stream))
                largest = max(archive.infolist(), key=lambda member: member.file_size)
                stream = stack.enter_context(archive.open(largest))
        yield stream
