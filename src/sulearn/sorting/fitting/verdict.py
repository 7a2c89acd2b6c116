"""Say in plain words why a fit got its verdict, and what to do next."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from sulearn.pair_likelihood.diagnosis.report import ENOUGH_CHECKS, Verdict
from sulearn.sorting.fitting.fit import Fit
from sulearn.tabular.spelling import count, quote, some

HEADLINES: dict[Verdict, str] = {
    "reliable": "The labels look reliable.",
    "useful": "The labels are useful, but expect mistakes.",
    "rough": "The labels are rough. Don't rely on any one of them.",
    "unchecked": "The labels are unchecked: they may be good or bad.",
    "unusable": "Don't use these labels: they are a guess.",
}

_WORTH_SAYING = 0.05  # of the accuracy


class Step(NamedTuple):
    advice: str
    command: str = ""


def percent(share: float) -> str:
    """Round an estimate without making it certain."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def reasons(fit: Fit) -> Iterator[str]:
    """Yield what bears on the verdict, besides the measured accuracy itself."""
    found, accuracy = fit.diagnosis, fit.diagnosis.accuracy
    if found.verdict == "unusable":
        yield (
            "There is no evidence that the columns have anything to do with which items belong "
            "together. The classes may be an accident of this sample."
        )
        return
    for column in found.shared_columns[:1]:
        yield f"{column} If the pairs were made that way, the classes may only mirror that column."
    if found.close_columns and not (found.shared_columns or found.is_good):
        yield (
            f"Partners are always close in {_listed(found.close_columns)}. If they were sought "
            "within one place or time, the classes may only mirror that. See --ignore."
        )
    if found.unasked:
        share = "half" if abs(found.unasked - 0.5) <= 0.07 else f"{round(found.unasked, 1):.0%}"
        yield f"About {share} of the items are unlike any answered one: classes may be missing."
    if accuracy is None:
        yield "Only items drawn at random can show how many labels are right, and none has been."
        return
    if accuracy.maybe_split >= _WORTH_SAYING:
        yield "Some classes may be one: no answer tells them apart, or answers join them."
    elif found.verdict == "unchecked":
        yield "Too few items have been drawn at random to tell."
    if found.is_good and accuracy.low <= found.largest_share:
        yield (
            f"The largest class alone holds {percent(found.largest_share)} of the items, so this "
            "says little about the others. Look through their members."
        )
    if found.is_good and found.names_in_doubt:
        yield (
            f"The given labels don't settle which class is {_listed(found.names_in_doubt)}. "
            "An item counts as right if it is with its own kind, under whatever name."
        )


def next_question(fit: Fit, ask_command: str) -> Step | None:
    """Return the one command that would check the labels or improve them, unless they are fine."""
    verdict, accuracy = fit.diagnosis.verdict, fit.diagnosis.accuracy
    if verdict == "reliable":
        return None
    may_be_split = accuracy is not None and accuracy.maybe_split >= _WORTH_SAYING
    is_vague = accuracy is None or accuracy.n_checked < ENOUGH_CHECKS
    if verdict != "rough" and is_vague:
        aim = "narrow the interval" if fit.diagnosis.is_good else "measure the accuracy"
        return Step(f"To {aim}, run this and fit again:", f"{ask_command} --check 40")
    aim = "compare the classes" if may_be_split else "improve the labels"
    return Step(f"To {aim}, answer more questions and fit again:", ask_command)


def next_steps(fit: Fit, ask_command: str) -> Iterator[Step]:
    """Yield what would help, the most pressing first."""
    found = fit.diagnosis
    if shared := [column.name for column in found.shared_columns]:
        advice = (
            f"If partners were sought within the same {_listed(shared)}, add pairs that cross it, "
            "or fit again with:"
        )
        yield Step(advice, shlex.join(["--ignore", *shared]))
    if found.verdict == "unusable":
        yield Step(
            "Check that the ids in the pairs are this table's, and that the table holds what a "
            "person would look at to tell the classes apart."
        )
    yield next_question(fit, ask_command) or Step(
        "Check the least certain items by hand, if each label counts."
    )
    if found.verdict == "unusable":
        return
    if n_doubtful := len(found.doubtful_answers):
        yield Step(f"Look again at the {count(n_doubtful, 'doubtful answer')}, and refit.")
    if len(set(fit.known.labels.values())) < len(fit.classes) or found.names_in_doubt:
        advice = (
            "Name the classes. List a few typical members of each in a file with two columns, "
            "the id and the class's name, and fit again with:"
        )
        yield Step(advice, "--labels names.csv")


def _listed(names: list) -> str:
    return some([quote(str(name)) for name in names])
