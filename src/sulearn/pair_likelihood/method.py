"""The whole method: two guesses at the classes, a referee, and a blend of learners."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from sulearn.pair_likelihood.beliefs import infer
from sulearn.pair_likelihood.blend import Blend, blend_learners
from sulearn.pair_likelihood.clusters import find_clusters
from sulearn.pair_likelihood.facts import MAX_CLASSES, MOST_FACTS, Facts
from sulearn.pair_likelihood.overlap import guess_overlap
from sulearn.pair_likelihood.placement import Placement, show_classes
from sulearn.pair_likelihood.referee import CLEARLY, N_FOLDS, Guess, Referee
from sulearn.pair_likelihood.task import Task

_FIRST_ALIKE, _ALIKE_PER_CLASS = 1000, 50  # facts that say "alike", to guess from
_MANY_UNMET = 8  # classes
_LEAST_GAIN = 0.01  # in nats a held-out fact
_ROWS_PER_CLASS = 32  # to cluster, if the classes' number is given and the facts name fewer


def learn(task: Task, facts: Facts) -> tuple[Blend, Guess, Referee]:
    """Guess the classes in two ways, keep the better, and fit a blend of learners to it."""
    for share in _shares_to_guess_from(task, facts):
        referee = Referee(facts.first(share), task.items.generator("folds"))
        overlap = guess_overlap(task, referee)
        guess = _as_shown(task, referee, overlap) or _as_clusters(task, referee, overlap)
        if referee.facts.as_pairs()[1].sum() > _ALIKE_PER_CLASS * guess.n_classes:
            break
    blend = blend_learners(task, guess.facts, guess.beliefs, guess.errors)
    blend = _with_more_facts(task, blend, facts, share)
    return _with_shares(task, blend, guess), guess, referee


def _shares_to_guess_from(task: Task, facts: Facts) -> list[float]:
    """Return ever larger shares of the facts. Answers that show the classes need them all."""
    most = min(1, MOST_FACTS / max(len(facts), 1))
    first = _FIRST_ALIKE / (facts.alike.sum() + len(facts.labelled) + 1)
    if most == 1 and first < 1 / 2 and not facts.names and show_classes(task.items, facts):
        return [1]
    return [*(share for share in (first, 4 * first) if share < most / 2), most]


def _as_shown(task: Task, referee: Referee, rival: Guess | None) -> Guess | None:
    """Return the classes that the answers spell out, if they do and the rival isn't better."""
    facts, fewest = referee.facts, task.n_classes or 2
    whole = show_classes(task.items, facts) and Placement.of(task.items, facts)
    if not whole or (n_found := len((found := whole.decided(task.n_classes)).groups)) < fewest:
        return None
    parts = (Placement.of(task.items, facts.only(k).among()) for k in referee.shown if k.any())
    by_fold = [part.decided(task.n_classes).beliefs_of(facts.rows) for part in parts]
    # Chosen questions are the hard ones, so lumping classes together predicts them nearly as well.
    if rival and referee.prefers(rival.by_fold, by_fold, 2 * CLEARLY * facts.were_chosen):
        return None
    # While most classes have one member, more are yet to be met, and only the other rows show them.
    n_all = min(int(n_found * (1 + whole.novelty**2)), MAX_CLASSES)
    if n_all > n_found + _MANY_UNMET and not (task.n_classes or facts.names):
        return replace(_as_clusters(replace(task, n_classes=n_all), referee, None), by_fold=by_fold)
    return Guess(facts, found.beliefs_of(facts.rows), by_fold)


def _as_clusters(task: Task, referee: Referee, rival: Guess | None) -> Guess:
    """Search without one fold after another until a guess clearly leads, and return the better."""
    n_others = _ROWS_PER_CLASS * (task.n_classes or 0) - len(referee.facts.rows)
    facts, by_fold = referee.facts.among(task.items.geometry.pool, n_others), []
    task.report("Looking for clusters", 0.6)
    for kept in referee.shown:
        by_fold.append(find_clusters(task.items, facts.only(kept), task.n_classes, n_rounds=2))
        if not rival or referee.prefers(by_fold, rival.by_fold, CLEARLY):
            break
        if referee.prefers(rival.by_fold, by_fold, CLEARLY):
            return rival
    # From a handful of facts only clusters can be learned, so then a tie is theirs.
    if rival and not referee.prefers(by_fold, rival.by_fold, 0, min(len(facts) / 25 - 1, 3)):
        return rival
    return Guess(facts, find_clusters(task.items, facts, task.n_classes), by_fold)


def _with_more_facts(task: Task, blend: Blend, facts: Facts, share: float) -> Blend:
    """Learn from four times as many facts, until those not yet seen stop gaining by it."""
    earlier = None
    while share < 1:
        seen, more = facts.leading(share), facts.leading(share := 4 * share)
        if earlier:
            referee = Referee(facts.only(more & ~seen).among(), task.items.generator("folds"))
            unseen, least = task.items.take(referee.facts.rows), _LEAST_GAIN * len(referee.facts)
            now, before = (each.model.probabilities(unseen) for each in (blend, earlier))
            if not referee.prefers([now] * N_FOLDS, [before] * N_FOLDS, nats=least):
                break
        rows = (some := facts.first(share)).rows
        chances, start = blend.about(rows, blend.model.probabilities(task.items.take(rows)))
        beliefs, *_, errors = infer(some, chances, blend.errors, start)
        earlier, blend = blend, blend_learners(task, some, beliefs, errors, only=blend.weights)
    return blend


def _with_shares(task: Task, blend: Blend, guess: Guess) -> Blend:
    """Shift the scores, which were learned among the pairs' rows, to the population's shares."""
    if guess.shares is None:
        return blend
    scores, shift = blend.model.scores(task.items.take(task.sample[:10_000])), np.zeros(2)
    for _ in range(30):
        shift += np.log(guess.shares / softmax(scores + shift, axis=1).mean(axis=0))
    model = replace(blend.model, intercept=blend.model.intercept + np.diff(shift))
    return replace(blend, model=model)
