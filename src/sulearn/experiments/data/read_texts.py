"""Read texts and their classes, and embed the texts with a pretrained model."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sulearn.experiments.data.raw import RawData
from sulearn.experiments.data.read_table import read_options
from sulearn.features.embedded import EmbeddedText
from sulearn.features.pretrained import Pretrained
from sulearn.tabular.reading.files import read_table


def read(path: Path, source: dict[str, Any]) -> RawData:
    """The rows are sorted, so that every copy of a set gives the same draws."""
    rows = _from_json(path, source) if path.suffix.lower() == ".json" else _from_table(path, source)
    texts, classes = zip(*sorted((text.strip(), name) for text, name in rows), strict=True)
    vectors = EmbeddedText.embed(Pretrained.find("text", source["text_model"]), texts)
    return RawData(vectors.astype(np.float64), np.array(classes, dtype=str), n_columns=1)


def _from_table(path: Path, source: dict[str, Any]) -> list[tuple[str, str]]:
    """The class is the column with fewer distinct values, since it is what repeats."""
    table = read_table(path, [], read_options(source)).require_rows()
    cells = (table.text(position).tolist() for position in range(len(table.names)))
    columns = sorted(filter(any, cells), key=lambda column: -len(set(column)))
    if len(columns) != 2:
        raise ValueError(
            f"{path.name} must have two columns, a text and its class, but has {len(columns)}."
        )
    return list(zip(*columns, strict=True))


def _from_json(path: Path, source: dict[str, Any]) -> list[tuple[str, str]]:
    content = json.loads(path.read_bytes())
    rows = content.get(source.get("part")) if isinstance(content, dict) else content
    if not rows or not all(isinstance(row, list) and len(row) == 2 for row in rows):
        raise ValueError(f"{path.name} must hold a list of [text, class], or name one in `part`.")
    return [(str(text), str(name)) for text, name in rows]
