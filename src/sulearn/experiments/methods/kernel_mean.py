"""The paper's prior estimators, KM1 and KM2 (Algorithm 1)."""

from typing import Literal

import numpy as np

from sulearn.baselines.task import Answer, Task
from sulearn.su.priors.kernel_mean import kernel_mean_prior


def run(task: Task, method: Literal["km1", "km2"]) -> Answer:
    members = np.concatenate([task.first, task.second])
    return Answer(prior=kernel_mean_prior(members, task.unlabeled, method))
