"""Hold the checks without labels to the truth, which they never see."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from sulearn import PairLikelihoodClassifier, Supervision, diagnose
from sulearn.pair_likelihood.diagnosis import held_out
from sulearn.pair_likelihood.diagnosis.importance import column_importances
from sulearn.pair_likelihood.diagnosis.shared_columns import find_shared_columns


def blobs(n=600, gap=2.4, seed=0):
    rng = np.random.default_rng(seed)
    truth = (rng.random(n) < 0.65).astype(int)
    return rng.standard_normal((n, 3)) + np.outer(truth, [gap, 0, 0]), truth


def random_pairs(n_items, n_pairs):
    pairs = np.random.default_rng(1).integers(n_items, size=(n_pairs, 2))
    return pairs[pairs[:, 0] != pairs[:, 1]]


def agreeing(pairs, *columns):
    return pairs[np.all([np.equal(*np.asarray(column)[pairs.T]) for column in columns], axis=0)]


def answered(pairs, truth):
    return Supervision(len(truth)).with_answers(pairs, np.equal(*truth[pairs.T]))


def fitted(items, known):
    return PairLikelihoodClassifier(kernel="linear", random_state=0).fit(items, known)


@pytest.mark.parametrize("accuracy", [0.6, 0.8, 0.97])
def test_the_formula_recovers_the_accuracy_whichever_class_the_errors_fall_in(accuracy):
    truth = np.arange(1000) < 700
    labels = truth ^ (np.arange(1000) < round(1000 * (1 - accuracy)))
    right = np.mean(np.equal.outer(truth, truth) == np.equal.outer(labels, labels))
    assert held_out.implied_accuracy(right) == pytest.approx(accuracy)


@pytest.mark.parametrize("n_items", [600, 12_000])
def test_random_answers_give_the_true_accuracy(n_items):
    items, truth = blobs(n_items)
    known = answered(random_pairs(n_items, 400), truth)
    model = fitted(items, known)
    found = diagnose(model, items, known)
    new, new_truth = blobs(20_000, seed=2)
    low, high = found.held_out.accuracy_range
    assert low < np.mean((model.predict(new) == 1) == new_truth) < high < low + 0.1
    assert found.held_out.shares_items == (n_items == 600)
    assert next(iter(found.importances)) == "x0"
    assert found.shared_columns == []


@pytest.mark.parametrize("how", ["similar only", "neighbours", "hard", "anchored", "same inflated"])
def test_no_accuracy_is_claimed_from_other_pairs(how):
    items, truth = blobs()
    pairs = random_pairs(600, 400)
    known = {
        "similar only": Supervision(600, same=agreeing(pairs, truth)),
        "neighbours": answered(np.argsort(items[:, 0]).reshape(-1, 2), truth),
        "hard": answered(np.argsort(abs(items[:, 0] - 1.2))[random_pairs(300, 400)], truth),
        "anchored": answered(np.column_stack([np.arange(8, 68), np.arange(60) % 8]), truth),
        "same inflated": answered(np.concatenate([agreeing(pairs, truth), pairs[:80]]), truth),
    }[how]
    found = diagnose(fitted(items, known), items, known, refits=2).held_out
    assert found.accuracy is None
    assert found.why_no_accuracy


def test_nothing_is_fitted_again(monkeypatch):
    items, truth = blobs(200)
    model = fitted(items, known := answered(random_pairs(200, 90), truth))
    monkeypatch.delattr(PairLikelihoodClassifier, "_fit")
    assert diagnose(model, items, known, refits=0).held_out is None
    assert diagnose(model, items, known, checks=known).held_out.n_pairs >= 20


def test_held_out_pairs_are_not_foretold_by_noise():
    items, truth = blobs(300, gap=0)
    known = answered(random_pairs(300, 900), truth)  # which labels nearly every item
    found = diagnose(fitted(items, known), items, known).held_out
    assert found.right < found.chance + 0.05


def test_planted_wrong_answers_are_listed_first_and_a_frames_columns_by_name():
    items, truth = blobs(300, gap=7)
    frame = pd.DataFrame({"noise": items[:, 1], "size": items[:, 0]})
    frame["shade"] = np.where(items[:, 2] > 0, "dark", "pale")
    pairs = random_pairs(300, 150)
    wrong = np.arange(len(pairs)) < 6
    known = Supervision(300).with_answers(pairs, np.equal(*truth[pairs.T]) ^ wrong)
    model = fitted(frame, known)
    found = diagnose(model, frame, known, refits=0)
    assert {answer[:2] for answer in found.doubtful_answers} == set(map(tuple, pairs[wrong]))
    assert found.importances["size"] > 0.3 > 10 * found.importances["shade"]
    with pytest.raises(ValueError, match="that the model was fitted on"):
        diagnose(model, frame[:100], known[:100])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_one_column_that_matters_is_found_among_many(form):
    items, truth = blobs(300, gap=8)
    noise = np.random.default_rng(0).random((300, 60)) < 0.1
    wide = form(np.column_stack([noise, items[:, 0]]))
    model = fitted(wide, answered(random_pairs(300, 300), truth))
    importances = column_importances(model, wide, np.random.default_rng(0))
    assert len(importances) == 61
    assert next(iter(importances)) == "x60"


def test_columns_that_partners_share_are_told_from_columns_that_tell_the_class():
    _, truth = blobs()
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "depot": rng.choice(["north", "south"], 600),
            "day": rng.integers(30, size=600).astype("datetime64[D]"),
            "telling": truth ^ (rng.random(600) < 0.05),
            "nearly constant": np.arange(600) == 0,
            "mostly gaps": np.where(rng.random(600) < 0.9, np.nan, rng.random(600)),
            "vector": list(rng.random((600, 2))),
        }
    )
    pairs = agreeing(random_pairs(600, 20_000), truth)

    def shared(pairs, labels=truth):
        return find_shared_columns(frame, Supervision(600, same=pairs), labels)

    assert shared(pairs[:200]) == []
    (depot,) = shared(agreeing(pairs, frame["depot"])[:60], labels=frame["depot"])
    assert str(depot).startswith("Every pair shares its 'depot'")
    assert depot.chance == pytest.approx(0.5, abs=0.05)
    (day,) = shared(np.concatenate([agreeing(pairs, frame["day"])[:70], pairs[:30]]))
    assert (day.name, day.agreement) == ("day", pytest.approx(0.7, abs=0.03))
    assert shared(agreeing(pairs, frame["depot"])[:5]) == []
