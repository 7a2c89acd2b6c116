"""The cost of a round of ten questions, against one default fit on 1,500 items.

A round is a whole call of ``suggest_pairs``, which prepares the features anew, after 200 answers.
The fit is on the same answers. The tables are synthetic, so nothing needs fetching.
"""

import numpy as np
import pandas as pd
from harness import timed
from sklearn.datasets import make_classification

from sulearn import PairLikelihoodClassifier, Supervision, suggest_pairs
from sulearn.arrays import Features, Labels
from sulearn.questions.suggest import Suggester

SHORT, LONG = 1_500, 100_000
N_ROUNDS = 20


def table(n_columns: int, n_classes: int, as_frame: bool) -> tuple[Features, Labels]:
    X, classes = make_classification(
        LONG, n_columns, n_informative=6, n_classes=n_classes, class_sep=2, random_state=0
    )
    if not as_frame:
        return X, classes
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[::4]:
        frame[name] = pd.qcut(frame[name], 5, labels=list("abcde")).astype(str)
    return frame, classes


def ask(items: Features, classes: Labels) -> Supervision:
    suggester, known = Suggester(items), Supervision(len(classes))
    for _ in range(N_ROUNDS):
        pairs = suggester.suggest(known)
        known = known.with_answers(pairs, np.equal(*classes[pairs.T]))
    return known


def seconds(items: Features, classes: Labels) -> tuple[float, float, float]:
    """Return the times of a fit and of a round on the first rows, and of a round on all."""
    few = items[:SHORT]
    known_of_few, known = ask(few, classes[:SHORT]), ask(items, classes)
    steps = (
        lambda: PairLikelihoodClassifier(random_state=0).fit(few, known_of_few),
        lambda: suggest_pairs(few, known_of_few),
        lambda: suggest_pairs(items, known),
    )
    fit, short, long = (timed(step, repeats=2)[0] for step in steps)
    return fit, short, long


def main() -> None:
    print(f"{'table':32}{'fit, s':>8}{'round / fit':>13}{'long / fit':>12}{'long / round':>14}")
    for n_columns, n_classes, as_frame in ((8, 2, False), (64, 10, False), (20, 5, True)):
        fit, short, long = seconds(*table(n_columns, n_classes, as_frame))
        name = f"{'frame' if as_frame else 'array'}, {n_columns} columns, {n_classes} classes"
        print(f"{name:32}{fit:8.2f}{short / fit:13.2f}{long / fit:12.2f}{long / short:14.1f}")


if __name__ == "__main__":
    main()
