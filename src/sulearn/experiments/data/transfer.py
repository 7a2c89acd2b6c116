"""HTTP requests with time-outs and retries, and the unpacking of what they return."""

import gzip
import io
import logging
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from tempfile import TemporaryFile
from typing import Any, TypeVar
from xml.etree import ElementTree
from zipfile import ZipFile

import requests

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

MAX_LAYERS = 4  # of gzip and zip around a file, beyond those that the response declares
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_OPENML_DATABASE_BUSY = "107"


class BadAnswerError(Exception):
    """The server is in trouble, or what it sent is damaged. Another attempt may do better."""


class PermanentError(Exception):
    """A failure that another attempt would only repeat."""


class RefusedError(PermanentError):
    """The server says that it will not give this file: it is missing, or forbidden."""


@dataclass(frozen=True)
class Client:
    """Fetches within ``attempts``, each of which ends after ``timeout`` seconds of silence."""

    attempts: int
    timeout: float

    def fetch(self, url: str, consume: Callable[[Any], Result]) -> Result:
        """Return ``consume`` of the unpacked body. If it finds that damaged, try again."""
        return self.retry(lambda: self._attempt(url, consume))

    def retry(self, action: Callable[[], Result]) -> Result:
        """Return the first success of ``action``, pausing longer after each passing failure."""
        for attempt in range(1, self.attempts):
            try:
                return action()
            except Exception as error:  # a damaged body shows itself under many types
                if is_permanent(error):
                    raise
                pause = 2 ** (attempt - 1)
                logger.warning("Attempt %d failed: %r. Retrying in %d s.", attempt, error, pause)
                time.sleep(pause)
        return action()

    def _attempt(self, url: str, consume: Callable[[Any], Result]) -> Result:
        with requests.get(url, stream=True, timeout=self.timeout) as response:
            check_status(response)
            response.raw.decode_content, response.raw.auto_close = True, False
            with _unpacked(io.BufferedReader(response.raw)) as body:
                return consume(body)


def is_permanent(error: BaseException) -> bool:
    """Whether the fault lies in the request or on this machine, so that waiting can't mend it."""
    if isinstance(error, requests.RequestException):
        # A malformed address is a ValueError too.
        return isinstance(error, ValueError | requests.exceptions.SSLError)
    return isinstance(error, PermanentError) or is_local(error)


def is_local(error: BaseException) -> bool:
    """Whether this machine failed, as with a full disk. The network's errors come wrapped."""
    return isinstance(error, OSError) and error.errno is not None


def check_status(response: requests.Response) -> None:
    """Raise an error that says whether the server's refusal may pass."""
    if response.ok:
        return
    answer = f"the server answered {response.status_code} {response.reason}"
    passing = response.status_code in _PASSING or response.status_code >= 500
    if response.status_code == HTTPStatus.PRECONDITION_FAILED:  # OpenML explains these in XML
        explanation = ElementTree.fromstring(response.content)
        answer = f"the server answered {explanation.findtext('{*}message')!r}"
        passing = explanation.findtext("{*}code") == _OPENML_DATABASE_BUSY
    raise BadAnswerError(answer) if passing else RefusedError(answer)


@contextmanager
def _unpacked(stream: Any) -> Iterator[Any]:
    """Yield the stream without its gzip and zip layers, which servers add and mislabel."""
    with ExitStack() as stack:
        for _ in range(MAX_LAYERS):
            start = stream.peek(4)
            if start.startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            elif start.startswith(b"PK\x03\x04"):
                # A zip's index is at its end, so all of it has to come first.
                copy = stack.enter_context(TemporaryFile())
                shutil.copyfileobj(stream, copy)
                archive = stack.enter_context(ZipFile(copy))
                largest = max(archive.infolist(), key=lambda member: member.file_size)
                stream = stack.enter_context(archive.open(largest))
        yield stream
