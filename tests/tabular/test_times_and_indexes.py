"""Durations, times of day, periods and indexes, in each form that pandas saves them in."""

import datetime
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sulearn.features.encoder import FrameEncoder
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.options import ReadOptions

SECONDS = [1750, 59, 50_400, 86_399]
DURATIONS = pd.to_timedelta([*SECONDS, 100_000, None], unit="s")
TIMES = [datetime.time(s // 3600, s // 60 % 60, s % 60) for s in SECONDS]


def saved(frame, path, **settings):
    writers = {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}
    writers[path.suffix](path, **settings)
    return path


def features(frame):
    return FrameEncoder().fit_transform(frame[["x"]])[:, 0]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        *((DURATIONS.as_unit(unit), [*SECONDS, 100_000, 50_400]) for unit in ("s", "us", "ns")),
        (pd.to_timedelta([-90_000, 30_500], unit="ms"), [-90, 30.5]),
        (pd.to_timedelta([1, 2], unit="D"), [86_400, 172_800]),
        (TIMES, SECONDS),
        (["0 days", "2 days", "1 day"], [0, 172_800, 86_400]),
        (["12:05 AM", "2:30 pm", "09:15"], [300, 52_200, 33_300]),
        (pd.PeriodIndex(["2024-01", "2024-03"], freq="M"), [45_292, 45_352]),
        (pd.PeriodIndex(["2024Q1", "2024Q2"], freq="Q"), [45_292, 45_383]),
        (pd.PeriodIndex(["2024-01-03", "2024-01-10"], freq="W"), [45_292, 45_299]),
    ],
)
def test_a_file_and_a_frame_give_the_same_numbers(tmp_path, suffix, cells, expected):
    frame = pd.DataFrame({"x": cells}).rename_axis("id")
    items = read_items(saved(frame, tmp_path / f"items{suffix}"), "id", ReadOptions())
    np.testing.assert_array_equal(features(items.frame), expected)
    np.testing.assert_array_equal(features(frame), expected)


def test_a_workbooks_durations_and_times_are_numbers(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["id", "x", "at"])
    for n, (seconds, time) in enumerate(zip([*SECONDS[:3], 100_000], TIMES, strict=True)):
        book.active.append([n, datetime.timedelta(seconds=seconds), time])
    book.save(tmp_path / "items.xlsx")
    frame = read_items(tmp_path / "items.xlsx", "id", ReadOptions()).frame
    assert frame["x"].dt.total_seconds().tolist() == [*SECONDS[:3], 100_000]
    assert frame["at"].dt.total_seconds().tolist() == SECONDS


def test_a_model_takes_durations_in_any_unit_and_people_see_a_clock(tmp_path, model_from):
    frame = pd.DataFrame({"x": DURATIONS[:4]}).rename_axis("id")
    model, path = model_from(frame), tmp_path / "new.parquet"
    for unit in ("s", "ms", "ns"):
        saved(frame.astype(f"timedelta64[{unit}]"), path)
        assert model.predict(path).equals(model.predict(frame).reset_index(drop=True))
        assert model.predict(pl.read_parquet(path)).equals(model.predict(path).drop(columns="id"))
        assert read_items(path, "id", ReadOptions()).shown([0])["x"][0] == "0:29:10"


def test_what_only_resembles_a_time_is_not_guessed_at(items_from):
    with pytest.raises(ValueError, match="'59:10' is not a duration"):
        items_from("id,x\na,1:02:03\nb,59:10\nc,1:10:00\n")
    seasons = items_from("id,x\na,2010-11\nb,2011-12\nc,2012-13\n").frame["x"]
    assert seasons.tolist() == ["2010-11", "2011-12", "2012-13"]


@pytest.mark.parametrize("name", ["tag", None])
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(3),
        pd.RangeIndex(100, 130, 10),
        pd.Index([5, 3, 9]),
        pd.Index([0.5, 1.0, 9.25]),
        pd.CategoricalIndex(["c", "a", "b"]),
        pd.date_range("2024-01-01", periods=3),
        pd.date_range("2024-01-01", periods=3, freq="1500ms", tz="Europe/Paris"),
        pd.date_range("2024-01-01", periods=3, freq="12h", tz="UTC"),
        pd.period_range("2024-01", periods=3, freq="M"),
        pd.timedelta_range("0h", periods=3, freq="13h"),
        pd.interval_range(0, 3),
    ],
    ids=lambda index: f"{type(index).__name__}-{index.dtype}",
)
def test_ids_may_be_an_index_of_any_kind(tmp_path, small_blocks, index, suffix, name):
    frame = pd.DataFrame({"x": [1, 7, 2]}, index.rename(name))
    items = read_items(saved(frame, tmp_path / f"items{suffix}"), name or "index", ReadOptions())
    listed = pd.read_csv(saved(frame[::-1], tmp_path / "pairs.csv"), dtype=str).iloc[:, 0]
    assert items.index.find(listed).tolist() == [2, 1, 0]
    assert items.frame.columns.tolist() == ["x"]


def test_uuids_are_spelled_as_people_know_them(tmp_path):
    ids = [uuid.UUID(int=n) for n in range(3)]
    table = pa.table({"id": pa.array([each.bytes for each in ids], pa.uuid()), "x": [1, 7, 2]})
    pq.write_table(table, tmp_path / "items.parquet", store_schema=False)
    assert read_items(tmp_path / "items.parquet", "id", ReadOptions()).index.ids == list(
        map(str, ids)
    )
