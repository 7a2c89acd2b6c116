"""What choices of a pile buy, against as many labels chosen by margin sampling.

    python benchmarks/sorting.py                         # the sets of the experiment `questions`
    python benchmarks/sorting.py --texts banking77.csv   # its columns: the text, and the class

A simulated person works through the browser's own core and files. Shown an item, they take the
first pile whose first member is of its class, search the other piles if none is, and else begin a
new one. Every act counts: the first yes-or-no questions, and the checks too.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import load_data
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sulearn import PairLikelihoodClassifier
from sulearn.app.commands.arguments import parse_arguments
from sulearn.app.commands.ask import open_interview
from sulearn.arrays import Labels, Matrix
from sulearn.features.encoder import FrameEncoder
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.acts import Acts, Edit, Prompt
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.plan import Pile
from sulearn.tabular.known.answers import DIFFERENT, SAME

DATASETS = ("optdigits", "pendigits", "segment", "splice", "waveform")
N_ITEMS, N_ACTS, N_ACTS_ON_TEXTS = 1_500, 300, 400
TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAG = 4  # acts for each plan, and labels for each fit of the margin's classifier
PEERS = {
    "margin, SVM": partial(SVC, C=10, decision_function_shape="ovo"),
    "margin, logistic": partial(LogisticRegression, max_iter=500),
}


def open_table(table: pd.DataFrame, folder: Path, *options: str) -> tuple[Interview, ...]:
    """Save a table, and open it as ``sulearn ask --browser`` would."""
    table.rename_axis("id").reset_index().to_parquet(items := folder / "items.parquet")
    command = ["ask", str(items), "--id=id", f"--pairs={folder}/answers.csv", "--browser", *options]
    return open_interview(parse_arguments(command))


def respond(prompt: Prompt, piles: list[Pile], classes: Labels, acts: Acts) -> Edit:
    own = classes[prompt.first]
    if not prompt.choices:
        return acts.answer(prompt, SAME if classes[prompt.second] == own else DIFFERENT)
    members = [*prompt.choices, *(pile.members[0] for pile in piles)]
    alike = [member for member in members if classes[member] == own]
    return acts.choose(prompt, alike[0]) if alike else acts.begin(prompt, "")


def sort(
    table: pd.DataFrame, classes: Labels, n_acts: int, text_model: str | None = None
) -> PairLikelihoodClassifier:
    """Return a fit to what the files hold after some acts."""
    with TemporaryDirectory() as folder:
        options = [f"--text-model={text_model}"] if text_model else []
        interview, seat = open_table(table, Path(folder), *options)[0], Seat(by_pile=True)
        for done in range(n_acts):
            if done % LAG == 0 or not interview.question(seat):
                interview.replan()
            prompt = interview.question(seat)
            interview.act(seat, partial(respond, prompt, interview.piles, classes), prompt)
        known = interview.evidence.added_to(interview.besides)
    model = PairLikelihoodClassifier(encoder=FrameEncoder(text_model=text_model), random_state=0)
    return model.fit(table, known)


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
    model = sort(table.iloc[train].reset_index(drop=True), classes[train], N_ACTS)
    labels = {"piles": model.predict(table.iloc[test])} | {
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
        for seed in seeds:
            table = pd.read_csv(arguments.texts).sample(
                frac=1, random_state=seed, ignore_index=True
            )
            classes = table.iloc[:, 1].to_numpy()
            model = sort(table.iloc[:, :1], classes, N_ACTS_ON_TEXTS, TEXT_MODEL)
            right = agreement(model.labels_, classes)
            print(f"{right:.1%} of the texts are right, in {len(model.classes_)} classes")
        return
    means = {name: pd.DataFrame(compare(name, seed) for seed in seeds).mean() for name in DATASETS}
    table = pd.DataFrame(means).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1))


if __name__ == "__main__":
    main()
