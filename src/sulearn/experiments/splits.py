"""Store each trial's draw as a file, which every method's fit then reads.

A folder of splits holds ``SETTING/TRIAL.json`` for each trial, and ``index.json``, which has the
experiment's design and each file's checksum. docs/data.md describes both.
"""

import hashlib
import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from sulearn.arrays import Indices, Labels
from sulearn.atomic import write_text
from sulearn.experiments.draws import Draw, TestRows, draw_trial, shortage
from sulearn.experiments.settings import Setting, derive_seed
from sulearn.supervision import Supervision


def build_splits(
    *, labels: str, record: str, splits: str, dataset: str, design: dict[str, Any]
) -> None:
    """A draw depends on names alone, so no order or subset of a run changes it."""
    with np.load(labels) as stored:
        classes = stored["classes" if design["all_classes"] else "labels"]
    test_rows, checksums, skipped = TestRows(**design["test_rows"]), {}, {}
    for name in design["settings"]:
        setting = Setting.parse(name)
        if reason := shortage(classes, setting, test_rows):
            skipped[name] = reason
            continue
        Path(splits, name).mkdir(parents=True, exist_ok=True)
        names = design["seed"], design["experiment"], dataset, setting.key
        contents = [
            encode(classes, setting, design, *names, trial) for trial in range(design["trials"])
        ]
        for trial, content in enumerate(contents):
            Path(splits, name, f"{trial}.json").write_bytes(content)
        checksums[name] = list(map(checksum, contents))

    data = json.loads(Path(record).read_bytes())["content_sha256"]
    index = {**design, "dataset": dataset, "data": data, "checksums": checksums, "skipped": skipped}
    Path(splits).mkdir(parents=True, exist_ok=True)
    write_text(Path(splits, "index.json"), json.dumps(index, indent=1) + "\n")


def encode(classes: Labels, setting: Setting, design: dict[str, Any], *names: str | int) -> bytes:
    """Draw the trial that ``names`` stand for, and return its file's content."""
    draw = draw_trial(classes, setting, TestRows(**design["test_rows"]), derive_seed(*names))
    arrays = {
        "train": draw.train,
        "test": draw.test,
        "same": draw.known.same,
        "different": draw.known.different,
        "unlabeled": draw.known.sample,
        "train_classes": classes[draw.train],
        "test_classes": classes[draw.test],
    }
    content: dict[str, Any] = {
        "seed": derive_seed(*names, "fit"),
        **{k: v.tolist() for k, v in arrays.items()},
    }
    for kind, n in setting.own:
        function, seed = design["supervisions"][kind]["function"], derive_seed(*names, kind, n)
        facts = _draw_facts(function, classes, draw.train, n, np.random.default_rng(seed))
        content.setdefault("facts", {})[kind] = facts.tolist()
    return json.dumps(content, separators=(",", ":")).encode()


def _draw_facts(
    function: str, classes: Labels, train: Indices, n: int, rng: np.random.Generator
) -> Indices:
    """The function sees the classes under the names that the methods are scored on."""
    from sulearn.experiments.data.prepared import by_size  # slow to import, and seldom needed

    facts = np.asarray(resolve_name(function)(by_size(classes)[train].astype(int), n, rng))
    if facts.dtype.kind not in "iu" or facts.ndim != 2 or len(facts) != n:
        raise ValueError(
            f"{function} must return an array of integers with a row for each of the {n} facts, "
            f"but returned {facts.dtype} of shape {facts.shape}."
        )
    return facts


def read_split(path: Path, expected: str) -> tuple[Draw, int]:
    """Return a trial's draw and its methods' seed, if its file has the index's checksum."""
    if not path.exists() or checksum(content := path.read_bytes()) != expected:
        raise ValueError(f"{path} is missing or altered. Delete {path.parents[1]}, and run again.")
    split = json.loads(content)
    train, test = (np.array(split[part], dtype=np.int64) for part in ("train", "test"))
    known = Supervision(
        len(train), same=split["same"], different=split["different"], sample=split["unlabeled"]
    )
    facts = {kind: np.array(rows) for kind, rows in split.get("facts", {}).items()}
    return Draw(train, test, known, facts), split["seed"]


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
