"""The stored form of a data set."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sulearn.arrays import Labels, Matrix, Vector
from sulearn.atomic import atomic_path
from sulearn.base import names_by_size


def by_size(classes: np.ndarray) -> Labels:
    """Rename two classes 1 (the larger) and -1, and more 1 to K by falling size."""
    _, codes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    return names_by_size(counts)[codes]


@dataclass(frozen=True)
class PreparedData:
    features: Matrix  # unscaled, with NaN for a missing number
    labels: Labels  # +1 and -1 where the source names a positive class, else `classes`
    classes: Labels  # every class of the source, named by size
    mean: Vector  # each column's, over the whole set
    deviation: Vector  # 1 for a constant column

    @classmethod
    def from_arrays(cls, features: Matrix, labels: Labels, classes: Labels | None = None) -> Self:
        constant = np.nanmin(features, axis=0) == np.nanmax(features, axis=0)
        deviation = np.where(constant, 1.0, np.nanstd(features, axis=0))
        classes = labels if classes is None else classes
        return cls(features, labels, classes, np.nanmean(features, axis=0), deviation)

    @classmethod
    def load(cls, features: str | Path, labels: str | Path) -> Self:
        """Map the features into memory, since a trial reads a few thousand rows of them."""
        with np.load(labels) as stored:
            return cls(np.asarray(np.load(features, mmap_mode="r")), **stored)

    def save(self, features: str | Path, labels: str | Path) -> None:
        with atomic_path(features) as temporary:
            np.save(temporary, self.features)
        with atomic_path(labels) as temporary:
            np.savez(temporary, **{k: v for k, v in vars(self).items() if k != "features"})

    def z_scores(self, rows: Matrix) -> Matrix:
        """The paper's scaling, as inferred. It leaks: the whole set has another class ratio."""
        return (rows - self.mean) / self.deviation
