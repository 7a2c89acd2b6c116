"""How often each answerer seems to be wrong."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.sorting.rows import Row
from sulearn.supervision import Supervision
from sulearn.tabular.known.answers import SAME

NO_NAME = "(no name)"


class Person(NamedTuple):
    """Someone who answered or labelled, and the share of that which the fit takes to be wrong."""

    name: str
    n_answers: int
    error_rate: float


def rate_people(
    classifier: PairLikelihoodClassifier,
    known: Supervision,
    authors: Mapping[int, str],
    set_aside: Collection[Row],
    trust: str | None,
) -> list[Person]:
    """Return the most often wrong first, or nobody if nobody has a name.

    Answers that were ``set_aside`` are judged by the labels. The trusted person is never wrong.
    """
    who = [""] * len(classifier.doubtful_answers_) if known.who is None else known.who.tolist()
    doubts = list(zip(who, classifier.doubtful_answers_, strict=True))
    doubts += [
        (authors[i], doubt) for i, doubt in classifier.doubtful_labels_.items() if i in authors
    ]
    for row in set_aside:
        first, second = classifier.label_probabilities_[list(row.pair)]
        doubts.append((row.who, abs((row.verdict == SAME) - first @ second)))
    if not any(name for name, _ in doubts):
        return []
    table, people = pd.DataFrame(doubts, columns=["name", "doubt"]), []
    for key, own in table.groupby(table["name"].str.casefold()):
        rate = 0.0 if trust and key == trust.casefold() else float(own["doubt"].mean())
        people.append(Person(own["name"].min() or NO_NAME, len(own), rate))
    return sorted(people, key=lambda person: -person.error_rate)
