"""Say in plain words how far to trust a fit, and what to do next."""

import math
import shlex
from typing import Literal, NamedTuple

from sulearn.app.labelling.fit import Fit
from sulearn.pair_likelihood.held_out import HeldOut
from sulearn.tabular.spelling import count, quote, some

Level = Literal["good", "fair", "poor"]

_HEADLINES: dict[Level, str] = {
    "good": "The labels look reliable.",
    "fair": "The labels are useful, but expect mistakes.",
    "poor": "The labels are rough. Don't rely on any one of them.",
}
# For each level: the least accuracy, and how much of a blind guess's error may be left.
_BARS: dict[Level, tuple[float, float]] = {"good": (0.9, 0.5), "fair": (0.7, 0.8)}
_TOO_HOPEFUL = 0.03
_GOOD_SKILL = 0.6  # on similar pairs alone, of the way from chance to all right


class Verdict(NamedTuple):
    level: Level
    headline: str
    reasons: list[str]


class Step(NamedTuple):
    advice: str
    command: str = ""


def percent(share: float) -> str:
    """Round an estimate without making it certain."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def judge(fit: Fit) -> Verdict:
    """Weigh the checks. A fault that would spoil every label comes before any accuracy."""
    if not fit.classifier.has_signal_:
        reason = (
            "There is no evidence that the table's columns have anything to do with which items "
            "belong together. The classes below may be an accident of this sample."
        )
        return Verdict("poor", "Don't use these labels: they are a guess.", [reason])
    held_out = fit.diagnosis.held_out
    accuracy, claim = _accuracy(fit, held_out)
    reasons = [claim, _test(held_out)]
    if fit.diagnosis.shared_columns:
        reason = (
            f"{fit.diagnosis.shared_columns[0]} If the pairs were made that way, the classes may "
            "only mirror that column, and the figures below mean little."
        )
        headline = "Check how the pairs were made before you use these labels."
        return Verdict("poor", headline, [reason, *reasons])
    level = _level(fit, accuracy, held_out)
    if (names := fit.classifier.names_in_doubt_) and level != "poor":
        reason = (
            f"The labels that were given don't settle which class is {_listed(names)}. The figures "
            "below count an item as right if it is with its own kind, under whatever name."
        )
        return Verdict("fair", "The classes are useful, but may be misnamed.", [reason, *reasons])
    return Verdict(level, _HEADLINES[level], reasons)


def next_steps(fit: Fit, verdict: Verdict, ask_command: str) -> list[Step]:
    """Return what would help, the most pressing first."""
    steps = []
    if shared := [column.name for column in fit.diagnosis.shared_columns]:
        advice = (
            f"If partners were sought within the same {_listed(shared)}, add pairs that cross it, "
            "or fit again with:"
        )
        steps.append(Step(advice, shlex.join(["--ignore", *shared])))
    if not fit.classifier.has_signal_:
        advice = (
            "Check that the ids in the pairs are this table's, and that the table holds what a "
            "person would look at to tell the classes apart."
        )
        steps.append(Step(advice))
    elif n_doubtful := len(fit.diagnosis.doubtful_answers):
        steps.append(Step(f"Look again at the {count(n_doubtful, 'doubtful answer')}, and refit."))
    if verdict.level == "good":
        steps.append(Step("Check the least certain items by hand, if each label counts."))
    else:
        steps.append(Step("Answer more questions:", ask_command))
    named = set(fit.known.labels.values())
    if fit.classifier.has_signal_ and (
        len(named) < len(fit.classes) or fit.classifier.names_in_doubt_
    ):
        advice = (
            "Name the classes. List a few typical members of each in a file with two columns, "
            "the id and the class's name, and fit again with:"
        )
        steps.append(Step(advice, "--labels names.csv"))
    return steps


def _accuracy(fit: Fit, held_out: HeldOut | None) -> tuple[float, str]:
    guess = f"Putting every item in the largest class would get {percent(max(fit.shares))} right."
    if held_out and held_out.accuracy and held_out.accuracy_range:
        low, high = map(percent, held_out.accuracy_range)
        return held_out.accuracy, (
            f"The pairs imply that {percent(held_out.accuracy)} of new items get the right label "
            f"(between {low} and {high}), or more if some answers were wrong. {guess}"
        )
    confidence = float(fit.probabilities.max(axis=1).mean())
    # Two right labels get their pair right, so an accuracy a should get about a² of the pairs.
    # That says nothing of chosen questions, which are harder than the items at large.
    ceiling = math.sqrt(held_out.right) if held_out and not len(fit.known.different) else 1.0
    if ceiling < confidence - _TOO_HOPEFUL:
        return ceiling, (
            f"The model expects {percent(confidence)} of its labels to be right, but the test "
            f"below suggests no more than {percent(ceiling)}, unless many pairs are wrong. {guess}"
        )
    why = f", since {held_out.why_no_accuracy}" if held_out else ""
    return confidence, (
        f"The model expects {percent(confidence)} of its labels to be right. That is its own "
        f"estimate: the true accuracy can't be measured here{why}. {guess}"
    )


def _test(held_out: HeldOut | None) -> str:
    if held_out is None:
        return "No pairs were kept back as a test, which takes the default method and 20 pairs."
    return (
        f"As a test, {count(held_out.n_pairs, 'pair')} were hidden from it in turn. It got "
        f"{percent(held_out.right)} of them right, where chance gets {percent(held_out.chance)}."
    )


def _level(fit: Fit, accuracy: float, held_out: HeldOut | None) -> Level:
    reached = [
        level
        for level, (least, error_left) in _BARS.items()
        if accuracy >= least and 1 - accuracy <= error_left * (1 - max(fit.shares))
    ]
    if not reached:
        return "poor"
    if held_out is None:
        return "fair"
    gain, room = held_out.right - held_out.chance, 1 - held_out.chance
    if gain <= 2 * math.sqrt(held_out.chance * room / held_out.n_pairs):
        return "poor"
    # Questions with both answers may be the hardest pairs there are, so less is asked of them.
    return reached[0] if len(fit.known.different) or gain >= _GOOD_SKILL * room else "fair"


def _listed(names: list) -> str:
    return some([quote(str(name)) for name in names])
