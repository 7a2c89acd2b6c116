"""Notice a column that arrives blank, or in another unit or scale than the model was fitted on.

Drift moves values a little, and a subgroup stays within their range. A change of unit multiplies
them all, so the tests here compare the sizes of the values that aren't zero.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sulearn.arrays import Matrix, Vector
from sulearn.tabular.spelling import quote

_LEVELS = (0.005, 0.25, 0.5, 0.75, 0.995)
_LEAST_TRAINING_VALUES = 20  # fewer give no range to trust, and their quantiles give rows away
_LEAST_ROWS = 5
_SAMPLE_ROWS = 2_000
_LEAST_FACTOR = 1.5  # below that of miles and kilometres
_LARGE_FACTOR = 7.0
_IMPORTANCE_THAT_MATTERS = 0.05
_MOVE_THAT_MATTERS = 0.02


@dataclass(frozen=True)
class ColumnSummary:
    """What a model remembers of a training column.

    Attributes
    ----------
    unit : as written after or before its numbers
    importance : its share of all columns' importance
    gaps : the share of its cells that were gaps
    sizes : quantiles of a number column's absolute values but zero, to two digits; or none
    whole : whether its numbers were all whole
    ticks : whether they may be durations or periods, read as the whole numbers that a file stores
    """

    unit: str = ""
    importance: float = 0.0
    gaps: float = 1.0
    sizes: tuple[float, ...] = ()
    whole: bool = False
    ticks: bool = False

    def __post_init__(self) -> None:
        sound = len(self.sizes) in (0, len(_LEVELS)) and all(size > 0 for size in self.sizes)
        if not (sound and 0 <= self.importance <= 1 and 0 <= self.gaps <= 1):
            raise ValueError("a share or a size is out of range")

    @classmethod
    def of(cls, cells: pd.Series, unit: str, importance: float) -> Self:
        sizes = _sizes(cells) if cells.dtype == float else np.empty(0)
        rounded: tuple[float, ...] = ()
        if len(sizes) >= _LEAST_TRAINING_VALUES:
            rounded = tuple(float(f"{size:.2g}") for size in np.quantile(sizes, _LEVELS))
        gaps = round(float(cells.isna().mean()), 3)
        return cls(unit, round(importance, 4), gaps, rounded, bool(rounded) and _are_whole(sizes))

    def is_blank(self, n_gaps: int, n_rows: int) -> bool:
        """Tell whether nearly all of the usual values are missing, beyond chance."""
        return n_rows - n_gaps <= n_rows * (1 - self.gaps) / 20 and self.gaps**n_rows < 1e-3

    def factor(self, cells: pd.Series, new_unit: bool) -> float | None:
        """Return what the values seem to have been multiplied by, if they do."""
        sizes = _sizes(cells) if self.sizes else np.empty(0)
        if len(sizes) < (1 if new_unit else _LEAST_ROWS):
            return None
        low, lower, median, upper, high = self.sizes
        new_lower, new_median, new_upper = np.quantile(sizes, _LEVELS[1:-1])
        factor = float(new_median / median)
        change = max(factor, 1 / factor)
        outside = np.mean((sizes < 0.95 * low) | (sizes > 1.05 * high))  # allowing for the rounding
        if change >= _LEAST_FACTOR and outside >= min(1, 0.2 + 1.5 / np.sqrt(len(sizes))):
            return factor
        if factor < 1 and self.whole and _are_whole(sizes):  # a division would leave fractions
            return None
        # A wide range can hide a large factor. Unlike a subgroup, it keeps the relative spread.
        beyond = np.mean(sizes > upper if factor > 1 else sizes < lower)
        spread, new_spread = np.log(upper / lower), np.log(new_upper / new_lower)
        same_shape = len(sizes) >= 30 and 0.75 * spread < new_spread < spread / 0.75
        return factor if change >= _LARGE_FACTOR and beyond >= 0.8 and same_shape else None


class ChangeWatch:
    """Takes in a table block by block, and judges it as a whole: one block may be a subgroup."""

    def __init__(self, summaries: Mapping[str, ColumnSummary]) -> None:
        self._summaries = summaries
        self._rng = np.random.default_rng(0)
        self._sample = pd.DataFrame()
        self._n_gaps = pd.Series(0, list(summaries))
        self._n_rows = 0
        self._new_units: dict[str, str] = {}

    def add(self, frame: pd.DataFrame, units: Mapping[str, str]) -> None:
        """Take in the next rows, and the units that their numbers were written in."""
        self._n_gaps += frame.isna().sum()
        self._n_rows += len(frame)
        self._new_units |= {
            n: u for n, u in units.items() if u not in ("", self._summaries[n].unit)
        }
        # The rows with the least random keys are a uniform sample of all rows so far.
        keys = self._rng.random(len(frame))
        least = keys.argpartition(min(_SAMPLE_ROWS, len(keys) - 1))[:_SAMPLE_ROWS]
        drawn = frame.take(least).set_axis(keys[least])
        both = pd.concat([self._sample, drawn]) if len(self._sample) else drawn
        self._sample = both.sort_index().iloc[:_SAMPLE_ROWS]

    def findings(self, probabilities: Callable[[pd.DataFrame], Matrix]) -> tuple[list[str], bool]:
        """Describe the changed columns, most important first, and tell whether they matter."""
        phrases, factors, lost = [], {}, 0.0
        ranked = sorted(self._summaries.items(), key=lambda item: -item[1].importance)
        for name, summary in ranked if self._n_rows else ():
            unit = self._new_units.get(name, "")
            if summary.is_blank(n_gaps := self._n_gaps[name], self._n_rows):
                phrases.append(
                    f"{quote(name)} is blank in {n_gaps:,} of {self._n_rows:,} rows, against "
                    f"{summary.gaps:.0%} in training"
                )
                lost += summary.importance * (self._n_rows >= _LEAST_ROWS)
            elif factor := summary.factor(self._sample[name], bool(unit)):
                phrases.append(
                    f"{quote(name)} is {f'in {quote(unit)}, and ' if unit else ''}on another "
                    f"scale, with values of about {factor * summary.sizes[2]:.3g} against "
                    f"{summary.sizes[2]:g} in training"
                )
                factors[name] = factor
        moved = 0.0
        if factors:
            undone = self._sample.copy()
            undone[list(factors)] /= list(factors.values())
            moved = np.abs(probabilities(undone) - probabilities(self._sample)).max(axis=1).mean()
        return phrases, lost >= _IMPORTANCE_THAT_MATTERS or moved >= _MOVE_THAT_MATTERS


def _sizes(cells: pd.Series) -> Vector:
    sizes = np.abs(cells.to_numpy())
    return sizes[sizes > 0]


def _are_whole(values: Vector) -> bool:
    return bool((values % 1 == 0).all())
