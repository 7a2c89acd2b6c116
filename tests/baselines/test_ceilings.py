import numpy as np
import pytest
from baselines.planted import blobs, draw, rings
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from sulearn import Supervision
from sulearn.baselines import SupervisedBoosting, SupervisedLogistic, SupervisedRBF
from sulearn.baselines.ceilings import supervised
from sulearn.baselines.ceilings.ceiling import held_out_accuracy, labelled_rows, stratified_folds
from sulearn.errors import FitError, UnusableDataError

CEILINGS = [SupervisedLogistic, SupervisedRBF, SupervisedBoosting]


@pytest.mark.parametrize("ceiling", CEILINGS)
@pytest.mark.parametrize("prior", [0.2, 0.8])
def test_boundary_follows_the_prior_and_not_the_training_shares(ceiling, prior):
    def gaussians(labels, rng):
        return labels[:, None] + rng.normal(size=(len(labels), 1))

    model = draw(gaussians, n_pairs=100, n_unlabeled=200, prior=0.5).fit(ceiling(prior=prior))
    bayes_threshold = np.log((1 - prior) / prior) / 2
    assert model.predict(bayes_threshold + np.array([[-0.45], [0.45]])).tolist() == [-1, 1]


def test_without_a_prior_the_weights_give_the_sample_s_shares():
    known = Supervision(12, labels=dict(enumerate("aaaaaabbbcc")), sample=[0, 6, 7, 9, 11])
    rows, labels, weights = labelled_rows(known, None)
    assert rows.tolist() == list(range(11))
    shares = [weights[labels == name].sum() / 11 for name in "abc"]
    np.testing.assert_allclose(shares, [0.25, 0.5, 0.25])


def test_only_the_nonlinear_ceilings_separate_rings():
    drawn = draw(rings)
    assert drawn.accuracy(SupervisedRBF()) > 0.98
    assert drawn.accuracy(SupervisedBoosting()) > 0.93
    assert drawn.accuracy(SupervisedLogistic()) < 0.65


@pytest.mark.parametrize("ceiling", CEILINGS)
def test_classes_keep_their_names_and_one_may_have_a_single_row(ceiling):
    drawn = draw(blobs, n_pairs=10, n_unlabeled=20)
    labels = np.where(drawn.labels == 1, "long", "short")
    labels[0] = "odd"
    model = drawn._replace(labels=labels).fit(ceiling())
    assert model.classes_.tolist() == ["long", "odd", "short"]
    assert np.mean(model.predict(drawn.test) == np.where(drawn.truth == 1, "long", "short")) > 0.7


def test_folds_hold_each_row_out_once_and_train_on_every_class():
    labels = np.repeat([0, 1, 2], [11, 2, 1])
    folds = list(stratified_folds(labels, seed=0))
    for train, held_out in folds:
        assert sorted([*train, *held_out]) == list(range(14))
        assert set(labels[train]) == {0, 1, 2}
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(13))


@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
def test_held_out_accuracy_is_that_of_scikit_learn_s_cross_validation(kernel):
    rng = np.random.default_rng(0)
    labels, weights, costs = rng.integers(2, size=60), rng.random(60), [1e-3, 1]
    X, folds = labels[:, None] + rng.normal(size=(60, 2)), list(stratified_folds(labels, 0))
    models, params = (SVC(C=cost, kernel="linear") for cost in costs), {"sample_weight": weights}
    predicted = np.array([cross_val_predict(m, X, labels, cv=folds, params=params) for m in models])
    rows = X @ X.T if kernel == "precomputed" else X
    found = held_out_accuracy(SVC(kernel=kernel), costs, rows, labels, weights, seed=0)
    np.testing.assert_allclose(found, np.average(predicted == labels, axis=1, weights=weights))
    assert found[0] < found[1]


@pytest.mark.parametrize("ceiling", CEILINGS)
def test_missing_or_one_sided_labels_and_a_bad_prior_are_refused(ceiling):
    drawn = draw(blobs)
    with pytest.raises(UnusableDataError, match="each class"):
        ceiling().fit(drawn.X, Supervision(len(drawn.X)))
    with pytest.raises(UnusableDataError, match="each class"):
        drawn._replace(labels=np.ones_like(drawn.labels)).fit(ceiling())
    with pytest.raises(ValueError, match="between 0 and 1"):
        drawn.fit(ceiling(prior=70))
    with pytest.raises(ValueError, match="for 3 classes"):
        drawn._replace(labels=np.arange(len(drawn.X)) % 3).fit(ceiling(prior=0.7))


def test_an_unconverged_logistic_regression_is_a_failure(monkeypatch):
    monkeypatch.setattr(supervised, "MAX_ITERATIONS", 1)
    with pytest.raises(FitError, match="converge"):
        draw(blobs).fit(SupervisedLogistic())
