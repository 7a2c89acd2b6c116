"""What a user can choose. Nothing heavy is imported, since the argument parser needs this."""

from dataclasses import dataclass

DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")
QUOTES = ("obey", "ignore")
METHODS = ("pair-likelihood", "su-squared", "su-logistic", "su-double-hinge")
PAIRINGS = ("auto", "matched", "pick-a-row", "uneven")

_CHOICES = {"decimal": DECIMAL_MARKS, "date_order": DATE_ORDERS, "quotes": QUOTES}


@dataclass(frozen=True)
class ReadOptions:
    """Settings for reading a table. Whatever is None is worked out from the file.

    Attributes
    ----------
    encoding : the name of a Python codec, such as "cp1252"
    separator : the character between cells
    sheet : the name of a workbook's sheet
    decimal : "point" or "comma"
    date_order : "day-first" or "month-first"
    missing : further words that stand for a gap among numbers or dates
    prefix : how messages begin the names of the options that each file has for itself
    quotes : "obey" if a " that starts a cell always encloses it, "ignore" if it never does
    """

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    prefix: str = "--"
    quotes: str | None = None

    def __post_init__(self) -> None:
        for name, ways in _CHOICES.items():
            if getattr(self, name) not in (None, *ways):
                raise ValueError(f"{name} is {' or '.join(ways)}, not {getattr(self, name)!r}.")
