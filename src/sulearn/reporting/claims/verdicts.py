"""Judge each claim by its rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sulearn.reporting.published import TRIALS
from sulearn.reporting.results import Results

REPRODUCED, DIFFERS, NOT_RUN = "reproduced", "differs", "not run"


class Finding(NamedTuple):
    holds: bool
    evidence: str


@dataclass(frozen=True)
class Claim:
    experiment: str
    source: str  # where the paper makes it
    statement: str
    rule: str
    judge: Callable[[Results], Finding | None]  # None if the results cannot decide


class Verdict(NamedTuple):
    claim: Claim
    verdict: str
    evidence: str


def judge(claim: Claim, results: Mapping[str, Results]) -> Verdict:
    run = results.get(claim.experiment)
    finding = claim.judge(run) if run else None
    if run is None or finding is None:
        return Verdict(claim, NOT_RUN, "Needs the paper's data sets and methods, and two trials.")
    evidence = finding.evidence[0].upper() + finding.evidence[1:]
    if claim.experiment in TRIALS and run.experiment["trials"] < TRIALS[claim.experiment]:
        evidence += (
            f" From {run.experiment['trials']} trials; the paper has {TRIALS[claim.experiment]}."
        )
    return Verdict(claim, REPRODUCED if finding.holds else DIFFERS, evidence)
