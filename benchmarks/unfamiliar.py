"""How many rows of classes that a fit never saw are unfamiliar, and how many of the other classes.

A third of the classes are held out, ten times over. The fit has two thirds of the other rows.
"""

import numpy as np
import pandas as pd
from harness import load_data

from sulearn.features.distances import squared_distances
from sulearn.features.familiarity import Familiarity
from sulearn.features.scaling import FeatureScaling
from sulearn.features.topics import unit_rows

TEXTS = ("banking77", "clinc150")


def hold_out(dataset: str, trial: int) -> dict:
    data, rng = load_data(dataset), np.random.default_rng(trial)
    classes = rng.permutation(np.unique(data.classes))
    is_new = np.isin(data.classes, classes[: len(classes) // 3])
    others = rng.permutation(np.flatnonzero(~is_new))
    fitted, tested = np.split(others, [2 * len(others) // 3])
    X, blocks = np.asarray(data.features), []
    if dataset in TEXTS:  # as the encoder gives them
        X, blocks = unit_rows(X - X[fitted].mean(axis=0)), [slice(None)]
    scaling = FeatureScaling.fit_by_blocks(X[fitted], blocks)
    flags = Familiarity.fit(X[fitted], scaling).unfamiliarity(X) > 1
    # What keeping every row would find, with as many false alarms.
    nearest = squared_distances(scaling.transform(X), scaling.transform(X[fitted])).min(axis=1)
    limit = np.quantile(nearest[tested], 1 - flags[tested].mean())
    return {
        "set": dataset,
        "new classes": flags[is_new].mean(),
        "others": flags[tested].mean(),
        "nearest row": np.mean(nearest[is_new] > limit),
    }


def main() -> None:
    datasets = ("optdigits", "pendigits", *TEXTS)
    shares = pd.DataFrame(hold_out(dataset, trial) for dataset in datasets for trial in range(10))
    print(shares.groupby("set").agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
