"""When two spellings mean the same thing, and how a user's text appears in a message."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\ufeff]")
# Control characters and direction overrides would let a record redraw the screen.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LISTED = 5
_QUOTED_LENGTH = 60


def fold(text: str, match_case: bool = False) -> str:
    """Remove differences of letter case, spacing and Unicode form."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    return " ".join((text if match_case else text.casefold()).split())


def name_key(name: str) -> str:
    """Return what column names are compared by: ``Unit price`` matches ``unit_price``."""
    return fold(name.replace("_", " "))


def category_key(text: str, match_case: bool = False) -> str:
    """Return what categories are compared by: ``Red.`` matches ``red``, and ``3.0`` is ``3``."""
    key = re.sub(r"^(-?\d+)[.,]0$", r"\1", fold(text, match_case))
    return key.removesuffix(".") or key


def quote(text: str) -> str:
    """Quote text on one line, with control characters escaped."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "...")


def printable(text: str) -> str:
    """Return text on one line, with nothing that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", " ".join(text.split()))


def some(phrases: Sequence[str], limit: int = _LISTED, separator: str = ", ") -> str:
    """List the first few phrases and count the rest."""
    rest = len(phrases) - limit
    return separator.join(phrases[:limit]) + (f" and {rest:,} more" if rest > 0 else "")


def count(number: int, noun: str) -> str:
    """Return ``1 row`` or ``2 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
