"""Divide the trials that no file holds yet into the blocks that jobs fit.

A block's name, such as ``trials-0-19-3fa2c7-91bc05``, gives its trials and a tag for each setting.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from sulearn.experiments.fit_file import read_fits
from sulearn.experiments.planning.code_digest import digest
from sulearn.experiments.settings import Setting

MOST_SETTINGS = 16  # keeps a file's name short


def plan_blocks(folder: Path, settings: Sequence[Setting], n_trials: int, size: int) -> list[str]:
    """Return the folder's blocks that hold a wanted trial, and new ones for all other trials."""
    keys = {setting: setting.key for setting in settings}
    missing = {(key, trial) for key in keys.values() for trial in range(n_trials)}
    blocks = []
    for path in sorted(folder.glob("trials-*.json")):
        if held := missing & read_fits(path)["outcomes"].keys():
            blocks.append(path.stem)
            missing -= held

    tags = defaultdict(list)
    for setting, key in keys.items():
        trials = [trial for trial in range(n_trials) if (key, trial) in missing]
        for _, run in groupby(enumerate(trials), lambda at: (at[1] - at[0], at[1] // size)):
            span = [trial for _, trial in run]
            tags[f"trials-{span[0]}-{span[-1]}"].append(_tag(setting))
    for name, group in tags.items():
        for start in range(0, len(group), MOST_SETTINGS):
            blocks.append("-".join([name, *group[start : start + MOST_SETTINGS]]))
    return blocks


def read_block(block: str, settings: Sequence[Setting]) -> tuple[str, list[Setting]]:
    """Return a block's trials, as ``FIRST-LAST``, and those of the settings that it names."""
    _, first, last, *tags = block.split("-")
    return f"{first}-{last}", [setting for setting in settings if _tag(setting) in tags]


def _tag(setting: Setting) -> str:
    return digest(setting.key)[:6]
