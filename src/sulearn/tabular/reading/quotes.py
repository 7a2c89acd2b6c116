"""Tell quotes that enclose a cell from quotes that are part of it, so that no row is swallowed."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from sulearn.tabular.options import ReadOptions

_NEARLY_ALL = 0.9  # a few of the rows between two stray quotes may be faulty


def tidy_quotes(
    text: str, separator: str, width: int, options: ReadOptions, source: str, lines_above: int
) -> str:
    """Return lines of about ``width`` cells in standard CSV quoting, or name a doubtful quote."""
    end = re.escape(separator) + r"\n"
    simple = rf'(?:"(?:[^"\n]|"")*"| *(?:[^" {end}][^{end}]*)?)'
    if pc.match_substring_regex(pa.scalar(text), rf"^{simple}(?:[{end}]{simple})*$").as_py():
        return text

    def tidy(cell: re.Match[str]) -> str:
        if cell["worded"]:  # "Mini" crate
            return '"' + cell["worded"].replace('"', '""') + '"'
        if cell["enclosed"] and (options.quotes == "obey" or "\n" not in cell[0]):
            return cell["enclosed"]
        start, stop = text.rfind("\n", 0, cell.start()) + 1, text.find("\n", cell.end())
        # A comma with a space after it is one of prose, unless the file spaces its cells so.
        before = text[start : text.index('"', cell.start())].rpartition('"')[2]
        spaced = separator not in ",;" or f"{separator} " in before
        splits = re.compile(re.escape(separator) + ("" if spaced else "(?! )")).findall
        lines = filter(str.strip, text[start : stop if stop > 0 else None].split("\n"))
        like_rows = [len(splits(line)) >= max(1, width - 1) for line in lines]
        if cell["enclosed"] and sum(like_rows) <= _NEARLY_ALL * len(like_rows):
            return cell["enclosed"]
        line = lines_above + text.count("\n", 0, start) + 1
        fix = f"Remove it, or add {options.prefix}quotes ignore if quotes are ordinary characters"
        if not cell["enclosed"]:
            raise ValueError(f'{source}, line {line}, has an unmatched ". {fix}.')
        last = line + cell[0].count("\n")
        raise ValueError(
            f'{source}, line {line}, has a " that would join the rows up to line {last} into one '
            f"cell. {fix}, or {options.prefix}quotes obey if that is one cell."
        )

    spaces = "" if separator == " " else " *"
    enclosed = rf'(?P<enclosed>"(?:[^"]++|"")*+"){spaces}(?![^{end}])'
    worded = rf'(?P<worded>"[^"{end}]*"[^{end}]*)'
    return re.sub(rf'(?<![^{end}]){spaces}(?:{enclosed}|{worded}|")', tidy, text)
