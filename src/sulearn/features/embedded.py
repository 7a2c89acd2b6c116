"""Prose and pictures as the vectors of a pretrained model."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix, Vector
from sulearn.features.cells import as_strings
from sulearn.features.columns import Column
from sulearn.features.pictures import (
    UnreadablePictureError,
    check_picture,
    digest_pictures,
    read_picture,
)
from sulearn.features.pretrained import Medium, Pretrained
from sulearn.features.topics import find_topics, unit_rows, with_topics

_PROBE = "Does this model still give the same vector for these 13 plain words?"
_LEAST_COSINE = 0.999
_MOST_FOR_TOPICS = 10_000
_SIDE = 512  # pixels; models look at fewer
_LISTED = 5


@dataclass(frozen=True, eq=False)
class Embedded(Column):
    """The model's vector, and then the topics that it lies among. A gap becomes zeros.

    Attributes
    ----------
    model, revision, max_tokens : as in ``Pretrained``
    probe : the model's vector for a fixed input, by which a changed model is noticed
    mean, topics : arrays of shape (n_dimensions,) and (n_topics, n_dimensions)
    """

    model: str
    revision: str
    probe: Vector
    mean: Vector
    topics: Matrix
    max_tokens: int = 0
    medium: ClassVar[Medium]
    embedded = True

    def __post_init__(self) -> None:
        self._require(isinstance(self.model, str) and isinstance(self.revision, str), "model")
        self._require(isinstance(self.max_tokens, int) and self.max_tokens >= 0, "max_tokens")
        self._require_array("probe", "f", 1)
        self._require_array("mean", "f", 1)
        self._require_array("topics", "f", 2)
        self._require(self.probe.shape == self.mean.shape == self.topics.shape[1:], "topics")

    @classmethod
    def learn(cls, name: Hashable, values: Sequence[str], model_name: str | Path) -> Self:
        """Learn from distinct texts or paths."""
        model = Pretrained.find(cls.medium, model_name)
        vectors = unit_rows(cls.embed(model, values[:: 1 + len(values) // _MOST_FOR_TOPICS]))
        probe = unit_rows(cls._embed_probe(model))[0]
        return cls(name, model.name, model.revision, probe, *find_topics(vectors))

    @staticmethod
    def embed(model: Pretrained, values: Sequence[str]) -> Matrix:
        """Return the model's own vectors."""
        raise NotImplementedError

    @staticmethod
    def _embed_probe(model: Pretrained) -> Matrix:
        raise NotImplementedError

    @property
    def width(self) -> int:
        return sum(self.topics.shape)

    def moved_to(self, model_name: str | Path) -> Self:
        if str(model_name) == self.model:
            return self
        model = Pretrained.find(self.medium, model_name)
        return replace(self, model=model.name, revision=model.revision)

    def encode(self, cells: pd.Series) -> Matrix:
        model = Pretrained(self.medium, self.model, self.revision, self.max_tokens)
        probe = unit_rows(self._embed_probe(model))[0]
        if probe.shape != self.probe.shape or probe @ self.probe < _LEAST_COSINE:
            raise ValueError(
                f"The {self.medium} model {self.model!r} no longer gives the vectors that column "
                f"{self.name!r} was fitted with. Fit again or, if that was another model, name it "
                f"with --{self.medium}-model."
            )
        codes, values = as_strings(cells)
        vectors = np.zeros((len(values), self.width), dtype=np.float32)
        if filled := [value for value in values if value]:
            found = with_topics(unit_rows(self.embed(model, filled)), self.mean, self.topics)
            vectors[-len(filled) :] = found  # the gap sorts first
        return vectors[codes]


class EmbeddedText(Embedded):
    """Prose."""

    kind = medium = "text"

    @staticmethod
    def embed(model: Pretrained, values: Sequence[str]) -> Matrix:
        # Named as text, or a model that also takes images would open what looks like an address.
        return model.embed(values, lambda new: ({"text": values[i]} for i in new))

    @staticmethod
    def _embed_probe(model: Pretrained) -> Matrix:
        return EmbeddedText.embed(model, [_PROBE])


class EmbeddedPicture(Embedded):
    """The pictures that a column gives the paths of."""

    kind, medium = "picture", "image"

    @staticmethod
    def embed(model: Pretrained, values: Sequence[str]) -> Matrix:
        return model.embed(digest_pictures(values), lambda new: _read([values[i] for i in new]))

    @staticmethod
    def _embed_probe(model: Pretrained) -> Matrix:
        from PIL import Image

        rings = np.hypot(*np.ogrid[:256, :256])[..., None] * [3, 5, 8] % 256
        return model.embed([_PROBE], lambda _: iter([Image.fromarray(rings.astype(np.uint8))]))


def _read(paths: Sequence[str]) -> Iterator[Any]:
    """Yield the pictures one at a time, but first refuse all that their headers give away."""
    faults = []
    for path in paths:
        try:
            check_picture(path)
        except UnreadablePictureError as error:
            faults.append(str(error))
    try:
        yield from () if faults else (read_picture(path, _SIDE) for path in paths)
    except UnreadablePictureError as error:
        faults.append(str(error))
    if faults:
        rest = f"; and {len(faults) - _LISTED:,} more fail" if len(faults) > _LISTED else ""
        raise UnreadablePictureError(
            f"{'; '.join(faults[:_LISTED])}{rest}. Save a sound, smaller copy in its place, or "
            "remove it, and run this again."
        )
