"""CPU seconds of `ask`, `fit` and `predict` on a small and a large table, by shell and by Python.

The shell's times include starting Python and reading the files; Python's start from a frame.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import timed
from predict import SULEARN, measure, write_items

from sulearn import PairLikelihoodClassifier, Supervision, suggest_pairs

N_ANSWERS = 200
FIT = "fit items.csv --id id --pairs pairs.csv --model model --output labels.csv --quiet"
COMMANDS = {
    "fit": FIT,
    "fit --report": f"{FIT} --report page.html",
    "predict": "predict model items.csv --output labels.csv --quiet",
    "ask": "ask items.csv --id id --pairs pairs.csv --batch 20",
}


def time_table(folder: Path, n_rows: int) -> dict[tuple[str, str], float]:
    larger = write_items(folder / "items.csv", n_rows)
    pairs = np.random.default_rng(0).permutation(len(larger))[: 2 * N_ANSWERS].reshape(-1, 2)
    same = np.equal(*larger[pairs.T])
    answers = pd.DataFrame(pairs, columns=["first", "second"]).assign(same=same)
    answers.to_csv(folder / "pairs.csv", index=False)
    measure(folder, *SULEARN, *FIT.split())  # the first fit after installing also compiles
    seconds = {
        ("shell", name): measure(folder, *SULEARN, *command.split())[0]
        for name, command in COMMANDS.items()
    }
    items = pd.read_csv(folder / "items.csv", index_col="id")
    known, model = (
        Supervision(n_rows).with_answers(pairs, same),
        PairLikelihoodClassifier(random_state=0),
    )
    calls = {
        "fit": lambda: model.fit(items, known),
        "predict": lambda: model.predict_proba(items),
        "ask": lambda: suggest_pairs(items, known, 20),
    }
    return seconds | {("Python", name): timed(call, 2)[0] for name, call in calls.items()}


def main(sizes: list[int]) -> None:
    columns = {}
    for n_rows in sizes:
        with TemporaryDirectory() as name:
            columns[f"{n_rows:,} rows"] = time_table(Path(name), n_rows)
    print(pd.DataFrame(columns).round(2))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [400, 200_000])
