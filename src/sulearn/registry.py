"""Every method by name, for the workflow, the command line and Python alike.

Classes are given as strings, so that planning a run imports none of them.
"""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

# "label-free" methods compete. "given-prior" and "ceiling" methods know more than a user would,
# so tables mark them and leave them out of the ranking. A "prior" method gives no labels.
# A "labels" method spends the setting's judgements on labels, in `fit_by_labelling`.
Role = Literal["label-free", "given-prior", "ceiling", "prior", "labels"]


@dataclass(frozen=True)
class Method:
    """An estimator's class and parameters, and what an experiment shows it."""

    estimator: str  # "module:Class"
    params: dict[str, Any] = field(default_factory=dict)
    role: Role = "label-free"
    needs_prior: bool = False  # its `prior` is the one that the experiment's `su_prior` names
    needs_classes: bool = False  # its `n_classes` is the true number
    estimates_prior: bool = False  # has `prior_`
    scales_itself: bool = False  # gets raw features
    ignores_pairs: bool = False  # is shown the rows alone
    ignores_different: bool = False  # is shown only the pairs called the same
    needs_different: bool = False  # is not run on similar pairs alone
    transductive: bool = False  # is fitted with the test rows, which `labels_` labels
    asks: bool = False  # chooses its pairs, in `fit_by_asking(X, oracle, n_questions)`
    external: bool = False  # is a program, which labels the test rows and no others
    takes: list[str] = field(default_factory=list)  # a user's own kinds of supervision

    @property
    def uses_pairs(self) -> bool:
        """Otherwise it is a yardstick, which works from the rows alone or from true labels."""
        has_labels = self.role in ("ceiling", "labels")
        return self.needs_different or not (self.ignores_pairs or has_labels)

    @property
    def given(self) -> list[str]:
        """What it is told that a user would not know."""
        facts = {
            "labels": self.role in ("ceiling", "labels"),
            "prior": self.role == "given-prior",
            "classes": self.needs_classes,
        }
        return [fact for fact, is_given in facts.items() if is_given]

    def build(self, **params: Any) -> Any:
        """Return a new estimator; ``params`` override the entry's own."""
        return resolve_name(self.estimator)(**{**self.params, **params})


def _baseline(name: str, params: dict[str, Any] | None = None, **traits: Any) -> Method:
    return Method(f"sulearn.baselines.{name}", params or {}, **traits)


def _clusterer(name: str, **traits: Any) -> Method:
    return _baseline(name, needs_classes=True, **traits)


def _risk_of_answers(risk: str) -> Method:
    return _baseline("risks.sdu:SDU", {"risk": risk}, needs_different=True, estimates_prior=True)


def _questioner(name: str, **traits: Any) -> Method:
    return Method(f"sulearn.{name}", asks=True, **traits)


_LIKELIHOOD = "sulearn.pair_likelihood.classifier:PairLikelihoodClassifier"
_SU = "sulearn.su.tuned:SUClassifierCV"
_KM = "sulearn.su.priors.estimator:KernelMeanPrior"

METHODS: dict[str, Method] = {
    "pair-likelihood": Method(_LIKELIHOOD, estimates_prior=True, scales_itself=True),
    "pair-likelihood-linear": Method(
        _LIKELIHOOD, {"kernel": "linear"}, estimates_prior=True, scales_itself=True
    ),
    "pair-likelihood-given-classes": Method(_LIKELIHOOD, needs_classes=True, scales_itself=True),
    # The paper's methods and baselines.
    "su-squared": Method(_SU, {"loss": "squared"}, needs_prior=True),
    "su-double-hinge": Method(_SU, {"loss": "double_hinge"}, needs_prior=True),
    "su-double-hinge-as-published": _baseline("risks.as_published:PublishedDoubleHinge"),
    "su-logistic": Method(_SU, {"loss": "logistic"}, needs_prior=True),
    "su-squared-true-prior": Method(_SU, {"loss": "squared"}, role="given-prior"),
    "km1": Method(_KM, {"method": "km1"}, role="prior", estimates_prior=True),
    "km2": Method(_KM, {"method": "km2"}, role="prior", estimates_prior=True),
    "kmeans": _clusterer("clustering.kmeans:KMeans", ignores_pairs=True),
    "itml": _clusterer("metric_learning.itml:ITML"),
    "seraph": _baseline("metric_learning.seraph:SERAPH"),
    "3smic": _baseline("information.smic:SMIC"),
    "dimc": _baseline("clustering.dimc:DIMC", transductive=True),
    "imsat": _baseline("information.imsat:IMSAT"),
    # Constrained clustering.
    "cop-kmeans": _clusterer("clustering.cop_kmeans:COPKMeans"),
    "pck-means": _clusterer("clustering.pck_means:PCKMeans"),
    "mpck-means": _clusterer("clustering.mpck_means:MPCKMeans"),
    "constrained-spectral": _clusterer(
        "clustering.constrained_spectral:ConstrainedSpectral", transductive=True
    ),
    "constrained-mixture": _clusterer("clustering.constrained_mixture:ConstrainedMixture"),
    "rca": _clusterer("metric_learning.rca:RCA", ignores_different=True),
    "kernel-cca": _clusterer("metric_learning.kernel_cca:KernelCCA"),
    # Methods since the paper.
    "sd": _risk_of_answers("sd"),
    "du": _risk_of_answers("du"),
    "sdu": _risk_of_answers("sdu"),
    "sconf": _baseline("risks.sconf:Sconf", role="ceiling", needs_different=True),
    "su-corrected": _baseline("risks.su_corrected:CorrectedSU", role="given-prior"),
    "su-kernel": _baseline("risks.su_kernel:KernelSU", role="given-prior", scales_itself=True),
    "nsu": _baseline("risks.nsu:NoisySU", estimates_prior=True),
    "cips": _baseline("pair_losses.cips:CIPS", needs_different=True),
    "mcl": _clusterer("pair_losses.mcl:MCL"),
    "spherepair": _clusterer("pair_losses.spherepair:SpherePair", needs_different=True),
    # Choosing the questions.
    "chosen-questions": _questioner("questions.chosen:ChosenQuestions", scales_itself=True),
    "random-questions": _questioner("questions.chosen:RandomQuestions", scales_itself=True),
    "explore-consolidate": _questioner(
        "baselines.askers.neighbourhoods:ExploreConsolidate", needs_classes=True
    ),
    "npu": _questioner("baselines.askers.neighbourhoods:NPU", needs_classes=True),
    "cobras": _questioner("baselines.askers.cobras:COBRAS"),
    "margin-sampling": _questioner("baselines.askers.margin:MarginSampling"),
    # Labels in place of pairs.
    "labels-random": _baseline("labels:RandomLabels", role="labels"),
    "labels-chosen": _baseline("labels:ChosenLabels", role="labels"),
    # The floor and the ceilings.
    "majority": _clusterer("majority:Majority", ignores_pairs=True),
    "supervised": _baseline("ceilings.supervised:SupervisedLogistic", role="ceiling"),
    "supervised-rbf": _baseline("ceilings.supervised_rbf:SupervisedRBF", role="ceiling"),
    "supervised-boosting": _baseline(
        "ceilings.supervised_boosting:SupervisedBoosting", role="ceiling"
    ),
}
