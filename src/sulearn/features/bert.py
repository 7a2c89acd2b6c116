"""BERT's forward pass in NumPy, for sentence models that come without an ONNX file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import ndtr, softmax

from sulearn.arrays import Indices, Matrix


class Bert:
    """The encoder of Devlin et al. (2019), from a Hugging Face config and its weights."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self._config = config
        self._weights = {
            name.removeprefix("bert."): array.astype(np.float32) for name, array in weights.items()
        }

    @staticmethod
    def can_run(config: Mapping[str, Any]) -> bool:
        positions = config.get("position_embedding_type", "absolute")
        return (config.get("model_type"), config.get("hidden_act"), positions) == (
            ("bert", "gelu", "absolute")
        )

    def __call__(self, tokens: Indices) -> Matrix:
        """Map unpadded tokens of shape (n_texts, length) to states (n_texts, length, width)."""
        words, positions, types = (
            self._weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        states = words[tokens] + positions[: tokens.shape[1]] + types[0]
        states = self._normalise(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, f"{layer}.attention.self")
            states = self._add(states, attended, f"{layer}.attention.output")
            inner = self._linear(states, f"{layer}.intermediate.dense")
            states = self._add(states, inner * ndtr(inner), f"{layer}.output")
        return states

    def _attend(self, states: Matrix, name: str) -> Matrix:
        by_head = (*states.shape[:2], self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._linear(states, f"{name}.{part}").reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attention = softmax(queries @ keys.mT / keys.shape[-1] ** 0.5, axis=-1)
        return (attention @ values).swapaxes(1, 2).reshape(states.shape)

    def _add(self, states: Matrix, update: Matrix, name: str) -> Matrix:
        return self._normalise(states + self._linear(update, f"{name}.dense"), name)

    def _linear(self, states: Matrix, name: str) -> Matrix:
        rows = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        return rows.reshape(*states.shape[:2], -1) + self._weights[f"{name}.bias"]

    def _normalise(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(centred.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return centred * gain + bias
