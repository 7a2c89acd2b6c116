"""The pair-likelihood estimator."""

import logging
import math
import warnings
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from sulearn.arrays import Features, Labels, Matrix, Vector
from sulearn.errors import UnusableDataError
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.basis import Basis, column_variances
from sulearn.pair_likelihood.evidence import signal_p_value
from sulearn.pair_likelihood.likelihood import POWERS, PairLikelihood, Scenarios
from sulearn.pair_likelihood.posterior import Posterior
from sulearn.pair_likelihood.refinement import refine
from sulearn.pair_likelihood.sampling import average_posterior
from sulearn.pair_likelihood.training_set import select_rows
from sulearn.pair_numbers import SURows, locate_rows

_CHOICES = {
    "kernel": ("auto", "linear"),
    "pairing": ("auto", *POWERS),
    "positive": ("larger", "smaller"),
}
_SIGNIFICANCE = 0.05
_CAUTIOUS_LOG_ODDS = 1.0
_RELIABLE_PRIOR_ERROR = 0.08
# The posterior is sampled on all pairs up to the first number, and beyond it on the second.
_MAX_PAIRS_SAMPLED_WHOLE = 4000
_SAMPLE_PAIRS = 2000
_N_STEPS = 900
_N_STEPS_BEFORE_REFINING = 420
# Keeps one wrong pair from sinking the score of a confident model.
_SCORING_NOISE = 0.01

_log = logging.getLogger(__name__)


class NoSignalWarning(UserWarning):
    """There is no evidence that the pairs carry class information."""


