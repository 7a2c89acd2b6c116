"""Hold the measured accuracy and the verdict to the truth, over simulated runs of `ask` and `fit`.

    python benchmarks/verdicts.py [--seeds 0 1] [--keep FOLDER]

Each development table is sorted in six cases, and judged after 150 and 300 answers.
With --keep, the answers are saved there, and a second call only fits and scores them again.
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import load_data
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from sulearn import Sorting
from sulearn.arrays import Labels
from sulearn.experiments.settings import derive_seed
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.fitting.result import Fit

TABLES = (
    *("spambase", "phoneme", "waveform", "vehicle", "segment"),
    *("optdigits", "pendigits", "magic", "phishing", "page-blocks"),
)
CASES = "careful", "slips", "unsure", "added rows", "rare class", "noise"
BUDGETS = 150, 300
N_ITEMS, ROUND = 1500, 10
SLIPS, HARD, RARE = 0.05, 0.2, 0.04


def draw_items(table: str, case: str, rng: np.random.Generator) -> tuple[pd.DataFrame, Labels]:
    data = load_data(table)
    rows = rng.permutation(len(data.classes))
    if case == "rare class":
        is_thinned = data.classes[rows] == pd.Series(data.classes).value_counts().idxmin()
        rows = rows[~is_thinned | (rng.random(len(rows)) < RARE / is_thinned.mean())]
    rows = rows[:N_ITEMS]
    if case == "noise":  # one class is common, and the columns say nothing about it
        return pd.DataFrame(data.features[rows]).add_prefix("x"), rng.binomial(1, 0.15, len(rows))
    return pd.DataFrame(data.features[rows], rows).add_prefix("x"), data.classes[rows]


def find_hard(items: pd.DataFrame, truth: Labels) -> pd.Index:
    """Return the items that a supervised model is least sure of."""
    X = scale(items.fillna(0))
    sureness = LogisticRegression(max_iter=300).fit(X, truth).predict_proba(X).max(axis=1)
    return items.index[sureness.argsort()[: int(HARD * len(items))]]


def simulate(table: str, case: str, seed: int, folder: Path) -> Iterator[tuple[int, Labels, Fit]]:
    """Yield each budget, the true classes and the fit."""
    rng = np.random.default_rng(derive_seed("verdicts", table, case, seed))
    items, truth = draw_items(table, case, rng)
    classes, hard = (
        pd.Series(truth, items.index),
        find_hard(items, truth) if case == "unsure" else (),
    )
    # Most of one class, and a few of the others, come in only after the last answer.
    is_late = (rng.random(len(truth)) < np.where(truth == truth[0], 0.8, 0.1)) & (
        case == "added rows"
    )
    files = [folder / f"{table}-{case}-{seed}-{budget}.csv" for budget in BUDGETS]
    if not files[-1].exists():
        sorting = Sorting(items[~is_late])
        for budget, file in zip(BUDGETS, files, strict=True):
            while len(sorting.answers.rows) < budget:
                for first, second in sorting.questions(ROUND):
                    is_slip = case == "slips" and rng.random() < SLIPS
                    same = (classes[first] == classes[second]) != is_slip
                    sorting.answer(first, second, None if first in hard else same)
            file.write_bytes(sorting.answers.path.read_bytes())
    for budget, file in zip(BUDGETS, files, strict=True):
        yield budget, truth, Sorting(items, answers=file).fit()


def judge(truth: Labels, fit: Fit) -> dict:
    low, high = fit.accuracy or (np.nan, np.nan)
    guess, true = np.unique_counts(truth).counts.max() / len(truth), agreement(truth, fit.chosen)
    return {"guess": guess, "true": true, "low": low, "high": high, "verdict": fit.verdict}


def report(runs: pd.DataFrame) -> None:
    measured = runs.dropna().assign(
        held=lambda r: r["true"].between(r["low"], r["high"]),
        too_high=lambda r: r["true"] < r["low"],
        width=lambda r: r["high"] - r["low"],
    )
    for by in ("case", "answers"):
        print(measured.groupby(by, sort=False)[["held", "too_high", "width"]].mean().round(2))
    print(
        f"Of {len(measured)} intervals, {measured['held'].mean():.1%} held the truth and "
        f"{measured['too_high'].mean():.1%} lay above it."
    )
    print(pd.crosstab(pd.cut(runs["true"], [0, 0.65, 0.8, 0.93, 1]), runs["verdict"]))
    matched = runs[runs["true"] <= runs["guess"]]
    n_good = matched["verdict"].isin(["reliable", "useful"]).sum()
    print(f"A guess matched the labels in {len(matched)} runs, and {n_good} got a good verdict.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    with TemporaryDirectory() as temporary, threadpool_limits(1):
        (folder := arguments.keep or Path(temporary)).mkdir(exist_ok=True)
        runs = [
            {"case": case, "answers": budget} | judge(truth, fit)
            for table, case, seed in product(TABLES, CASES, arguments.seeds)
            for budget, truth, fit in simulate(table, case, seed, folder)
        ]
    report(pd.DataFrame(runs))


if __name__ == "__main__":
    main()
