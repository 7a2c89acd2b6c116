"""Decide what a column holds, or why it is of no use, and learn how to encode it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from os import PathLike
from typing import NamedTuple

import numpy as np
import pandas as pd

from sulearn.arrays import Vector
from sulearn.errors import UnusableDataError
from sulearn.features.cells import as_strings, as_vectors, is_list
from sulearn.features.columns import Category, Column, Date, Duration, Number, Vectors
from sulearn.features.embedded import EmbeddedPicture, EmbeddedText
from sulearn.features.hashed_text import UNSPACED, HashedText
from sulearn.features.pictures import is_picture_name
from sulearn.features.pretrained import EXAMPLES
from sulearn.features.topics import FEWEST_TEXTS

MAX_CATEGORIES = 1_000

_FEW = 10  # this many distinct values are never too many
_MANY_SENTENCES = 50  # fewer, each used again and again, are a form's choices
_SAMPLE = 500
_CONSTANT = "it is the same in every row"
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_DATES = ("datetime64", "datetime", "date", "period")
_ID_NAME = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[dD]$")
# Where a script leaves no spaces, two characters count as a word.
_WORD = re.compile(UNSPACED + r"{1,2}|(?<!\S)[^\W\d_][^\s\d]*(?!\S)")


class Settings(NamedTuple):
    """The parameters of ``FrameEncoder`` that apply to every column."""

    text_model: str | None
    image_model: str | None
    min_frequency: int


def is_near_unique(n_distinct: int, n_filled: int) -> bool:
    """Tell names, codes and prose from categories."""
    return n_distinct > max(_FEW, n_filled / 2)


def learn_column(cells: pd.Series, told: str | None, settings: Settings) -> Column | str:
    """Return a column's encoding, or the reason to leave it out.

    ``told`` is "category", "text" or "picture" if the user has said what the column holds.
    """
    if not cells.notna().any():
        return "it is empty"
    first = cells.iloc[int(np.argmax(cells.notna()))]
    if told == "picture" or (not told and isinstance(first, PathLike) and is_picture_name(first)):
        return _learn_pictures(cells, settings.image_model or EXAMPLES["image"])
    if told is None:
        if is_list(first):
            return _learn_vectors(cells)
        if isinstance(first, dict | set | bytes):
            return "it holds neither numbers nor text"
        if quantities := _read_quantities(cells, first):
            return _learn_quantities(cells, *quantities)
    return _learn_strings(cells, told, settings)


def _read_quantities(cells: pd.Series, first: object) -> tuple[type[Number], Vector] | None:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return None
    inferred = pd.api.types.infer_dtype(cells)
    if cells.dtype.kind == "m" or inferred in ("timedelta", "time"):
        return Duration, Duration.read(cells)
    if cells.dtype.kind in "biufc" or inferred in _NUMBERS:
        return Number, Number.read(cells)
    if cells.dtype.kind == "M" or inferred in _DATES:
        return Date, Date.read(cells)
    # Strings are numbers or dates only if all of them are, as when pandas was not told to parse.
    if cells.head(_SAMPLE).astype("string").str.fullmatch(r"0\d+").any():
        return None  # codes, such as postcodes
    kind = Date if re.match(r"\d{4}-\d\d-\d\d", str(first)) else Number
    kind = Duration if re.match(r"-?\d+(:\d\d| days?)", str(first)) else kind
    with suppress(ValueError):
        kind.read(cells.head(_SAMPLE))
        return kind, kind.read(cells)
    return None


def _learn_quantities(cells: pd.Series, kind: type[Number], values: Vector) -> Column | str:
    if (values == values[0]).all():
        return _CONSTANT
    if kind is Number and len(values) > _FEW:
        if (np.diff(values) == 1).all():
            return "it numbers the rows"
        if _ID_NAME.search(str(cells.name)) and (values % 1 == 0).all() and cells.is_unique:
            return "an id, different in each row"
    return kind.learn(cells.name, values)


def _learn_vectors(cells: pd.Series) -> Column | str:
    entries = (entry for cell in cells.dropna() if is_list(cell) for entry in cell)
    if not isinstance(next((e for e in entries if e is not None), None), int | float | np.number):
        return "it holds lists, but not of numbers"
    vectors = as_vectors(cells)
    if (vectors == vectors[0]).all():
        return _CONSTANT
    filled = ~np.isnan(vectors)
    return Vectors(cells.name, vectors.sum(axis=0, where=filled) / filled.sum(axis=0).clip(1))


def _learn_pictures(cells: pd.Series, model: str) -> Column | str:
    paths = [path for path in as_strings(cells)[1] if path]
    if len(paths) < FEWEST_TEXTS:
        return f"it has fewer than {FEWEST_TEXTS} pictures"
    return EmbeddedPicture.learn(cells.name, paths, model)


def _learn_strings(cells: pd.Series, told: str | None, settings: Settings) -> Column | str:
    codes, distinct = as_strings(cells)
    if len(distinct) == 1:
        return _CONSTANT
    texts = [text for text in distinct if text]
    n_filled = len(codes) if distinct[0] else int(np.count_nonzero(codes))
    mostly_different = is_near_unique(len(texts), n_filled)
    is_varied = mostly_different or len(texts) > _MANY_SENTENCES
    if told is None and mostly_different and all(map(is_picture_name, texts[:_SAMPLE])):
        return "names of pictures; to learn from the pictures, name it in --image"
    if told == "text" or (told is None and is_varied and _is_prose(texts)):
        if settings.text_model and len(texts) >= FEWEST_TEXTS:
            return EmbeddedText.learn(cells.name, texts, settings.text_model)
        return HashedText.learn(cells.name, texts) or "its texts have nothing in common"
    if told is None and mostly_different:
        return "names or codes, mostly different in each row"
    is_kept = np.bincount(codes) >= settings.min_frequency
    if not (distinct := list(compress(distinct, is_kept))):
        return "none of its categories recurs"
    if len(distinct) > MAX_CATEGORIES:
        raise UnusableDataError(
            f"Column {cells.name!r} has {len(distinct):,} categories, but the limit is "
            f"{MAX_CATEGORIES:,}. Leave it out (--ignore), read it as text (--text), or merge its "
            "rare categories."
        )
    return Category(cells.name, distinct)


def _is_prose(texts: Sequence[str]) -> bool:
    """Tell sentences from names, which are short and capitalised, and from numbered templates."""
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    words = [word for text in sample for word in _WORD.findall(text)]
    is_capitalised = 2 * sum(word[0].isupper() for word in words) > len(words)
    return len(set(words)) > _FEW and len(words) / len(sample) >= (5 if is_capitalised else 2.5)
