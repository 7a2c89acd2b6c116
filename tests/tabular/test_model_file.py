"""The files in version1/ to version3/ were fitted on synthetic data. They must load for good."""

import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.tabular.model_file import load_model, save_model

VERSION_1 = Path(__file__).parent / "version1"
VERSION_2 = Path(__file__).parent / "version2"
VERSION_3 = Path(__file__).parent / "version3"
ITEMS = VERSION_1 / "items.csv"
MODEL = VERSION_1 / "pair-likelihood.sulearn"

each_method = pytest.mark.parametrize("method", ["pair-likelihood", "su-squared"])


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archive_with(replacements, path=MODEL):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (members(path) | replacements).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@each_method
def test_version_1_still_predicts_the_same(method):
    expected = pd.read_csv(VERSION_1 / f"{method}.csv", dtype={"tag": str})
    predictions = load_model(VERSION_1 / f"{method}.sulearn").predict(ITEMS)
    pd.testing.assert_frame_equal(predictions, expected, rtol=1e-9)


def assert_predicts_as_stored(folder, name, items, copy):
    model, expected = load_model(folder / f"{name}.sulearn"), pd.read_csv(folder / f"{name}.csv")
    save_model(model, copy)
    for each in (model, load_model(copy)):
        found = each.predict(folder / items).drop(columns="unfamiliarity", errors="ignore")
        pd.testing.assert_frame_equal(found, expected, rtol=1e-5)


@pytest.mark.parametrize("name", ["pair-likelihood", "hashed-text"])
def test_version_2_still_predicts_the_same_even_once_saved_again(name, tmp_path):
    assert_predicts_as_stored(VERSION_2, name, "items.parquet", tmp_path / "copy")


@each_method
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_version_3_still_predicts_the_same_even_once_saved_again(method, tmp_path):
    assert_predicts_as_stored(VERSION_3, method, "items.csv", tmp_path / "copy")


def test_version_1_that_was_saved_again_as_version_3_predicts_the_same():
    predictions = load_model(VERSION_3 / "from-version-1.sulearn").predict(ITEMS)
    pd.testing.assert_frame_equal(predictions, load_model(MODEL).predict(ITEMS), rtol=1e-9)


def test_version_2_stops_at_durations_in_another_unit():
    items = pd.read_parquet(VERSION_2 / "items.parquet").head(2).astype({"bake": "timedelta64[s]"})
    with pytest.raises(ValueError, match=r"'bake' in another unit .* Fit it again"):
        load_model(VERSION_2 / "pair-likelihood.sulearn").predict(items)


@each_method
def test_the_documented_formula_gives_the_probabilities(method):
    file = np.load(VERSION_1 / f"{method}.sulearn", allow_pickle=False)
    description, items = json.loads(file["model.json"]), pd.read_csv(ITEMS)
    items["sown"] = (pd.to_datetime(items["sown"]) - pd.Timestamp("1899-12-30")).dt.days
    features = []
    for column in description["columns"]:
        cells = items[column["name"]]
        if column["kind"] == "category":
            features += [cells == category for category in column["categories"]]
        else:
            features += [cells.fillna(column["fill"])] + [cells.isna()] * column["marks_gaps"]
    x = np.column_stack(features).astype(float)
    z = file["gain"] * np.arcsinh((x - file["center"]) / file["width"]) - file["offset"]
    if method == "pair-likelihood":
        distances = ((z[:, None] - file["landmarks"]) ** 2).sum(axis=2)
        score = file["intercept"] + z @ file["coef"]
        for knot, weights in zip(file["knots"], file["bump_coef"], strict=True):
            score += np.exp(-((z - knot) ** 2) / 2) @ weights
        for gamma, weights in zip(file["gammas"], file["dual_coef"], strict=True):
            score += np.exp(-gamma * distances) @ weights
    else:
        score = z @ file["weights"][:-1] + file["weights"][-1]
    probability = 1 / (1 + np.exp(-description["sign"] * score - description["shift"]))
    expected = pd.read_csv(VERSION_1 / f"{method}.csv")["probability"]
    np.testing.assert_allclose(probability, expected, rtol=1e-7)


@each_method
def test_saving_changes_no_prediction(method, tmp_path):
    model = load_model(VERSION_1 / f"{method}.sulearn")
    save_model(model, tmp_path / "copy")
    assert load_model(tmp_path / "copy").predict(ITEMS).equals(model.predict(ITEMS))


def test_a_failed_save_keeps_the_earlier_model(write, monkeypatch):
    def full_disk(*_, **__):
        raise OSError("No space left on device")

    path = write(b"earlier", "model")
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(load_model(MODEL), path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"earlier"]


