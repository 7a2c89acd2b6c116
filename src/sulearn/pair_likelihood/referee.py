"""Compare guesses at the classes by the facts that they didn't see."""

from dataclasses import dataclass, field

import numpy as np

from sulearn.arrays import Indices, Matrix, Vector
from sulearn.pair_likelihood.beliefs import ErrorRates, link_shares
from sulearn.pair_likelihood.facts import Facts
from sulearn.pair_likelihood.merging import membership
from sulearn.pair_likelihood.propagation import adjacency

N_FOLDS = 5
CLEARLY = 2.0  # standard errors
# Each guess is scored at the error rate, and with the doubt of its own beliefs, that suit it best.
_ERRORS = (0.01, 0.05, 0.2)
_DOUBTS = np.array([0.01, 0.1, 0.3, 0.6])[:, None]


@dataclass(frozen=True, eq=False)
class Guess:
    """The classes of the nodes of ``facts``, given all of those and without each of some folds.

    A guess that models the population also gives its ``shares``, and the largest one's deviation.
    """

    facts: Facts
    beliefs: Matrix
    by_fold: list[Matrix]
    errors: ErrorRates = field(default_factory=ErrorRates)
    shares: Vector | None = None
    share_deviation: float = 0.0

    @property
    def n_classes(self) -> int:
        return self.beliefs.shape[1]


class Referee:
    """Deals the facts into folds. A pair goes with the other facts of its less connected member.

    Attributes
    ----------
    folds : each fact's fold
    shown : bool array of shape (n_folds, n_facts)
        What may be learned from, to predict each fold.
    """

    def __init__(self, facts: Facts, rng: np.random.Generator) -> None:
        self.facts, pairs = facts, facts.as_asked
        self._items = np.r_[pairs[:, 0], facts.labelled[:, 0]]
        items, places = np.unique(self._items, return_inverse=True)
        self.folds = rng.permutation(len(items))[places] % N_FOLDS
        self.shown = self.folds != np.arange(N_FOLDS)[:, None]
        # Two sides of a triangle give away the third, as in a group that was listed pair by pair.
        graph = adjacency(pairs[: facts.n_similar], len(facts.rows))
        loops = np.arange(facts.n_links, facts.n_similar)
        implied = loops[(graph[pairs[loops, 0]] * graph[pairs[loops, 1]]).sum(axis=1) > 0]
        self.shown[:, implied], self.folds[implied] = False, -1
        self._item_folds = np.unique(np.c_[self.folds, self._items][self.folds >= 0], axis=0)[:, 0]

    def prefers(
        self, by_fold: list[Matrix], rival: list[Matrix], margin: float = 0.5, nats: float = 1
    ) -> bool:
        """Whether it leads, on the folds that both have, by ``nats`` and ``margin`` errors."""
        n_folds = min(len(by_fold), len(rival))
        gaps = self._log_likelihoods(by_fold[:n_folds]) - self._log_likelihoods(rival[:n_folds])
        # A lead that one fold gives is luck: a search or a chain went astray there.
        between = np.bincount(self._item_folds[: len(gaps)], gaps).std() * n_folds**0.5
        return bool(gaps.sum() > nats + margin * max(np.linalg.norm(gaps), between))

    def _log_likelihoods(self, by_fold: list[Matrix]) -> Vector:
        """Return that of each held-out item's facts together, since one answer led to the next."""

        def held_out(fold: int, beliefs: Matrix, error: float) -> Matrix:
            items, evidence = self.evidence(fold, beliefs, error)
            evidence = np.exp(evidence - (top := evidence.max(axis=1))[:, None])
            by_shares = evidence @ link_shares(self.facts, beliefs)
            by_beliefs = np.vecdot(beliefs[items], evidence)
            return top + np.log((1 - _DOUBTS) * by_beliefs + _DOUBTS * by_shares)

        logs = np.block(
            [[held_out(*each, error) for each in enumerate(by_fold)] for error in _ERRORS]
        )
        return logs[logs.sum(axis=1).argmax()]

    def evidence(self, fold: int, beliefs: Matrix, error: float) -> tuple[Indices, Matrix]:
        """Return a fold's items, and the log-likelihood of each one's facts under each class."""
        facts, held = self.facts, np.flatnonzero(self.folds == fold)
        cuts = held.searchsorted([facts.n_similar, len(facts.pairs)])
        similar, answered, labelled = np.split(held, cuts)
        shares = link_shares(facts, beliefs)
        links = error + (1 - error) * beliefs[facts.as_asked[similar, 1]] / shares

        has_same = facts.votes[:, 1].any()
        rate = facts.votes[:, 1].mean() if has_same else shares @ shares
        false_yes = error * min(1, 4 * rate)
        same = false_yes + (1 - error - false_yes) * beliefs[facts.as_asked[answered, 1]]
        answers = np.where(facts.alike[answered, None], same, 1 - same)
        if not has_same:  # pairs that were gathered because they differ are bound to
            answers /= 1 - false_yes - (1 - error - false_yes) * rate

        names = facts.labelled[labelled - len(facts.pairs), 1]
        labels = ErrorRates(label=error).label_chances(names, len(shares))
        logs = np.log(np.r_[links, answers, labels])
        return np.unique(self._items[held]), membership(self._items[held]).T @ logs
