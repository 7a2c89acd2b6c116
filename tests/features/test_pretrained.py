"""Real models, which `make install-models` makes runnable. A failed download fails the test."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sulearn.features import pretrained
from sulearn.features.embedded import EmbeddedPicture, EmbeddedText
from sulearn.features.encoder import FrameEncoder
from sulearn.features.pictures import read_photos
from sulearn.features.pretrained import Pretrained
from sulearn.tabular.model_file import load_model

library = pytest.importorskip("sentence_transformers", reason="run make install-models")

MINI, DINO = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
VERSION_2 = Path(__file__).parents[1] / "tabular" / "version2"
# No two texts share a word, so only meaning can match them.
TEXTS = [
    "how long should I bake bread",
    "book me a flight to Paris",
    "oven time for sourdough loaves",
    "need plane tickets, going abroad",
    "on and " * 600,
]
FRAME = pd.DataFrame({"request": [*TEXTS, None]})


def fitted(model):
    return FrameEncoder(text=["request"], text_model=model).fit(FRAME)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Models as the library saves them today."""
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling

    root, words = tmp_path_factory.mktemp("models"), library.SentenceTransformer(MINI)[0]
    words.max_seq_length = 64
    for name, modules, settings in (
        ("short", [Pooling(384, "mean")], {}),
        ("cls", [Pooling(384, "cls")], {}),
        ("dense", [Pooling(384, "max"), Dense(384, 16)], {}),
        ("prompted", [Pooling(384)], {"prompts": {"q": "topic: "}, "default_prompt_name": "q"}),
    ):
        model = library.SentenceTransformer(modules=[words, *modules], **settings)
        model.save(str(root / name), create_model_card=False)
    return root


@pytest.fixture
def encoded(monkeypatch, tmp_path):
    """Start from an empty cache, and list every input that reaches a model."""
    inputs, encode = [], Pretrained._encode
    monkeypatch.setenv("SULEARN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        Pretrained, "_encode", lambda self, key, new: inputs.extend(new) or encode(self, key, new)
    )
    return inputs


@pytest.mark.parametrize("name", [MINI, "short", "cls", "dense", "prompted"])
def test_vectors_are_the_librarys_own(folders, name):
    name = name if name == MINI else str(folders / name)
    expected = library.SentenceTransformer(name).encode(TEXTS)
    for _ in ("computed", "cached"):
        vectors = EmbeddedText.embed(Pretrained.find("text", name), TEXTS)
        np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_texts_of_like_meaning_are_near_and_a_gap_is_zero(capfd):
    state = fitted(MINI).to_state()
    vectors = FrameEncoder.from_state(*state).transform(FRAME)
    assert (vectors[:2] @ vectors[2:4].T).argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_allclose((vectors**2).sum(axis=1), [2, 2, 2, 2, 2, 0], atol=1e-5)
    assert len(state[0]["columns"][0]["revision"]) == 40
    assert capfd.readouterr().err == ""


def stored_with(name, tmp_path):
    """Return the version 2 model as it would be had it been given this name."""
    with (
        zipfile.ZipFile(VERSION_2 / "text-model.sulearn") as old,
        zipfile.ZipFile(tmp_path / "model", "w") as new,
    ):
        for member in old.namelist():
            content = old.read(member).replace(b'"all-MiniLM-L6-v2"', json.dumps(name).encode())
            new.writestr(member, content)
    return load_model(tmp_path / "model")


@pytest.mark.parametrize("name", ["all-MiniLM-L6-v2", MINI, "Xenova/all-MiniLM-L6-v2"])
def test_a_version_2_model_gives_its_old_probabilities(name, tmp_path):
    predictions = stored_with(name, tmp_path).predict(VERSION_2 / "items.parquet")
    expected = pd.read_csv(VERSION_2 / "text-model.csv")
    np.testing.assert_allclose(predictions["probability"], expected["probability"], atol=1e-4)


@pytest.mark.parametrize("name", ["cls", "dense", "prompted"])
def test_one_whose_vectors_were_wrong_says_to_fit_again(folders, name, tmp_path):
    # Version 2 took the mean of the words whatever these folders said, as the stored model did.
    with pytest.raises(ValueError, match=r"no longer gives the vectors .* Fit again"):
        stored_with(str(folders / name), tmp_path).predict(VERSION_2 / "items.parquet")


