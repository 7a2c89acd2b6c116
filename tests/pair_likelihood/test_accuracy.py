"""The measured accuracy, against labels whose true accuracy is known by construction."""

import numpy as np
import pytest
from scipy.stats import beta

from sulearn import Supervision
from sulearn.pair_likelihood.diagnosis.accuracy import Checks, Labelling, measure_accuracy
from sulearn.pair_likelihood.diagnosis.dispute import find_dispute

N, K = 3000, 4
TRUTH = np.arange(N) % K  # items 0 to K - 1 are the classes' sure members
BETWEEN = [(a, b) for a in range(K) for b in range(a)]
RARE = np.where(np.arange(N) % 20 == 1, 1, 0)


def labels_of(accuracy, rng):
    is_wrong = (rng.random(N) > accuracy) & (np.arange(N) >= K)
    return (TRUTH + is_wrong * rng.integers(1, K, N)) % K


def place(labels, drawn, rng, wrong=0.0, most_tries=K, truth=TRUTH):
    """Try each item on the sure member of its own label, then on those of the others."""
    pairs, same, members = [], [], np.unique(labels, return_index=True)[1]
    for item in drawn:
        for member in np.roll(members, -labels[item])[:most_tries]:
            pairs.append((item, member))
            same.append((truth[item] == truth[member]) != (rng.random() < wrong))
            if same[-1]:
                break
    return Supervision(N).with_answers(pairs, same)


def draw(n, rng, among=N):
    return 20 + rng.permutation(among - 20)[:n]


def labelling(labels, left_out=None):
    names = list(range(labels.max() + 1))
    return Labelling(
        labels, labels if left_out is None else left_out, np.eye(len(names))[labels], names
    )


def measure(labels, checks, told_apart=BETWEEN * 3, left_out=None):
    checks = checks if isinstance(checks, Checks) else Checks.of(checks)
    known = checks.answers.with_answers(told_apart, [False] * len(told_apart))
    return measure_accuracy(labelling(labels, left_out), known, checks)


@pytest.mark.parametrize("wrong", [0, 0.05])
def test_the_interval_holds_the_truth_about_nine_times_in_ten(wrong):
    rng, held, widths = np.random.default_rng(0), [], []
    for accuracy in np.linspace(0.4, 0.99, 100):
        labels = labels_of(accuracy, rng)
        found = measure(labels, place(labels, draw(60, rng), rng, wrong))
        held.append(found.low <= np.mean(labels == TRUTH) <= found.high)
        widths.append(found.high - found.low)
    assert np.mean(held) >= 0.82
    assert np.mean(widths) < 0.22


def test_it_is_jeffreys_interval_but_for_the_allowance_for_slips():
    rng = np.random.default_rng(0)
    labels, drawn = labels_of(0.7, rng), draw(80, rng)
    n_right, found = (
        np.sum(labels[drawn] == TRUTH[drawn]),
        measure(labels, place(labels, drawn, rng)),
    )
    exact = beta.ppf([0.05, 0.95], n_right + 0.5, 80 - n_right + 0.5)
    assert [found.low, found.high] == pytest.approx(exact, abs=0.035)


def test_labels_gain_nothing_by_remembering_the_checked_items():
    rng = np.random.default_rng(0)
    labels, drawn = labels_of(0.5, rng), draw(80, rng)
    remembered = np.where(np.isin(np.arange(N), drawn), TRUTH, labels)
    assert measure(remembered, place(labels, drawn, rng), left_out=labels).high < 0.7


def test_items_that_are_not_placed_yet_count_against_their_labels():
    rng = np.random.default_rng(0)
    labels = labels_of(0.5, rng)
    assert measure(labels, place(labels, draw(80, rng), rng, most_tries=1)).high < 0.7


def test_items_without_an_answer_widen_the_interval():
    rng = np.random.default_rng(0)
    labels, drawn = labels_of(0.8, rng), draw(100, rng)
    answers = place(labels, drawn[labels[drawn] == TRUTH[drawn]], rng)  # unsure of the rest
    found = measure(labels, Checks(answers, drawn, 100))
    assert found.low < 0.8 < found.high
    assert found.n_checked + found.n_unknown == 100


