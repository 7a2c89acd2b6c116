"""The paper's method: a linear SU classifier, with λ chosen by cross-validation."""

import numpy as np

from sulearn.baselines.task import Answer, Task
from sulearn.errors import UnusableDataError
from sulearn.su.solvers.tuning import fit_tuned


def run(task: Task, loss: str) -> Answer:
    assert task.prior is not None
    if task.prior == 0.5:
        raise UnusableDataError("The SU risk is undefined at a prior of 1/2.")
    weights, _ = fit_tuned(task.first, task.second, task.unlabeled, task.prior, loss, task.seed)
    return Answer(labels=np.where(task.test @ weights[:-1] + weights[-1] > 0, 1, -1))
