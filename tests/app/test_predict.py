import json
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from scipy.special import softmax

from sulearn.pair_likelihood.learners import Learners
from sulearn.pair_likelihood.task import Items
from sulearn.tabular.model_file import load_model, save_model

PREDICT = "predict model other.csv --output out.csv"
AWKWARD_IDS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "-5", "007", "NA", "a;=1", "http://a.invalid"]

pytestmark = pytest.mark.usefixtures("example")


def read_text(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def read_labels(name):
    return pd.read_csv(name, dtype={"tag": str}, converters={"probability": float})


def test_columns_are_matched_by_name_and_rows_keep_their_order(sulearn):
    other = read_text("items.csv").iloc[::-1, ::-1].drop(columns="place").assign(extra="x")
    other.rename(columns=str.upper).to_csv("other.csv", index=False)
    assert sulearn(PREDICT).status == 0
    expected = read_labels("labels.csv")[::-1].reset_index(drop=True)
    assert list(expected) == ["tag", "label", "probability", "unfamiliarity", "unfamiliar"]
    pd.testing.assert_frame_equal(read_labels("out.csv"), expected, rtol=1e-12)


def test_python_predicts_exactly_the_same():
    model, expected = load_model("model"), read_labels("labels.csv")
    frame = pd.read_csv("items.csv", dtype={"tag": str}, parse_dates=["sown"])
    for items in ("items.csv", frame, frame.astype({"soil": "category", "height_cm": object})):
        pd.testing.assert_frame_equal(
            model.predict(items), expected, check_exact=True, check_dtype=False
        )


def add_experts():
    """Give the model both further sets of arrays, which a fit keeps only if they help."""
    model, rng = load_model("model"), np.random.default_rng(0)
    rows = rng.normal(size=(300, len(model.scorer.coef)))
    items = Items(rows.__getitem__, 300, None, 0)
    learners = Learners(items, np.arange(300), softmax(3 * rows[:, :2], axis=1).astype("f4"))
    parts = learners.class_kernel(), learners.relevant_kernel(), learners.trees()
    experts = tuple(replace(fit.part(), weight=0.3 + k / 5) for k, fit in enumerate(parts))
    save_model(replace(model, scorer=replace(model.scorer, experts=experts)), Path("model"))


def documented_estimates(file, z):
    for near in (name.removesuffix("weight") for name in file if re.match(r"near\d*_weight", name)):
        v = z @ file[near + "axes"] - file[near + "origin"]
        w = v / np.sqrt((v**2).sum(axis=1, keepdims=True) + file[near + "flat"])
        distances = file[near + "gamma"] * ((w[:, None] - file[near + "centres"]) ** 2).sum(axis=2)
        yield (
            file[near + "weight"],
            file[near + "shares"] + np.exp(-distances) @ file[near + "coef"],
        )
    if "tree_weight" in file:
        nodes = np.tile(file["tree_roots"], (len(z), 1))
        while not (file["tree_children"][nodes, 0] == nodes).all():
            values = np.take_along_axis(z.astype(np.float32), file["tree_columns"][nodes], axis=1)
            nodes = file["tree_children"][nodes, 1 * (values > file["tree_thresholds"][nodes])]
        yield file["tree_weight"], np.eye(2)[file["tree_classes"][nodes]].mean(axis=1)


@pytest.mark.parametrize("has_experts", [False, True])
def test_the_documented_formula_gives_the_probabilities(has_experts):
    if has_experts:
        add_experts()
    file, items = np.load("model"), pd.read_csv("items.csv")
    description = json.loads(file["model.json"])
    items["sown"] = (pd.to_datetime(items["sown"]) - pd.Timestamp("1899-12-30")).dt.days
    features = []
    for column in description["encoder"]["columns"]:
        cells = items[column["name"]]
        if column["form"] == "category":
            features += [cells.fillna("") == category for category in column["categories"]]
        else:
            features += [cells.fillna(column["fill"])] + [cells.isna()] * column["marks_gaps"]
    x = np.column_stack(features).astype(float)
    z = file["gain"] * np.arcsinh((x - file["center"]) / file["width"]) - file["offset"]
    bumps = np.exp(-((z[:, None] - file["knots"][:, None]) ** 2) / 2)
    scores = file["intercept"] + z @ file["coef"] + np.tensordot(bumps, file["bump_coef"])
    scores = np.pad(scores, ((0, 0), (1, 0)))
    for weight, p in documented_estimates(file, z):
        scores += weight * np.log((p + np.sqrt(p**2 + 0.06**2)) / 2)
    scores = scores[:, file["order"]] + description["offsets"]
    probabilities = softmax(scores, axis=1)
    positive = probabilities[:, description["classes"].index(1)]
    predicted = load_model("model").predict("items.csv")["probability"]
    # The centres of `near` are in single precision.
    np.testing.assert_allclose(positive, predicted, rtol=1e-5 if has_experts else 1e-7)
    assert np.allclose(positive, read_labels("labels.csv")["probability"]) != has_experts


def test_a_data_frame_keeps_its_index_and_its_empty_rows():
    frame = pd.read_csv("items.csv").drop(columns="tag").iloc[[5, 2]].reindex([5, 999, 2])
    with pytest.warns(UserWarning, match="gaps where there were none"):
        predictions = load_model("model").predict(frame)
    assert predictions.index.tolist() == [5, 999, 2]
    expected = read_labels("labels.csv")["probability"][[5, 2]]
    np.testing.assert_allclose(predictions["probability"][[5, 2]], expected)
    assert load_model("model").predict(frame[:0]).shape == (0, 4)


def test_one_row_with_gaps_and_an_unseen_category(sulearn):
    Path("other.csv").write_text("tag,height_cm,leaf_length_cm,leaf_colour,soil,sown\na,35,,,peat,")
    outcome = sulearn(PREDICT)
    assert "1 cell of 'soil'" in outcome.err
    assert read_labels("out.csv")["label"].tolist() == [1]


def test_repeated_ids_are_labelled_and_reported(sulearn):
    read_text("items.csv").iloc[[0, 1, 0]].to_csv("other.csv", index=False)
    assert "'001' (rows 2, 4)" in sulearn(PREDICT).err
    assert read_labels("out.csv")["tag"].tolist() == ["001", "002", "001"]


def test_dates_that_a_spreadsheet_left_as_serial_numbers():
    items = pd.read_csv("items.csv", parse_dates=["sown"])
    serial = items.assign(sown=(items["sown"] - pd.Timestamp("1899-12-30")).dt.days)
    model = load_model("model")
    pd.testing.assert_frame_equal(model.predict(serial), model.predict(items))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda items: items.drop(columns=["soil", "sown"]), "needs: 'soil', 'sown'"),
        (lambda items: items.drop(columns="tag"), "column 'tag'"),
        (lambda items: items.assign(height_cm="tall"), "row 2, column 'height_cm': 'tall'"),
        (lambda items: items.assign(height_cm="9 in"), "is in 'in'"),
        (lambda items: items.assign(sown="2024"), "'2024' is not a date"),
    ],
)
def test_mistakes_leave_an_earlier_output_alone(refusal, change, message):
    change(read_text("items.csv")).to_csv("other.csv", index=False)
    shutil.copy("labels.csv", "out.csv")
    assert message in refusal(PREDICT)
    assert Path("out.csv").read_text() == Path("labels.csv").read_text()


