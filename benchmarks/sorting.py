"""What choices of a pile buy, against as many labels chosen by margin sampling.

    python benchmarks/sorting.py                         # the sets of the experiment `questions`
    python benchmarks/sorting.py --texts banking77.csv   # its columns: the text, and the class

A simulated person works through the browser's own core and files. Shown an item, they take the
first pile whose first member is of its class, search the other piles if none is, and else begin a
new one. Every act counts: the first yes-or-no questions, and the checks too. On texts they work
twice: without a mistake, and taking a wrong one of the piles shown in 5% of their choices.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import load_data
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sulearn.arrays import Labels, Matrix
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.piles import Pile
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.known.answers import DIFFERENT, SAME

DATASETS = ("optdigits", "pendigits", "segment", "splice", "waveform")
N_ITEMS, N_ACTS, N_ACTS_ON_TEXTS = 1_500, 300, 400
TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SLIPS = 0.05
LAG = 4  # acts for each plan, and labels for each fit of the margin's classifier
PEERS = {
    "margin, SVM": partial(SVC, C=10, decision_function_shape="ovo"),
    "margin, logistic": partial(LogisticRegression, max_iter=500),
}


class Person:
    def __init__(self, classes: Labels, slips: float = 0, seed: int = 0) -> None:
        self._classes, self._slips, self._rng = classes, slips, np.random.default_rng(seed)
        self.n_slips = 0

    def sort(self, sorting: Sorting, n_acts: int) -> None:
        interview, seat = Interview(sorting, offers_piles=True), Seat("Ann", by_pile=True)
        for done in range(n_acts):
            if done % LAG == 0 or not interview.question(seat):
                interview.replan()
            prompt = interview.question(seat)
            interview.act(seat, partial(self._respond, prompt, interview.piles), prompt)

    def _respond(self, prompt: Prompt, piles: list[Pile], acts: Acts) -> Edit:
        is_alike = self._classes == self._classes[prompt.first]
        if not prompt.choices:
            return acts.answer(prompt, SAME if is_alike[prompt.second] else DIFFERENT)
        wrong = [member for member in prompt.choices if not is_alike[member]]
        if wrong and self._rng.random() < self._slips:
            self.n_slips += 1
            return acts.choose(prompt, int(self._rng.choice(wrong)))
        members = [*prompt.choices, *(pile.members[0] for pile in piles)]
        alike = [member for member in members if is_alike[member]]
        return acts.choose(prompt, alike[0]) if alike else acts.begin(prompt, "")


def read_texts(path: Path, seed: int) -> tuple[pd.DataFrame, Labels]:
    table = pd.read_csv(path).sample(frac=1, random_state=seed, ignore_index=True)
    return table.iloc[:, :1], table.iloc[:, 1].to_numpy()


def sort_texts(path: Path, seed: int, slips: float) -> dict[str, float]:
    texts, classes = read_texts(path, seed)
    sorting, person = Sorting(texts, text_model=TEXT_MODEL), Person(classes, slips, seed)
    person.sort(sorting, N_ACTS_ON_TEXTS)
    fit = sorting.fit()
    return {
        "seed": seed,
        "acts that slipped, %": 100 * person.n_slips / N_ACTS_ON_TEXTS,
        "reported, %": 100 * fit.people[0].error_rate,
        "right, %": 100 * agreement(fit.chosen, classes),
        "classes": len(fit.classes),
    }


def margin_sample(build: Callable, X: Matrix, classes: Labels, test: Matrix) -> Labels:
    """Label 20 rows at random, then those whose two best classes are closest; predict ``test``."""
    scaler, chosen = StandardScaler().fit(X), list(range(20))
    X = scaler.transform(X)
    while len(chosen) < N_ACTS:
        margins = margins_of(build().fit(X[chosen], classes[chosen]), X)
        margins[chosen] = np.inf
        chosen += margins.argsort()[:LAG].tolist()
    return build().fit(X[chosen], classes[chosen]).predict(scaler.transform(test))


def margins_of(model: SVC | LogisticRegression, X: Matrix) -> np.ndarray:
    if isinstance(model, LogisticRegression):
        return np.diff(np.sort(model.predict_proba(X))[:, -2:])[:, 0]
    # The distance to the nearest of the boundaries around the predicted class.
    sides = model.classes_[np.array(np.triu_indices(len(model.classes_), 1))]
    is_own = (sides[:, None] == model.predict(X)[:, None]).any(axis=0)
    return np.where(is_own, abs(model.decision_function(X)).reshape(len(X), -1), np.inf).min(axis=1)


def compare(dataset: str, seed: int) -> dict[str, float]:
    """Return each way's accuracy on the rows that it never saw."""
    data = load_data(dataset)
    train, test = np.split(np.random.default_rng(seed).permutation(len(data.classes)), [N_ITEMS])
    table, classes = pd.DataFrame(data.features).add_prefix("x"), data.classes
    sorting = Sorting(table.iloc[train].reset_index(drop=True))
    Person(classes[train]).sort(sorting, N_ACTS)
    labels = {"piles": sorting.fit().classifier.predict(table.iloc[test])} | {
        name: margin_sample(build, data.features[train], classes[train], data.features[test])
        for name, build in PEERS.items()
    }
    return {name: 100 * agreement(found, classes[test]) for name, found in labels.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path)
    parser.add_argument("--trials", type=int, default=3)
    arguments = parser.parse_args()
    seeds = range(arguments.trials)
    if arguments.texts:
        runs = (sort_texts(arguments.texts, seed, slips) for slips in (0, SLIPS) for seed in seeds)
        print(pd.DataFrame(runs).round(1).to_string(index=False))
        return
    means = {name: pd.DataFrame(compare(name, seed) for seed in seeds).mean() for name in DATASETS}
    table = pd.DataFrame(means).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1))


if __name__ == "__main__":
    main()
