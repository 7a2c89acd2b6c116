"""Tell which classes the answers have shown, how right the labels are, and whether to go on."""

from collections.abc import Sequence
from typing import NamedTuple

from sulearn.pair_likelihood.diagnosis.accuracy import measure_accuracy
from sulearn.pair_likelihood.diagnosis.report import FEWEST_CHECKS, RELIABLE, ROUGH, USEFUL
from sulearn.questions.suggest import Suggester
from sulearn.sorting.checks import unfinished
from sulearn.sorting.plan import Evidence, Pile
from sulearn.sorting.rows import acts_in, add_answers, checks_in
from sulearn.supervision import Supervision
from sulearn.tabular.spelling import count, printable

_FEWEST_RECENT, _RECENT_SHARE = 30, 0.2  # of the answers
_SETTLED = 0.02  # of the items


class Measurement(NamedTuple):
    """The labels' 90% interval of accuracy, and the share of them that recent answers changed."""

    n_checked: int = 0
    accuracy: tuple[float, float] | None = None
    moved: float = 1.0


class Advice(NamedTuple):
    can_stop: bool
    text: str


def count_checked(evidence: Evidence) -> int:
    asked = [(question, same) for question, same in checks_in(evidence.rows) if same is not None]
    return len({question.first for question, _ in asked}) - len(unfinished(asked))


def measure(suggester: Suggester, besides: Supervision, evidence: Evidence) -> Measurement:
    """Score the classes on the checked items, which takes several fits."""
    if (n_checked := count_checked(evidence)) < FEWEST_CHECKS:
        return Measurement(n_checked)
    known = evidence.added_to(besides)
    now = suggester.progress(known)
    moved = now.changed_since(suggester.progress(before_recent(evidence).added_to(besides)))
    checked = [row for row in evidence.rows if row.check]
    checks = add_answers(Supervision(known.n_items), checked)
    accuracy = measure_accuracy(suggester.label, known, checks)
    return Measurement(n_checked, (accuracy.low, accuracy.high) if accuracy else None, moved)


def before_recent(evidence: Evidence) -> Evidence:
    """Leave out the recent rows, and the labels that came with them."""
    rows, labels = evidence
    cut = -_n_recent(len(rows))
    placed = {row.first for row in rows[cut:] if row.how}
    return Evidence(rows[:cut], {item: name for item, name in labels.items() if item not in placed})


def count_new_piles(piles: Sequence[Pile], evidence: Evidence) -> int:
    """Count the piles none of whose members had come up before the recent answers."""
    acts = [row for row in acts_in(evidence.rows) if row.is_answer]
    cut = -_n_recent(len(acts))
    earlier, recent = ({i for row in part for i in row.pair} for part in (acts[:cut], acts[cut:]))
    return sum(earlier.isdisjoint(p.members) and not recent.isdisjoint(p.members) for p in piles)


def describe_accuracy(measured: Measurement) -> str:
    if measured.accuracy is None:
        return (
            f"Accuracy is measured once {FEWEST_CHECKS} random items are placed: "
            f"{measured.n_checked} so far."
        )
    low, high = measured.accuracy
    items = count(measured.n_checked, "random item")
    return f"{low:.0%} to {high:.0%} of the labels are right, judging by {items}."


def advise(measured: Measurement, piles: Sequence[Pile], evidence: Evidence) -> Advice:
    """Say to stop only if the accuracy is known to be good, and no class has turned up lately."""
    if len(piles) < 2:
        return Advice(False, "Keep going: no second class has turned up yet.")
    if n_new := count_new_piles(piles, evidence):
        return Advice(False, f"Keep going: classes still turn up ({n_new} lately).")
    if measured.accuracy is None:
        return Advice(False, "Keep going: it is too early to tell.")
    low, high = measured.accuracy
    if low >= RELIABLE and low > piles[0].share:  # or a guess would do as well
        return Advice(True, "You can stop: the labels look reliable, and no new class turns up.")
    if (moved := measured.moved) >= _SETTLED:
        return Advice(False, f"Keep going: recent answers changed {moved:.0%} of the labels.")
    if low >= USEFUL:
        return Advice(True, "You can stop: the labels are useful, and answers change little.")
    if high < ROUGH:
        return Advice(False, "The labels are steady but rough: other columns may help more.")
    return Advice(False, "Keep going: the labels are steady, but need more checks (--check 20).")


def describe_classes(piles: Sequence[Pile], ids: Sequence[str], n_members: int = 1) -> list[str]:
    """Return a phrase for each class: its share, and its name or its surest members."""
    return [
        f"{pile.share:.0%} "
        + printable(pile.name or f"like {', '.join(ids[i] for i in pile.members[:n_members])}")
        for pile in piles
    ]


def count_classes(piles: Sequence[Pile]) -> str:
    return {0: "No classes yet", 1: "1 class so far"}.get(
        len(piles), f"{len(piles)} classes so far"
    )


def _n_recent(n: int) -> int:
    return max(_FEWEST_RECENT, round(_RECENT_SHARE * n))
