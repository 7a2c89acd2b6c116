import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from sulearn import SUClassifier, SUClassifierCV, SUKFold, Supervision
from sulearn.errors import UnusableDataError
from sulearn.su.losses import LOSSES
from sulearn.su.tuned import PAPER_ALPHAS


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
        SUClassifierCV(prior=0.7).fit(*draw(*sizes).stacked)


@pytest.mark.parametrize("n_splits", [1, 2.5])
def test_bad_number_of_folds(draw, n_splits):
    with pytest.raises(ValueError, match="integer of 2 or more"):
        next(SUKFold(n_splits).split(*draw().stacked))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("rows_recur", [False, True])
def test_the_tuned_classifier_equals_a_grid_search(draw, loss, rows_recur):
    chosen = set()
    for seed in range(6):
        sample = draw(60, 70, n_features=8, seed=seed)
        X, y = sample.stacked
        if rows_recur:
            pairs = np.random.default_rng(seed).integers(70, size=(100, 2))
            alike = np.equal(*sample.unlabeled_labels[pairs].T)
            X, y = sample.unlabeled, Supervision(70, same=pairs[alike])
        tuned = SUClassifierCV(loss, prior=0.7, random_state=seed).fit(X, y)
        search = GridSearchCV(
            SUClassifier(loss, prior=0.7), {"alpha": PAPER_ALPHAS}, cv=SUKFold(random_state=seed)
        )
        best = search.fit(X, y).best_estimator_
        assert tuned.alpha_ == best.alpha
        np.testing.assert_allclose(tuned.decision_function(X), best.decision_function(X))
        chosen.add(tuned.alpha_)
    assert len(chosen) > 1


@pytest.mark.parametrize("alphas", [0.1, [], [0.1, -1]])
def test_bad_alphas_are_refused(draw, alphas):
    with pytest.raises(ValueError, match="positive number"):
        SUClassifierCV(prior=0.7, alphas=alphas).fit(*draw().stacked)