def test_merged_classes_show():
    rng, merged = np.random.default_rng(0), TRUTH % 2
    drawn = draw(80, rng)
    found = measure(merged, place(merged, drawn, rng), told_apart=[(0, 1)])
    assert found.low < np.mean(merged[drawn] == TRUTH[drawn]) < found.high < 0.75


def test_classes_that_were_never_told_apart_may_be_one():
    rng = np.random.default_rng(0)
    checks = place(TRUTH, draw(60, rng), rng)
    assert measure(TRUTH, checks).low > 0.9
    assert measure(TRUTH, checks, told_apart=[]).low < 0.5


def test_two_halves_with_only_doubted_answers_between_them_are_named():
    rng = np.random.default_rng(0)
    labels = np.where((TRUTH == 0) & (np.arange(N) % 20 == 4), K, TRUTH)
    apart = [*BETWEEN, (K, 1), (K, 2), (K, 3)] * 3
    checks = place(labels, draw(100, rng), rng)
    assert measure(labels, checks, [*apart, (0, K)]).halves == []
    known = checks.with_answers([*apart, (0, K)], np.arange(len(apart) + 1) == len(apart))
    found = measure_accuracy(labelling(labels), known, Checks.of(checks))
    assert found.halves == [(K, 0)]
    assert found.low < 0.95


def test_checks_say_nothing_of_rows_that_were_added_later():
    rng = np.random.default_rng(0)
    assert measure(TRUTH, place(TRUTH, draw(60, rng, among=N // 2), rng)).low < 0.7


def test_without_checks_there_is_no_accuracy():
    assert measure(TRUTH, Supervision(N)) is None


def with_extra_checks(labels, rng):
    order = 20 + rng.permutation(N - 20)
    drawn = np.union1d(order[:60], order[labels[order] == 1][:20])
    return measure(labels, Checks(place(labels, drawn, rng, truth=RARE), order, 60), [(0, 1)])


def test_extra_checks_of_a_small_class_leave_the_total_unbiased():
    rng, gaps, held = np.random.default_rng(0), [], []
    for _ in range(60):
        labels = RARE | ((rng.random(N) < 0.05) & (np.arange(N) > 1))
        found = with_extra_checks(labels, rng)
        gaps.append(found.estimate - np.mean(labels == RARE))
        low, high = found.precision[1]
        held.append(low <= RARE[labels == 1].mean() <= high < low + 0.4)
    assert abs(np.mean(gaps)) < 0.02  # unweighted, it would be -0.08
    assert np.mean(held) > 0.8


@pytest.mark.parametrize(("false_alarms", "beats"), [(0, True), (0.08, False)])
def test_only_a_small_classs_own_checks_show_whether_a_guess_is_beaten(false_alarms, beats):
    rng = np.random.default_rng(0)
    found = with_extra_checks(RARE | ((rng.random(N) < false_alarms) & (np.arange(N) > 1)), rng)
    assert (found.beats_a_guess > 0.95) == beats


def test_a_class_that_is_mostly_missed_has_a_low_recall():
    rng = np.random.default_rng(0)
    labels = np.where((TRUTH == 1) & (rng.random(N) < 0.7) & (np.arange(N) > K), 0, TRUTH)
    found = measure(labels, place(labels, draw(120, rng), rng))
    assert found.recall[1][0] < 0.3 < found.recall[1][1] < 0.6 < found.precision[1][0]


def test_a_class_with_no_check_of_its_own_is_not_condemned_by_one_miss():
    rng = np.random.default_rng(0)
    labels, drawn = TRUTH.copy(), np.r_[4 * draw(30, rng, among=N // 4), 1001]
    labels[1001] = 0
    found = measure(labels, place(labels, drawn, rng))
    assert found.precision[1] is None
    assert found.recall[1][1] > 0.9


@pytest.mark.parametrize(
    ("accuracy", "disputed"), [(1, []), (0.6, ["rule", "Ann"]), (0.85, ["rule", "Ann"])]
)
def test_two_stories_are_told_from_chance(accuracy, disputed):
    rng = np.random.default_rng(0)
    labels, (many, few) = labels_of(accuracy, rng), np.split(draw(65, rng), [55])
    checks = place(labels, many, rng, truth=labels).replace(who="rule")
    checks = checks.with_answers(*place(labels, few, rng).answers(), who="Ann")
    assert find_dispute(labelling(labels), checks) == disputed
