"""The paper's empirical claims. They are judged on its own data sets and settings alone."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sulearn.reporting.claims.verdicts import (
    AS_INFERRED,
    DIFFERS,
    OUR_BASELINES,
    REPRODUCED,
    UNDECIDED,
    Claim,
    Finding,
    finding,
)
from sulearn.reporting.metrics import METRICS, PRIOR_BIAS
from sulearn.reporting.published import BASELINES, HINGE, INFERRED_HINGE, SQUARED
from sulearn.reporting.results import Results
from sulearn.reporting.summary import pool
from sulearn.reporting.tables.comparison import mean_gap
from sulearn.reporting.uncertainty import LEVEL, holm, welch_p
from sulearn.tabular.spelling import count

_SAME_NUMBERS = (
    "No cell fails or differs from the published one, by a two-sided Welch test on both "
    "standard errors, after allowing for the paper's rounding. These are the bold cells of the "
    "table beside the published numbers. The run needs as many trials as the paper."
)
_LOWER = (
    "The one mean error is below the other over the data sets, and above it on none of them, by "
    "one-sided z-tests on both standard errors."
)

Check = Callable[[pd.DataFrame], Finding | None]  # on the cells that stand beside the paper's
_MOST, _FEWEST = "n_unlabeled == n_unlabeled.max()", "n_unlabeled == n_unlabeled.min()"


def _judge(check: Check, results: Results) -> Finding | None:
    """Read the paper as written. Where the claim then fails, read it as we infer it was meant."""
    cells = results.beside_published
    cells = cells[cells["trials"] > 1]
    stated = cells[(cells["metric"] != PRIOR_BIAS) & (cells["method"] != INFERRED_HINGE)]
    if (as_stated := check(stated)) is None:
        return None
    hinge = cells[cells["method"] == INFERRED_HINGE].assign(method=HINGE)
    readings = {
        "Figure 4 plots |mean estimate - π|": cells[cells["metric"] == PRIOR_BIAS],
        "the published hinge is the pair members' mean": pd.concat(
            [stated[stated["method"] != HINGE], hinge]
        ),
    }
    for inference, inferred in readings.items():
        if (other := check(inferred)) and other != as_stated:
            verdict = as_stated.verdict
            if verdict == DIFFERS:
                verdict = AS_INFERRED if other.verdict == REPRODUCED else other.verdict
            both = f"as stated: {as_stated.evidence} If, as we infer, {inference}: {other.evidence}"
            return Finding(verdict, both)
    return as_stated


def _nothing_against(holds: bool, cells: pd.DataFrame, evidence: str) -> Finding:
    """A claim that rests on finding no gap would hold more easily, the fewer the trials."""
    if holds and (cells["trials"] < cells["trials_paper"]).any():
        return Finding(UNDECIDED, evidence)
    return finding(holds, evidence)


def _numbers_match(methods: Sequence[str], cells: pd.DataFrame) -> Finding | None:
    cells = cells[cells["method"].isin(methods)]
    if set(cells["method"]) != set(methods):
        return None
    differing, failed = cells["differs"].sum(), (cells["status"] == "failed").sum()
    evidence = f"{differing} of {count(len(cells), 'cell')} differ{'s' * int(differing == 1)}"
    widest = METRICS[cells["metric"].iloc[0]].format(cells["gap"].abs().max())
    gaps = f"; the mean gap is {mean_gap(cells)}, and the widest {widest}."
    evidence += f", and {failed} failed." if failed else gaps
    return _nothing_against(differing + failed == 0, cells, evidence)


def _baselines_match(cells: pd.DataFrame) -> Finding | None:
    """SU squared, which the paper specifies in full, is the control for our data and protocol."""
    found, control = _numbers_match(BASELINES, cells), _numbers_match([SQUARED], cells)
    if found is None or found.verdict != DIFFERS:
        return found
    if control is None:
        return None
    verdict = OUR_BASELINES if control.verdict == REPRODUCED else control.verdict
    return Finding(verdict, f"{found.evidence} For SU squared, {control.evidence}")


def _is_lower(method: str, low: str, high: str, cells: pd.DataFrame) -> Finding | None:
    """``low`` and ``high`` are conditions that select some of the method's cells."""
    cells = cells[cells["method"] == method]
    one, other = cells.query(low), cells.query(high)
    # Only data sets on both sides count, or a missing curve would shift one mean.
    a, b = pool(one, "dataset").align(pool(other, "dataset"), join="inner", axis="index")
    if a.empty or one.index.isin(other.index).any() or cells["failed"].any():
        return None
    gaps, stderrs = b["mean"] - a["mean"], np.hypot(a["stderr"], b["stderr"])
    lower, higher = (int((holm(ndtr(sign * gaps / stderrs)) < LEVEL).sum()) for sign in (-1, 1))
    overall = gaps.sum() > 0 and ndtr(-gaps.sum() / np.linalg.norm(stderrs)) < LEVEL
    evidence = (
        f"mean error {a['mean'].mean():.3f} against {b['mean'].mean():.3f}; beyond sampling error, "
        f"lower on {lower} of {count(len(a), 'data set')}, and higher on {higher}."
    )
    guesses = one["guess"].mean(), other["guess"].mean()
    if abs(guesses[0] - guesses[1]) > 0.01:  # then much of the trend may be no learning at all
        evidence += " Guessing the larger class has {:.3f} against {:.3f}.".format(*guesses)
    return finding(bool(overall) and not higher, evidence)


