"""Say in plain words why a fit got its verdict, and what to do next."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sulearn.pair_likelihood.diagnosis.report import (
    ENOUGH_CHECKS,
    FEWEST_CHECKS,
    SURE,
    WORTH_SAYING,
    Verdict,
)
from sulearn.sorting.fitting.result import Fit
from sulearn.tabular.spelling import count, quote, some

HEADLINES: dict[Verdict, str] = {
    "reliable": "The labels look reliable.",
    "useful": "The labels are useful, but expect mistakes.",
    "rough": "The labels are rough. Don't rely on any one of them.",
    "unchecked": "The labels are unchecked: they may be good or bad.",
    "unusable": "Don't use these labels: they are a guess.",
}

_WEAK = 0.7  # a class's precision or recall, at the most
_CHECKS_A_CLASS = 4
_NAMED = 3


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
    if fit.n_stale_checks:
        yield (
            f"{count(fit.n_stale_checks, 'older check')} can't count: the table has changed since, "
            "and they don't record which items they were drawn from."
        )
    if accuracy is None:
        return
    if said := list(obstacles(fit)):
        yield from said
    elif found.verdict == "unchecked":
        yield "Too few items have been drawn at random to tell."
    yield from islice(weak_classes(fit), _NAMED)
    if found.is_good and found.names_in_doubt:
        yield (
            f"The given labels don't settle which class is {_listed(found.names_in_doubt)}. "
            "An item counts as right if it is with its own kind, under whatever name."
        )


def obstacles(fit: Fit) -> Iterator[str]:
    """Yield what keeps measured labels from a better verdict, other than their mistakes."""
    found, accuracy = fit.diagnosis, fit.diagnosis.accuracy
    if found.disputed:
        one, other = (quote(name) if name else "someone with no name" for name in found.disputed)
        yield (
            f"The checks of {one} and of {other} tell different stories, so they may mean "
            "different classes. More checks by each would tell. If one is right, name that one in "
            "--trust."
        )
    if accuracy is None or found.verdict == "reliable":
        return
    if accuracy.unknown >= WORTH_SAYING:
        yield (
            f"Of the drawn items, {accuracy.n_unknown:,} may be right or wrong: they were answered "
            "unsure, aren't placed yet, or came into the table after the checks."
        )
    if halves := [f"{quote(str(a))} and {quote(str(b))}" for a, b in accuracy.halves]:
        yield f"Some classes may be one, since answers join {some(halves, _NAMED)}."
    elif accuracy.maybe_split >= WORTH_SAYING:
        yield "Some classes may be one: few answers tell them apart."
    if accuracy.beats_a_guess < SURE and accuracy.n_checked >= FEWEST_CHECKS:
        yield "The checks don't show that the labels beat giving every item the commonest class."


def weak_classes(fit: Fit) -> Iterator[str]:
    """Yield a sentence on each class that the checks show to be often wrong, or often missed."""
    accuracy = fit.diagnosis.accuracy
    # Among many classes with a check or two each, some would look weak by chance.
    if accuracy and accuracy.n_checked >= _CHECKS_A_CLASS * len(fit.classes):
        for name in fit.classes:
            label = f"label {quote(name) if isinstance(name, str) else name}"
            if (found := accuracy.precision[name]) and found[1] < _WEAK:
                yield f"Only {span(found)} of the items with {label} belong there."
            elif (found := accuracy.recall[name]) and found[1] < _WEAK:
                yield f"Only {span(found)} of the items that should have {label} get it."


def span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.0%} to {interval[1]:.0%}"


def next_question(fit: Fit, ask_command: str) -> Step | None:
    """Return the one command that would check the labels or improve them, unless they are fine."""
    verdict, accuracy = fit.diagnosis.verdict, fit.diagnosis.accuracy
    if verdict == "reliable":
        return None
    if disputed := list(filter(None, fit.diagnosis.disputed)):
        advice = f"If {quote(disputed[-1])}, say, is the one to trust, run this and fit again:"
        return Step(advice, f"{ask_command} {shlex.quote(f'--trust={disputed[-1]}')}")
    may_be_split = accuracy and (accuracy.halves or accuracy.maybe_split >= WORTH_SAYING)
    is_vague = accuracy is None or accuracy.n_checked < ENOUGH_CHECKS
    if accuracy and not may_be_split:
        is_vague |= accuracy.unknown >= WORTH_SAYING or accuracy.beats_a_guess < SURE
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
    if n_doubtful := len(found.doubtful_labels):
        advice = f"Look again at the {count(n_doubtful, 'doubtful label')}. To list them, add:"
        yield Step(advice, "--doubts doubts.csv")
    if len(set(fit.known.labels.values())) < len(fit.classes) or found.names_in_doubt:
        advice = (
            "Name the classes. List a few typical members of each in a file with two columns, "
            "the id and the class's name, and fit again with:"
        )
        yield Step(advice, "--labels names.csv")


def _listed(names: list) -> str:
    return some([quote(str(name)) for name in names])
