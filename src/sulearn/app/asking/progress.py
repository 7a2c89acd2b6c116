"""Tell which classes the answers have shown, and whether more answers still change anything."""

from collections.abc import Sequence

from sulearn.app.asking.screen import printable
from sulearn.questions.suggest import Progress
from sulearn.tabular.spelling import count

RECENT = 20  # answers
_MOST_UNPLACED = 0.4  # chosen questions leave far fewer, and random ones far more
_SETTLED = 0.02  # of the items


def describe_classes(now: Progress, ids: Sequence[str], n_members: int = 1) -> list[str]:
    """Return a phrase for each class: its share, and its name or its surest members."""
    return [
        f"{share:.0%} "
        + printable(
            f"like {', '.join(ids[i] for i in members[:n_members])}" if name is None else str(name)
        )
        for share, name, members in zip(now.shares, now.names, now.members, strict=True)
    ]


def count_classes(now: Progress) -> str:
    n_classes = len(now.members)
    return {0: "No classes yet", 1: "1 class so far"}.get(n_classes, f"{n_classes} classes so far")


def describe_change(now: Progress, earlier: Progress, n_answers: int) -> str:
    """Compare the classes with those of ``RECENT`` answers ago."""
    if n_answers < 2 * RECENT:
        return f"After {count(2 * RECENT, 'answer')}, this line tells whether more still help."
    if len(now.members) < 2:
        return "No second class has turned up yet: keep going."
    if now.unplaced > _MOST_UNPLACED:
        return "Many of the answered items are not sorted into classes yet: keep going."
    changed = now.changed_since(earlier)
    settled = changed < _SETTLED and len(now.members) == len(earlier.members)
    advice = "little is changing" if settled else "keep going"
    return f"The last {RECENT} answers moved {changed:.0%} of the items to another class: {advice}."
