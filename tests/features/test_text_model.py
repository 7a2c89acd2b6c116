import shutil
import sys
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.features.encoder import FrameEncoder

ONNX, SAFETENSORS = "Xenova/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2"
# No two texts share a word, so only meaning can match them.
TEXTS = pd.DataFrame(
    {
        "request": [
            "how long should I bake bread",
            "book me a flight to Paris",
            "oven time for sourdough loaves",
            "need plane tickets, going abroad",
            None,
            "on and " * 600,
        ]
    }
)


def download(name, *files):
    hub = pytest.importorskip("huggingface_hub", reason="the text extra is not installed")
    try:
        return [Path(hub.hf_hub_download(name, file)) for file in files]
    except Exception as error:
        pytest.skip(f"the Hugging Face hub can't be reached: {type(error).__name__}")


def fitted(model):
    return FrameEncoder(text=["request"], text_model=model).fit(TEXTS)


@pytest.fixture(scope="module")
def encoder():
    download(ONNX, "onnx/model.onnx", "tokenizer.json")
    return fitted(ONNX)


def test_texts_of_like_meaning_are_near_and_a_gap_is_zero(encoder):
    vectors = FrameEncoder.from_state(*encoder.to_state()).transform(TEXTS)
    assert (vectors[:2] @ vectors[2:4].T).argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_allclose((vectors**2).sum(axis=1), [2, 2, 2, 2, 0, 2], atol=1e-5)


def test_a_downloaded_model_loads_in_silence(encoder, capsys):
    from sulearn.features.sentence_model import load_sentence_model

    load_sentence_model.cache_clear()
    capsys.readouterr()
    encoder.transform(TEXTS)
    assert capsys.readouterr().err == ""


def test_another_model_under_the_same_name_is_refused(encoder):
    column = encoder.columns_[0]
    with pytest.raises(ValueError, match="not the one that column 'request' was fitted with"):
        replace(column, probe=np.roll(column.probe, 1)).encode(TEXTS["request"])


def test_a_folder_of_weights_agrees_with_the_onnx_export(encoder, tmp_path):
    expected = encoder.transform(TEXTS)
    for file in download(SAFETENSORS, "model.safetensors", "config.json", "tokenizer.json"):
        shutil.copy(file, tmp_path)
    moved = deepcopy(encoder)
    moved.move_text_model(tmp_path)
    assert moved.columns_[0].model == str(tmp_path)
    np.testing.assert_allclose(moved.transform(TEXTS), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["", "absent"])
def test_a_folder_without_a_model_gets_a_message(tmp_path, name):
    pytest.importorskip("onnxruntime", reason="the text extra is not installed")
    with pytest.raises(ValueError, match=r"Can't load the text model .* folder with tokenizer"):
        fitted(tmp_path / name)


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "sulearn.features.sentence_model", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[text\]"'):
        fitted(ONNX)
