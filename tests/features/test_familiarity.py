import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

from sulearn.features.distances import squared_distances
from sulearn.features.embedded import EmbeddedText
from sulearn.features.encoding import Encoding
from sulearn.features.familiarity import Familiarity
from sulearn.features.scaling import FeatureScaling
from sulearn.features.topics import find_topics, unit_rows, with_topics


def fitted(X):
    return Familiarity.fit(X, FeatureScaling.fit(X))


def test_an_unseen_digit_is_unfamiliar_and_few_others_are():
    X, digits = load_digits(return_X_y=True)
    found, false = [], []
    for new in range(10):
        others = np.random.default_rng(new).permutation(X[digits != new])
        model = fitted(others[:1200])
        found.append(np.mean(model.unfamiliarity(X[digits == new]) > 1))
        false.append(np.mean(model.unfamiliarity(others[1200:]) > 1))
    assert np.mean(found) > 0.6
    assert np.mean(false) < 0.05


@pytest.mark.parametrize("n_columns", [1, 12, 130])
def test_the_scores_follow_the_documented_formula_for_dense_and_sparse_rows(n_columns):
    rng = np.random.default_rng(0)
    X = rng.normal(3, size=(900, n_columns)) * (rng.random((900, n_columns)) < 0.6)
    X[600:] *= np.linspace(0.5, 3, 300)[:, None]
    dense, scattered = fitted(X[:600]), fitted(sparse.csr_array(X[:600]))
    for model, centres in (
        (dense, dense.centres),
        (scattered, scattered.centres.toarray() + scattered.scaling.origin),
    ):
        gaps = model.scaling.transform(X)[:, None] - centres
        expected = ((gaps**2).sum(axis=2) / model.reach).min(axis=1)
        assert 0 < np.mean(expected > 1) < 0.4
        for rows in (X, sparse.csr_array(X)):
            np.testing.assert_allclose(model.unfamiliarity(rows) ** 2, expected, 1e-3, 0.003)


@pytest.mark.parametrize("n_rows", [2, 12, 20, 40, 150])
def test_few_rows_or_many_copies_raise_few_false_alarms(n_rows):
    X = np.random.default_rng(0).normal(size=(2000, 6))
    assert np.mean(fitted(X[:n_rows].repeat(4, axis=0)).unfamiliarity(X[n_rows:]) > 1) < 0.08


def test_a_record_with_many_copies_is_no_centre():
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:24] = [9, -7, 8, 9]
    model = fitted(X)
    assert squared_distances(model.centres, model.scaling.transform(X[:1])).min() > 1
    assert model.unfamiliarity(X[:1]) <= 1


def test_no_row_is_kept_however_far_out_it_lies():
    X = np.random.default_rng(0).standard_t(2, size=(300, 8))
    model = fitted(X)
    assert squared_distances(model.centres, model.scaling.transform(X)).min() > 0.05


def test_each_centre_is_the_mean_of_four_rows_and_no_row_is_in_two():
    X = np.random.default_rng(0).normal(size=(62, 80))
    model = fitted(X)
    rows = np.c_[model.scaling.transform(X), np.ones(len(X))]
    centres = np.c_[model.centres, np.ones(len(model.centres))]
    weights = np.linalg.lstsq(rows.T, centres.T)[0].round(3)
    assert set(weights.flat) == {0, 0.25}
    assert weights.sum(axis=1).max() == 0.25


def test_texts_of_a_new_kind_are_unfamiliar_although_they_are_in_no_topic():
    rng = np.random.default_rng(0)
    kinds = np.r_[rng.integers(20, size=1200), np.full(100, 20)]
    vectors = unit_rows(rng.normal(size=(21, 64))[kinds] + rng.normal(size=(1300, 64)))
    mean, topics = find_topics(vectors[:600])
    X = with_topics(vectors, mean, topics)
    encoder = Encoding.of_columns([EmbeddedText("text", "model", "", mean, mean, topics)])
    model = Familiarity.fit(X[:600], FeatureScaling.fit_by_blocks(X[:600], [slice(None)]), encoder)
    flags = model.unfamiliarity(X) > 1
    assert flags[1200:].mean() > 0.9
    assert 0.02 < flags[600:1200].mean() < 0.06


def test_no_mean_lands_on_a_row_among_whole_numbers():
    X = np.random.default_rng(0).integers(20, size=(300, 2)).astype(float)
    model = Familiarity.fit(X, FeatureScaling.fit_by_blocks(X, [slice(None)]))
    assert squared_distances(model.centres, model.scaling.transform(X)).min() > 1e-3
