"""The pair-likelihood estimator."""

import logging
import warnings
from copy import deepcopy
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from sulearn.arrays import Features, Matrix, Vector
from sulearn.base import PairEstimator
from sulearn.errors import UnusableDataError
from sulearn.features.encoder import FrameEncoder
from sulearn.features.frames import as_frame
from sulearn.features.progress import log_share
from sulearn.pair_likelihood.answers import label_factors
from sulearn.pair_likelihood.copies import merge_copies
from sulearn.pair_likelihood.facts import MAX_CLASSES, Facts, check_n_names
from sulearn.pair_likelihood.familiarity import Familiarity
from sulearn.pair_likelihood.fitting import SIGNIFICANCE, Fitter
from sulearn.pair_likelihood.naming import elect, name_classes
from sulearn.pair_likelihood.nuisance import PAIRINGS
from sulearn.pair_likelihood.prepared import PreparedItems, fit_scaling
from sulearn.pair_likelihood.sampling import Estimate
from sulearn.supervision import KINDS, Supervision, as_supervision

_CHOICES = {
    "kernel": ("auto", "linear"),
    "pairing": ("auto", *PAIRINGS),
    "positive": ("larger", "smaller"),
}
_RELIABLE_PRIOR_ERROR = 0.08
# Keeps one wrong fact from sinking the score of a confident model.
_SCORING_NOISE = 0.02


class NoSignalWarning(UserWarning):
    """There is no evidence that the features say anything about the classes."""


class NamingWarning(UserWarning):
    """The labels leave it in doubt which class has which name."""