class PairLikelihoodClassifier(ClassifierMixin, BaseEstimator):
    """Classify from similar pairs and unlabeled rows, with no prior given and nothing to tune.

    The score is a line, plus a curve for each column, plus Gaussian kernels. It is averaged over
    its posterior under the likelihood of which rows are paired, together with the size of each
    part, the way that the pairs were made, and the share of wrong pairs. Features are scaled
    inside. See docs/pair-likelihood.md.

    Parameters
    ----------
    kernel : {"auto", "linear"}, default="auto"
        "linear" leaves out the curves and kernels. Sparse input always gets the linear model.
    pairing : {"auto", "matched", "pick-a-row"}, default="auto"
        "matched" pairs are random pairs that were kept because they share a class (the paper's
        Eq. 2). "pick-a-row" pairs are a random row and a random partner of its class. "auto"
        weighs both.
    positive : {"larger", "smaller"}, default="larger"
        The class to call +1, which pairs alone cannot tell.
    verbose : bool, default=False
        Log progress to the ``sulearn`` logger at level INFO instead of DEBUG.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    model_ : PairModel
        All that prediction needs.
    prior_ : float
        The estimated share of class +1 among unlabeled rows.
    prior_reliable_ : bool
        Whether there is signal, and the prior's estimated standard error is under 0.08.
    signal_p_value_ : float
        From a permutation test against random pairing; never under 0.005.
    has_signal_ : bool
        Whether that is at most 0.05. If not, ``fit`` gives a ``NoSignalWarning`` and shrinks the
        scores until the training rows' probabilities lie between 0.27 and 0.73.
    pairing_ : {"matched", "pick-a-row"}
        The pairing that was given, or the likelier one.
    n_look_alikes_ : int
        Pairs set aside because their members are near-duplicates or near neighbours.
    n_pairs_ : int
        Pairs learned from: without look-alikes and repeats, and at most 200,000.
    classes_ : array of shape (2,)
        Always [-1, 1].
    n_features_in_ : int
    feature_names_in_ : array of shape (n_features_in_,)
        Set when ``X`` has column names.
    """

    def __init__(
        self,
        *,
        kernel: Literal["auto", "linear"] = "auto",
        pairing: Literal["auto", "matched", "pick-a-row"] = "auto",
        positive: Literal["larger", "smaller"] = "larger",
        verbose: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.kernel = kernel
        self.pairing = pairing
        self.positive = positive
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Features, y: ArrayLike) -> Self:
        """Learn from the output of ``stack_su``.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_rows, n_features)
        y : array of shape (n_rows,)
            Each row's pair number, or -1 if it is unlabeled.

        Raises
        ------
        UnusableDataError
            If no column varies, or too few pairs are neither repeats nor look-alikes.
        FitError
            If the fit is unstable or does not converge.
        """
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        where = locate_rows(y)
        X, _ = validate_data(self, X, y, accept_sparse="csr")
        # Sampling amplifies rounding, which would otherwise depend on the number of threads.
        with threadpool_limits(limits=1, user_api="blas"):
            self._fit(X, where)
        if not self.has_signal_:
            warnings.warn(
                "There is no evidence that the pairs carry class information (p = "
                f"{self.signal_p_value_:.2f}). The labels are a guess, the probabilities are kept "
                "cautious, and prior_ is unreliable. More pairs or better features may help.",
                NoSignalWarning,
                stacklevel=2,
            )
        return self

    def _fit(self, X: Features, where: SURows) -> None:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        level = logging.INFO if self.verbose else logging.DEBUG

        _log.log(level, "Scaling the rows and checking %d pairs", len(where.first))
        scaling = FeatureScaling.fit(X)
        training = select_rows(X, where, scaling, rng)
        n_pairs = training.n_pairs
        n_sampled = n_pairs if n_pairs <= _MAX_PAIRS_SAMPLED_WHOLE else _SAMPLE_PAIRS
        sample = training.rows(n_sampled)
        if not column_variances(sample).any():
            raise UnusableDataError("Every column is constant, so no rows can be told apart.")
        basis = Basis(sample, self.kernel == "linear" or sparse.issparse(X), rng)
        features = basis.transform(sample)

        _log.log(level, "Testing for signal")
        p_value = signal_p_value(basis, training, rng)

        scenarios = Scenarios(self.pairing)
        posterior = Posterior(features, basis.blocks, basis.columns, n_sampled)
        n_steps = _N_STEPS if n_sampled == n_pairs else _N_STEPS_BEFORE_REFINING
        estimate = average_posterior(posterior, scenarios, n_steps, rng, level)
        if n_sampled < n_pairs:
            estimate = refine(estimate, basis, features, training, scenarios, level)

        self.signal_p_value_ = p_value
        self.has_signal_ = p_value <= _SIGNIFICANCE
        turned = (estimate.prior >= 0.5) != (self.positive == "larger")
        factor = -1.0 if turned else 1.0
        if not self.has_signal_:
            boldest = np.abs(features @ estimate.weights + estimate.bias).max()
            factor /= max(1.0, boldest / _CAUTIOUS_LOG_ODDS)
        origin = scaling.origin * sparse.issparse(X)
        self.model_ = basis.to_model(
            scaling, origin, factor * estimate.weights, factor * estimate.bias
        )
        self.prior_ = 1 - estimate.prior if turned else estimate.prior
        # The posterior is over these rows' class share, which is itself a sample.
        sampling_variance = self.prior_ * (1 - self.prior_) / (n_pairs + len(training.unlabeled))
        standard_error = math.sqrt(estimate.prior_deviation**2 + sampling_variance)
        self.prior_reliable_ = self.has_signal_ and standard_error < _RELIABLE_PRIOR_ERROR
        self.pairing_ = scenarios.pairings[estimate.scenario]
        self.n_look_alikes_ = training.n_look_alikes
        self.n_pairs_ = n_pairs
        self.classes_ = np.array([-1, 1])

    def decision_function(self, X: Features) -> Vector:
        """Return the log-odds of class +1, of shape (n_rows,)."""
        check_is_fitted(self, "model_")
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return self.model_.decision_function(X)

    def predict(self, X: Features) -> Labels:
        """Return +1 or -1 for each row."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    def predict_proba(self, X: Features) -> Matrix:
        """Return the probabilities of -1 and +1, of shape (n_rows, 2)."""
        scores = self.decision_function(X)
        return expit(np.column_stack([-scores, scores]))

    def score(self, X: Features, y: ArrayLike) -> float:
        """Return the log-likelihood that the model gains over random pairing, in nats a pair.

        ``X`` and ``y`` are held-out pairs and unlabeled rows, as in ``fit``; class labels are
        refused. Higher is better, and a model that has learned nothing scores zero.
        """
        where = locate_rows(y)
        scores = self.decision_function(X)
        if len(scores) != np.size(y):
            raise ValueError(f"X has {len(scores)} rows, but y has {np.size(y)}.")
        n_pairs, power = len(where.first), np.array([POWERS[self.pairing_]])
        # The likelihood takes log-odds among all these rows, not among unlabeled ones.
        member_prior = expit(power * logit(self.prior_))
        pooled = self.prior_ + 2 * n_pairs / len(scores) * (member_prior - self.prior_)
        scores = scores[np.concatenate(where)] + logit(pooled) - logit(self.prior_)
        gain = PairLikelihood(scores[None], n_pairs).log_likelihood(
            power, np.array([_SCORING_NOISE])
        )
        return float(gain[0] / n_pairs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags
