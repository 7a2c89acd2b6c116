"""How soon reviewing makes the labels 98% right, in the page's order and in the file's.

    python benchmarks/review.py banking77.csv   # its columns: the text, and the class

After the acts of sorting.py, a simulated person takes a screenful of unconfirmed items at a time.
They move each wrong one to its pile, or to a new one, and confirm the rest. Each item that they
judge is an act. The key presses are counted too: one for each move, and one for each screenful.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sorting import N_ACTS_ON_TEXTS, TEXT_MODEL, Person, read_texts

from sulearn.arrays import Labels
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.acts import Acts
from sulearn.sorting.evidence import How
from sulearn.sorting.layout import Fitted, Layout
from sulearn.sorting.piles import Pile
from sulearn.sorting.sorting import Sorting

GOAL, SCREENFUL = 0.98, 10
LAG = 100  # items for each fit


def review(sorting: Sorting, classes: Labels, in_file_order: bool) -> dict[str, int]:
    n_acts = n_presses = 0
    while True:
        if n_acts % LAG == 0:
            fitted = Fitted.of(sorting.evidence, sorting.fit_to(sorting.evidence))
        layout = Layout(fitted, sorting.evidence, len(classes), {})
        if agreement(layout.places, classes) >= GOAL:
            return {"acts": n_acts, "key presses": n_presses}
        order = np.arange(len(classes)) if in_file_order else layout.order
        shown = order[~layout.is_confirmed[order]][:SCREENFUL].tolist()
        piles = list(layout.piles.values())
        by_class = {classes[pile.members[0]]: pile for pile in piles}
        right = {i: by_class.setdefault(classes[i], Pile([], f"new {classes[i]}")) for i in shown}
        moved = {item: pile for item, pile in right.items() if pile != piles[layout.places[item]]}
        stayed = {item: pile for item, pile in right.items() if item not in moved}
        for some, how in ((moved, How.MOVE), (stayed, How.CONFIRMATION)):
            with sorting.editing():
                sorting.apply(Acts("Ann", sorting.evidence, piles).put(some, how))
        n_acts, n_presses = n_acts + len(shown), n_presses + len(moved) + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    texts, classes = read_texts(arguments.texts, arguments.seed)
    with TemporaryDirectory() as folder:
        page, file = (Path(folder, order, "answers.csv") for order in ("page", "file"))
        page.parent.mkdir()
        Person(classes).sort(Sorting(texts, answers=page, text_model=TEXT_MODEL), N_ACTS_ON_TEXTS)
        shutil.copytree(page.parent, file.parent)
        table = pd.DataFrame(
            {
                f"the {path.parent.name}'s order": review(
                    Sorting(texts, answers=path, text_model=TEXT_MODEL), classes, path == file
                )
                for path in (page, file)
            }
        )
    print(table.assign(ratio=table.iloc[:, 0] / table.iloc[:, 1]).round(2).to_string())


if __name__ == "__main__":
    main()
