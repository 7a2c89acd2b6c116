"""What holds for every baseline, on easy, planted, degenerate and oversized input."""

import numpy as np
import pytest
from baselines.planted import DEGENERACIES, blobs, corners, decoy, draw, draw_answers, rings
from hypothesis import given, settings
from hypothesis import strategies as st

from sulearn import Supervision
from sulearn.errors import FitError, UnusableDataError
from sulearn.registry import METHODS

CONSTRAINED = ["itml", "cop-kmeans", "pck-means", "mpck-means", "constrained-spectral"]
CLUSTERERS = ["kmeans", "seraph", "3smic", "dimc", "imsat", *CONSTRAINED]
CEILINGS = ["supervised", "supervised-rbf", "supervised-boosting"]
LEARNERS = [*CLUSTERERS, *CEILINGS]
REFUSALS = {
    ("seraph", "tiny"): "collapsed",
    ("seraph", "huge"): "Scale the features",
    ("seraph", "mixed scales"): "Scale the features",
    ("dimc", "tiny"): "collapsed",
    ("imsat", "tiny"): "Scale the features",
    ("constrained-spectral", "two distinct rows"): "distinct rows",
}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def build(name, **params):
    return METHODS[name].build(**params)


@pytest.mark.parametrize(("n_classes", "classes"), [(2, [-1, 1]), (3, [1, 2, 3])])
def test_majority_answers_the_largest_class(n_classes, classes):
    model = build("majority", n_classes=n_classes).fit(np.eye(3))
    assert model.predict(np.eye(3)).tolist() == [1, 1, 1]
    assert model.classes_.tolist() == classes


@pytest.mark.parametrize("name", CLUSTERERS)
def test_the_unlabeled_rows_alone_name_the_clusters(name):
    drawn = draw(blobs, prior=0.55)
    # Class -1 now leads among the unlabeled rows, but not among all.
    drawn.X[drawn.known.sample] *= -1
    assert drawn.accuracy(build(name)) < 0.05


@pytest.mark.parametrize(
    ("name", "sample"),
    [
        *((name, decoy) for name in ("itml", "seraph", "imsat")),
        *((name, decoy) for name in ("cop-kmeans", "pck-means", "mpck-means")),
        *((name, rings) for name in ("3smic", "constrained-spectral")),
    ],
)
def test_finds_a_planted_structure_that_kmeans_misses(name, sample):
    drawn = draw(sample, n_pairs=200, prior=0.6)
    assert 0.35 < drawn.accuracy(build("kmeans")) < 0.65
    assert drawn.accuracy(build(name)) > 0.9


@pytest.mark.parametrize("name", ["kmeans", *CONSTRAINED, *CEILINGS])
def test_many_classes_are_found_and_named_by_size(name):
    drawn = draw_answers(corners, [50, 40, 32, 26, 20], n_answers=200)
    model = build(name) if name in CEILINGS else build(name, n_classes=5)
    assert drawn.accuracy(model) > 0.98
    best = model.decision_function(drawn.test).argmax(axis=1)
    np.testing.assert_array_equal(model.classes_[best], model.predict(drawn.test))


@pytest.mark.parametrize("name", ["cop-kmeans", "pck-means", "mpck-means"])
def test_dissimilar_pairs_alone_reveal_the_classes(name):
    drawn = draw_answers(decoy, [110, 90], n_answers=600)
    assert drawn.accuracy(build("kmeans")) < 0.65
    assert drawn._replace(known=drawn.known.replace(same=None)).accuracy(build(name)) > 0.95


@pytest.mark.parametrize("name", CONSTRAINED)
def test_answers_that_contradict_each_other_do_no_harm(name):
    drawn = draw_answers(corners, [50, 40, 30], n_answers=60)
    pairs, same = drawn.known.answers()
    triangle = np.flatnonzero(drawn.labels == 1)[[[0, 1], [1, 2], [0, 2]]]
    known = drawn.known.with_answers(pairs[:20], ~same[:20]).with_answers(triangle, [1, 1, 0])
    assert drawn._replace(known=known).accuracy(build(name, n_classes=3)) > 0.95


