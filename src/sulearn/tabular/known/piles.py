"""Find the piles' names that lie beside the answers, and join them with any other labels."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from sulearn.tabular.spelling import category_key, quote, some


def is_automatic(name: str) -> bool:
    """Whether this is what the page calls, or once called, a pile that nobody has named."""
    return bool(re.fullmatch(r"pile (\d+|[A-Z]{1,2})", name))


def piles_path(answers: Path) -> Path:
    return answers.parent / f"{answers.stem}-piles.csv"


def label_paths(pairs: Sequence[Path], labels: Path | None) -> list[Path]:
    """Return ``labels``, then where each file of pairs would have its piles, the last first."""
    paths: dict[Path, Path] = {}
    for path in filter(None, [labels, *map(piles_path, reversed(pairs))]):
        paths.setdefault(path.resolve(), path)
    return list(paths.values())


def join_labels(files: Mapping[Path, Mapping[int, str]], ids: Sequence[str]) -> dict[int, str]:
    """Return the labels of all the files, unless two of them may mean different things."""
    usual: dict[str, str] = {}
    spelled = {}
    for path, labels in files.items():
        keys = {name: category_key(name) for name in set(labels.values())}
        spelled[path] = {item: usual.get(keys[name], name) for item, name in labels.items()}
        usual = {key: name for name, key in sorted(keys.items())} | usual
    names = {path: set(labels.values()) for path, labels in spelled.items()}
    for (one, first), (other, second) in combinations(spelled.items(), 2):
        shared = sorted(first.keys() & second.keys())
        for item in shared:
            if first[item] != second[item]:
                raise ValueError(
                    f"{quote(ids[item])} is {quote(first[item])} in {one}, but "
                    f"{quote(second[item])} in {other}. Make them agree, or move one file away."
                )
        for name in sorted((names[one] & names[other]) - {first[item] for item in shared}):
            if is_automatic(name):
                raise ValueError(
                    f"{one} and {other} each have a {quote(name)}, which need not be one class. "
                    "Give the piles real names, or move one file away."
                )
    fullest = max(names, key=lambda path: len(names[path]), default=Path())
    for path, own in names.items():
        if further := own - names[fullest]:
            here, there = (
                some(list(map(quote, sorted(x)))) for x in (further, names[fullest] - own)
            )
            raise ValueError(
                f"{path} has {here}, and {fullest} has {there}: one class may have two names. "
                "Use the same names in both, or put all the rows in one file and remove the other."
            )
    return {item: name for labels in spelled.values() for item, name in labels.items()}
