"""Ask OpenML's client about a data set, adding a time limit and errors that name their cause."""

import multiprocessing.pool
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import openml
from openml.exceptions import OpenMLPrivateDatasetError, OpenMLServerException

from sulearn.experiments.data.transfer import BadAnswerError, Client, RefusedError

_DATABASE_BUSY = 107


@dataclass(frozen=True)
class OpenMLEntry:
    """What the OpenML at ``server`` knows of a data set. A RefusedError means it won't say."""

    data_id: int
    client: Client
    server: str

    def dataset(self, route: str = "data", **parts: Any) -> Any:
        get = partial(openml.datasets.get_dataset, self.data_id, download_data=False, **parts)
        return self.client.retry(partial(self._ask, get, route))

    def columns(self) -> list[Any]:
        return [*self.dataset("data/features", download_features_meta_data=True).features.values()]

    def n_rows(self) -> float:
        qualities = self.dataset("data/qualities", download_qualities=True).qualities
        return qualities.get("NumberOfInstances", 0)

    def status(self) -> str | None:
        get = partial(
            openml.datasets.list_datasets, [self.data_id], status="all", output_format="dataframe"
        )
        try:
            return self._ask(get, "data/list/status/all/data_id")["status"][self.data_id]
        except (RefusedError, BadAnswerError, OSError, KeyError):  # no list should stop a download
            return self.field("status")

    def field(self, name: str) -> str | None:
        """Return a field of the description that the client reads but does not give out."""
        return self.client.fetch(
            self._url("data"), lambda body: ElementTree.parse(body).findtext(f"{{*}}{name}")
        )

    def _url(self, route: str) -> str:
        return f"{self.server.rstrip('/')}/{route}/{self.data_id}"

    def _ask(self, question: Callable[[], Any], route: str) -> Any:
        openml.config.server = self.server
        openml.config.apikey = ""  # the user's key is not for whichever server is configured
        openml.config.set_retry_policy("human", n_retries=1)
        # The client writes its cache in place and trusts it later, so each call has its own. It
        # has no time-out, so it runs in a daemon thread, which can be left to end with the job.
        cache = TemporaryDirectory(ignore_cleanup_errors=True)
        with cache, multiprocessing.pool.ThreadPool(1) as pool:
            openml.config.set_root_cache_directory(cache.name)
            try:
                return pool.apply_async(question).get(self.client.timeout)
            except multiprocessing.TimeoutError:
                raise TimeoutError from None
            except (OpenMLServerException, OpenMLPrivateDatasetError) as error:
                is_busy = getattr(error, "code", None) == _DATABASE_BUSY
                answer = f"the server answered {error.message.removesuffix(' - None')!r}"
                raise (BadAnswerError if is_busy else RefusedError)(answer) from None
            except OSError:
                raise
            except Exception as error:
                # The client trips over an error page and loses its HTTP status, so ask for that.
                self.client.fetch_once(self._url(route), lambda body: None)
                answer = f"what came is not an answer of OpenML's API ({error!r})"
                raise BadAnswerError(answer) from None
