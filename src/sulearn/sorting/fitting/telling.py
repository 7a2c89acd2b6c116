"""A few words by which a person can recognise a class or an item, safe to print."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from sulearn.arrays import Indices, Vector
from sulearn.features.hashed_text import UNSPACED
from sulearn.tabular.columns.items import Items
from sulearn.tabular.spelling import printable

_ROWS_A_CLASS, _CHARACTERS_A_ROW, _WORDS_A_CATEGORY = 200, 1000, 3
_N_TERMS, _LEAST_GAIN, _FEWEST_ROWS = 4, 0.08, 2
_LONGEST_TERM, _LONGEST_EXCERPT = 40, 70
_WORD = f"{UNSPACED}{{1,2}}|[^\\W\\d][\\w'\u0300-\u036f\u0900-\u0963\u0980-\u0dff]+"  # with marks


def tell_classes(
    items: Items, classes: Indices, confidence: Vector, columns: Sequence[str]
) -> dict[int, str]:
    """Name each class's surest picture, or the terms that are common in it and rare elsewhere."""
    if items.pictures:
        surest = pd.Series(confidence).groupby(classes).idxmax()
        return {k: f"like {excerpt(items, row, items.pictures[:1])}" for k, row in surest.items()}
    shuffled = pd.Series(classes).sample(frac=1, random_state=0)
    sample = shuffled.groupby(shuffled).head(_ROWS_A_CLASS)
    if not (terms := [_terms(items, name, sample.index) for name in _legible(items, columns)]):
        return {}
    found = pd.concat(terms)
    counts = found.groupby(["term", sample[found.index].to_numpy()])["weight"].sum()
    counts = counts.unstack().reindex(columns=sample.unique()).fillna(0)
    shares = counts / sample.value_counts()
    gains = rel_entr(shares, shares.mean(axis=1).to_numpy()[:, None])
    gains = gains.where((gains > _LEAST_GAIN) & (counts >= _FEWEST_ROWS))
    best = {k: gain.dropna().nlargest(_N_TERMS).index for k, gain in gains.items()}
    return {k: ", ".join(_cut(term, _LONGEST_TERM) for term in best[k]) for k in best}


def excerpt(items: Items, position: int, columns: Sequence[str]) -> str:
    """Return the start of an item's cells in these columns, as its file spells them."""
    row = items.table.take(np.array([position]))
    cells = {name: row.text(row.position(name))[0] for name in _legible(items, columns)}
    parts = (text if len(cells) == 1 else f"{name}: {text}" for name, text in cells.items() if text)
    return _cut(", ".join(parts), _LONGEST_EXCERPT)


def _legible(items: Items, columns: Sequence[str]) -> list[str]:
    """Leave out the ignored columns, vectors, and any whose name is ambiguous."""
    hidden = [*items.ignored, *items.frame.columns[items.frame.dtypes == np.dtype(object)]]
    return [name for name in columns if name not in hidden and len(items.table.matches(name)) == 1]


def _terms(items: Items, name: str, rows: pd.Index) -> pd.DataFrame:
    """Return each term that the rows have in a column, and how fully, indexed by row."""
    if name in items.frame:
        cells = items.frame[name].iloc[rows].dropna()
    else:
        cells = items.table.text(items.table.position(name)).iloc[rows].replace("", None).dropna()
    if cells.dtype.kind in "fmM":
        height = (2 * cells.rank() - 1) / len(cells) - 1
        low, high = ("early", "late") if cells.dtype.kind == "M" else ("low", "high")
        terms = np.where(height < 0, f"{low} {name}", f"{high} {name}")
        return pd.DataFrame({"term": terms, "weight": height.abs()})
    cells = cells.astype(str).astype(object)  # whose patterns know every script's letters
    words = cells.str[:_CHARACTERS_A_ROW].str.lower().str.findall(_WORD)
    if name in items.text or words.map(len).mean() > _WORDS_A_CATEGORY:
        return pd.DataFrame({"term": words.map(set).explode().dropna(), "weight": 1.0})
    return pd.DataFrame({"term": f"{name}: " + cells, "weight": 1.0})


def _cut(text: str, length: int) -> str:
    text = printable(text)
    return text if len(text) <= length else text[:length] + "..."
