"""Accuracy on prose from 500 similar pairs among 1,500 texts, with the number of classes not given.

    python benchmarks/text.py TEXTS.csv [TEXT_MODEL]

The file's first column holds the texts, and its second their classes. The other texts are the test.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from sulearn import PairLikelihoodClassifier, Supervision
from sulearn.features.encoder import FrameEncoder

N_ITEMS, N_PAIRS, N_DRAWS = 1_500, 500, 5


def trial(table: pd.DataFrame, text_model: str | None, seed: int) -> tuple[float, int]:
    """Return the accuracy under the best naming of the classes, and how many were found."""
    rng = np.random.default_rng(seed)
    table = table.iloc[rng.permutation(len(table))]
    texts, classes = table.iloc[:, :1], table.iloc[:, 1].to_numpy()
    pairs = rng.integers(N_ITEMS, size=(200 * N_PAIRS, 2))
    first, second = pairs.T
    same = pairs[(classes[first] == classes[second]) & (first != second)][:N_PAIRS]
    model = PairLikelihoodClassifier(encoder=FrameEncoder(text_model=text_model), random_state=0)
    model.fit(texts[:N_ITEMS], Supervision(N_ITEMS, same=same))
    counts = pd.crosstab(model.predict(texts[N_ITEMS:]), classes[N_ITEMS:]).to_numpy()
    right = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return 100 * right / counts.sum(), len(model.classes_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts")
    parser.add_argument("text_model", nargs="?")
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.texts)
    trials = [trial(table, arguments.text_model, seed) for seed in range(N_DRAWS)]
    accuracies, found = zip(*trials, strict=True)
    error = np.std(accuracies, ddof=1) / np.sqrt(N_DRAWS)
    print(f"{np.mean(accuracies):.1f} ± {error:.1f}% right; classes found: {found}")


if __name__ == "__main__":
    main()
