"""The pair-likelihood estimator."""

import logging
import warnings
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from sulearn.arrays import Features, Indices, Matrix
from sulearn.base import PairEstimator
from sulearn.errors import UnusableDataError
from sulearn.features.encoder import FrameEncoder
from sulearn.features.familiarity import Familiarity
from sulearn.features.frames import as_frame
from sulearn.features.progress import log_share
from sulearn.pair_likelihood.basis import Basis
from sulearn.pair_likelihood.beliefs import link_shares
from sulearn.pair_likelihood.blend import Blend
from sulearn.pair_likelihood.diagnosis.doubts import doubt_answers
from sulearn.pair_likelihood.diagnosis.score import log_likelihood_gain
from sulearn.pair_likelihood.diagnosis.signal import find_signal
from sulearn.pair_likelihood.facts import MAX_CLASSES, Facts, gather_facts
from sulearn.pair_likelihood.likelihood import PAIRINGS, pairing_prior
from sulearn.pair_likelihood.method import learn
from sulearn.pair_likelihood.naming import infer_with_names, name_classes
from sulearn.pair_likelihood.task import Items, Task
from sulearn.su.copies import merge_copies
from sulearn.supervision import KINDS, Supervision, as_supervision

_CHOICES = {
    "kernel": ("auto", "linear"),
    "pairing": ("auto", *PAIRINGS),
    "positive": ("larger", "smaller"),
}
_RELIABLE_PRIOR_ERROR = 0.08


class NoSignalWarning(UserWarning):
    """There is no evidence that the features say anything about the classes."""


class NamingWarning(UserWarning):
    """The labels leave it in doubt which class has which name."""


