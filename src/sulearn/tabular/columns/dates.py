"""Read text as dates, which are counted in days until they are put in a frame."""

from itertools import permutations, product

import numpy as np
import pandas as pd

from sulearn.arrays import Vector

# Spreadsheets count days from here, so a date that lost its format keeps its value.
_DAY_ZERO = np.datetime64("1899-12-30", "s")
SERIAL_RANGE = (10_000, 80_000)  # 1927 to 2119; other numbers are hardly dates

_PAST_TWELVE = r"(1[3-9]|2\d|3[01])"
SHOWS_ORDER = (rf"^{_PAST_TWELVE}[-/]\d\d?[-/]\d", rf"^\d\d?[-/]{_PAST_TWELVE}[-/]\d")
DOUBTFUL_DATE = "|".join(rf"^0?{a}[-/]0?{b}[-/]\d" for a, b in permutations(range(1, 13), 2))

_ISO = r"\d{4}-\d\d-\d\d"
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
    "(nov|dec)(ember)?"
)
_YEAR = r"(19|20)\d\d"
_PERIOD = rf"(?i:{_YEAR}(-0[1-9]|-1[0-2]|-?q[1-4])|({_MONTHS})[- ]{_YEAR}|{_YEAR}-\d\d-\d\d/{_ISO})"
_SPELLED = (
    r"(?:\d{1,4}[-/]\d\d?[-/]\d{1,4}|\d\d?\. ?\d\d?\. ?\d{4}|\d{2,4}\.\d\d\.\d\d"
    r"|\d\d?[-. ]+[A-Za-z]{3,9}[-., ]+\d{2,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4})(?:,? .*)?"
)
_EITHER_ORDER = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_BY_ORDER = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def read_dates(text: pd.Series, order: str) -> tuple[Vector, None]:
    """Return each cell in days, or NaN, and no units. A period counts from its start."""
    days = np.full(len(text), np.nan)
    iso = text.str.match(_ISO).to_numpy(bool)
    days[iso] = in_days(text[iso], "ISO8601")
    if (periods := np.isnan(days) & text.str.fullmatch(_PERIOD).to_numpy(bool)).any():
        codes, distinct = pd.factorize(text[periods])
        days[periods] = in_days(pd.Series(map(_start_of, distinct)))[codes]
    spelled = np.isnan(days) & text.str.fullmatch(_SPELLED).to_numpy(bool)
    dotted = text.str.match(r"\d\d?\. ?\d").to_numpy(bool)  # only ever written day first
    for rows, its_order in ((spelled & dotted, "day-first"), (spelled & ~dotted, order)):
        if rows.any():
            codes, distinct = pd.factorize(text[rows])
            days[rows] = _read_spelled(pd.Series(distinct), its_order)[codes]
    return days, None


def in_days(moments: pd.Series, layout: str | None = None) -> Vector:
    """Count the days, to the second, of typed dates or of text in one layout."""
    utc = pd.to_datetime(moments, format=layout, errors="coerce", utc=True).dt.tz_localize(None)
    return (utc.to_numpy("datetime64[s]") - _DAY_ZERO) / np.timedelta64(1, "D")


def from_days(days: Vector) -> np.ndarray:
    return _DAY_ZERO + np.round(days * 86_400).astype("timedelta64[s]")


def _start_of(period: str) -> pd.Timestamp:
    """Read a month, a quarter or, as pandas writes one, a week."""
    try:
        return pd.Period(period.partition("/")[0]).start_time
    except ValueError:
        return pd.NaT


def _read_spelled(text: pd.Series, order: str) -> Vector:
    words = text.str.replace(r"[-/., ]+", " ", regex=True)
    days = np.full(len(text), np.nan)
    for time, date in product(_TIMES, _BY_ORDER[order] + _EITHER_ORDER):
        if (unread := np.isnan(days)).any():
            days[unread] = in_days(words[unread], date + time)
    return days
