"""Prose as features with no download: latent semantic analysis of hashed words and n-grams."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.features.cells import as_strings
from sulearn.features.columns import Column
from sulearn.features.progress import log_share
from sulearn.features.topics import unit_rows

UNSPACED = "[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"  # Thai, Japanese and Chinese

_BUCKETS = 2**16  # for words, and as many again for runs of characters
_MAX_KEPT = 10_000
_MAX_COMPONENTS = 256
_TEXTS_PER_COMPONENT = 4  # components as many as the texts would span each text exactly
_RARITY_POWER = 1.5  # above 1, since the projection itself favours common terms
_MAX_TEXTS = 20_000
_N_NEIGHBOURS, _MAX_NEIGHBOURS_AMONG = 10, 4_000
_RIDGE = 0.3
_OWN_WEIGHT = 0.25  # keeps what neighbours don't share, such as one telling word
_MAX_CHARACTERS = 5_000
_BLOCK = 2_000


@dataclass(frozen=True, eq=False)
class HashedText(Column):
    """TF-IDF of hashed terms, projected on its leading singular vectors and made unit length.

    The projection also draws a text towards those like it, which brings out what they share. No
    term is stored, and a bucket that only one text fills is dropped.

    Attributes
    ----------
    buckets, weights : arrays of shape (n_kept,), the buckets in use and their inverse frequencies
    components : int8 array of shape (n_kept, width)
    scales : array of shape (width,), which each component's integers are multiplied by
    """

    buckets: Indices
    weights: Vector
    components: Indices
    scales: Vector
    kind = "text"
    embedded = True

    def __post_init__(self) -> None:
        self._require_array("buckets", "i", 1)
        self._require_array("weights", "f", 1)
        self._require_array("components", "i", 2)
        self._require_array("scales", "f", 1)
        self._require(0 <= self.buckets.min() <= self.buckets.max() < 2 * _BUCKETS, "buckets")
        self._require(self.weights.shape == self.buckets.shape, "weights")
        self._require(self.components.shape == (len(self.buckets), self.width), "components")

    @classmethod
    def learn(cls, name: Hashable, texts: Sequence[str]) -> Self | None:
        """Learn from distinct texts; return None if they have no term in common."""
        from sklearn.utils.extmath import randomized_svd

        chosen = np.random.default_rng(0).permutation(len(texts))[:_MAX_TEXTS]
        counts = _count_terms([texts[i] for i in chosen])
        frequencies = np.bincount(counts.indices, minlength=2 * _BUCKETS)
        commonest = np.argsort(-frequencies, kind="stable")[:_MAX_KEPT]
        buckets = np.sort(commonest[frequencies[commonest] > 1]).astype(np.int32)
        if not buckets.size:
            return None
        rarity = 1 + np.log((1 + len(chosen)) / (1 + frequencies[buckets]))
        weights = rarity.astype(np.float32) ** _RARITY_POWER
        width = min(_MAX_COMPONENTS, max(2, len(chosen) // _TEXTS_PER_COMPONENT), len(buckets))
        weighed = _weigh(counts, buckets, weights)
        axes = randomized_svd(weighed, width, n_iter=3, random_state=0)[2].T
        axes = axes @ _towards_neighbours(unit_rows(weighed[:_MAX_NEIGHBOURS_AMONG] @ axes))
        scales = np.abs(axes).max(axis=0) / np.iinfo(np.int8).max
        return cls(name, buckets, weights, np.rint(axes / scales).astype(np.int8), scales)

    @property
    def width(self) -> int:
        return len(self.scales)

    def encode(self, cells: pd.Series) -> Matrix:
        codes, texts = as_strings(cells)
        axes = self.components * self.scales
        reduced = np.empty((len(texts), self.width))
        for start in range(0, len(texts), _BLOCK):
            block = slice(start, start + _BLOCK)
            reduced[block] = _weigh(_count_terms(texts[block]), self.buckets, self.weights) @ axes
            log_share("Encoding text", min(1, block.stop / len(texts)))
        return unit_rows(reduced)[codes]


def _towards_neighbours(points: Matrix) -> Matrix:
    """Return the linear map that best predicts a point's neighbours, plus some of itself."""
    from sklearn.neighbors import kneighbors_graph

    nearest = kneighbors_graph(points, int(np.clip(len(points) // 20, 1, _N_NEIGHBOURS)))
    graph = sparse.csr_array(nearest + nearest.T)
    means = graph @ points / graph.sum(axis=1)[:, None]
    identity = np.eye(points.shape[1])
    fitted = np.linalg.solve(points.T @ points + _RIDGE * identity, points.T @ means)
    return (fitted + _OWN_WEIGHT * identity).astype(np.float32)


def _count_terms(texts: Sequence[str]) -> sparse.csr_array:
    """Count words and pairs of words, then runs of characters, which survive misspelling."""
    from sklearn.feature_extraction.text import HashingVectorizer

    texts = [text[:_MAX_CHARACTERS] for text in texts]
    shared = {"n_features": _BUCKETS, "alternate_sign": False, "norm": None, "dtype": np.float32}
    hashers = (
        HashingVectorizer(token_pattern=rf"{UNSPACED}|\w\w+", ngram_range=(1, 2), **shared),
        HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), **shared),
    )
    return sparse.csr_array(sparse.hstack([hasher.transform(texts) for hasher in hashers]))


def _weigh(counts: sparse.csr_array, buckets: Indices, weights: Vector) -> sparse.csr_array:
    from sklearn.preprocessing import normalize

    kept = counts[:, buckets]
    kept.data = (1 + np.log(kept.data)) * weights[kept.indices]
    return normalize(kept)
