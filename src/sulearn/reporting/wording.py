"""How tables and figures describe settings, runs and missing values."""

from collections.abc import Iterable, Mapping
from textwrap import shorten
from typing import Any, NamedTuple

import pandas as pd

from sulearn.experiments.settings import own_columns
from sulearn.reporting.metrics import PRIOR_BIAS, PRIOR_ERROR, SWAPPED, Metric
from sulearn.reporting.results import MARKS, Results
from sulearn.reporting.sweeps import varied_columns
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
_MARK_NOTES = {
    MARKS["labels"]: "sees true labels",
    MARKS["some labels"]: "gets a true label in place of each pair or answer",
    MARKS["prior"]: "is given the true prior",
    MARKS["classes"]: "is given the number of classes",
    MARKS["random pairs"]: "is given random pairs in place of chosen questions",
    MARKS["borrowed"]: "has scores from the committed record",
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


def describe_run(results: Results, metric: str) -> str:
    """Say what all the cells of a metric share."""
    experiment, settings = results.experiment, results.settings
    fixed = {**settings.iloc[0], **dict.fromkeys(varied_columns(settings))}
    run = f"{_trials(results)}, seed {experiment['seed']}"
    sentences = [f"{'; '.join(filter(None, [run, describe_setting(fixed)]))}."]
    if metric not in (PRIOR_ERROR, PRIOR_BIAS):
        if settings["n_items"].any():
            sentences.append("Predicted classes are matched one to one with the true ones.")
        elif experiment["flip_labels"] or metric == SWAPPED:
            sentences.append("The two classes' names are swapped where that scores higher.")
        else:
            but = ", except at π = 0.5" * bool((settings["prior"] == 0.5).any())
            sentences.append(f"Finding the classes but swapping their names counts as wrong{but}.")
    if experiment.get("test_rows", {}).get("in_place"):
        sentences.append("The items themselves are scored.")
    for name in map(results.display, results.run_once):
        sentences.append(f"{name} is shown no answers, so one run of it stands at every setting.")
    return " ".join(sentences)


def _trials(results: Results) -> str:
    """The experiment's trials, and the methods that have fewer."""
    most = results.experiment["trials"]
    each = results.summary.groupby("method")["trials"].max()
    fewer = [f"{n} for {results.display(name)}" for name, n in each.items() if 0 < n < most]
    return count(most, "trial") + (f" ({', '.join(fewer)})" if fewer else "")


def partial_note(results: Results) -> str:
    shortfalls = results.experiment["partial"]
    return f"Partial run: {', '.join(shortfalls)}." if shortfalls else ""


def borrowed_note(results: Results) -> str:
    if not results.borrowed:
        return ""
    loan, mark = results.provenance["borrowed"], MARKS["borrowed"]
    lent = list(results.borrowed)
    where = "every data set" if lent == results.datasets and len(lent) > 1 else ", ".join(lent)
    names = ", ".join(map(results.title, loan["changed"]))
    changed = f" These use code or libraries that have changed since: {names}."
    return (
        f"On {where}, the methods marked {mark} were not fitted in this run. Their scores and "
        f"times are the record's, made by sulearn {', '.join(loan['versions']['sulearn'])} from "
        f"the same data and splits.{changed if loan['changed'] else ''}"
    )


def mark_note(results: Results, methods: Iterable[str]) -> str:
    used = "".join(map(results.marks, methods))
    notes = [f"{mark} {note}" for mark, note in _MARK_NOTES.items() if mark in used]
    return f"{'; '.join(notes)}." if notes else ""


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
        mark_note(results, set(cells["method"])),
        f"Skipped: {some(skips, separator='; ')}." if skips else "",
        f"Failed: {some(failures, separator='; ')}." if failures else "",
        borrowed_note(results),
        partial_note(results),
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
