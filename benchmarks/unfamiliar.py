"""How many rows of a class that a fit never saw are unfamiliar, and how many of the other classes.

Each class is held out in turn. The fit has two thirds of the other rows and 300 similar pairs.
"""

import numpy as np
import pandas as pd
from harness import load_data

from sulearn import PairLikelihoodClassifier, Supervision

N_PAIRS = 300


def hold_out(dataset: str, new_class: int) -> dict:
    data, rng = load_data(dataset), np.random.default_rng(new_class)
    others = rng.permutation(np.flatnonzero(data.classes != new_class))
    fitted, tested = np.split(others, [2 * len(others) // 3])
    pairs = rng.integers(len(fitted), size=(30 * N_PAIRS, 2))
    same = pairs[np.equal(*data.classes[fitted][pairs.T])][:N_PAIRS]
    model = PairLikelihoodClassifier(random_state=0)
    model.fit(data.features[fitted], Supervision(len(fitted), same=same))
    return {
        "set": dataset,
        "new class": model.unfamiliar(data.features[data.classes == new_class]).mean(),
        "others": model.unfamiliar(data.features[tested]).mean(),
    }


def main() -> None:
    shares = pd.DataFrame(
        hold_out(dataset, int(k))
        for dataset in ("optdigits", "pendigits")
        for k in np.unique(load_data(dataset).classes)
    )
    print(shares.round(3).to_string(index=False))
    print(shares.groupby("set").agg(["mean", "min", "max"]).round(3))


if __name__ == "__main__":
    main()
