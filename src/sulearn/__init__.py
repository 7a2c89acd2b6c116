"""Learn a classifier from pairs that are alike or differ, groups and a few labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sulearn.base import PairEstimator
    from sulearn.model_selection import SUKFold
    from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
    from sulearn.pair_likelihood.diagnosis.report import diagnose
    from sulearn.questions.suggest import suggest_pairs
    from sulearn.sorting.sorting import Sorting
    from sulearn.su.classifier import SUClassifier
    from sulearn.su.priors.estimate import estimate_prior
    from sulearn.su.stacking import stack_su
    from sulearn.su.tuned import SUClassifierCV
    from sulearn.supervision import Supervision

__all__ = [
    "PairEstimator",
    "PairLikelihoodClassifier",
    "SUClassifier",
    "SUClassifierCV",
    "SUKFold",
    "Sorting",
    "Supervision",
    "diagnose",
    "estimate_prior",
    "stack_su",
    "suggest_pairs",
]

# Loaded on first use, so that a workflow job pays only for the modules that it needs.
PUBLIC_MODULES = {
    "PairEstimator": "sulearn.base",
    "PairLikelihoodClassifier": "sulearn.pair_likelihood.classifier",
    "SUClassifier": "sulearn.su.classifier",
    "SUClassifierCV": "sulearn.su.tuned",
    "SUKFold": "sulearn.model_selection",
    "Sorting": "sulearn.sorting.sorting",
    "Supervision": "sulearn.supervision",
    "diagnose": "sulearn.pair_likelihood.diagnosis",
    "estimate_prior": "sulearn.su.priors.estimate",
    "stack_su": "sulearn.su.stacking",
    "suggest_pairs": "sulearn.questions.suggest",
}


def __getattr__(name: str) -> Any:
    if name not in PUBLIC_MODULES:
        raise AttributeError(f"module 'sulearn' has no attribute {name!r}")
    return getattr(import_module(PUBLIC_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