def test_truncated_files_are_refused(write):
    content = MODEL.read_bytes()
    for length in np.linspace(0, len(content) - 1, 30, dtype=int):
        with pytest.raises(ValueError, match="truncated"):
            load_model(write(content[:length]))


def test_a_changed_byte_is_refused_or_harmless(write):
    content, features = MODEL.read_bytes(), np.ones((1, len(np.load(MODEL)["center"])))
    expected = load_model(MODEL).probabilities(features)
    directory = range(len(content) - 700, len(content), 11)
    for position in [*range(0, len(content), len(content) // 60), *directory]:
        damaged = bytearray(content)
        damaged[position] ^= 0x55
        try:
            outcome = (load_model(write(bytes(damaged))).probabilities(features) == expected).all()
        except ValueError as error:
            outcome = "damaged" in str(error)
        assert outcome


def test_a_newer_format_is_refused(write):
    newer = json.dumps({"format": "sulearn-model", "version": 5})
    with pytest.raises(ValueError, match=r"format 5, newer .* Upgrade"):
        load_model(write(archive_with({"model.json": newer})))


@pytest.mark.parametrize(
    "replacement",
    [
        {"model.json": "[]"},
        {"center.npy": npy(np.zeros(2))},
        {"intercept.npy": npy(np.nan)},
        {"intercept.npy": npy(np.array(0.0, dtype=object))},  # stored as a pickle
    ],
)
def test_unsound_contents_are_refused(write, replacement):
    with pytest.raises(ValueError, match="not a sulearn model file"):
        load_model(write(archive_with(replacement)))


def edits(value):
    """Yield a description with each of its values removed, or replaced by a wrong one."""
    yield from (None, "x", -1, 1e999, [], {}, [[1]])
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {name: other for name, other in value.items() if name != key}
            yield from ({**value, key: edited} for edited in edits(inner))
    elif isinstance(value, list) and value:
        yield from (value[1:], value + value)
        yield from ([edited, *value[1:]] for edited in edits(value[0]))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("version", [1, 2])
def test_an_edited_file_gives_a_message_or_still_predicts(write, model_from, tmp_path, version):
    path, items = VERSION_1 / "su-squared.sulearn", pd.read_csv(ITEMS)
    if version == 2:
        path, items = tmp_path / "model", pd.DataFrame({"x": np.sqrt(np.arange(30))})
        save_model(model_from(items), path)
    refusals = []
    for edited in edits(json.loads(members(path)["model.json"])):
        try:
            model = load_model(write(archive_with({"model.json": json.dumps(edited)}, path)))
            assert model.predict(items)["probability"].between(0, 1).all()
        except ValueError as error:
            refusals.append(str(error))
    assert len(refusals) > 100
    assert all(re.search("fit (the model )?again|as it was then", text) for text in refusals)


def test_a_model_holds_no_extreme_of_its_rows(model_from, tmp_path):
    x = np.random.default_rng(0).lognormal(size=100).round(6)
    save_model(model_from(pd.DataFrame({"x": x})), tmp_path / "model")
    description = members(tmp_path / "model")["model.json"].decode()
    assert all(f"{value:.3f}" not in description for value in (x.min(), x.max()))


def test_version_1_reads_a_point_between_commas_unless_its_numbers_were_thousands(write):
    content = json.loads(members(MODEL)["model.json"]) | {"decimal": "comma"}
    doubtful = pd.read_csv(ITEMS).assign(height_cm=20.125, leaf_length_cm=5)
    items = write(doubtful.to_csv(index=False))
    model = load_model(write(archive_with({"model.json": json.dumps(content)}), "model"))
    pd.testing.assert_frame_equal(model.predict(items), load_model(MODEL).predict(items))
    next(column for column in content["columns"] if column["name"] == "height_cm")["fill"] = 19e3
    model = load_model(write(archive_with({"model.json": json.dumps(content)}), "model"))
    with pytest.raises(ValueError, match="--decimal comma"):
        model.predict(items)


@pytest.mark.parametrize("name", ["scaling", "centres", "directions", "reach"])
def test_what_tells_unfamiliar_items_is_checked(name, tmp_path):
    save_model(load_model(VERSION_3 / "pair-likelihood.sulearn"), path := tmp_path / "model")
    array = np.load(io.BytesIO(members(path)[f"familiar_{name}.npy"]))
    damaged = -array if name == "reach" else array[..., 1:]
    path.write_bytes(archive_with({f"familiar_{name}.npy": npy(damaged)}, path))
    with pytest.raises(ValueError, match=f"damaged .'familiar_{name}'"):
        load_model(path)
