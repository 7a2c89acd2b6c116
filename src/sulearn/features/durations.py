"""Durations and times of day, read as seconds."""

import numpy as np
import pandas as pd

from sulearn.arrays import Vector

# As spreadsheets, Python and pandas write them: 29:10:00, 2:30 PM, "1 day, 5:10:00".
_CLOCK = (
    r"(?i)^(?P<sign>-(?=\d+:))?(?:(?P<days>-?\d+) days?(?:,? \+?|$))?"
    r"(?:(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?)?$"
)
_SECONDS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


def read_seconds(text: pd.Series) -> Vector:
    """Return the seconds of each duration, or since midnight, and NaN for other text.

    Alone, 29:10 is hours and minutes, as in a spreadsheet. Beside 1:02:03 it may be minutes and
    seconds, so there it is not read.
    """
    seconds = np.full(len(text), np.nan)
    timed = text.str.contains(r"^-?\d+(?::\d\d| days?\b)", na=False).to_numpy(bool)
    if not timed.any():
        return seconds
    seconds[text.isin(["0"])] = 0  # it needs no unit
    codes, distinct = pd.factorize(text[timed])
    parts = pd.Series(distinct, dtype=object).str.extract(_CLOCK)
    numbers = parts[list(_SECONDS)].replace(",", ".", regex=True).astype(float)
    half = parts["half"].str.lower().map({"a": 0, "p": 12}).astype(float)
    numbers["hours"] = (numbers["hours"] % 12 + half).fillna(numbers["hours"])
    sums = (numbers * pd.Series(_SECONDS)).sum(axis=1, min_count=1)
    if numbers["seconds"].notna().any():
        sums[numbers["minutes"].notna() & numbers["seconds"].isna() & half.isna()] = np.nan
    seconds[timed] = sums.where(parts["sign"].isna(), -sums).to_numpy()[codes]
    return seconds
