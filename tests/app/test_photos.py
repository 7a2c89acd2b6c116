"""From a folder of pictures to labels and a page, with the real model."""

import io
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from sulearn.app.terminal.screen import picture_lines
from sulearn.tabular.model_file import load_model

pytest.importorskip("sentence_transformers", reason="run make install-models")

NAMES = [f"{'may/' * (n % 3 == 0)}{n}.{'PNG' if n % 4 else 'jpg'}" for n in range(24)]
IS_RED = {name: n < 15 for n, name in enumerate(NAMES)}


@pytest.fixture(autouse=True)
def _photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos/may").mkdir(parents=True)
    Path("photos/Thumbs.db").write_text("stray")
    rng = np.random.default_rng(0)
    for name, is_red in IS_RED.items():
        picture = Image.new("RGB", (120, 90), "red" if is_red else "blue")
        x, y = rng.integers(5, 35, 2)
        draw = ImageDraw.Draw(picture)
        (draw.ellipse if is_red else draw.rectangle)((x, y, x + 50, y + 50), "white")
        picture.save(Path("photos", name))


def is_right(labels):
    return pd.crosstab(labels["label"], labels["file"].map(IS_RED)).max(axis=1).sum() == len(NAMES)


def test_a_folder_goes_from_questions_to_labels_and_a_page(sulearn, refusal):
    for n_questions in (15, 30):
        assert sulearn("ask photos --pairs q.xlsx --batch 15").status == 0
        book = openpyxl.load_workbook("q.xlsx")
        assert len(book.active._images) == 2 * n_questions
        for shown in book.active._images:
            place = shown.anchor._from
            name = book.active.cell(place.row + 1, place.col - 2).value
            red, _, blue = Image.open(io.BytesIO(shown.ref.getvalue())).getpixel((0, 0))
            assert (red > blue) == IS_RED[name]
        for first, second, same, *_ in book.active.iter_rows(min_row=2):
            same.value = IS_RED[first.value] == IS_RED[second.value]
        book.save("q.xlsx")

    fit = "fit photos --pairs q.xlsx --model m"
    assert sulearn(f"{fit} --output labels.csv --report page.html").status == 0
    assert is_right(pd.read_csv("labels.csv"))
    assert Path("page.html").read_text().count('<img src="data:image/jpeg') >= 12
    assert is_right(load_model("m").predict("photos"))
    said = sulearn(f"{fit} --like m").out
    assert "No class is new" in said
    assert {IS_RED[name] for name in NAMES if f" like {name}\n" in said} == {True, False}

    shutil.move("photos/1.PNG", "spare")
    shutil.copytree("photos", "kept")
    for n, name in enumerate(NAMES[2:]):
        shutil.copy(Path("kept", NAMES[2:][n - 1]), Path("photos", name))
    assert "shows other records" in refusal(fit)


def test_a_column_of_paths_starts_beside_its_table_and_may_have_gaps(sulearn):
    paths = [None, *(name.replace("/", "\\") for name in NAMES[1:])]
    table = pd.DataFrame({"sku": NAMES, "Photo": paths, "kg": np.arange(24) % 5 * 0.1})
    table.to_csv("photos/items.csv", index=False)
    pairs = np.random.default_rng(0).choice(NAMES, (60, 2))
    answers = pd.DataFrame(pairs, columns=["first", "second"])
    answers["same"] = answers["first"].map(IS_RED) == answers["second"].map(IS_RED)
    answers.to_csv("q.csv", index=False)
    fit = "fit photos/items.csv --id sku --pairs q.csv --model m"
    assert "name it in --image" in sulearn(fit).out
    assert "picture, read by facebook/dinov2-small; 1 gap" in sulearn(f"{fit} --image photo").out
    assert sulearn("predict m photos/items.csv --output labels.csv").status == 0
    labels = pd.read_csv("labels.csv")[1:]
    assert ((labels["label"] == 1) == labels["sku"].map(IS_RED)).all()


def test_answers_keep_their_photos_when_a_folder_is_renamed_and_a_link_left(sulearn):
    assert sulearn("ask photos --pairs q.csv --batch 40").status == 0
    sheet = pd.read_csv("q.csv")
    sheet["same"] = sheet["first"].map(IS_RED) == sheet["second"].map(IS_RED)
    sheet.to_csv("q.csv", index=False)
    Path("photos/may").rename("photos/spring")
    Path("photos/may").symlink_to("spring")
    status, _, warnings = sulearn("fit photos --pairs q.csv --model m --output labels.csv")
    assert (status, "Skipped" in warnings) == (0, False)
    labels = pd.read_csv("labels.csv")
    assert labels["file"].str.startswith("spring/").sum() == 8
    assert is_right(labels.assign(file=labels["file"].str.replace("spring/", "may/")))


def test_the_paths_may_be_the_ids_too(sulearn):
    pd.DataFrame({"file": NAMES, "kg": 1}).to_csv("photos/items.csv", index=False)
    assert (
        sulearn("ask photos/items.csv --id file --image file --pairs q.xlsx --batch 3").status == 0
    )
    assert len(openpyxl.load_workbook("q.xlsx").active._images) == 6


def test_every_unreadable_picture_is_named_at_once(refusal):
    Path("photos/empty.jpg").touch()
    Path("photos/may/text.png").write_text("no picture")
    message = refusal("ask photos --pairs q.csv --batch 5")
    assert "empty.jpg' is damaged" in message
    assert "text.png' is damaged" in message


def test_a_terminal_gets_both_pictures():
    lines = picture_lines(["photos/1.PNG", "photos/23.PNG"], 43, 10)
    assert [len(line) for line in lines] == [44] * 8
    assert (lines[0][0][0], lines[0][23][0]) == ("fg:#ff0000 bg:#ff0000", "fg:#0000ff bg:#0000ff")
