"""The layout of SU data: ``stack_su`` writes it and ``locate_rows`` reads it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from sulearn.pair_numbers import locate_rows
from sulearn.su.stacking import stack_su

PAIRS = np.arange(12.0).reshape(3, 2, 2)
FIRST, SECOND, UNLABELED = PAIRS[:, 0], PAIRS[:, 1], -np.arange(4.0).reshape(2, 2)
STACKED = np.r_[FIRST, SECOND, UNLABELED]


@pytest.mark.parametrize("pairs", [PAIRS, PAIRS.tolist(), (FIRST, SECOND)])
def test_layout(pairs):
    X, y = stack_su(pairs, UNLABELED)
    np.testing.assert_array_equal(X, STACKED)
    assert list(y) == [0, 1, 2, 0, 1, 2, -1, -1]


def test_a_list_of_two_pairs_is_not_two_tables():
    X, _ = stack_su(PAIRS[:2].tolist(), UNLABELED)
    np.testing.assert_array_equal(X[:2], FIRST[:2])


def test_frames_are_matched_by_column_name_and_row_position():
    first, second, unlabeled = (
        pd.DataFrame(table, columns=["a", "b"]) for table in (FIRST, SECOND, UNLABELED)
    )
    X, _ = stack_su((first, second[["b", "a"]].set_axis([2, 1, 0])), unlabeled)
    pd.testing.assert_frame_equal(X, pd.DataFrame(STACKED, columns=["a", "b"]))
    with pytest.raises(ValueError, match=r"only some have \['b', 'c'\]"):
        stack_su((first, second), unlabeled.rename(columns={"b": "c"}))


def test_any_sparse_table_gives_csr():
    X, _ = stack_su((sparse.coo_matrix(FIRST), sparse.csc_array(SECOND)), UNLABELED)
    assert X.format == "csr"
    np.testing.assert_array_equal(X.toarray(), STACKED)


@pytest.mark.parametrize(
    ("pairs", "unlabeled", "message"),
    [
        ([], UNLABELED, "no pairs"),
        (PAIRS, UNLABELED[:0], "no unlabeled rows"),
        ((FIRST, SECOND[:2]), UNLABELED, "needs a partner"),
        (FIRST, UNLABELED, r"shape \(n_pairs, 2, n_features\)"),
        (PAIRS, UNLABELED[:, :1], "same number of columns"),
    ],
)
def test_bad_tables_name_their_cause(pairs, unlabeled, message):
    with pytest.raises(ValueError, match=message):
        stack_su(pairs, unlabeled)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.lists(st.integers(0, 10**9), min_size=1, unique=True), st.integers(1, 5), st.data())
def test_rows_are_found_in_any_order(numbers, n_unlabeled, data):
    y = np.array(data.draw(st.permutations(2 * numbers + n_unlabeled * [-1])))
    pairs, unlabeled = locate_rows(y)
    assert list(y[pairs[:, 0]]) == list(y[pairs[:, 1]]) == sorted(numbers)
    assert sorted([*pairs.ravel(), *unlabeled]) == list(range(len(y)))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "y is None"),
        ([-1, -1], "no pairs"),
        ([0, 0, 1, 1], "no unlabeled rows"),
        ([0, 0, 1, -1], "Pair number 1 occurs 1 time.*SUKFold"),
        ([0, 0, 1, 1, 1, -1], "Pair number 1 occurs 3 time"),
        ([1, 1, 1, -1, -1], "looks like class labels"),
        ([0, 0, 0, 1, 1, 1], "looks like class labels"),
        (["a", "a", "b"], "looks like class labels"),
        ([True, True, False], "looks like class labels"),
        ([0, 0, np.nan], "NaN"),
        ([0.5, 0.5, -1], "fractions"),
        ([0, 0, -2], "below -1"),
        ([[0], [0], [-1]], "one dimension"),
    ],
)
def test_bad_y_names_its_cause(y, message):
    with pytest.raises(ValueError, match=message):
        locate_rows(y)
