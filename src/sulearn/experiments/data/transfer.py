"""HTTP requests with time-outs and retries, and the unpacking of what they return."""

import io
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

import requests

from sulearn.experiments.data.unpack import unpacked

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

# OpenML answers 412 when its database is busy.
_PASSING = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.PRECONDITION_FAILED,
    HTTPStatus.TOO_MANY_REQUESTS,
)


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
        """Return ``consume`` of the unpacked body. If it finds that damaged, pause and retry."""
        return self.retry(partial(self.fetch_once, url, consume))

    def retry(self, action: Callable[[], Result]) -> Result:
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

    def fetch_once(self, url: str, consume: Callable[[Any], Result]) -> Result:
        with requests.get(url, stream=True, timeout=self.timeout) as response:
            if not response.ok:
                may_pass = response.status_code in _PASSING or response.status_code >= 500
                answer = f"the server answered {response.status_code} {response.reason}"
                raise BadAnswerError(answer) if may_pass else RefusedError(answer)
            response.raw.decode_content, response.raw.auto_close = True, False
            with unpacked(io.BufferedReader(response.raw)) as body:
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
