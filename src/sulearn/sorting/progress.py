"""Tell which classes the answers have shown, how right the labels are, and whether to go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sulearn.pair_likelihood.diagnosis.report import FEWEST_CHECKS
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.verdict import obstacles, span, weak_classes
from sulearn.sorting.piles import Pile
from sulearn.sorting.rows import Row, acts_in
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.spelling import count, printable

_FEWEST_RECENT, _RECENT_SHARE = 30, 0.2  # of the answers
_SETTLED = 0.02  # of the items
_LISTED_CLASSES = 12


class Measurement(NamedTuple):
    """A fit, if enough items are checked, and the share of labels that recent answers changed."""

    n_checked: int = 0
    fit: Fit | None = None
    moved: float = 1.0

    @property
    def accuracy(self) -> tuple[float, float] | None:
        return self.fit.accuracy if self.fit else None


class Advice(NamedTuple):
    can_stop: bool
    text: str


@dataclass(frozen=True, repr=False)
class Progress:
    """How far a sorting has come. It prints as ``sulearn ask`` ends."""

    source: str
    own_rows: Sequence[Row]
    evidence: Evidence
    piles: Sequence[Pile]
    measured: Measurement
    ids: Sequence[str]

    @property
    def accuracy(self) -> tuple[float, float] | None:
        """The labels' 90% interval, or None until enough items are checked."""
        return self.measured.accuracy

    @property
    def can_stop(self) -> bool:
        """Whether the labels are known to be good, and more answers would add little."""
        return advise(self.measured, self.piles, self.evidence).can_stop

    def __repr__(self) -> str:
        verdicts, piles = [row.verdict for row in self.own_rows], self.piles
        n_same, n_different, n_unsure = map(verdicts.count, (SAME, DIFFERENT, UNSURE))
        if not (n_same or n_different or piles):
            return "No answers yet."
        phrases = describe_classes(piles[:_LISTED_CLASSES], self.ids, n_members=3)
        if rest := piles[_LISTED_CLASSES:]:
            phrases.append(f"{sum(pile.share for pile in rest):.0%} in {len(rest)} more")
        lines = [
            f"{self.source} holds {count(n_same + n_different, 'answer')}: {n_same} same, "
            f"{n_different} different"
            + (f", and {n_unsure} skipped besides." if n_unsure else "."),
            f"{count_classes(piles)}:",
            *(f"  {phrase}" for phrase in phrases),
            describe_accuracy(self.measured),
            advise(self.measured, piles, self.evidence).text,
        ]
        return "\n".join(lines)


def before_recent(evidence: Evidence) -> Evidence:
    """Leave out the recent rows, and the labels that came with them."""
    cut = -_n_recent(len(evidence.rows))
    placed = {row.first for row in evidence.rows[cut:] if row.how and not row.is_by_program}
    labels = {item: name for item, name in evidence.labels.items() if item not in placed}
    return evidence._replace(rows=evidence.rows[:cut], labels=labels)


def count_new_piles(piles: Sequence[Pile], evidence: Evidence) -> int:
    """Count the piles none of whose members had come up before the recent answers."""
    acts = [row for row in acts_in(evidence.rows) if row.is_answer]
    cut = -_n_recent(len(acts))
    earlier, recent = ({i for row in part for i in row.pair} for part in (acts[:cut], acts[cut:]))
    earlier.update(before_recent(evidence).labels)
    return sum(earlier.isdisjoint(p.members) and not recent.isdisjoint(p.members) for p in piles)


def describe_accuracy(measured: Measurement) -> str:
    if not (measured.fit and (found := measured.fit.diagnosis.accuracy)):
        return (
            f"Accuracy is measured once {FEWEST_CHECKS} random items are placed: "
            f"{measured.n_checked} so far."
        )
    items = count(found.n_checked + found.n_unknown, "random item")
    return f"{span((found.low, found.high))} of the labels are right, judging by {items}."


def advise(measured: Measurement, piles: Sequence[Pile], evidence: Evidence) -> Advice:
    """Say to stop only on a good verdict, with no weak class and no new one of late."""
    if len(piles) < 2:
        return Advice(False, "Keep going: no second class has turned up yet.")
    if n_new := count_new_piles(piles, evidence):
        return Advice(False, f"Keep going: classes still turn up ({n_new} lately).")
    if not (fit := measured.fit) or not fit.accuracy:
        return Advice(False, "Keep going: it is too early to tell.")
    if obstacle := next(obstacles(fit), None):
        return Advice(False, obstacle)
    if weak := next(weak_classes(fit), None):
        return Advice(False, f"Keep going. {weak}")
    if fit.verdict == "reliable":
        return Advice(True, "You can stop: the labels look reliable, and no new class turns up.")
    if (moved := measured.moved) >= _SETTLED:
        return Advice(False, f"Keep going: recent answers changed {moved:.0%} of the labels.")
    if fit.verdict == "useful":
        return Advice(True, "You can stop: the labels are useful, and answers change little.")
    if fit.verdict != "unchecked":
        return Advice(False, "The labels are steady but rough: other columns may help more.")
    return Advice(False, "Keep going: the labels are steady, but need more checks.")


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
