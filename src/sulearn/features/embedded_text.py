"""Prose as the vectors of a pretrained sentence-embedding model."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix, Vector
from sulearn.features.cells import as_strings
from sulearn.features.columns import Column
from sulearn.features.topics import find_topics, with_topics

_PROBE = "Does this model still give the same vector for these 13 plain words?"
_LEAST_COSINE = 0.999
_MAX_TEXTS = 10_000  # that the topics are found among


@dataclass(frozen=True, eq=False)
class EmbeddedText(Column):
    """The model's vector, and then the topics that it lies among. A gap becomes zeros.

    Attributes
    ----------
    model : a name on the hub, or a folder's absolute path
    probe : the model's vector for a fixed sentence, by which a changed model is noticed
    mean, topics : arrays of shape (n_dimensions,) and (n_topics, n_dimensions)
    """

    model: str
    probe: Vector
    mean: Vector
    topics: Matrix
    kind = "text"
    embedded = True

    def __post_init__(self) -> None:
        self._require(isinstance(self.model, str), "text model")
        self._require_array("probe", "f", 1)
        self._require_array("mean", "f", 1)
        self._require_array("topics", "f", 2)
        self._require(self.probe.shape == self.mean.shape == self.topics.shape[1:], "topics")

    @classmethod
    def learn(cls, name: Hashable, texts: Sequence[str], model: str) -> Self:
        """Learn from distinct texts."""
        model = str(Path(model).resolve() if Path(model).is_dir() else model)
        vectors = _embed(model, [_PROBE, *texts[:: 1 + len(texts) // _MAX_TEXTS]])
        return cls(name, model, vectors[0].copy(), *find_topics(vectors[1:]))

    @property
    def width(self) -> int:
        return sum(self.topics.shape)

    def encode(self, cells: pd.Series) -> Matrix:
        probe = _embed(self.model, [_PROBE])[0]
        if probe.shape != self.probe.shape or probe @ self.probe < _LEAST_COSINE:
            raise ValueError(
                f"The text model {self.model!r} is not the one that column {self.name!r} was "
                "fitted with. Use that one, or fit again."
            )
        codes, texts = as_strings(cells)
        vectors = np.zeros((len(texts), self.width), dtype=np.float32)
        if filled := [text for text in texts if text]:
            found = with_topics(_embed(self.model, filled), self.mean, self.topics)
            vectors[-len(filled) :] = found  # the gap sorts first
        return vectors[codes]


def _embed(model: str, texts: Sequence[str]) -> Matrix:
    try:
        from sulearn.features.sentence_model import load_sentence_model
    except ImportError as error:
        raise ValueError(
            f"A text model needs the text extra ({error}). In sulearn's folder, run: "
            'pip install ".[text]"'
        ) from error
    return load_sentence_model(model).embed(texts)
