"""Fetch a data set from OpenML's XML API: its ARFF or, failing that, its Parquet."""

import hashlib
import logging
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pyarrow as pa
import pyarrow.parquet as pq

from sulearn.experiments.data.parquet_as_arff import write_arff
from sulearn.experiments.data.transfer import BadAnswerError, Client, PermanentError, RefusedError

logger = logging.getLogger(__name__)


def download_openml(data_id: int, client: Client, server: str, target: Path) -> dict[str, Any]:
    """Write the data to ``target`` as ARFF, and return its description's target and ids."""
    api = f"{server.rstrip('/')}/data"
    description = client.fetch(f"{api}/{data_id}", _parse)
    facts = {
        "target": description.findtext("{*}default_target_attribute"),
        "ignore": [
            *_texts(description, "row_id_attribute"),
            *_texts(description, "ignore_attribute"),
        ],
    }

    def keep_arff(body: IO[bytes]) -> None:
        content = body.read()
        checksum = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if checksum != description.findtext("{*}md5_checksum"):
            raise ValueError("Checksum of the ARFF file differs from that in its description")
        target.write_bytes(content)

    try:
        client.fetch(description.findtext("{*}url", ""), keep_arff)
    except (RefusedError, BadAnswerError) as error:
        if not (url := description.findtext("{*}parquet_url")):
            raise
        logger.warning("No ARFF file: %s. Using the Parquet file.", error)
        table = client.fetch(url, _read_parquet)
        columns = _optional(client, f"{api}/features/{data_id}").findall("{*}feature")
        qualities = _optional(client, f"{api}/qualities/{data_id}").findall("{*}quality")
        checked = " and ".join(_check(table, columns, qualities)) or "nothing"
        categories = {
            column.findtext("{*}name", ""): _texts(column, "nominal_value")
            for column in columns
            if column.findtext("{*}data_type") == "nominal"
        }
        write_arff(table, categories, target)
        facts["note"] = f", as Parquet, which has no checksum ({checked} checked against OpenML's)"
    return facts


def _parse(body: IO[bytes]) -> Element:
    root = ElementTree.parse(body).getroot()
    if not root.tag.startswith("{http://openml.org/openml}"):
        raise BadAnswerError("what came is not an answer of OpenML's API")
    return root


def _optional(client: Client, url: str) -> Element:
    try:
        return client.fetch(url, _parse)
    except RefusedError:
        return Element("absent")


def _texts(element: Element, tag: str) -> list[str]:
    return [child.text for child in element.findall(f"{{*}}{tag}") if child.text]


def _read_parquet(body: IO[bytes]) -> pa.Table:
    content = pa.BufferReader(body.read())
    return pq.ParquetFile(content, page_checksum_verification=True).read()


def _check(table: pa.Table, columns: list[Element], qualities: list[Element]) -> list[str]:
    """Compare the table with whatever OpenML says of it, and return what could be compared."""
    checked = []
    for column in columns:
        name = column.findtext("{*}name")
        is_spare = "true" in _texts(column, "is_ignore") + _texts(column, "is_row_identifier")
        if name not in table.column_names and not is_spare:
            raise PermanentError(f"its ARFF file is not served, and its Parquet lacks {name!r}")
    if columns:
        checked.append("columns")
    values = {quality.findtext("{*}name"): quality.findtext("{*}value") for quality in qualities}
    if n_rows := values.get("NumberOfInstances"):
        if table.num_rows != float(n_rows):
            raise PermanentError(
                f"its ARFF file is not served, and its Parquet has {table.num_rows:,} rows, "
                f"not {float(n_rows):,.0f}"
            )
        checked.append("row count")
    return checked