def test_a_version_2_model_cuts_long_texts_where_it_used_to(folders, tmp_path):
    items = pd.read_parquet(VERSION_2 / "items.parquet").head(1)
    items["note"] = "bake the dough " * 30 + "flight to the airport " * 90
    short, usual = (stored_with(name, tmp_path) for name in (str(folders / "short"), MINI))
    np.testing.assert_allclose(short.encoder.encode(items), usual.encoder.encode(items), atol=1e-4)


def test_a_model_that_has_moved_is_found_but_another_is_refused(folders):
    encoder, frame = fitted(MINI), FRAME.head(4)
    expected = encoder.transform(frame)
    encoder.move_text_model(folders / "short")
    np.testing.assert_allclose(encoder.transform(frame), expected, atol=1e-4)
    (column,) = encoder.columns_
    with pytest.raises(ValueError, match="column 'request' was fitted with"):
        replace(column, probe=np.roll(column.probe, 1)).encode(frame["request"])


def test_code_that_comes_with_a_model_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: ...")
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Own"}]
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(ValueError, match="code of its own, which sulearn never runs"):
        fitted(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["", "absent", DINO])
def test_what_is_no_text_model_gets_a_message(tmp_path, name):
    with pytest.raises(ValueError, match=r"Can't use the text model .* such as sentence-"):
        fitted(name if name == DINO else tmp_path / name)


def with_weights(name, folder, change):
    """Copy a model, and change the dictionary of its weights."""
    from safetensors.torch import load_file, save_file

    shutil.copytree(Pretrained.find("text", name)._folder(), folder)
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")
    return folder


LAYER = "encoder.layer.3.output.dense.weight"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda weights: {f"mine.{k}": v for k, v in weights.items()}, "embeddings"),
        (lambda weights: {k: v for k, v in weights.items() if k != LAYER}, LAYER),
        (lambda weights: weights | {LAYER: weights[LAYER][:5]}, LAYER),
    ],
)
def test_a_model_whose_weights_did_not_load_is_refused(tmp_path, change, named):
    with pytest.raises(ValueError, match=f"model'.* weights are missing .* such as {named}"):
        fitted(with_weights(MINI, tmp_path / "model", change))


def test_so_is_a_model_of_pictures(tmp_path):
    folder = with_weights(
        DINO, tmp_path / "model", lambda weights: {k: weights[k] for k in weights if ".5." not in k}
    )
    with pytest.raises(ValueError, match=r"weights are missing .* such as encoder\.layer\.5"):
        EmbeddedPicture._embed_probe(Pretrained.find("image", folder))


def test_weights_that_play_no_part_may_be_missing(tmp_path):
    folder = with_weights(
        MINI,
        tmp_path / "model",
        lambda weights: {k: weights[k] for k in weights if "pool" not in k},
    )
    vectors = EmbeddedText.embed(Pretrained.find("text", folder), TEXTS)
    np.testing.assert_allclose(vectors, library.SentenceTransformer(MINI).encode(TEXTS), atol=1e-5)


def test_a_model_without_its_vocabulary_is_refused(tmp_path):
    folder = with_weights(MINI, tmp_path / "model", dict)
    for name in ("tokenizer.json", "vocab.txt"):
        (folder / name).unlink()
    with pytest.raises(ValueError, match="its tokenizer's files are missing"):
        fitted(folder)


@pytest.mark.parametrize("name", ["albert-base-v2", "all-MiniLM-L6-v2"])
def test_a_name_without_an_owner_means_what_it_does_to_the_library(name):
    vectors = EmbeddedText.embed(Pretrained.find("text", name), TEXTS)
    np.testing.assert_allclose(vectors, library.SentenceTransformer(name).encode(TEXTS), atol=1e-4)


@pytest.fixture
def own_home(tmp_path):
    """A folder for SENTENCE_TRANSFORMERS_HOME, in which both models are downloaded."""
    for name in (MINI, DINO):
        library.SentenceTransformer(name)
        repo = Pretrained.find("text", name)._folder().parents[1]
        shutil.copytree(repo, tmp_path / "home" / repo.name)
    return tmp_path / "home"


