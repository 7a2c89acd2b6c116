"""Read text as numbers."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sulearn.arrays import Vector

SYMBOLS = "$€£¥₹₩₽₺%"

# What shows that {m} is the decimal mark, and not {o}.
_SHOWS_MARK = "|".join(
    (
        r"{m}(\d\d?|\d{{4,}})($|[^\d.,])",  # 1.5
        r"(^|[^\d.,])(0?|\d{{4,}}){m}\d",  # 0.123
        r"\d{m}\d*[eE][+-]?\d|\d{m}$",  # 1.234e5
        r"\d{o}\d{{2,3}}{o}\d{{3}}",  # 1,234,567
        r"\d({o}|[\s\xa0'’]|\x{{202f}})\d{{3}}{m}",  # 1,234.567
    )
)
SHOWS_MARK = (_SHOWS_MARK.format(m=r"\.", o=","), _SHOWS_MARK.format(m=",", o=r"\."))
DOUBTFUL_NUMBER = r"\d[.,]\d{3}"

_MARKS = {"point": ".", "comma": ","}
_DIGITS = {  # India groups by lakhs
    "point": r"(?:\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?",
    "comma": r"(?:\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d*)?",
}
_EXPONENT = "(?:[eE][+-]?[0-9]+)?"
LETTER = r"[^\x00-\x60\x7b-\x7f]"  # a to z, or anything beyond ASCII
_DRESSED = (
    rf"^(?P<sign>[+-]?) ?(?P<prefix>(?:[a-z]{{0,2}}[{SYMBOLS}])?) ?(?P<inner_sign>-?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’]| \d{{3}})*)(?P<exponent>{_EXPONENT})"
    rf"(?P<last_sign>-?) ?(?P<suffix>[{SYMBOLS}]?|{LETTER}{{1,7}}(?:/[a-z]{{1,3}})?)$"
)
_RESPELLINGS = {"[\u200b-\u200f\ufeff]": "", r"\s+": " ", "[−–]": "-", r"^\((.*)\)$": r"-\1"}


def read_numbers(text: pd.Series, decimal: str) -> tuple[Vector, np.ndarray | None]:
    """Read cells such as ``-1.5e3``, ``1.234,5``, ``($20)``, ``5%`` or ``7 kg``, and their units.

    What is no number is NaN. A percentage is a fraction, as in a spreadsheet.
    """
    plain = text.str.fullmatch(rf"-?[0-9]+(?:[{_MARKS[decimal]}][0-9]+)?{_EXPONENT}").to_numpy(bool)
    values = np.full(len(text), np.nan)
    values[plain] = _to_floats(text[plain])
    if plain.all():
        return values, None
    codes, distinct = pd.factorize(text[~plain])
    units = np.full(len(text), "", object)
    values[~plain], units[~plain] = (
        part[codes] for part in _read_dressed(pa.array(distinct), decimal)
    )
    return values, units


def _read_dressed(text: pa.Array, decimal: str) -> tuple[Vector, np.ndarray]:
    text = pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))
    for pattern, replacement in _RESPELLINGS.items():
        text = pc.replace_substring_regex(text, pattern, replacement)
    parts = pa.table({"": pc.extract_regex(text, _DRESSED)}).flatten().to_pandas().fillna("")
    parts.columns = parts.columns.str.lstrip(".")
    valid = parts[(parts.digits != "") & parts.digits.str.fullmatch(_DIGITS[decimal])]
    digits = valid.digits.str.replace(f"[^0-9{_MARKS[decimal]}]", "", regex=True)
    values = np.full(len(parts), np.nan)
    values[valid.index] = _to_floats(digits + valid.exponent)
    signs = (parts.sign + parts.inner_sign + parts.last_sign).map({"": 1, "+": 1, "-": -1})
    units = (parts.prefix + parts.suffix).to_numpy(object)
    return values * signs.to_numpy(float) / np.where(units == "%", 100, 1), units


def _to_floats(digits: pd.Series) -> Vector:
    return digits.str.replace(",", ".").astype("float64[pyarrow]").to_numpy(float)
