"""A model's formula as the arrays of its file, of any version. ``model_file`` describes them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from sulearn.arrays import Matrix, Vector
from sulearn.features.distances import squared_distances
from sulearn.features.scaling import FeatureScaling
from sulearn.pair_likelihood.model import ForestScores, NearScores, PairModel


@dataclass(frozen=True, eq=False)
class KernelScores:
    """The Gaussian kernels that add to the log-odds in files before version 4."""

    landmarks: Matrix
    gammas: Vector
    dual_coef: Matrix

    def __call__(self, rows: Matrix, n_classes: int) -> Matrix:
        distances, scores = (
            squared_distances(rows, self.landmarks),
            np.zeros((len(rows), n_classes)),
        )
        for gamma, weights in zip(self.gammas, self.dual_coef, strict=True):
            scores[:, 1:] += np.exp(-gamma * distances) @ weights
        return scores


# Each letter stands for one length: d features, k classes, o = k - 1 log-odds, and s = 2 sides.
_SCALING = dict.fromkeys(("center", "width", "gain", "offset"), "d")
_ADDITIVE = {"intercept": "o", "coef": "do", "knots": "n", "bump_coef": "ndo", "order": "k"}
_NEAR = {"axes": "da", "origin": "a", "flat": "", "gamma": "", "centres": "ca", "coef": "ck"}
_TREES = {"roots": "t", "columns": "v", "thresholds": "v", "children": "vs", "classes": "v"}
_EXPERTS: dict[type, tuple[str, dict[str, str]]] = {
    KernelScores: ("", {"landmarks": "md", "gammas": "g", "dual_coef": "gmo"}),
    NearScores: ("near_", _NEAR | {"shares": "k", "weight": ""}),
    ForestScores: ("tree_", _TREES | {"weight": ""}),
}
_POINTS_INTO = {"order": "k", "roots": "v", "children": "v", "columns": "d", "classes": "k"}


def linear_model(scaling: FeatureScaling, weights: Vector) -> PairModel:
    """Return the model whose second class's log-odds have ``weights``, the intercept last."""
    no_curves = np.empty(0), np.empty((0, len(weights) - 1, 1))
    return PairModel(scaling, weights[-1:], weights[:-1, None], *no_curves, np.arange(2))


def to_arrays(model: PairModel) -> dict[str, np.ndarray]:
    """Raise ValueError if the model has a learner of the user's own."""
    values = vars(model.scaling) | {name: vars(model)[name] for name in _ADDITIVE}
    counts: Counter[type] = Counter()
    for expert in model.experts:
        if (kind := type(expert)) not in _EXPERTS:
            raise ValueError("A model with learners of your own has no model file. Pickle it.")
        counts[kind] += 1
        values |= {_prefix(kind, counts[kind]) + name: x for name, x in vars(expert).items()}
    return {name: np.array(value) for name, value in values.items()}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> PairModel:
    """Undo ``to_arrays``; raise KeyError or ValueError if the arrays don't form a model."""
    n_classes = 1 + arrays["intercept"].size
    lengths = {"k": n_classes, "o": n_classes - 1, "s": 2}
    scaling = FeatureScaling(**checked(arrays, _SCALING, lengths))
    additive, experts = checked(arrays, _ADDITIVE, lengths), []
    for kind, (_, shapes) in _EXPERTS.items():
        for prefix in (_prefix(kind, number) for number in count(1)):
            if not any(prefix + name in arrays for name in shapes):
                break
            experts.append(kind(**checked(arrays, shapes, dict(lengths), prefix)))
    return PairModel(scaling, **additive, experts=tuple(experts))


def restate(scorer: str, arrays: dict[str, np.ndarray]) -> None:
    """Turn the arrays of a file before version 4 into the present ones."""
    if "weights" in arrays:
        arrays |= {"coef": arrays["weights"][:-1], "intercept": arrays["weights"][-1]}
        arrays |= {"knots": np.empty(0), "bump_coef": np.empty((0, len(arrays["coef"])))}
    if scorer != "pair":
        for name in arrays.keys() & {"intercept", "coef", "bump_coef", "dual_coef"}:
            arrays[name] = (arrays.get("sign", 1) * arrays[name])[..., None]
        arrays["intercept"] = arrays["intercept"] + arrays.get("shift", 0)
    arrays["order"] = np.arange(1 + arrays["intercept"].size)


def _prefix(kind: type, number: int) -> str:
    first = _EXPERTS[kind][0]
    return first if number == 1 else f"{first[:-1]}{number}_"


def checked(
    arrays: Mapping[str, np.ndarray],
    shapes: Mapping[str, str],
    lengths: dict[str, int],
    prefix: str = "",
) -> dict[str, Any]:
    """Return the arrays that ``shapes`` names, and note in ``lengths`` that of each axis."""
    found = {name: arrays[prefix + name] for name in shapes}
    for name, axes in shapes.items():
        shape = found[name].shape
        if len(shape) != len(axes) or shape != tuple(map(lengths.setdefault, axes, shape)):
            raise ValueError(f"'{prefix}{name}' has shape {shape}, unlike the other arrays")
    for name in found.keys() & _POINTS_INTO:
        if not np.isin(found[name], np.arange(lengths[_POINTS_INTO[name]])).all():
            raise ValueError(f"'{prefix}{name}' points outside the other arrays")
        found[name] = found[name].astype(np.intp)
    return found
