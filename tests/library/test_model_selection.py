import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from sulearn import SUClassifier, SUKFold
from sulearn.errors import UnusableDataError
from sulearn.losses import LOSSES
from sulearn.su.solvers.tuning import PAPER_ALPHAS, fit_tuned


@pytest.mark.parametrize(
    "settings",
    [{}, {"shuffle": False}, {"random_state": None}, {"random_state": np.random.RandomState(0)}],
)
def test_folds_share_out_whole_pairs_and_unlabeled_rows(draw, settings):
    X, y = draw(23, 11).stacked
    y = np.random.default_rng(0).permutation(y)
    folds = list(SUKFold(**settings).split(X, y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
        assert set(y[train]) & set(y[test]) == {-1}
        assert (y[test] >= 0).sum() in (8, 10)
        assert (y[test] < 0).sum() in (2, 3)


def test_seed_decides_the_folds(draw):
    def first_fold(splitter):
        return list(next(splitter.split(*draw().stacked))[1])

    splitter = SUKFold()
    assert first_fold(splitter) == first_fold(splitter) != first_fold(SUKFold(random_state=1))


@pytest.mark.parametrize("sizes", [(4, 50), (50, 4)])
def test_too_few_rows_to_tune_on(draw, sizes):
    with pytest.raises(UnusableDataError, match="fewer folds"):
        next(SUKFold().split(*draw(*sizes).stacked))
    with pytest.raises(UnusableDataError, match="fewer folds"):
        fit_tuned(*draw(*sizes).tables, 0.7, "squared", seed=0)


@pytest.mark.parametrize("n_splits", [1, 2.5])
def test_bad_number_of_folds(draw, n_splits):
    with pytest.raises(ValueError, match="integer of 2 or more"):
        next(SUKFold(n_splits).split(*draw().stacked))


@pytest.mark.parametrize("loss", LOSSES)
def test_fit_tuned_equals_grid_search(draw, loss):
    chosen = set()
    for seed in range(6):
        sample = draw(60, 70, n_features=8, seed=seed)
        weights, alpha = fit_tuned(*sample.tables, 0.7, loss, seed)
        search = GridSearchCV(
            SUClassifier(loss, prior=0.7), {"alpha": PAPER_ALPHAS}, cv=SUKFold(random_state=seed)
        )
        best = search.fit(*sample.stacked).best_estimator_
        assert alpha == best.alpha
        np.testing.assert_allclose(weights, np.r_[best.coef_[0], best.intercept_])
        chosen.add(alpha)
    assert len(chosen) > 1


def test_what_the_workflow_calls_imports_nothing_heavy():
    code = (
        "import sys, sulearn.su.solvers.tuning, sulearn.su.priors.kernel_mean;"
        "print(*{'sklearn', 'pandas', 'numba', 'cvxopt'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
