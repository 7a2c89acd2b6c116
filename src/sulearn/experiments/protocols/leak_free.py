"""The benchmark's protocol: scaling is fitted on the training rows alone."""

import numpy as np

from sulearn.arrays import Labels, Matrix
from sulearn.experiments.data.prepared import PreparedData
from sulearn.features.scaling import FeatureScaling


def scale(train: Matrix, test: Matrix, data: PreparedData) -> tuple[Matrix, Matrix]:
    scaling = FeatureScaling.fit(train)
    return scaling.transform(train), scaling.transform(test)


def accuracy(predicted: Labels, truth: Labels, prior: float) -> float:
    """π·TPR + (1 - π)·TNR, which does not depend on the test rows' class ratio."""
    true_positive_rate = np.mean(predicted[truth == 1] == 1)
    true_negative_rate = np.mean(predicted[truth == -1] == -1)
    return float(prior * true_positive_rate + (1 - prior) * true_negative_rate)
