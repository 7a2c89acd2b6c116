import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sulearn import SUClassifier, SUKFold, Supervision, estimate_prior, stack_su
from sulearn.errors import UnusableDataError
from sulearn.su.losses import LOSSES
from sulearn.su.priors import estimate


@pytest.mark.parametrize("prior", [0.2, 0.7])
@pytest.mark.parametrize("loss", LOSSES)
def test_names_the_classes_and_scores_its_accuracy_without_labels(draw, loss, prior):
    model = SUClassifier(loss, prior=prior).fit(*draw(1000, 1000, prior=prior).stacked)
    test = draw(20_000, 20_000, prior=prior, seed=1)
    accuracy = np.mean(model.predict(test.unlabeled) == test.unlabeled_labels)
    assert accuracy > 0.9
    assert model.score(*test.stacked) == pytest.approx(accuracy, abs=0.025)
    assert list(model.classes_) == [-1, 1]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "convert", [pd.DataFrame, sparse.csr_matrix, sparse.coo_array, np.float32, np.asfortranarray]
)
def test_type_of_table_and_order_of_rows_do_not_matter(draw, loss, convert):
    X, y = draw().stacked
    order = np.random.default_rng(0).permutation(len(y))
    expected = SUClassifier(loss, prior=0.7).fit(X, y).decision_function(X)
    model = SUClassifier(loss, prior=0.7).fit(convert(X[order]), y[order])
    np.testing.assert_allclose(model.decision_function(convert(X)), expected, atol=1e-4)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_supervision_gives_the_model_of_its_rows_stacked(draw, loss):
    items, pairs = draw().unlabeled, np.random.default_rng(0).integers(100, size=(150, 2))
    known = Supervision(100, same=pairs, sample=range(30, 100))
    stacked = stack_su(items[pairs], items[30:])
    model, expected = (
        SUClassifier(loss, prior=0.7).fit(*given) for given in [(items, known), stacked]
    )
    np.testing.assert_array_equal(model.coef_, expected.coef_)
    assert model.score(items, known) == pytest.approx(expected.score(*stacked))
    assert estimate_prior(items, known, "km2") == estimate_prior(*stacked, "km2")


def test_cvxopt_option_gives_the_same_model(draw):
    X, y = draw().stacked
    fast, reference = (
        SUClassifier("double_hinge", prior=0.7, solver=solver).fit(X, y).decision_function(X)
        for solver in ("auto", "cvxopt")
    )
    np.testing.assert_allclose(fast, reference, atol=2e-3)


def test_grid_search_over_a_pipeline_survives_clone_and_pickle(draw):
    X, y = draw(300, 300).stacked
    frame = pd.DataFrame(X, columns=list("abc"))
    pipeline = make_pipeline(StandardScaler(), SUClassifier(prior=0.7))
    grid = {"suclassifier__alpha": [0.1, 1e-4]}
    search = clone(GridSearchCV(pipeline, grid, cv=SUKFold(), error_score="raise")).fit(frame, y)
    train, test = next(SUKFold().split(X, y))
    by_hand = pipeline.fit(X[train], y[train]).score(X[test], y[test])
    assert search.cv_results_["split0_test_score"][0] == pytest.approx(by_hand)
    restored = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(restored.predict(frame), search.predict(frame))


def test_reordered_columns_are_refused(draw):
    X, y = draw().stacked
    frame = pd.DataFrame(X, columns=list("abc"))
    with pytest.raises(ValueError, match="feature names"):
        SUClassifier(prior=0.7).fit(frame, y).predict(frame[list("cba")])


def test_default_prior_is_the_same_estimate_across_a_grid(draw):
    X, y = draw(300, 300).stacked
    priors = {SUClassifier(alpha=alpha).fit(X, y).prior_ for alpha in (0.1, 1e-4)}
    assert priors == {estimate_prior(X, y)}


def test_estimated_prior_next_to_a_half_is_refused(draw, monkeypatch):
    monkeypatch.setattr(estimate, "estimate_prior", lambda X, y, random_state: 0.52)
    with pytest.raises(UnusableDataError, match=r"0\.520.*PairLikelihoodClassifier"):
        SUClassifier().fit(*draw().stacked)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({"prior": prior}, "1/2") for prior in (0.5, 0.501, 0.495)),
        *(({"prior": prior}, "between 0 and 1") for prior in (0, 1, 70, np.nan, "0.7")),
        *(({"alpha": alpha}, "positive number") for alpha in (0, -1, np.nan, np.inf, None)),
        ({"loss": "hinge"}, "double_hinge"),
        ({"solver": "lbfgs"}, "'auto' or 'cvxopt'"),
        ({"solver": "cvxopt"}, "is for loss='double_hinge'"),
    ],
)
def test_bad_settings_name_their_cause(draw, settings, message):
    with pytest.raises(ValueError, match=message):
        SUClassifier(**{"prior": 0.7, **settings}).fit(*draw().stacked)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("row", [0, 150, 299])
def test_missing_values_are_refused_wherever_they_are(draw, row, value, convert):
    X, y = draw().stacked
    X[row, 1] = value
    with pytest.raises(ValueError, match="NaN or infinity"):
        SUClassifier(prior=0.7).fit(convert(X), y)


def test_bad_data_names_its_cause(draw):
    X, y = draw().stacked
    model = SUClassifier(prior=0.7)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.fit(X[:-1], y)
    with pytest.raises(ValueError, match="class labels"):
        model.fit(X, np.sign(X[:, 0]))
    with pytest.raises(ValueError, match="class labels"):
        model.fit(X, y).score(X, np.sign(X[:, 0]))


@pytest.mark.filterwarnings("ignore:The least populated class", "ignore:The number of unique")
def test_ordinary_folds_fail_and_name_the_fix(draw):
    with pytest.raises(ValueError, match="SUKFold"):
        cross_val_score(SUClassifier(prior=0.7), *draw().stacked, cv=5)
