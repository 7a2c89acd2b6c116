"""Fetch a data set with OpenML's client: its ARFF or, failing that, its Parquet."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from xml.parsers.expat import ExpatError

import pyarrow as pa
import pyarrow.parquet as pq
import requests

from sulearn.experiments.data.parquet_as_arff import write_arff
from sulearn.experiments.data.transfer import (
    BadAnswerError,
    Client,
    PermanentError,
    RefusedError,
    check_status,
)

logger = logging.getLogger(__name__)


def download_openml(data_id: int, client: Client, server: str, target: Path) -> dict[str, Any]:
    """Write the data to ``target`` as ARFF, and return its description's target and ids."""
    with _openml(server, client.timeout) as openml:

        def get(**parts: bool) -> Any:
            return client.retry(partial(_get_dataset, openml, data_id, **parts))

        dataset = get()
        ids = [*filter(None, [dataset.row_id_attribute]), *(dataset.ignore_attribute or [])]
        facts = {"target": dataset.default_target_attribute, "ignore": ids}
        try:
            shutil.copyfile(get(download_data=True).data_file, target)
        except (RefusedError, BadAnswerError) as error:
            # The client's own way to this file has no time-out to set, and hides its errors.
            if not (url := dataset._parquet_url):
                raise
            logger.warning("No ARFF file: %s. Using the Parquet file.", error)
            table = client.fetch(url, _read_parquet)
            checked = " and ".join(_keep_parquet(table, get, ids, target)) or "nothing"
            facts["note"] = f", as Parquet, which has no checksum ({checked} checked with OpenML)"
    return facts


@contextmanager
def _openml(server: str, timeout: float) -> Iterator[Any]:
    """Yield the client, with a cache of its own and with strict requests."""
    send, environment = requests.Session.send, dict(os.environ)

    def send_strictly(self: Any, request: Any, **options: Any) -> requests.Response:
        """The client sets no time-out, and mistakes an HTML error page for XML."""
        response = send(self, request, **{**options, "timeout": timeout})
        check_status(response)
        response.encoding = "utf-8"  # the client takes its checksum of the decoded text
        return response

    with TemporaryDirectory() as cache:
        # Left alone it would prefer the Parquet file, which no checksum covers.
        os.environ.update(OPENML_CACHE_DIR=cache, OPENML_SKIP_PARQUET="true")
        requests.Session.send = send_strictly  # type: ignore[method-assign]
        try:
            import openml

            logging.getLogger("openml").handlers.clear()  # its log file lies in the cache
            openml.config.server = server
            openml.config.apikey = ""  # the user's key is not for whichever server is configured
            openml.config.set_root_cache_directory(cache)
            openml.config.set_retry_policy("human", n_retries=1)
            yield openml
        finally:
            requests.Session.send = send  # type: ignore[method-assign]
            os.environ.clear()
            os.environ.update(environment)


def _get_dataset(openml: Any, data_id: int, **parts: bool) -> Any:
    try:
        # The client writes its cache in place and trusts it later, so each call starts afresh.
        return openml.datasets.get_dataset(data_id, force_refresh_cache=True, **parts)
    except (KeyError, ExpatError):
        raise BadAnswerError("what came is not an answer of OpenML's API") from None


def _read_parquet(body: IO[bytes]) -> pa.Table:
    content = pa.BufferReader(body.read())
    return pq.ParquetFile(content, page_checksum_verification=True).read()


def _keep_parquet(
    table: pa.Table, get: Callable[..., Any], ids: list[str], target: Path
) -> list[str]:
    """Write the table if it fits whatever OpenML says of it, and return what was compared."""
    checked, categories = [], {}
    with suppress(RefusedError):
        columns = get(download_features_meta_data=True).features.values()
        allowed = {*table.column_names, *ids, *map(str.strip, ",".join(ids).split(","))}
        if absent := [column.name for column in columns if column.name not in allowed]:
            raise PermanentError(f"its ARFF is not served, and its Parquet lacks {absent[0]!r}")
        categories = {c.name: c.nominal_values for c in columns if c.data_type == "nominal"}
        checked.append("columns")
    with suppress(RefusedError):
        n_rows = (get(download_qualities=True).qualities or {}).get("NumberOfInstances", 0)
        if n_rows > 0:
            if table.num_rows != n_rows:
                raise PermanentError(
                    f"its ARFF is not served, and its Parquet has {table.num_rows:,} rows, "
                    f"not {n_rows:,.0f}"
                )
            checked.append("row count")
    write_arff(table, categories, target)
    return checked
