"""How tables and figures describe settings, runs and missing values."""

from collections.abc import Iterable, Mapping
from textwrap import shorten
from typing import Any, NamedTuple

import pandas as pd

from sulearn.experiments.settings import own_columns
from sulearn.reporting.leaderboard import FEWEST_DATASETS, NEAR_A_GUESS, Leaderboard
from sulearn.reporting.metrics import Metric
from sulearn.reporting.results import MARKS, Results
from sulearn.reporting.sweeps import varied_columns
from sulearn.reporting.templating import TEMPLATES
from sulearn.tabular.spelling import count, some


class _Words(NamedTuple):
    axis: str
    phrase: str
    at_zero: str = ""  # said only where other settings have more


SETTING_WORDS = {
    "prior": _Words("Prior", "π = {:g}"),
    "n_items": _Words("Items", "up to {:,.0f} items"),
    "n_pairs": _Words("Similar pairs", "{:,.0f} similar pairs"),
    "n_unlabeled": _Words("Unlabeled points", "{:,.0f} unlabeled", "no unlabeled"),
    "n_answers": _Words("Random answers", "{:,.0f} random answers"),
    "n_questions": _Words("Chosen questions", "{:,.0f} chosen questions"),
    "pairing": _Words("How pairs are made", "{} pairs"),
    "larger_share": _Words(
        "Larger class's share of pairs", "{percent:g}% of pairs in the larger class"
    ),
    "random_partners": _Words("Share of random partners", "{percent:g}% random partners"),
    "opposite_partners": _Words("Share of opposite partners", "{percent:g}% opposite partners"),
    "wrong_answers": _Words("Share of wrong answers", "{percent:g}% wrong", "none wrong"),
    "wrong_same": _Words("Wrong among same-class pairs", "{percent:g}% of same-class pairs wrong"),
    "wrong_different": _Words(
        "Wrong among different-class pairs", "{percent:g}% of different-class pairs wrong"
    ),
}


def words_for(column: str) -> _Words:
    kind = column.removeprefix("n_").replace("_", " ")  # if it is a user's own
    return SETTING_WORDS.get(column, _Words(kind.capitalize(), f"{{:,.0f}} {kind}"))


def describe_setting(setting: Mapping[str, Any], columns: Iterable[str] | None = None) -> str:
    """Name what is remarkable in a setting, or else its value in each of the varied ``columns``."""
    every = sorted([*SETTING_WORDS, *own_columns(setting.keys())], key=lambda c: "wrong" in c)
    shown, phrases = set(every if columns is None else columns), []
    for column in every:
        value, words = setting[column], words_for(column)
        if column not in shown or pd.isna(value) or value == "matched":
            continue
        if value != 0:
            phrases.append(words.phrase.format(value, percent=100 * value))
        elif columns is not None:
            phrases.append(words.at_zero)
    return ", ".join(filter(None, phrases))


def setting_names(settings: pd.DataFrame) -> dict[int, str]:
    """Name each setting by what tells it from the others. A lone setting needs no name."""
    varied = varied_columns(settings)
    return {
        index: describe_setting(setting, varied) or ("the plain setting" if varied else "")
        for index, setting in settings.to_dict("index").items()
    }


def setting_titles(settings: pd.DataFrame) -> dict[int, str]:
    """Name each setting by what tells it from the others, and a lone one in full."""
    names = setting_names(settings)
    return {index: name or describe_setting(settings.loc[index]) for index, name in names.items()}


def shared_setting(settings: pd.DataFrame) -> str:
    """Name what all the settings have in common."""
    return describe_setting({**settings.iloc[0], **dict.fromkeys(varied_columns(settings))})


def note(name: str, *facts: Any) -> str:
    """One of the paragraphs in templates/notes.j2. It is empty where it has nothing to say."""
    return " ".join(getattr(TEMPLATES.get_template("notes.j2").module, name)(*facts).split())


def run_notes(board: Leaderboard) -> list[str]:
    """What a reader of a leaderboard must know of failed trials and partial runs."""
    results = board.results
    totals = results.cells(board.metric).groupby("method")[["failed", "trials"]].sum()
    return [note("failures", results, totals), note("borrowed", results), note("partial", results)]


def cell_notes(results: Results, cells: pd.DataFrame) -> list[str]:
    """Explain the marks in ``cells``, and each kind of missing mean."""
    names = setting_names(results.settings)
    skipped = cells[cells["status"] == "skipped"].drop_duplicates(["dataset", "setting"])
    failed = cells[cells["status"] == "failed"].drop_duplicates("method")
    skips = [
        f"{c.dataset}{names[c.setting] and ' at '}{names[c.setting]} {_brief(c.reason)}"
        for c in skipped.itertuples()
    ]
    failures = [f"{c.method} on {c.dataset}: {_brief(c.reason)}" for c in failed.itertuples()]
    return [
        note("marks", results, set(cells["method"])),
        f"Skipped: {some(skips, separator='; ')}." if skips else "",
        f"Failed: {some(failures, separator='; ')}." if failures else "",
        note("borrowed", results),
        note("partial", results),
    ]


def format_cell(cell: Mapping[str, Any], metric: Metric) -> str:
    if cell["status"] == "skipped":
        return "skipped"
    if cell["status"] == "failed":
        return f"failed {cell['failed']}/{cell['trials']}"
    mean, stderr = (metric.format(cell[key]) for key in ("mean", "stderr"))
    return mean if pd.isna(cell["stderr"]) else f"{mean} ({stderr})"


def _brief(reason: str) -> str:
    return shorten(reason, 160, placeholder=" ...").rstrip(".")


# What the templates may use.
TEMPLATES.globals.update(
    note=note,
    count=count,
    some=some,
    setting_names=setting_names,
    shared_setting=shared_setting,
    MARKS=MARKS,
    FEWEST_DATASETS=FEWEST_DATASETS,
    NEAR_A_GUESS=NEAR_A_GUESS,
)
