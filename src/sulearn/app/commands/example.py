"""``sulearn example``: made-up seedlings of two varieties, for the tutorial."""

import argparse

import numpy as np
import pandas as pd

from sulearn.atomic import write_text

_N_ITEMS, _N_NEW, _N_PAIRS = 400, 20, 150
_N_NAMED = 3  # of each variety
_DWARF_SHARE = 0.3

_README = """\
These files are synthetic: `sulearn example` drew them at random, and they describe no real plants.

items.csv      seedlings of two varieties, tall and dwarf, with the variety left out
pairs.csv      pairs of seedlings that are of the same variety
new_items.csv  more seedlings to label
names.csv      the variety of a few seedlings, to name the classes
answers.csv    each seedling's true variety, for checking; sulearn never reads it
gardener.py    answers the questions in questions.csv from answers.csv, in your place
"""

_GARDENER = '''\
"""Fill in questions.csv as someone who knows the seedlings would."""

import pandas as pd

variety = pd.read_csv("answers.csv", dtype=str).set_index("tag")["variety"]
questions = pd.read_csv("questions.csv", dtype=str, keep_default_na=False)
same = questions["first"].map(variety) == questions["second"].map(variety)
questions.loc[questions["same"] == "", "same"] = same.map({True: "yes", False: "no"})
questions.to_csv("questions.csv", index=False)
'''


def run(arguments: argparse.Namespace) -> None:
    """Write the example's files, replacing nothing of the user's."""
    files = {arguments.folder / name: text for name, text in example_files().items()}
    for path, text in files.items():
        if path.exists() and path.read_text("utf-8", errors="replace") != text:
            raise ValueError(f"{path} exists and would be overwritten. Name a new folder.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        write_text(path, text)
    print(f"Wrote a synthetic example to {arguments.folder}: {', '.join(p.name for p in files)}")


def example_files() -> dict[str, str]:
    """Return each file's text by its name."""
    rng = np.random.RandomState(0)  # unlike Generator's, its stream is fixed across NumPy versions
    dwarf = rng.rand(_N_ITEMS + _N_NEW) < _DWARF_SHARE
    items = _draw_seedlings(dwarf, rng)
    ids = items["tag"].to_numpy()

    drawn = rng.randint(_N_ITEMS, size=(4 * _N_PAIRS, 2))
    alike = drawn[(dwarf[drawn[:, 0]] == dwarf[drawn[:, 1]]) & (drawn[:, 0] != drawn[:, 1])]
    varieties = pd.DataFrame({"tag": ids, "variety": np.where(dwarf, "dwarf", "tall")})
    tables = {
        "items.csv": items[:_N_ITEMS],
        "pairs.csv": pd.DataFrame(ids[alike[:_N_PAIRS]], columns=["first", "second"]),
        "new_items.csv": items[_N_ITEMS:],
        "names.csv": varieties.groupby("variety").head(_N_NAMED),
        "answers.csv": varieties,
    }
    texts = {name: table.to_csv(index=False, lineterminator="\n") for name, table in tables.items()}
    return texts | {"gardener.py": _GARDENER, "README.txt": _README}


def _draw_seedlings(dwarf: np.ndarray, rng: np.random.RandomState) -> pd.DataFrame:
    n = len(dwarf)
    leaf_length = rng.normal(np.where(dwarf, 5.0, 6.5), 0.9).round(1)
    usual_colour = np.where(dwarf, "dark", "light")
    return pd.DataFrame(
        {
            "tag": [f"{number:03}" for number in range(1, n + 1)],
            "height_cm": rng.normal(np.where(dwarf, 18, 28), 3.5).round(1),
            "leaf_length_cm": np.where(rng.rand(n) < 0.05, np.nan, leaf_length),
            "leaf_colour": np.where(
                rng.rand(n) < 0.5, usual_colour, rng.choice(["dark", "light", "mottled"], n)
            ),
            "soil": rng.choice(["clay", "loam", "sand"], n),
            "sown": np.datetime64("2024-03-01") + rng.randint(45, size=n),
            "place": [f"tray {1 + i // 24}, cell {1 + i % 24}" for i in rng.permutation(n)],
        }
    )
