import numpy as np
import pandas as pd
import pytest

from sulearn.features.encoder import FrameEncoder
from sulearn.features.scaling import FeatureScaling
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.model import TableModel
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading import delimited, files
from sulearn.tabular.scorers import linear_model


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, with no change to its line ends, and return the path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def items_from(write):
    """Read an items table whose id column is `id`."""

    def items_from(content, name="table.csv", ignore=(), categorical=(), match_case=(), **options):
        path, options = write(content, name), ReadOptions(**options)
        return read_items(path, "id", options, ignore, categorical, match_case=match_case)

    return items_from


@pytest.fixture
def small_blocks(monkeypatch):
    """Make files of a few rows arrive in several blocks."""
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 200)
    monkeypatch.setattr(files, "_PARQUET_BLOCK_ROWS", 7)


@pytest.fixture
def model_from(items_from):
    """Make a model of a table, without learning: its score is the scaled column `x`."""

    def model_from(content, name="train.csv", classes=(-1, 1), **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index_label="id")
        items = items_from(content, name, **options)
        encoder = FrameEncoder().fit(items.frame)
        weights = np.zeros(encoder.n_features_ + 1)
        weights[encoder.slices_["x"].start] = 2
        scorer = linear_model(FeatureScaling.fit(encoder.transform(items.frame)), weights)
        return TableModel.of(
            items,
            method="su-squared",
            encoder=encoder,
            scorer=scorer,
            classes=list(classes),
            offsets=[0.0, 0.0],
            shares=[0.5, 0.5],
            importances={"x": 0.3},
        )

    return model_from
