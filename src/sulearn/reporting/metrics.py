"""Each metric's name, direction and digits, and what guessing scores on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any


@dataclass(frozen=True)
class Metric:
    title: str
    sign: int  # 1 if higher is better, -1 if lower is
    digits: int = 3
    # The score for always naming the largest class, from the classes' shares.
    guess: Callable[[Sequence[float]], float] = lambda shares: nan

    def format(self, value: float, sign: str = "") -> str:
        # A difference keeps its sign when it rounds to zero, or an interval's end would mislead.
        return f"{value:{sign or 'z'}.{self.digits}f}"


SWAPPED = "matched_accuracy"
BALANCED = "balanced_accuracy"
PRIOR_ERROR = "abs_error"
PRIOR_BIAS = "prior_bias"  # signed in the files, and shown as the size of its mean

METRICS = {
    "accuracy": Metric("Accuracy (%)", 1, 1, lambda shares: 100 * max(shares)),
    SWAPPED: Metric("Accuracy if names may be swapped (%)", 1, 1, lambda shares: 100 * max(shares)),
    "error": Metric("Classification error", -1, 3, lambda shares: 1 - max(shares)),
    BALANCED: Metric("Balanced accuracy (%)", 1, 1, lambda shares: 100 / len(shares)),
    "auc": Metric("AUC", 1, 3, lambda shares: 0.5),
    "calibration_error": Metric("Calibration error", -1),
    "adjusted_rand": Metric("Adjusted Rand index", 1, 3, lambda shares: 0.0),
    "nmi": Metric("Normalised mutual information", 1, 3, lambda shares: 0.0),
    PRIOR_ERROR: Metric("Absolute error of the prior", -1),
    PRIOR_BIAS: Metric("|Mean estimate - π| (inferred)", -1),
}


def metrics_of(experiment: dict[str, Any]) -> dict[str, Metric]:
    """The built-in metrics, and those that a user gave the experiment."""
    return METRICS | {
        name: Metric(entry.get("label", name), -1 if entry.get("lower_is_better") else 1)
        for name, entry in experiment.get("own_metrics", {}).items()
    }
