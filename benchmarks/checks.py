"""Compare the accuracy that held-out pairs imply with the true one, for docs/checks.md.

Each draw has 1,500 items at the data set's own shares, and 500 random, correct answers.
"""

import warnings

import numpy as np
import pandas as pd
from harness import DATASETS, load_data, timed

from sulearn import PairLikelihoodClassifier, Supervision, diagnose

N_ITEMS, N_ANSWERS, N_TEST, N_DRAWS = 1500, 500, 3000, 2


def measure(dataset: str, seed: int) -> dict:
    data, rng = load_data(dataset), np.random.default_rng(seed)
    rows = rng.permutation(len(data.labels))[: N_ITEMS + N_TEST]
    features = np.where(np.isnan(data.features[rows]), data.mean, data.features[rows])
    items, labels = features[:N_ITEMS], data.labels[rows]
    pairs = np.array([rng.choice(N_ITEMS, 2, replace=False) for _ in range(N_ANSWERS)])
    known = Supervision(N_ITEMS).with_answers(pairs, np.equal(*labels[pairs.T]))

    fit_time, model = timed(lambda: PairLikelihoodClassifier(random_state=seed).fit(items, known))
    check_time, found = timed(lambda: diagnose(model, items, known))
    agreement = np.mean((model.predict(features[N_ITEMS:]) == 1) == (labels[N_ITEMS:] == labels[0]))
    low, high = found.held_out.accuracy_range or (np.nan, np.nan)
    return {
        "dataset": dataset,
        "true": max(agreement, 1 - agreement),
        "implied": found.held_out.accuracy or np.nan,
        "low": low,
        "high": high,
        "shared columns": len(found.shared_columns),
        "time / fit": check_time / fit_time,
        "why not": found.held_out.why_no_accuracy or "",
    }


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    draws = pd.DataFrame(measure(dataset, seed) for dataset in DATASETS for seed in range(N_DRAWS))
    print(draws.round(3).to_string(index=False))
    stated = draws.dropna()
    errors = stated["implied"] - stated["true"]
    print(
        f"Stated in {len(stated)} of {len(draws)} draws. Mean error {errors.mean():+.3f}, mean "
        f"absolute error {errors.abs().mean():.3f}; the interval held the truth in "
        f"{stated['true'].between(stated['low'], stated['high']).sum()}. Checking took a median "
        f"of {draws['time / fit'].median():.1f} fits."
    )


if __name__ == "__main__":
    main()
