"""Fetch a data set through OpenML's API: its ARFF or, failing that, its Parquet.

OpenML's own client is not used: it has no time-out, and its checksum fails on a Latin-1 file.
"""

import hashlib
import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, fromstring

import pyarrow as pa
import pyarrow.parquet as pq

from sulearn.experiments.data.parquet_as_arff import write_arff
from sulearn.experiments.data.transfer import BadAnswerError, Client, PermanentError, RefusedError

logger = logging.getLogger(__name__)


def download_openml(data_id: int, client: Client, server: str, target: Path) -> dict[str, Any]:
    """Write the data to ``target`` as ARFF, and return its description's target, ids and status."""

    def ask(path: str, root: str) -> Element:
        return client.fetch(f"{server.rstrip('/')}/{path}/{data_id}", partial(_read_xml, root))

    described = ask("data", "data_set_description")
    ids = [*_texts(described, "row_id_attribute"), *_texts(described, "ignore_attribute")]
    facts: dict[str, Any] = {"target": _text(described, "default_target_attribute"), "ignore": ids}
    if _text(described, "status") == "deactivated":
        facts["warning"] = (
            f"OpenML has deactivated data set {data_id}, often a sign of a fault in it. "
            "Look there for an active version, and give its `openml_id`."
        )
    try:
        read = partial(_read_checked, _text(described, "md5_checksum"))
        target.write_bytes(client.fetch(_text(described, "url") or "", read))
    except (RefusedError, BadAnswerError) as error:
        if not (url := _text(described, "parquet_url")):
            raise
        logger.warning("No ARFF file: %s. Using the Parquet file.", error)
        table, checked, categories = client.fetch(url, _read_parquet), [], {}
        with suppress(RefusedError):
            categories = _check_columns(table, ask("data/features", "data_features"), ids)
            checked.append("columns")
        with suppress(RefusedError):
            if _check_rows(table, ask("data/qualities", "data_qualities")):
                checked.append("row count")
        write_arff(table, categories, target)
        compared = " and ".join(checked) or "nothing"
        facts["note"] = f", as Parquet, which has no checksum ({compared} checked with OpenML)"
    return facts


def _texts(element: Element, tag: str) -> list[str]:
    return [child.text.strip() for child in element.iterfind(f"{{*}}{tag}") if child.text]


def _text(element: Element, tag: str) -> str | None:
    return next(iter(_texts(element, tag)), None)


def _read_xml(root: str, body: IO[bytes]) -> Element:
    with suppress(ParseError):
        if (element := fromstring(body.read())).tag.endswith(root):
            return element
    raise BadAnswerError("what came is not an answer of OpenML's API")


def _read_checked(md5: str | None, body: IO[bytes]) -> bytes:
    content = body.read()
    if md5 and hashlib.md5(content, usedforsecurity=False).hexdigest() != md5.lower():
        raise BadAnswerError("the file's checksum is not the one that OpenML gives")
    return content


def _read_parquet(body: IO[bytes]) -> pa.Table:
    content = pa.BufferReader(body.read())
    return pq.ParquetFile(content, page_checksum_verification=True).read()


def _check_columns(table: pa.Table, features: Element, ids: list[str]) -> dict[str, list[str]]:
    """Return the categories of each column that OpenML calls nominal."""
    columns = {_text(column, "name") or "": column for column in features.iterfind("{*}feature")}
    allowed = {*table.column_names, *ids, *map(str.strip, ",".join(ids).split(","))}
    if absent := [name for name in columns if name not in allowed]:
        raise PermanentError(f"its ARFF is not served, and its Parquet lacks {absent[0]!r}")
    nominal = (name for name, column in columns.items() if _text(column, "data_type") == "nominal")
    return {name: _texts(columns[name], "nominal_value") for name in nominal}


def _check_rows(table: pa.Table, qualities: Element) -> bool:
    """Return whether OpenML gives a number of rows."""
    values = {_text(quality, "name"): _text(quality, "value") for quality in qualities}
    n_rows = float(values.get("NumberOfInstances") or 0)
    if n_rows > 0 and table.num_rows != n_rows:
        raise PermanentError(
            f"its ARFF is not served, and its Parquet has {table.num_rows:,} rows, "
            f"not {n_rows:,.0f}"
        )
    return n_rows > 0