class PairLikelihoodClassifier(PairEstimator):
    """Classify from any mix of pairs, groups and labels, with nothing to tune.

    It finds the classes from the items' neighbours and what is known, then averages their scores
    over the posterior, together with the way that the pairs were made and the share of wrong
    answers. Its capacity grows with the data. Features are scaled inside. See
    docs/pair-likelihood.md.

    Parameters
    ----------
    n_classes : "auto" or int, default="auto"
        From 2 to 500. "auto" finds the number that the supervision gives evidence for. Given the
        number, no supervision is needed: the fit is then a clustering.
    kernel : {"auto", "linear"}, default="auto"
        "linear" leaves out the curves, kernels and trees. Sparse input always gets it.
    pairing : {"auto", "matched", "pick-a-row", "uneven"}, default="auto"
        How similar pairs were made. "matched" ones are random pairs that were kept because they
        share a class (the paper's Eq. 2). "pick-a-row" ones are a random row and a random partner
        of its class. "uneven" ones come from the classes in any proportion. "auto" weighs them.
    positive : {"larger", "smaller"}, default="larger"
        Which of two classes to call +1, if no label names them.
    encoder : FrameEncoder, optional
        How to read a data frame's columns. A copy is used, which is fitted unless it already is.
    verbose : bool, default=False
        Log progress to the ``sulearn`` logger at level INFO instead of DEBUG.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Sorted. Classes take the labels' names. Without labels two are -1 and 1, and more are 1 to
        K by falling size. Beside named ones they are "other", or else the first unused numbers.
    class_shares_ : array of shape (n_classes,)
        The estimated shares, which are the mean probabilities in the population.
    labels_ : array of shape (n_items,)
        The training items' classes, judged by what is known of them as well as by their features.
    label_probabilities_ : array of shape (n_items, n_classes)
        Likewise.
    names_in_doubt_ : list
        The names that might belong to another class. If any, ``fit`` gives a ``NamingWarning``.
    doubtful_answers_ : array of shape (n_pairs,)
        The chance that each pair of ``known.answers()`` was answered wrongly.
    wrong_answer_rates_ : dict
        The mean of that for "same" and for "different" answers, where there are any.
    answerer_error_rates_ : dict
        Its mean for each person that ``known.who`` names.
    prior_ : float
        The share of ``classes_[1]`` if there are two classes, and otherwise the largest share.
    prior_reliable_ : bool
        Whether there is signal, and the largest share's standard error is under 0.08.
    signal_p_value_ : float
        From a permutation test against random pairing. It is never under 0.005, and takes that
        value without a test where the classes' evidence is over 10 nats.
    has_signal_ : bool
        Whether that is at most 0.05. If not, ``fit`` gives a ``NoSignalWarning``.
    pairing_ : str or None
        The pairing that was given, or the likeliest; None if pairs were taken as answers.
    n_look_alikes_ : int
        Similar pairs set aside because their members are near-duplicates or near neighbours.
    n_pairs_ : int
        Distinct pairs learned from. A group of n counts as n - 1.
    model_ : PairModel
        All that prediction needs, besides ``encoder_``. It holds no training row.
    familiarity_ : Familiarity
        What ``unfamiliar`` needs. It holds no training row either.
    encoder_ : FrameEncoder or None
        What turns a data frame into numbers.
    n_features_in_ : int
    feature_names_in_ : array of shape (n_features_in_,)
        Set when ``X`` has column names.
    """

    takes = frozenset(KINDS)

    def __init__(
        self,
        *,
        n_classes: int | Literal["auto"] = "auto",
        kernel: Literal["auto", "linear"] = "auto",
        pairing: Literal["auto", "matched", "pick-a-row", "uneven"] = "auto",
        positive: Literal["larger", "smaller"] = "larger",
        encoder: FrameEncoder | None = None,
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_classes = n_classes
        self.kernel = kernel
        self.pairing = pairing
        self.positive = positive
        self.encoder = encoder
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Features, y: Supervision | ArrayLike) -> Self:
        """Learn from what is known about the rows of ``X``.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_items, n_columns)
            A frame may hold categories, dates, text and gaps.
        y : Supervision, or pair numbers from ``stack_su``

        Raises
        ------
        UnusableDataError
            If no column varies, or too little is known.
        FitError
            If the fit is unstable or does not converge.
        """
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        self.encoder_ = None
        if (frame := as_frame(X)) is not None:
            known = as_supervision(y, len(validate_data(self, frame, skip_check_array=True)))
            self.encoder_ = deepcopy(self.encoder) or FrameEncoder()
            if not hasattr(self.encoder_, "columns_"):
                self.encoder_.fit(frame)
            X = self.encoder_.encode(frame)
        else:
            X, known = self.check_input(X, y, accept_sparse="csr", dtype="numeric")
        # Sampling amplifies rounding, which would otherwise depend on the number of threads.
        with threadpool_limits(limits=1, user_api="blas"):
            self._fit(X, known, holds_copies=not isinstance(y, Supervision))
        self._warn()
        return self

    def predict(self, X: Features) -> np.ndarray:
        """Return each row's likeliest class."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Features) -> Matrix:
        """Return the probabilities, of shape (n_rows, n_classes), in the order of ``classes_``."""
        X = self._encode(X)
        return self.model_.probabilities(X)

    def unfamiliar(self, X: Features) -> np.ndarray:
        """Return True for each row that is unlike those fitted, as one of a new class often is.

        Up to 5% of rows from the same source are flagged too.
        """
        X = self._encode(X)
        return self.familiarity_.unfamiliar(X)

    def decision_function(self, X: Features) -> Matrix:
        """Return each class's log-odds against the first; for two classes, only the second's."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def score(self, X: Features, y: Supervision | ArrayLike) -> float:
        """Return the log-likelihood gained over knowing only the shares, in nats a fact.

        ``X`` and ``y`` are held-out rows and what is known of them, as in ``fit``. Higher is
        better, and a model that has learned nothing scores zero.
        """
        p = self.predict_proba(X)
        known = as_supervision(y, len(p))
        shares = p[known.sample].mean(axis=0) if len(known.sample) else self.class_shares_
        first, second = p[known.links().T]
        if self.pairing_ is None:
            same = np.vecdot(first, second) / (shares @ shares)
        else:
            same = (first * second) @ (self._pair_shares / shares**2)
        different = (1 - np.vecdot(*p[known.different.T])) / max(1 - shares @ shares, 1e-9)
        labelled = [
            (p[row] / shares)[self.classes_ == name].sum() for row, name in known.labels.items()
        ]
        if not (ratios := np.r_[same, different, labelled]).size:
            raise UnusableDataError("Nothing is known about these rows, so they give no score.")
        return float(np.log(_SCORING_NOISE + (1 - _SCORING_NOISE) * ratios).mean())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Features, known: Supervision, holds_copies: bool) -> None:
        n_classes = self._given_classes(len(set(known.labels.values())))
        self._report("Finding each item's neighbours", 0.0)
        scaling = fit_scaling(X, self.encoder_)
        originals: Any = slice(None)
        if holds_copies:
            known, originals = merge_copies(X, known, scaling)
        items = PreparedItems(X.__getitem__, len(known), self.encoder_, self.random_state, scaling)
        facts = items.facts(known, n_classes)
        if facts.n_look_alikes or not n_classes:
            facts.check_enough()
        self._report("Looking for classes", 0.1)
        found, rng = items.classes(facts, n_classes), items.generator("fit")
        population = known.sample if len(known.sample) else np.arange(len(known))
        linear = self.kernel == "linear" or sparse.issparse(X)
        embedded = self.encoder_ and self.encoder_.embedded_
        model, judge, p_value = Fitter(
            *(X, scaling, facts, rng.permutation(population), found),
            *(linear, self.pairing, embedded, rng, self._report),
        ).fit()

        self._report("Labelling the items", 0.9)
        beliefs, estimate, nodes = model.probabilities(X), judge.estimate, judge.graph.rows
        # Where pairs lie outside the sample, they too tell of the shares.
        shares = beliefs.mean(axis=0) if len(population) == len(known) else estimate.shares
        by_features, judgement = beliefs[nodes], judge(beliefs[nodes])
        beliefs[nodes] = judgement.beliefs
        named, self.names_in_doubt_ = elect(beliefs, facts)
        if facts.names:
            beliefs[nodes] = (judgement := judge(by_features, named)).beliefs
            # Someone who corrects an item's label must get that label back.
            rows, given = facts.labelled.T
            overruled = beliefs[rows].argmax(axis=1) != named[given]
            beliefs[rows[overruled]] = label_factors(named[given[overruled]], len(shares))
        names = name_classes(shares, facts.names, named, self.positive)
        self.classes_, order = np.unique(names, return_index=True)
        self.model_ = model.reordered(order)
        self.class_shares_, self._pair_shares = shares[order], estimate.pair_shares[order]
        self.label_probabilities_ = beliefs[originals][:, order]
        self.labels_ = self.classes_[self.label_probabilities_.argmax(axis=1)]
        together = judge.chance_together(judgement, beliefs, known.answers()[0])
        self._describe_pairs(known, facts, together, estimate)

        self.signal_p_value_, self.has_signal_ = p_value, p_value <= SIGNIFICANCE
        self.prior_ = float(self.class_shares_[1] if len(order) == 2 else shares.max())
        # The posterior is over these rows' class share, which is itself a sample.
        sampling_variance = self.prior_ * (1 - self.prior_) / (facts.n_pairs + len(population))
        error = np.sqrt(estimate.share_deviation**2 + sampling_variance)
        self.prior_reliable_ = bool(self.has_signal_ and error < _RELIABLE_PRIOR_ERROR)
        self.familiarity_ = Familiarity.fit(X, self.model_.scaling)
        self._report("Fitted", 1.0)

    def _describe_pairs(
        self, known: Supervision, facts: Facts, together: Vector, estimate: Estimate
    ) -> None:
        def mean_doubt(groups: np.ndarray) -> dict[str, float]:
            names = sorted(set(groups.tolist()) - {""})
            return {name: float(self.doubtful_answers_[groups == name].mean()) for name in names}

        same = known.answers()[1]
        self.doubtful_answers_ = np.abs(same - together)
        self.wrong_answer_rates_ = mean_doubt(np.where(same, "same", "different"))
        self.answerer_error_rates_ = {} if known.who is None else mean_doubt(known.who)
        self.pairing_ = None
        if len(facts.links) and not facts.votes[:, 1].any():
            self.pairing_ = list(PAIRINGS)[estimate.pairing.argmax()]
        self.n_look_alikes_, self.n_pairs_ = facts.n_look_alikes, facts.n_pairs + len(facts.loops)

    def _given_classes(self, n_names: int) -> int | None:
        check_n_names(n_names)
        if self.n_classes == "auto":
            return None
        if not isinstance(self.n_classes, Integral) or not 2 <= int(self.n_classes) <= MAX_CLASSES:
            raise ValueError(
                f"n_classes must be 'auto' or from 2 to {MAX_CLASSES}, not {self.n_classes!r}."
            )
        if n_names > self.n_classes:
            raise UnusableDataError(
                f"The labels name {n_names} classes, more than the {self.n_classes} asked for. "
                "Check their spelling, or leave the number of classes open."
            )
        return int(self.n_classes)

    def _encode(self, X: Features) -> Features:
        check_is_fitted(self, "model_")
        if self.encoder_ is None:
            return self.check_rows(X, accept_sparse="csr", dtype="numeric")
        if (frame := as_frame(X)) is None:
            import pandas as pd

            rows = self.check_rows(X, dtype=None, ensure_all_finite=False)
            frame = pd.DataFrame(rows, columns=getattr(self, "feature_names_in_", None))
        return self.encoder_.encode(frame)

    def _scores(self, X: Features) -> Matrix:
        X = self._encode(X)
        return self.model_.scores(X)

    def _report(self, step: str, share_done: float) -> None:
        log_share(step, share_done, logging.INFO if self.verbose else logging.DEBUG)

    def _warn(self) -> None:
        if not self.has_signal_:
            warnings.warn(
                "There is no evidence that the pairs carry class information (p = "
                f"{self.signal_p_value_:.2f}). The labels are a guess, and the shares are "
                "unreliable. More pairs or better features may help.",
                NoSignalWarning,
                stacklevel=3,
            )
        if self.names_in_doubt_:
            names = " and which is ".join(map(repr, self.names_in_doubt_))
            warnings.warn(
                f"It is in doubt which class is {names}: the labelled items are too few, untypical "
                "or at odds. Label a few more, typical ones.",
                NamingWarning,
                stacklevel=3,
            )
