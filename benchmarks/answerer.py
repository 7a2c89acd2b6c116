"""A program gives the bulk of the answers, and a person audits it.

    python benchmarks/answerer.py [--runs 10]

On 3,000 texts of BANKING77, the program takes a fifth of the classes for their nearest neighbours,
every time. It gives 1,000 answers, and a careful person 200.
"""

import argparse
import re

import numpy as np
import pandas as pd
from harness import load_data
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from sulearn import Sorting
from sulearn.arrays import Labels, Matrix
from sulearn.pair_likelihood.diagnosis.accuracy import agreement

N_ITEMS, BY_PROGRAM, BY_PERSON, CONFUSED = 3000, 1000, 200, 0.2


def confuse(vectors: Matrix, truth: Labels, rng: np.random.Generator) -> Labels:
    """Return the classes as the program sees them."""
    means = pd.DataFrame(vectors).groupby(truth).mean()
    nearest = cdist(means, means, "cosine").argsort(axis=1)[:, 1]
    seen = np.arange(len(means))
    for k in rng.choice(len(means), round(CONFUSED * len(means)), replace=False):
        seen[seen == seen[k]] = seen[nearest[k]]
    return seen[means.index.get_indexer(truth)]


def answer(sorting: Sorting, truth: Labels) -> None:
    for _ in range(BY_PERSON // 10):
        for first, second in sorting.questions(10):
            sorting.answer(first, second, truth[first] == truth[second], who="person")


def run(seed: int) -> dict[str, float]:
    data, rng = load_data("banking77"), np.random.default_rng(seed)
    rows = rng.permutation(len(data.classes))[:N_ITEMS]
    vectors, truth = data.features[rows], data.classes[rows]
    items = pd.DataFrame({"text": list(vectors), "number": np.arange(N_ITEMS)})
    seen = confuse(vectors, truth, rng)

    def program(question: str) -> bool:
        first, second = map(int, re.findall(r"number: (\d+)", question))
        return seen[first] == seen[second]

    alone, both = (Sorting(items, display_only=["number"]) for _ in range(2))
    answer(alone, truth)
    both.ask(program, BY_PROGRAM, jobs=1)
    found = {"person": alone.fit(), "program": both.fit()}
    answer(both, truth)
    found["both"] = both.fit()
    low, high = found["both"].accuracy
    return {name: agreement(truth, fit.chosen) for name, fit in found.items()} | {
        "low": low,
        "high": high,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    with threadpool_limits(1):
        runs = pd.DataFrame(map(run, range(parser.parse_args().runs)))
    print((100 * pd.concat([runs, runs.mean().to_frame("mean").T])).round(1))
    n_ahead = np.sum(runs["both"] > runs[["person", "program"]].max(axis=1))
    n_held = runs["both"].between(runs["low"], runs["high"]).sum()
    print(f"Both beat each alone in {n_ahead} runs, and the interval held the truth in {n_held}.")


if __name__ == "__main__":
    main()
