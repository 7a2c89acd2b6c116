"""The statistical tests behind bold cells and verdicts."""

from functools import cache

import numpy as np
import scipy  # loads scipy.stats on first use, which many jobs never make
from numpy.typing import ArrayLike
from scipy import special

from sulearn.arrays import Vector

LEVEL = 0.05
DIGITS = 9  # means that agree this far are tied, whatever order they were summed in


def welch_p(
    gap: ArrayLike, stderr_a: ArrayLike, n_a: ArrayLike, stderr_b: ArrayLike, n_b: ArrayLike
) -> Vector:
    """One-sided Welch test that a gap between two means is above zero. NaN where it is unknown."""
    gap, n_a, n_b = (np.asarray(values, dtype=float) for values in (gap, n_a, n_b))
    variance_a, variance_b = np.square(stderr_a), np.square(stderr_b)
    variance = variance_a + variance_b
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = variance**2 / (variance_a**2 / (n_a - 1) + variance_b**2 / (n_b - 1))
        return _tail(gap, np.sqrt(variance), freedom)


def paired_p(differences: ArrayLike) -> Vector:
    """One-sided paired t-test, for each column, that its mean difference is above zero."""
    sample = np.asarray(differences, dtype=float)
    count = len(sample)
    if count < 2:
        return np.full(sample.shape[1:], np.nan)
    return _tail(sample.mean(axis=0), sample.std(axis=0, ddof=1) / np.sqrt(count), count - 1)


def signed_rank_p(differences: ArrayLike) -> float:
    """Two-sided Wilcoxon signed-rank test, without the differences that are zero."""
    sample = np.asarray(differences, dtype=float).round(DIGITS)
    return float(scipy.stats.wilcoxon(sample[sample != 0]).pvalue) if sample.any() else 1.0


def friedman_p(ranks: ArrayLike) -> float:
    """Friedman's test that the columns rank alike over the rows. NaN if there are too few."""
    table = np.asarray(ranks, dtype=float)
    if len(table) < 2 or table.shape[1] < 3:
        return float("nan")
    return float(scipy.stats.friedmanchisquare(*table.T).pvalue) if np.ptp(table) else 1.0


@cache
def critical_difference(n_methods: int, n_datasets: int) -> float:
    """The least gap in mean rank that Nemenyi's test calls significant (Demšar 2006)."""
    q = scipy.stats.studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def holm(p_values: ArrayLike) -> Vector:
    """Adjust p-values for their number by Holm's method. NaNs stay, and are not counted."""
    p = np.asarray(p_values, dtype=float)
    count = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:count]
    adjusted = np.full(p.shape, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(count, 0, -1)), 1)
    return adjusted


def log_log_slope(x: ArrayLike, mean: ArrayLike, stderr: ArrayLike) -> tuple[float, float]:
    """The least-squares slope of log mean on log x, and its standard error from the means'."""
    centred = np.log(x) - np.mean(np.log(x))
    weights = centred / (centred @ centred)
    return float(weights @ np.log(mean)), float(np.linalg.norm(weights * np.divide(stderr, mean)))


def _tail(gap: ArrayLike, stderr: ArrayLike, freedom: ArrayLike) -> Vector:
    with np.errstate(divide="ignore", invalid="ignore"):
        tail = special.stdtr(freedom, -np.divide(gap, stderr))
    return np.where(np.equal(stderr, 0), (1 - np.sign(gap)) / 2, tail)