@pytest.mark.parametrize("name", CONSTRAINED)
def test_a_group_counts_as_a_chain_of_pairs(name):
    drawn = draw_answers(decoy, [60, 40], n_answers=0)
    grouped = Supervision(100, groups=[np.flatnonzero(drawn.labels == c)[:30] for c in (1, -1)])
    one, other = (
        build(name).fit(drawn.X, known).decision_function(drawn.test)
        for known in (grouped, Supervision(100, same=grouped.links()))
    )
    np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("name", CLUSTERERS)
def test_rows_may_come_in_any_order_and_be_in_many_pairs(name):
    drawn = draw_answers(lambda labels, rng: blobs(labels, rng)[:, :1], [40, 25], n_answers=200)
    known = drawn.known.with_answers([[3, 3]], [True]).with_answers(drawn.known.same[:9], [1] * 9)
    model = drawn._replace(known=known).fit(build(name))
    # DIMC's second eigenvector is noise here; its own tests compare it with a dense version.
    if name != "dimc":
        np.testing.assert_array_equal(model.labels_, drawn.labels)
        assert np.mean(model.predict(drawn.test) == drawn.truth) > 0.95


@pytest.mark.parametrize("name", ["dimc", "constrained-spectral"])
def test_transductive_methods_predict_an_unpaired_row_as_they_labelled_it(name):
    drawn = draw(decoy)
    model, unpaired = drawn.fit(build(name)), drawn.known.sample
    np.testing.assert_array_equal(model.predict(drawn.X[unpaired]), model.labels_[unpaired])


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("degeneracy", DEGENERACIES)
def test_degenerate_features_give_the_right_classes_or_a_clear_error(name, degeneracy):
    drawn = draw(blobs, n_pairs=25, n_unlabeled=30, n_test=40, prior=0.6)
    drawn = drawn.transformed(DEGENERACIES[degeneracy])
    if (name, degeneracy) in REFUSALS:
        with pytest.raises((FitError, UnusableDataError), match=REFUSALS[name, degeneracy]):
            drawn.fit(build(name))
    elif name == "dimc":
        # Even on clean features it may cut along its second eigenvector, which is noise here.
        assert set(drawn.fit(build(name)).predict(drawn.test)) <= {-1, 1}
    else:
        assert drawn.accuracy(build(name)) > 0.9


@pytest.mark.parametrize("name", LEARNERS)
@settings(max_examples=12)
@given(
    seed=st.integers(0, 1_000),
    sizes=st.tuples(st.integers(1, 15), st.integers(1, 15)),
    n_answers=st.integers(0, 30),
    exponents=st.lists(st.integers(-8, 8), min_size=1, max_size=30),
    n_values=st.sampled_from([2, 3, 1_000]),
    n_classes=st.integers(2, 5),
)
def test_tiny_odd_input_gives_labels_or_a_clear_error(
    name, seed, sizes, n_answers, exponents, n_values, n_classes
):
    def sample(labels, rng):
        scales = np.power(10.0, exponents)
        return rng.integers(n_values, size=(len(labels), len(exponents))) * scales

    drawn = draw_answers(sample, sizes, n_answers, wrong=0.3, seed=seed)
    model = build(name, n_classes=n_classes) if METHODS[name].needs_classes else build(name)
    try:
        labels = drawn.fit(model).predict(drawn.test)
    except (FitError, UnusableDataError):
        return
    assert labels.shape == drawn.truth.shape
    assert set(labels) <= set(model.classes_)


@pytest.mark.parametrize("name", LEARNERS)
def test_constant_features_are_refused(name):
    with pytest.raises(UnusableDataError, match="equal"):
        draw(blobs).transformed(np.ones_like).fit(build(name))


@pytest.mark.parametrize("n_classes", [1, 2.5, "auto"])
def test_a_bad_number_of_classes_is_refused(n_classes):
    with pytest.raises(ValueError, match="integer of 2 or more"):
        draw(blobs).fit(build("pck-means", n_classes=n_classes))


@pytest.mark.parametrize(
    ("name", "n_rows", "n_features"),
    [
        *((name, 6_000, 1) for name in ("itml", "seraph", "3smic", "dimc", "supervised-rbf")),
        ("constrained-spectral", 7_000, 1),
        *((name, 5, 2_001) for name in ("itml", "seraph", "dimc")),
    ],
)
def test_input_past_the_size_limit_is_refused(name, n_rows, n_features):
    drawn = draw(lambda labels, rng: rng.random((len(labels), n_features)), 0, n_rows, n_rows)
    with pytest.raises(UnusableDataError, match="at most"):
        drawn.fit(build(name))
