import resource
import warnings

import pandas as pd
import pytest

from sulearn.tabular.model_file import save_model
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.reading.files import read_table
from sulearn.tabular.writing.output import write_table
from sulearn.tabular.writing.replacing import check_output

TWO = pd.DataFrame({"id": ["a", "007"], "label": [1, -1], "probability": [0.75, 0.25]})
NAMED = pd.DataFrame({"id": ["a"], "label": ["x"], "confidence": [1.0], "probability_x": [1.0]})
THREE = pd.DataFrame(
    [["a", "x", 0.7, 0.2, 0.7, 0.1], ["b", "=y", 0.5, 0.5, 1e-9, 0.5]],
    columns=["id", "label", "confidence", "probability_=y", "probability_x", "probability_z"],
)

each_format = pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])


@each_format
def test_only_earlier_labels_are_replaced(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    for ours in (TWO, NAMED):
        write_table(ours, path)
        check_output(path, "labels")
    for theirs in (TWO[["id", "label"]], TWO.assign(note="checked"), NAMED.assign(note="x")):
        write_table(theirs, path)
        with pytest.raises(ValueError, match="--overwrite"):
            check_output(path, "labels")
    check_output(path, "labels", overwrite=True)


@each_format
@pytest.mark.parametrize(
    ("ours", "edit"),
    [
        (TWO, {"label": [1, 1]}),
        (TWO, {"label": [1, None]}),
        (THREE, {"label": ["=y", "=y"]}),
        (THREE, {"label": ["x", "my own class"]}),
        (THREE, {"confidence": [0.7, 1.0]}),
    ],
)
def test_labels_that_were_corrected_by_hand_are_kept(tmp_path, suffix, ours, edit):
    path = tmp_path / f"out{suffix}"
    with warnings.catch_warnings(action="ignore"):
        write_table(ours, path)
        check_output(path, "labels")
        write_table(ours.assign(**edit), path)
    with pytest.raises(ValueError, match="edited by hand: the label in row"):
        check_output(path, "labels")
    check_output(path, "labels", overwrite=True)


def test_only_an_earlier_model_or_page_is_replaced(tmp_path, write, model_from):
    write_table(TWO, tmp_path / "book.xlsx")
    save_model(model_from("id,x\na,1\nb,5\n"), tmp_path / "model")
    files = {
        "labels": tmp_path / "book.xlsx",
        "model": tmp_path / "model",
        "page": write('<head><meta name="generator" content="sulearn 1">', "page.html"),
    }
    for kind in files:
        check_output(write("", "empty"), kind)
        for its_kind, path in files.items():
            if its_kind == kind:
                check_output(path, kind)
            else:
                with pytest.raises(ValueError, match="--overwrite"):
                    check_output(path, kind)


def test_an_input_is_never_replaced(tmp_path, write):
    items = write("id,x\na,1\n")
    (tmp_path / "link.csv").symlink_to(items)
    with pytest.raises(ValueError, match="overwrite the input"):
        check_output(tmp_path / "link.csv", "labels", [items], overwrite=True)


@each_format
def test_blocks_make_one_table(tmp_path, suffix):
    path, awkward = tmp_path / f"out{suffix}", TWO.assign(id=['a,"b"', "c\td\ne"])
    write_table([TWO, awkward], path)
    written = read_table(path, ["id"], ReadOptions()).as_text()
    assert written.to_numpy().tolist() == pd.concat([TWO, awkward]).astype(str).to_numpy().tolist()


def test_a_changed_id_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="1 cell such as '=A1'"):
        write_table(TWO.assign(id=["=A1", "-5"]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "id,label,probability\n'=A1,1,0.75\n-5,-1,0.25\n"


@each_format
def test_a_file_that_does_not_fit_leaves_no_litter(tmp_path, write, suffix):
    path, rows = write("earlier", f"out{suffix}"), TWO.sample(500, replace=True, random_state=0)
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limit[1]))
    try:
        with pytest.raises(OSError, match=rf"too large.*out\{suffix}"):
            write_table(rows, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
