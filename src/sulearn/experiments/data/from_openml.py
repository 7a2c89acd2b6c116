"""Fetch a data set that OpenML's client describes: its ARFF or, failing that, its Parquet.

The client does not fetch the files. It takes an ARFF's checksum after decoding it, which fails on
Latin-1, and it asks for Parquet over plain HTTP. Nor can a slow transfer be told from a dead one.
"""

import hashlib
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from sulearn.experiments.data.openml_entry import OpenMLEntry
from sulearn.experiments.data.parquet_as_arff import write_arff
from sulearn.experiments.data.transfer import BadAnswerError, Client, PermanentError, RefusedError

logger = logging.getLogger(__name__)


def download_openml(data_id: int, client: Client, server: str, target: Path) -> dict[str, Any]:
    """Write the data to ``target`` as ARFF, and return its description's target, ids and status."""
    entry = OpenMLEntry(data_id, client, server)
    dataset = entry.dataset()
    ids = [*filter(None, [dataset.row_id_attribute, *(dataset.ignore_attribute or [])])]
    facts: dict[str, Any] = {"target": dataset.default_target_attribute, "ignore": ids}
    if entry.status() == "deactivated":
        facts["warning"] = (
            f"OpenML has deactivated data set {data_id}, often a sign of a fault in it. "
            "Look there for an active version, and give its `openml_id`."
        )
    try:
        target.write_bytes(client.fetch(dataset.url, partial(_read_checked, dataset.md5_checksum)))
    except (RefusedError, BadAnswerError) as error:
        if not (url := entry.field("parquet_url")):
            raise
        logger.warning("No ARFF file: %s. Using the Parquet file.", error)
        checked = _keep_parquet(client.fetch(url, _read_parquet), entry, ids, target)
        facts["note"] = f", as Parquet, which has no checksum ({checked} checked with OpenML)"
    return facts


def _read_checked(md5: str | None, body: IO[bytes]) -> bytes:
    content = body.read()
    if md5 and hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.lower():
        raise BadAnswerError("the file's checksum is not the one that OpenML gives")
    return content


def _read_parquet(body: IO[bytes]) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(body.read()), page_checksum_verification=True).read()


def _keep_parquet(table: pa.Table, entry: OpenMLEntry, ids: list[str], target: Path) -> str:
    """Write the table if it fits whatever OpenML says of it, and return what was compared."""
    checked, categories, unfit = [], {}, "its ARFF is not served, and its Parquet"
    with suppress(RefusedError):
        columns = entry.columns()
        allowed = {*table.column_names, *ids, *map(str.strip, ",".join(ids).split(","))}
        if absent := [column.name for column in columns if column.name not in allowed]:
            raise PermanentError(f"{unfit} lacks {absent[0]!r}")
        categories = {c.name: c.nominal_values for c in columns if c.data_type == "nominal"}
        checked.append("columns")
    with suppress(RefusedError):
        if (n_rows := entry.n_rows()) > 0:
            if table.num_rows != n_rows:
                raise PermanentError(f"{unfit} has {table.num_rows:,} rows, not {n_rows:,.0f}")
            checked.append("row count")
    write_arff(table, categories, target)
    return " and ".join(checked) or "nothing"
