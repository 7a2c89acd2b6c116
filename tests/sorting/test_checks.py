"""Checks are drawn uniformly, asked until their item is placed, and speak only for their table."""

from itertools import islice

import numpy as np
import pytest
from scipy.stats import kstest

from sulearn.sorting.checks import CHECK, LAST_CHECK, draws, next_check, unfinished
from sulearn.sorting.lots import Lots
from sulearn.sorting.rows import Row
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE

IDS = [f"r{i}" for i in range(1000)]


def check_rows(lots, n, verdict=SAME):
    drawn = lots.order[:n].tolist()
    return [
        Row(item, lots.order[-1], verdict, check=CHECK, drawn=lots.record(drawn[: k + 1]))
        for k, item in enumerate(drawn)
    ]


def sample_of(checks):
    return checks.order[: checks.n_drawn].tolist()


def test_draws_are_uniform_and_never_repeat():
    order = Lots(list(map(str, range(10_000)))).order
    first = list(islice(draws(order, [], np.ones(1), None), 300))
    assert kstest(np.array(first) / 10_000, "uniform").pvalue > 0.01
    assert next(draws(order, [Row(first[0], 1, BLANK, check=CHECK)], np.ones(1), None)) == first[1]


def test_the_lots_are_the_same_in_every_release():
    assert Lots(["a", "b"]).record(set()) == "from 2 items up to lot 40f89e395b66422f"


def test_a_small_class_gets_extra_draws_until_it_has_ten():
    order, is_rare = Lots(IDS).order, np.arange(1000) % 25 == 0
    drawn = list(islice(draws(order, [], np.array([0.96, 0.04]), is_rare.astype(int).take), 40))
    assert [item for item in drawn if is_rare[item]] == order[is_rare[order]][:10].tolist()
    assert [item for item in drawn if not is_rare[item]] == order[~is_rare[order]][:30].tolist()


def test_an_item_tries_each_likely_class_once_and_is_then_given_up():
    classes, rows = [np.array([0]), *np.arange(1, 13).reshape(6, 2)], []
    while not rows or unfinished(rows):
        rows.append(next_check(0, classes, rows, {frozenset((0, 3))})._replace(verdict=DIFFERENT))
    expected = [(1, CHECK), (4, CHECK), (5, CHECK), (7, LAST_CHECK)]
    assert [(row.second, row.check) for row in rows] == expected


@pytest.mark.parametrize("seed", range(3))
def test_added_rows_join_the_sample_unanswered_wherever_they_stand(seed):
    rows = check_rows(Lots(IDS[:600]), 90)
    order = np.random.default_rng(seed).permutation(1000)
    moved = [row._replace(first=order.argsort()[row.first], second=0) for row in rows]
    sample = order[sample_of(Lots([IDS[i] for i in order]).checks(moved, None))]
    assert set(sample[sample < 600]) == {row.first for row in rows}
    assert np.mean(sample >= 600) == pytest.approx(0.4, abs=0.1)


def test_unsure_and_skipped_rows_stay_in_the_sample_but_not_those_yet_to_come():
    rows = check_rows(lots := Lots(IDS), 6)
    verdicts = SAME, UNSURE, BLANK, SAME, BLANK, BLANK
    checks = lots.checks([r._replace(verdict=v) for r, v in zip(rows, verdicts, strict=True)], None)
    assert (sample_of(checks), checks.n_answered) == (lots.order[:4].tolist(), 2)


def test_a_programs_checks_never_count_nor_those_of_anyone_but_the_trusted():
    ann, bob, program = check_rows(lots := Lots(IDS), 3)
    rows = [ann._replace(who="Ann"), bob._replace(who="Bob"), program._replace(how="program")]
    assert sample_of(lots.checks(rows, None)) == [ann.first, bob.first]
    assert sample_of(lots.checks(rows, "bob")) == [bob.first]