def _best_of(cells: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    scored = cells[cells["method"].isin(methods)].dropna(subset="mean")
    return scored.sort_values("mean").drop_duplicates("dataset", keep="last").set_index("dataset")


def _leads(cells: pd.DataFrame, one: Sequence[str], other: Sequence[str]) -> pd.Series | None:
    """Whether, on each data set, the best of ``one`` clearly beats the best of ``other``."""
    if not {*one, *other} <= set(cells["method"]):
        return None
    a, b = _best_of(cells, one).align(_best_of(cells, other), join="inner", axis="index")
    p = welch_p(a["mean"] - b["mean"], a["stderr"], a["trials"], b["stderr"], b["trials"])
    return pd.Series(holm(p) < LEVEL, a.index).sort_index() if len(p) else None


def _where(leads: pd.Series) -> str:
    names = f" ({', '.join(leads.index[leads])})" if leads.any() else ""
    return f"on {leads.sum()} of {count(len(leads), 'data set')}{names}"


def _su_is_never_beaten(cells: pd.DataFrame) -> Finding | None:
    if (leads := _leads(cells, BASELINES, [SQUARED, HINGE])) is None:
        return None
    evidence = f"one of our baselines is ahead beyond sampling error {_where(leads)}"
    theirs = cells["method"].isin(BASELINES)
    columns = {n: cells[n].mask(theirs, cells[f"{n}_paper"]) for n in ("mean", "stderr", "trials")}
    if (published := _leads(cells.assign(**columns), BASELINES, [SQUARED, HINGE])) is not None:
        evidence += f", and a published one on {published.sum()}"
    return _nothing_against(not leads.any(), cells, f"{evidence}.")


def _hinge_usually_wins(cells: pd.DataFrame) -> Finding | None:
    if (leads := _leads(cells, [HINGE], [SQUARED])) is None:
        return None
    return finding(leads.mean() > 0.5, f"it is ahead beyond sampling error {_where(leads)}.")


def _claim(source: str, statement: str, rule: str, check: Check) -> Claim:
    experiment = source.lower().replace(" ", "")
    return Claim(experiment, source, statement, rule, partial(_judge, check))


def _numbers(source: str, subject: str, methods: Sequence[str]) -> Claim:
    check = partial(_numbers_match, methods)
    return _claim(source, f"{subject} as published.", _SAME_NUMBERS, check)


def _trend(source: str, statement: str, method: str, low: str, high: str) -> Claim:
    return _claim(source, statement, _LOWER, partial(_is_lower, method, low, high))


def _at_priors(low: float, high: float) -> Claim:
    statement = f"The error is lower at a prior of {low} than {high}."
    return _trend("Figure 5", statement, SQUARED, f"prior == {low}", f"prior == {high}")


CLAIMS = [
    _trend("Figure 4", "KM1's error falls with more data.", "km1", _MOST, _FEWEST),
    _trend("Figure 4", "KM2's error falls with more data.", "km2", _MOST, _FEWEST),
    _numbers("Figure 4", "KM1's errors are", ["km1"]),
    _numbers("Figure 4", "KM2's errors are", ["km2"]),
    _trend("Figure 5", "More unlabeled points lower the error.", SQUARED, _MOST, _FEWEST),
    _at_priors(0.1, 0.4),
    _at_priors(0.7, 0.4),
    _numbers("Figure 5", "SU squared's errors are", [SQUARED]),
    _numbers("Table 4", "SU squared scores", [SQUARED]),
    _numbers("Table 4", "The double hinge (its true minimiser) scores", [HINGE]),
    _claim(
        "Table 4",
        "The six baselines score as published.",
        f"{_SAME_NUMBERS} Where they differ, SU squared must match for that to be put down to our "
        "code for them.",
        _baselines_match,
    ),
    _claim(
        "Table 4",
        "SU matches or beats every baseline.",
        "On no data set is a baseline ahead of the better SU loss, by a one-sided Welch test.",
        _su_is_never_beaten,
    ),
    _claim(
        "Table 4",
        "The double hinge usually beats the squared loss.",
        "The double hinge is ahead on more than half of the data sets, by a one-sided Welch test.",
        _hinge_usually_wins,
    ),
]
