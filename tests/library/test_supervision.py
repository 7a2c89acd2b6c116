import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sulearn import Supervision, stack_su
from sulearn.errors import UnusableDataError
from sulearn.supervision import as_supervision


@st.composite
def supervisions(draw):
    n_items = draw(st.integers(2, 60))
    row = st.integers(0, n_items - 1)
    pair = st.lists(row, min_size=2, max_size=2, unique=True)
    return Supervision(
        n_items,
        same=draw(st.lists(pair, max_size=30)),
        different=draw(st.lists(pair, max_size=30)),
        groups=draw(st.lists(st.lists(row, min_size=2, max_size=6, unique=True), max_size=3)),
        labels=draw(st.dictionaries(row, st.sampled_from("abc"), max_size=5)),
        sample=draw(st.none() | st.lists(row)),
    )


def facts(known, names):
    """Spell out what is known as a list of statements, each with the items that it names."""
    stated = [
        (kind, [names[i] for i in rows])
        for kind in ("same", "different")
        for rows in getattr(known, kind)
    ]
    stated += [
        ("group", sorted([names[i], names[j]])) for g in known.groups for i in g for j in g if i < j
    ]
    stated += [(f"label {name}", [names[row]]) for row, name in known.labels.items()]
    return sorted(stated + [("sample", [names[row]]) for row in known.sample])


@given(supervisions(), st.data())
def test_indexing_keeps_exactly_what_is_known_among_those_rows(known, data):
    rows = data.draw(st.lists(st.integers(0, len(known) - 1), min_size=1, unique=True))
    expected = [fact for fact in facts(known, range(len(known))) if set(fact[1]) <= set(rows)]
    assert facts(known[rows], rows) == expected
    assert facts(known[np.isin(np.arange(len(known)), rows)], sorted(rows)) == expected


@given(supervisions())
def test_copies_know_the_same(known):
    names = range(len(known))
    pairs, same = known.answers()
    rebuilt = known.replace(same=None, different=None).with_answers(pairs, same)
    for copy in (known[:], known.replace(), rebuilt, pickle.loads(pickle.dumps(known))):
        assert facts(copy, names) == facts(known, names)


@given(supervisions(), st.integers(2, 5), st.integers(0, 9))
def test_every_item_has_one_fold_and_no_fold_is_empty(known, n_folds, seed):
    try:
        folds = known.folds(n_folds, np.random.default_rng(seed))
    except UnusableDataError:
        return
    assert folds.shape == (len(known),)
    assert set(folds) == set(range(n_folds))
    np.testing.assert_array_equal(folds, known.folds(n_folds, np.random.default_rng(seed)))


@pytest.mark.parametrize("seed", range(5))
def test_small_webs_stay_whole(seed):
    rng = np.random.default_rng(seed)
    triples = rng.permutation(150).reshape(-1, 3)
    known = Supervision(200, same=triples[:30, :2], different=triples[:30, 1:], groups=triples[30:])
    folds = known.folds(5, rng)
    assert (folds[triples] == folds[triples[:, :1]]).all()
    assert np.bincount(folds).tolist() == [40] * 5


@pytest.mark.parametrize("n_pairs", [150, 400, 3_000])
def test_one_large_web_is_cut_so_that_every_fold_has_pairs(n_pairs):
    rng = np.random.default_rng(0)
    known = Supervision(200, same=rng.integers(200, size=(n_pairs, 2)))
    folds = known.folds(5, rng)
    assert np.bincount(folds).max() < 2 * 200 / 5
    # Folds that ignored the pairs would each keep a twenty-fifth of them.
    assert min(len(known[folds == fold].same) for fold in range(5)) > n_pairs / 50


def test_stacked_pair_numbers_become_pairs_and_a_sample():
    _, y = stack_su(np.zeros((2, 2, 1)), np.zeros((3, 1)))
    known = as_supervision(y, 7)
    assert (known.same.tolist(), known.sample.tolist()) == ([[0, 2], [1, 3]], [4, 5, 6])
    with pytest.raises(ValueError, match="8 rows"):
        as_supervision(known, 8)


@pytest.mark.parametrize("convert", [list, np.array, np.float64, pd.DataFrame, iter])
def test_pairs_may_come_in_any_container(convert):
    assert Supervision(6, same=convert([(0, 5), (2, 3)])).same.tolist() == [[0, 5], [2, 3]]
    assert not Supervision(6, same=convert([]), different=convert([])).kinds


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"same": [(0, 6)]}, "row 6, which is out of range"),
        ({"different": [(-1, 2)]}, "row -1, which is out of range"),
        ({"groups": [[1, 9]]}, "row 9"),
        ({"labels": {6: "a"}}, "row 6"),
        ({"sample": [7]}, "row 7"),
        ({"sample": [True, False]}, "positions"),
        ({"same": [(0, 1.5)]}, "whole numbers"),
        ({"same": [(0, np.nan)]}, "whole numbers"),
        ({"same": [("a", "b")]}, "get_indexer"),
        ({"same": [0, 1]}, "list of pairs"),
        ({"same": [(0, 1, 2)]}, "list of pairs"),
        ({"different": [(2, 2)]}, "with itself"),
        ({"groups": [1, 2]}, "list of lists"),
        ({"labels": ["a", "b"]}, "maps positions"),
        ({"labels": {1: None}}, "missing"),
        ({"labels": {1: np.nan}}, "missing"),
        ({"labels": [(1, "a"), (1, "b")]}, "both"),
        ({"labels": {1: "a", 2: 3}}, "mixes"),
    ],
)
def test_bad_input_names_its_cause(keywords, message):
    with pytest.raises(ValueError, match=message):
        Supervision(6, **keywords)


def test_it_cannot_pass_for_class_labels_or_be_resampled():
    known = Supervision(6, same=[(0, 1)])
    with pytest.raises(TypeError, match="not an array of class labels"):
        np.asarray(known)
    with pytest.raises(ValueError, match="twice"):
        known[[0, 0, 1]]
