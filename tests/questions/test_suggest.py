"""What suggest_pairs returns, for any table and whatever is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from questions.simulation import Person, accuracy, ask_rounds, blobs
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from sulearn import Supervision, suggest_pairs
from sulearn.errors import UnusableDataError
from sulearn.pair_likelihood.geometry import SAMPLE_SIZE
from sulearn.questions.suggest import Suggester

pytestmark = pytest.mark.filterwarnings("error")


def as_sets(pairs):
    return {frozenset(pair) for pair in np.asarray(pairs).tolist()}


def test_the_questions_depend_only_on_the_items_the_seed_and_the_set_of_answers():
    X, classes = blobs([60, 50, 40])
    known = ask_rounds(Suggester(X), Person(classes), 3)
    reordered = known.replace(same=known.same[::-1, ::-1], different=known.different[::-1])
    np.testing.assert_array_equal(suggest_pairs(X, reordered), Suggester(X).suggest(known))
    assert as_sets(suggest_pairs(X)) != as_sets(suggest_pairs(X, random_state=1))


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    n_items=st.integers(2, 25),
    n_values=st.sampled_from([2, 3, 1000]),
    n_answers=st.integers(0, 60),
    n_groups=st.integers(0, 3),
    n_labels=st.integers(0, 5),
    n=st.integers(0, 40),
)
def test_any_supervision_gets_as_many_new_questions_as_there_are(
    seed, n_items, n_values, n_answers, n_groups, n_labels, n
):
    rng = np.random.default_rng(seed)
    X = rng.integers(n_values, size=(n_items, 2))
    X[:2, 0] = 0, 1
    everything = np.column_stack(np.triu_indices(n_items, 1))
    answered, avoided = np.split(rng.permutation(everything)[: n_answers + 2], [n_answers])
    known = Supervision(
        n_items,
        groups=[rng.integers(n_items, size=rng.integers(4)) for _ in range(n_groups)],
        labels={rng.integers(n_items): rng.choice(["a", "b", "c"]) for _ in range(n_labels)},
    ).with_answers(answered, rng.random(len(answered)) < 0.4)

    suggester = Suggester(X, seed)
    pairs = suggester.suggest(known, n, avoid=avoided[:, ::-1])
    still_open = as_sets(everything) - as_sets(answered) - as_sets(avoided)
    assert pairs.dtype.kind == "i"
    assert pairs.shape == (min(n, len(still_open)), 2)
    assert len(as_sets(pairs) & still_open) == len(pairs)
    shares = suggester.progress(known).shares
    assert not shares.size or shares.sum() == pytest.approx(1)


def test_no_answer_of_the_first_round_can_imply_another():
    pairs = suggest_pairs(blobs([100, 100, 100])[0], n=40)
    graph = sparse.coo_array((np.ones(40), pairs.T), shape=(300, 300))
    assert connected_components(graph, directed=False)[0] == 300 - 40  # so there is no loop


def test_nothing_is_asked_that_labels_and_groups_say_and_the_columns_allow():
    X, classes = blobs([50, 50, 50], gap=2)
    labels = {row: "abc"[classes[row]] for row in range(60)}
    groups = [
        [np.argmax(classes == k), *(60 + np.flatnonzero(classes[60:120] == k))] for k in range(3)
    ]
    known, suggester = Supervision(150, labels=labels, groups=groups), Suggester(X)
    allowed = softmax(2 * X, axis=1)[np.arange(150), classes] > 0.03  # by Bayes's rule
    asked = suggester.suggest(known, n=25)[:, 0]
    assert not allowed[asked[asked < 120]].any()
    progress = suggester.progress(known)
    assert progress.names == ["abc"[classes[members[0]]] for members in progress.members]


def test_an_item_that_was_skipped_is_set_aside():
    X, classes = blobs([60, 60], gap=2)
    suggester = Suggester(X)
    known = ask_rounds(suggester, Person(classes), 4)
    skipped = suggester.suggest(known)
    assert not np.isin(suggester.suggest(known, avoid=skipped)[:, 0], skipped[:, 0]).any()


def as_frame(X):
    frame = pd.DataFrame({"size": X[:, 0], "soil": np.where(X[:, 1] > 3.5, "clay", "sand")})
    frame.loc[::30, "size"] = None
    return frame.set_index(frame.index[::-1] + 1000)


@pytest.mark.parametrize("form", [as_frame, sparse.coo_matrix, np.ndarray.tolist])
def test_frames_sparse_matrices_and_lists_serve(form):
    X, classes = blobs([70, 50, 40])
    suggester = Suggester(form(X))
    assert (
        accuracy(classes, suggester.progress(ask_rounds(suggester, Person(classes), 5)).labels)
        > 0.95
    )


def test_a_long_table_is_sampled_but_all_its_answers_count():
    X, classes = blobs([2 * SAMPLE_SIZE] * 3)
    rows = [np.flatnonzero(classes == k)[-5:] for k in range(3)]
    known = Supervision(
        len(X), groups=rows, different=[(rows[k - 1][0], rows[k][0]) for k in range(3)]
    )
    suggester = Suggester(X)
    progress = suggester.progress(known)
    assert as_sets(progress.members) == as_sets(rows)
    np.testing.assert_allclose(progress.shares, 1 / 3, atol=0.04)
    assert np.equal(*classes[suggester.suggest(known, n=20).T]).mean() > 0.6


def test_progress_tells_how_much_has_changed():
    X, classes = blobs([90, 60, 50])
    suggester = Suggester(X)
    labels = {int(np.argmax(classes == k)): k for k in range(3)}
    nothing = suggester.progress(None)
    first = suggester.progress(Supervision(200, labels=labels))
    renamed = suggester.progress(Supervision(200, labels={row: -k for row, k in labels.items()}))
    assert nothing.members == []
    np.testing.assert_allclose(first.shares, [0.45, 0.3, 0.25])
    assert first.changed_since(nothing) == pytest.approx(0.55)
    assert renamed.changed_since(first) == 0


@pytest.mark.parametrize(
    ("items", "known", "n", "error", "message"),
    [
        (np.eye(4), Supervision(5), 1, ValueError, "4 rows, but the supervision is for 5"),
        (np.eye(4), None, -1, ValueError, "number of questions"),
        (np.eye(4), None, 2.5, ValueError, "number of questions"),
        (np.ones((9, 2)), None, 1, UnusableDataError, "Every column is constant"),
        (np.ones((1, 2)), None, 1, UnusableDataError, "Every column is constant"),
        ([[0.0], [np.nan]], None, 1, ValueError, "items contains NaN"),
        (
            np.eye(501, 3),
            Supervision(501, labels=dict(enumerate(range(501)))),
            1,
            ValueError,
            "500",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(items, known, n, error, message):
    with pytest.raises(error, match=message):
        suggest_pairs(items, known, n)
