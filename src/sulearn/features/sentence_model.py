"""Load a sentence-embedding model from the Hugging Face hub or a folder. Needs the text extra."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download, try_to_load_from_cache
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.features.bert import Bert
from sulearn.features.progress import log_share

_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_WEIGHTS_FILE = "model.safetensors"
_SETTINGS = ("tokenizer.json", "config.json", "sentence_bert_config.json", "1_Pooling/config.json")
_DEFAULT_LENGTH = 256  # tokens
_BATCH_TOKENS = 2_048
_REMEMBERED = 100_000  # texts; a fit and its checks encode the same ones several times


class SentenceModel:
    """A tokenizer, a network and its pooling, as the sentence-transformers layout describes."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        length = _settings(folder, "sentence_bert_config.json").get("max_seq_length")
        self._truncation = Truncation(length or _DEFAULT_LENGTH)
        self._takes_first = _settings(folder, "1_Pooling/config.json").get("pooling_mode_cls_token")
        self._network = _load_network(folder)
        self._remembered: dict[str, Vector] = {}

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Return a vector of unit length for each of one or more texts."""
        if len(self._remembered) > _REMEMBERED:
            self._remembered.clear()
        new = [text for text in texts if text not in self._remembered]
        encodings = self._tokenizer.encode_batch(new, padding=None, truncation=self._truncation)
        lengths = np.array([len(encoding) for encoding in encodings])
        n_done, n_tokens = 0, lengths.sum()
        # Texts of one length share a batch, so no padding is computed and none can leak in.
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) // max(1, _BATCH_TOKENS // length))):
                tokens = np.array([encodings[row].ids for row in batch], dtype=np.int64)
                vectors = self._pool(self._network(tokens))
                self._remembered.update(zip([new[row] for row in batch], vectors, strict=True))
                log_share("Embedding text", (n_done := n_done + tokens.size) / n_tokens)
        return np.array([self._remembered[text] for text in texts])

    def _pool(self, states: Matrix) -> Matrix:
        if states.ndim == 3:  # some exports pool by themselves
            states = states[:, 0] if self._takes_first else states.mean(axis=1)
        return states / np.linalg.norm(states, axis=1, keepdims=True)


@lru_cache(maxsize=1)
def load_sentence_model(name: str) -> SentenceModel:
    """Load the model in the folder ``name`` or, if there is none, from the hub."""
    try:
        model = SentenceModel(Path(name) if Path(name).is_dir() else _download(name))
        model.embed(["A trial."])
    except Exception as error:  # the four libraries' errors have no other base in common
        raise ValueError(
            f"Can't load the text model {name!r}: {str(error).splitlines()[0].rstrip('.')}. Name a "
            "model on the Hugging Face hub, such as sentence-transformers/all-MiniLM-L6-v2, or a "
            f"folder with tokenizer.json and either model.onnx or a BERT's {_WEIGHTS_FILE}."
        ) from error
    return model


def _download(name: str) -> Path:
    if name.startswith(".") or Path(name).is_absolute():
        raise FileNotFoundError("there is no such folder")
    repository = name if "/" in name else f"sentence-transformers/{name}"
    # An earlier download needs no network, and cannot have changed.
    if isinstance(tokenizer := try_to_load_from_cache(repository, "tokenizer.json"), str):
        folder = Path(tokenizer).parent
        if _find_onnx(folder) or (folder / _WEIGHTS_FILE).is_file():
            return folder
    onnx_parts = [f"{file}*" for file in _ONNX_FILES]  # large weights lie beside the graph
    folder = Path(snapshot_download(repository, allow_patterns=[*_SETTINGS, *onnx_parts]))
    if not _find_onnx(folder) and Bert.can_run(_settings(folder, "config.json")):
        snapshot_download(repository, allow_patterns=_WEIGHTS_FILE)
    return folder


def _load_network(folder: Path) -> Callable[[Indices], Matrix]:
    if not (path := _find_onnx(folder)):
        if not Bert.can_run(config := _settings(folder, "config.json")):
            raise ValueError("it has no ONNX file, and is not a BERT")
        return Bert(config, load_file(folder / _WEIGHTS_FILE))
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def run(tokens: Indices) -> Matrix:
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return session.run(None, {need.name: inputs[need.name] for need in session.get_inputs()})[0]

    return run


def _find_onnx(folder: Path) -> Path | None:
    return next((folder / file for file in _ONNX_FILES if (folder / file).is_file()), None)


def _settings(folder: Path, file: str) -> dict[str, Any]:
    return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}
