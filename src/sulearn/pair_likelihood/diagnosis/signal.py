"""What the columns foretell of the facts that each of the referee's folds held out."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, softmax

from sulearn.arrays import Matrix, Vector
from sulearn.pair_likelihood.beliefs import USUAL_ERROR, link_shares
from sulearn.pair_likelihood.referee import Guess, Referee
from sulearn.pair_likelihood.ridge import Ridge


class Signal(NamedTuple):
    """``p_value`` is of the hypothesis that the columns foretell no more than the shares do.

    ``pairs`` has a row for each held-out pair: its two rows, whether it was called alike, whether
    its rows' foretold classes are one, and the chance of that for any two.
    """

    p_value: float
    pairs: Matrix


def find_signal(referee: Referee, guess: Guess, features: Matrix) -> Signal:
    """``features`` are those of the guess's nodes."""
    facts, gains, pairs = referee.facts, [np.empty(0)], [np.empty((0, 5))]
    if not (n_known := len(facts.rows)):
        return Signal(1.0, pairs[0])
    ridge = Ridge(features[:n_known])
    for fold, beliefs in enumerate(each[:n_known] for each in guess.by_fold):
        items, evidence = referee.evidence(fold, beliefs, USUAL_ERROR)
        evidence, shares = softmax(evidence, axis=1), beliefs.mean(axis=0)
        foretold = ridge.fit(beliefs)[1]
        gains.append(np.vecdot(foretold[items] - shares, evidence) / (evidence @ shares))

        is_held, classes = referee.folds[: len(facts.pairs)] == fold, foretold.argmax(axis=1)
        held, chance = facts.pairs[is_held], np.sum((np.bincount(classes) / n_known) ** 2)
        together = np.equal(*classes[held.T])
        pairs.append(np.c_[facts.rows[held], facts.alike[is_held], together, [chance] * len(held)])
    p_value = _p_value(np.concatenate(gains))
    # Pairs that all come from one small class have no disagreement to stand out from.
    shares = guess.shares
    if shares is not None and link_shares(guess.facts, guess.beliefs)[shares.argmin()] >= 0.9:
        paired = (guess.facts.in_link - guess.facts.in_link.mean()).astype(np.float32)
        foretold = Ridge(features).fit(paired[:, None])[1][:, 0]
        p_value = min(2 * p_value, 2 * _p_value(foretold * paired), 1.0)
    return Signal(p_value, np.concatenate(pairs))


def _p_value(gains: Vector) -> float:
    """Items learn from each other, which can double the variance of their gains' sum."""
    return float(ndtr(-gains.sum() / np.sqrt(2 * gains @ gains + 1e-12)))
