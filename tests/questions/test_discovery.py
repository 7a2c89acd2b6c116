"""The questions find the classes, and recover from wrong answers."""

import warnings
from itertools import combinations

import numpy as np
import pytest
from questions.simulation import Person, accuracy, ask_rounds, blobs
from sklearn.datasets import load_digits, make_blobs

from sulearn import PairLikelihoodClassifier, Supervision
from sulearn.pair_likelihood.classifier import NoSignalWarning
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.questions.chosen import ChosenQuestions
from sulearn.questions.suggest import Suggester


def found_classes(suggester, known, classes):
    """Return the true class of most members of each class that was found."""
    members = suggester.progress(known).members
    return sorted(int(np.bincount(classes[rows]).argmax()) for rows in members)


def star(rows):
    return [(rows[0], row) for row in rows[1:]]


@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_one_item_in_a_hundred_is_found(seed):
    X, classes = blobs([300, 200, 95, 6], seed=seed)
    suggester = Suggester(X, seed)
    known = ask_rounds(suggester, Person(classes), 6)
    assert found_classes(suggester, known, classes) == [0, 1, 2, 3]


def test_wrong_answers_seldom_leave_a_class_false_or_missing():
    n_right = 0
    for seed in range(10):
        X, classes = blobs([60] * 5, gap=4, seed=seed)
        suggester, person = Suggester(X, seed), Person(classes, wrong=0.07, seed=seed)
        n_right += found_classes(suggester, ask_rounds(suggester, person, 16), classes) == [
            *range(5)
        ]
        assert len(person.distinct) == 160
    assert n_right >= 9


def test_a_class_that_one_wrong_answer_split_is_joined_again():
    X, classes = blobs([60, 60], gap=4)
    one, twin = np.flatnonzero(classes == 0)[:20].reshape(2, 10)
    other = np.flatnonzero(classes == 1)[:10]
    known = Supervision(
        120,
        same=star(one) + star(twin) + star(other),
        different=[(one[0], twin[0]), (one[0], other[0]), (twin[0], other[0])],
    )
    suggester = Suggester(X)
    assert found_classes(suggester, ask_rounds(suggester, Person(classes), 3, known), classes) == [
        0,
        1,
    ]


def test_classes_that_one_wrong_answer_joined_are_parted_again():
    X, classes = blobs([60, 60], gap=4)
    one, other = (np.flatnonzero(classes == k)[:10] for k in range(2))
    known = Supervision(120, same=[*star(one), *star(other), (one[0], other[0])])
    suggester = Suggester(X)
    known = ask_rounds(suggester, Person(classes), 3, known)
    assert accuracy(classes, suggester.progress(known).labels) > 0.95


def test_an_answer_that_the_columns_belie_puts_no_item_in_the_wrong_class():
    X, classes = blobs([80, 80])
    one, other = (np.flatnonzero(classes == k)[:21] for k in range(2))
    known = Supervision(
        160,
        same=[*star(one), *star(other[:-1]), (one[0], other[-1])],
        different=np.column_stack([one[:3], other[:3]]),
    )
    suggester = Suggester(X)
    members = suggester.progress(ask_rounds(suggester, Person(classes), 3, known)).members
    assert all(len(set(classes[rows])) == 1 for rows in members)


def test_wrong_labels_are_asked_about_first():
    X, classes = blobs([60] * 4)
    labels = {row: (classes[row] + (row < 3)) % 4 for row in range(80)}
    asked = Suggester(X).suggest(Supervision(240, labels=labels))[:, 0]
    assert set(asked[asked < 80]) == set(asked[:3]) == {0, 1, 2}


def test_each_label_speaks_for_its_own_class_whatever_the_classes_sizes():
    X, classes = blobs([20, 40, 60, 80], gap=3)
    known = Supervision(200, labels={row: classes[row] for row in range(100)})
    progress = Suggester(X).progress(known)
    assert progress.names == [3, 2, 1, 0]
    assert np.mean(3 - progress.labels[:100] == classes[:100]) > 0.95


def test_a_small_class_counts_before_it_was_compared_with_every_other():
    X, classes = blobs([50] * 4)
    members = [np.flatnonzero(classes == k)[: 6 if k else 2] for k in range(4)]
    firsts = [rows[0] for rows in members]
    known = Supervision(
        200,
        same=[pair for rows in members for pair in star(rows)],
        different=[*combinations(firsts[1:], 2), firsts[:2]],
    )
    assert accuracy(classes, Suggester(X).progress(known).labels) > 0.95


def test_neighbours_that_fit_no_known_class_start_one_class_and_not_several():
    X, classes = blobs([80] * 3)
    lone, one, other = (np.flatnonzero(classes == k)[:8] for k in range(3))
    denied = [(row, first) for row in lone for first in (one[0], other[0])]
    known = Supervision(240, same=star(one) + star(other), different=[*denied, (one[0], other[0])])
    assert found_classes(Suggester(X), known, classes) == [0, 1, 2]


def test_answers_about_random_pairs_are_built_on():
    X, classes = blobs([60] * 6, gap=5)
    person, suggester = Person(classes), Suggester(X)
    pairs = np.random.default_rng(0).permutation(360).reshape(-1, 2)
    known = Supervision(360).with_answers(pairs, person(pairs))
    known = ask_rounds(suggester, person, 8, known)
    assert found_classes(suggester, known, classes) == [*range(6)]


def test_the_answers_outvote_a_wrong_link_whatever_the_columns():
    same = [*star([0, 1, 2, 3]), *star([4, 5, 6, 7]), (0, 4)]
    known = Supervision(8, same=same, different=[(1, 5), (2, 6), (3, 7)])
    noise = np.random.default_rng(0).normal(size=(8, 30))
    model = PairLikelihoodClassifier(random_state=0)
    with warnings.catch_warnings(action="ignore", category=NoSignalWarning):
        assert accuracy(np.arange(8) // 4, model.fit(noise, known).labels_) == 1


@pytest.mark.parametrize(("wrong", "least"), [(0, 0.93), (0.05, 0.88)])
def test_the_default_fit_learns_the_digits_from_300_answers(wrong, least):
    X, digits = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(X))
    train, test = order[:1200], order[1200:]
    known = ask_rounds(Suggester(X[train]), Person(digits[train], wrong), 30)
    model = PairLikelihoodClassifier(random_state=0).fit(X[train], known)
    assert len(model.classes_) == 10
    assert accuracy(digits[test], model.predict(X[test])) > least


def test_with_fewer_questions_than_classes_the_other_rows_show_the_rest():
    X, classes = make_blobs(1200, 20, centers=60, random_state=0)
    model = ChosenQuestions(random_state=0)
    model.fit_by_asking(X, lambda pairs: np.equal(*classes[pairs.T]), 50)
    assert len(np.unique(classes[model.answers_.answers()[0]])) < 45
    assert agreement(classes, model.labels_) > 0.8