def test_a_changed_unit_stops_until_it_is_accepted(sulearn, refusal):
    items = pd.read_csv("items.csv", dtype={"tag": str})
    items.assign(height_cm=items["height_cm"] * 10).to_csv("other.csv", index=False)
    assert "'height_cm' is on another scale" in refusal(PREDICT)
    assert not Path("out.csv").exists()
    assert sulearn(f"{PREDICT} --accept-changes").status == 0


def test_a_users_table_is_replaced_only_when_told(sulearn, refusal):
    pairs = Path("pairs.csv").read_text()
    assert "--overwrite" in refusal("predict model items.csv --output pairs.csv")
    assert Path("pairs.csv").read_text() == pairs
    assert sulearn("predict model items.csv --output pairs.csv --overwrite").status == 0


def test_sigterm_leaves_no_litter(example):
    before = set(example.iterdir())
    command = [sys.executable, "-m", "sulearn", *PREDICT.replace("other.csv", "/dev/stdin").split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while set(example.iterdir()) == before and process.poll() is None:
            time.sleep(0.05)  # until the output is begun
        process.send_signal(signal.SIGTERM)
        process.stdin.close()  # Python acts on a signal that just missed a read only after it
        assert process.wait() == 128 + signal.SIGTERM
        assert process.stderr.read().count(b"\n") == 1
    assert set(example.iterdir()) == before


def test_predicting_needs_no_slow_import():
    run = "from sulearn.app.commands.main import main; import sys; "
    run += "main(sys.argv[1:]); print(*sys.modules)"
    arguments = PREDICT.replace("other", "items").split()
    modules = subprocess.check_output([sys.executable, "-c", run, *arguments], text=True).split()
    assert "sulearn.tabular.model" in modules
    assert not {"sklearn", "numba", "matplotlib", "scipy.optimize"} & set(modules)


def test_ids_stay_text(sulearn):
    items = read_text("items.csv")[: len(AWKWARD_IDS)].assign(tag=AWKWARD_IDS)
    items.rename(columns={"tag": "=key"}).to_csv("other.csv", index=False)
    for suffix in ("csv", "xlsx", "parquet"):
        assert sulearn(f"predict model other.csv --id =key --output out.{suffix}").status == 0

    escaped = ["'" + text for text in AWKWARD_IDS[:4]] + AWKWARD_IDS[4:]
    assert read_text("out.csv")["'=key"].tolist() == escaped
    assert '"a;=1"' in Path("out.csv").read_text()
    assert pd.read_parquet("out.parquet")["=key"].tolist() == AWKWARD_IDS
    sheet = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    assert [row[0] for row in sheet.to_python()] == ["=key", *AWKWARD_IDS]


def test_an_id_column_named_label_is_not_lost():
    items = pd.read_csv("items.csv", dtype={"tag": str}).rename(columns={"tag": "label"})
    predictions = load_model("model").predict(items, id_column="label")
    assert predictions["id"].tolist() == items["label"].tolist()


@pytest.mark.parametrize("dropped", [[], ["unfamiliarity"], ["unfamiliarity", "unfamiliar"]])
def test_the_labels_of_any_release_are_replaced(sulearn, dropped):
    read_text("labels.csv").drop(columns=dropped).to_csv("out.csv", index=False)
    read_text("items.csv").to_csv("other.csv", index=False)
    assert sulearn(PREDICT).status == 0