def test_models_in_the_librarys_home_need_no_answer_from_the_hub(own_home, tmp_path):
    program = (
        "from sulearn.features.embedded import *;"
        "print(EmbeddedText._embed_probe(Pretrained.find('text', 'all-MiniLM-L6-v2')).shape);"
        f"print(EmbeddedText._embed_probe(Pretrained('text', {MINI!r}, max_tokens=256)).shape);"
        f"print(EmbeddedPicture._embed_probe(Pretrained.find('image', {DINO!r})).shape)"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "empty"),
            "SENTENCE_TRANSFORMERS_HOME": str(own_home),
            "SULEARN_CACHE": str(tmp_path / "cache"),
        }
        shapes = subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | settings, text=True, timeout=120
        )
    assert shapes.splitlines() == ["(1, 384)"] * 3


@pytest.mark.parametrize("lost", [["."], ["model.safetensors"], ["tokenizer.json", "vocab.txt"]])
def test_a_download_is_made_or_finished_in_the_librarys_home(own_home, monkeypatch, lost):
    expected = library.SentenceTransformer(MINI).encode(TEXTS)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(own_home))
    (folder,) = own_home.glob("*MiniLM*/snapshots/*")
    for path in (folder / name for name in lost):
        if path.is_dir():
            shutil.rmtree(path.parents[1])
        else:
            path.unlink()
    vectors = EmbeddedText.embed(Pretrained.find("text", MINI), TEXTS)
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    assert (folder / lost[0]).exists()


def test_an_interrupted_run_resumes(encoded, monkeypatch):
    def interrupt(_, share_done):
        if share_done:
            raise KeyboardInterrupt

    model, texts = Pretrained.find("text", MINI), [f"order {n}" for n in range(300)]
    with monkeypatch.context() as patch:
        patch.setattr(pretrained, "log_share", interrupt)
        with pytest.raises(KeyboardInterrupt):
            EmbeddedText.embed(model, texts)
    assert 0 < len(encoded) < 300
    EmbeddedText.embed(model, texts + texts)
    assert len(encoded) == 300


def test_a_second_process_never_loads_the_model():
    fitted(MINI).transform(FRAME)
    program = (
        "import sys, pandas; from sulearn.features.encoder import FrameEncoder;"
        f"frame = pandas.DataFrame({{'a': {TEXTS}}});"
        f"FrameEncoder(text='a', text_model={MINI!r}).fit_transform(frame);"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_damaged_cache_only_costs_time(encoded, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "vectors.sqlite").write_text("not a database, but long enough to be read")
    with pytest.warns(UserWarning, match="Can't keep vectors"):
        fitted(MINI).transform(FRAME)
    assert len(encoded) == len(TEXTS) + 1


def test_pictures_get_the_class_token_and_are_cached_by_content(encoded, tmp_path):
    from transformers import AutoModel

    pictures = [
        Image.effect_mandelbrot((90, 60), (-2, -1, n, 1), 30).convert("RGB") for n in (0, 1, 2)
    ]
    for n, picture in enumerate(pictures):
        picture.save(tmp_path / f"{n}.png")
    frame = read_photos(tmp_path)
    features = FrameEncoder().fit_transform(frame)

    pixels = library.SentenceTransformer(DINO).preprocess(pictures)["pixel_values"]
    expected = AutoModel.from_pretrained(DINO)(pixels).pooler_output.detach()
    vectors = EmbeddedPicture.embed(
        Pretrained.find("image", DINO), frame["picture"].map(str).tolist()
    )
    np.testing.assert_allclose(vectors, expected, atol=1e-3)

    (tmp_path / "2.png").rename(tmp_path / "3.png")
    np.testing.assert_array_equal(FrameEncoder().fit_transform(read_photos(tmp_path)), features)
    assert len(encoded) == 3 + 1
    pictures[0].rotate(90).save(tmp_path / "0.png")
    FrameEncoder().fit(read_photos(tmp_path))
    assert len(encoded) == 3 + 2
