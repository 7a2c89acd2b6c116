"""Give each category one spelling."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sulearn.tabular.spelling import category_key, quote, some

_GENOTYPE = re.compile(r"(?:([A-Z])/?(?i:\1)(?<=[a-z]))+")


def unify_spellings(text: pd.Series, where: str, fix: str, match_case: bool = False) -> pd.Series:
    """Replace each cell by the commonest of the spellings that mean the same, and "" by NaN.

    Letter case counts in a column of genotypes, such as ``Aa``. Elsewhere it is passed over, with
    a warning that ends in ``fix``.
    """
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spellings = counts.index.tolist()
    match_case = match_case or any(map(_GENOTYPE.fullmatch, spellings))
    commonest: dict[str, str] = {}
    for spelling in spellings:
        commonest.setdefault(category_key(spelling, match_case), spelling)
    unified = {text: commonest[category_key(text, match_case)] for text in spellings}
    if merged := [
        f"{quote(text)} as {quote(usual)}"
        for text, usual in unified.items()
        if category_key(text, True) != category_key(usual, True)
    ]:
        warnings.warn(
            f"{where} has spellings that differ in letter case, and reads {some(merged)}. {fix}",
            stacklevel=2,
        )
    return with_gaps(text.map(unified))


def respell(text: pd.Series, categories: Sequence[str]) -> pd.Series:
    """Spell cells as the known ``categories`` do."""
    match_case = len(set(map(category_key, categories))) < len(categories)
    known = {category_key(category, match_case): category for category in categories}
    codes, distinct = pd.factorize(text)
    usual = [known.get(category_key(cell, match_case), cell) for cell in distinct]
    return with_gaps(pd.Series(pd.array(usual, dtype=text.dtype)[codes]))


def with_gaps(text: pd.Series) -> pd.Series:
    return text.mask(text == "", np.nan)