class PairLikelihoodClassifier(PairEstimator):
    """Classify from any mix of pairs, groups and labels, with nothing to tune.

    Held-out facts choose between two guesses at the classes, and a blend of learners is fitted to
    the better one. Features are scaled inside. See docs/pair-likelihood.md.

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
    learners : list of scikit-learn classifiers, optional
        Copies of these join the built-in learners, and see the scaled columns in their order. A
        model that keeps any can be pickled, but has no model file.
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
        An item that was given a label keeps it, however doubtful.
    label_probabilities_ : array of shape (n_items, n_classes)
        By both, too. They may favour another class than a given label.
    names_in_doubt_ : list
        The names that might belong to another class. If any, ``fit`` gives a ``NamingWarning``.
    doubtful_answers_ : array of shape (n_pairs,)
        The chance that each pair of ``known.answers()`` was answered wrongly.
    doubtful_labels_ : dict
        For each labelled row, the chance that its label is wrong.
    wrong_answer_rates_ : dict
        The mean of ``doubtful_answers_`` for "same" and for "different", where there are any.
    answerer_error_rates_ : dict
        Its mean for each person that ``known.who`` names.
    prior_ : float
        The share of ``classes_[1]`` if there are two classes, and otherwise the largest share.
    prior_reliable_ : bool
        Whether there is signal, and the largest share's standard error is under 0.08.
    signal_p_value_ : float
        Of the hypothesis that the columns foretell held-out facts no better than the shares do.
    has_signal_ : bool
        Whether that is at most 0.05. If not, ``fit`` gives a ``NoSignalWarning``.
    pairing_ : str or None
        The pairing that was given, or the likeliest; None if pairs were taken as answers.
    n_look_alikes_ : int
        Similar pairs set aside because their members are near-duplicates or near neighbours.
    n_pairs_ : int
        Distinct pairs learned from. A group of n counts as n - 1.
    learner_weights_ : dict
        The weight of each learner that the blend kept.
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
        learners: Sequence[Any] | None = None,
        encoder: FrameEncoder | None = None,
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_classes = n_classes
        self.kernel = kernel
        self.pairing = pairing
        self.positive = positive
        self.learners = learners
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
        listed = () if self.learners is None else self.learners
        if not (isinstance(listed, list | tuple) and all(map(_is_classifier, listed))):
            raise ValueError(
                "learners must be a list of scikit-learn classifiers, such as [SVC()], not "
                f"{self.learners!r}."
            )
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
        """Return True for each row unlike those fitted, and up to 5% from the same source."""
        return self.unfamiliarity(X) > 1

    def unfamiliarity(self, X: Features) -> np.ndarray:
        """Return each row's distance from those fitted, which is above 1 if it is unfamiliar."""
        X = self._encode(X)
        return self.familiarity_.unfamiliarity(X)

    def decision_function(self, X: Features) -> Matrix:
        """Return each class's log-odds against the first; for two classes, only the second's."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def score(self, X: Features, y: Supervision | ArrayLike) -> float:
        """Return the log-likelihood gained over knowing only the shares, in nats a fact.

        ``X`` and ``y`` are held-out rows and what is known of them, as in ``fit``. Higher is
        better, and a model that has learned nothing scores zero.
        """
        p, pair_shares = self.predict_proba(X), self._pair_shares if self.pairing_ else None
        known = as_supervision(y, len(p))
        return log_likelihood_gain(p, known, self.classes_, self.class_shares_, pair_shares)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Features, known: Supervision, holds_copies: bool) -> None:
        n_classes = self._given_classes(len(set(known.labels.values())))
        self._report("Finding each item's neighbours", 0.0)
        items = Items(X.__getitem__, len(known), self.encoder_, self.random_state)
        originals: Any = slice(None)
        if holds_copies:
            known, originals = merge_copies(X, known, items.scaling)
        facts = gather_facts(items.scaled, known, n_classes, rng := items.generator("facts"))
        if facts.n_look_alikes or not n_classes:
            facts.check_enough()
        sample = rng.permutation(known.sample if len(known.sample) else len(known))
        linear = self.kernel == "linear" or sparse.issparse(X)
        n_for_basis = max(4000, len(items.geometry.pool) // 4)
        rows = rng.permutation(facts.among(sample, 2000).rows)[:n_for_basis]
        options = linear, n_classes, self.pairing, self.learners or (), self._report
        task = Task(items, sample, Basis(items.scaled(rows), linear, rng), *options)
        blend, guess, referee = learn(task, facts)

        self._report("Labelling the items", 0.9)
        beliefs = blend.model.probabilities(X)
        shares = beliefs[sample].mean(axis=0)
        named, left_out = self._weigh_facts(known, facts, blend, beliefs)
        names = name_classes(shares, facts.names, named, self.positive)
        self.classes_, order = np.unique(names, return_index=True)
        self.model_, self.learner_weights_ = replace(blend.model, order=order), blend.weights
        self.class_shares_, self.pairing_ = shares[order], None
        self._pair_shares = link_shares(facts, beliefs[facts.rows])[order] if len(facts) else shares
        self.label_probabilities_ = beliefs[originals][:, order]
        labels = beliefs.argmax(axis=1)
        labels[facts.rows[facts.labelled[:, 0]]] = named[facts.labelled[:, 1]]
        self.labels_, self._left_out = names[labels[originals]], names[left_out[originals]]
        self.n_look_alikes_, self.n_pairs_ = facts.n_look_alikes, len(facts.pairs)
        if facts.n_links and not facts.votes[:, 1].any():
            both = self._pair_shares[None], self.class_shares_[None] + 1e-9
            self.pairing_ = list(PAIRINGS)[pairing_prior(*both, self.pairing)[0].argmax()]

        signal = find_signal(referee, guess, task.features(guess.facts.rows))
        self.signal_p_value_, self._held_out = signal
        self.has_signal_ = self.signal_p_value_ <= 0.05
        self.prior_ = float(self.class_shares_[1] if len(order) == 2 else shares.max())
        # The posterior is over these rows' class share, which is itself a sample.
        n_rows = self.n_pairs_ + len(sample)
        variance = guess.share_deviation**2 + self.prior_ * (1 - self.prior_) / n_rows
        self.prior_reliable_ = bool(self.has_signal_ and np.sqrt(variance) < _RELIABLE_PRIOR_ERROR)
        self.familiarity_ = Familiarity.fit(X, items.scaling, self.encoder_)
        self._report("Fitted", 1.0)

    def _weigh_facts(
        self, known: Supervision, facts: Facts, blend: Blend, beliefs: Matrix
    ) -> tuple[Indices, Indices]:
        """Move ``beliefs`` by the facts. Return each name's class, and each row's by the others."""
        chances, start = blend.about(facts.rows, beliefs[facts.rows])
        left_out = beliefs.argmax(axis=1)
        left_out[facts.rows] = chances.argmax(axis=1)
        found, named, self.names_in_doubt_ = infer_with_names(facts, chances, blend.errors, start)
        beliefs[facts.rows] = found.beliefs / found.beliefs.sum(axis=1, keepdims=True, dtype=float)
        rows, given = facts.rows[facts.labelled[:, 0]], named[facts.labelled[:, 1]]
        self.doubtful_labels_ = dict(zip(rows.tolist(), 1 - beliefs[rows, given], strict=True))
        judged = doubt_answers(known, facts, found.together, beliefs)
        self.doubtful_answers_, self.wrong_answer_rates_, self.answerer_error_rates_ = judged
        return named, left_out

    def _given_classes(self, n_names: int) -> int | None:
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


def _is_classifier(learner: Any) -> bool:
    return isinstance(learner, BaseEstimator) and is_classifier(learner)
