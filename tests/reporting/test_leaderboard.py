import numpy as np
import pytest
from made_up_results import results_of, sample
from scipy import stats

from sulearn.reporting.leaderboard import leaderboards
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.tables import ranks
from sulearn.reporting.winners import describe_winners, losses

FEW, MANY = ({"n_items": 900, "n_answers": n} for n in (50, 500))
NOISE = sample(0, 0.1, 5)


def board_of(cells, metric="accuracy", **experiment):
    (board,) = leaderboards(results_of(cells, metric=metric, **experiment), [metric])
    return board


def grid(means, *setting):
    """``means`` has each method's mean on each data set."""
    return [
        (f"set{i}", method, mean + NOISE * (1 + len(method) / 10), *setting)
        for method, row in means.items()
        for i, mean in enumerate(row)
    ]


@pytest.mark.parametrize(
    ("metric", "best"),
    [
        *((name, "high") for name in ("accuracy", "balanced_accuracy", "auc", "adjusted_rand")),
        *((name, "low") for name in ("error", "calibration_error", "abs_error")),
    ],
)
def test_each_metric_has_its_direction(metric, best):
    board = board_of(grid({"low": [0.2, 0.3], "high": [0.8, 0.9]}), metric)
    assert board.best == best
    assert board.ranks.mean()[best] == 1
    assert list(board.leaders.values()) == [{best}, {best}]


def test_ranks_share_ties_and_leave_out_methods_that_know_more():
    means = {"a": [80, 70, 60], "b": [70, 70, 90], "c": [60, 60, 70], "supervised": [99] * 3}
    board = board_of(grid(means))
    assert board.ranks.mean().to_dict() == pytest.approx({"a": 5.5 / 3, "b": 1.5, "c": 8 / 3})
    assert board.best == "b"
    assert board.wins.to_dict() == {"a": 2, "b": 2, "c": 0}
    assert board.versus_best.loc["supervised", "gap"] == pytest.approx(99 - 230 / 3)


def test_a_method_given_the_prior_is_marked_and_never_the_best_label_free_one():
    facts = {
        "roles": {"su-squared": "given-prior", "kmeans": "label-free"},
        "given": {"su-squared": ["prior"], "kmeans": ["classes"]},
    }
    board = board_of(grid({"su-squared": [90, 90], "kmeans": [60, 60]}), **facts)
    assert board.best == "kmeans"
    assert all(leaders == {"kmeans"} for leaders in board.leaders.values())
    assert [row[0] for row in ranks.rows(board).values()] == ["kmeans §", "su-squared ‡"]


def test_a_failure_ranks_last_on_its_data_set_alone_and_is_told():
    cells = grid({"pair-likelihood": [90, 90, 90], "b": [60, 60, 60]})
    cells[0] = ("set0", "pair-likelihood", [99, 99, 99, 99, None])
    board = board_of(cells)
    assert board.ranks["pair-likelihood"].tolist() == [2, 1, 1]
    assert ranks.rows(board)["pair-likelihood"][1:5] == ["1.3", "failed 1/15", "", ""]
    text = describe_winners(board)
    assert "No mean, since a trial failed: Pair likelihood." in text
    assert "Pair likelihood has the best mean rank." in text
    assert "significantly in 1: b on set0." in text


def test_a_method_that_runs_only_on_easy_settings_gains_nothing_by_it():
    cells = grid({"a": [60, 60]}, FEW) + grid({"a": [90, 90], "choosy": [85, 85]}, MANY)
    board = board_of(cells)
    assert (board.best, board.contenders) == ("a", ["a"])
    assert ranks.rows(board)["choosy"][1:4] == ["", "in 2 of 4 cases", "-5.0"]


def test_each_kind_of_supervision_has_its_own_board():
    pairs = {"n_items": 900, "n_pairs": 500}
    cells = grid({"a": [60], "b": [70]}, pairs) + grid({"a": [90], "c": [80]}, MANY)
    boards = leaderboards(results_of(cells), ["accuracy"])
    assert {board.kind: board.best for board in boards} == {
        "similar pairs": "b",
        "random answers": "a",
    }


def test_few_data_sets_are_tested_over_trials_and_many_over_data_sets():
    rng = np.random.default_rng(0)
    a, b = rng.normal(80, 2, (2, 8, 6)) + np.reshape([1, 0], (2, 1, 1))

    def p(n_sets):
        cells = [(f"set{i}", m, x[i]) for i in range(n_sets) for m, x in (("a", a), ("b", b))]
        return board_of(cells).versus_best["p"].item()

    assert p(3) == pytest.approx(stats.ttest_rel(a[:3].mean(0), b[:3].mean(0)).pvalue)
    assert p(8) == pytest.approx(stats.wilcoxon(a.mean(1), b.mean(1)).pvalue)


def test_a_peers_wins_are_named_and_a_ceilings_are_not():
    ours = {"pair-likelihood": [80, 80, 80], "supervised": [99, 99, 99]}
    cells = grid({**ours, "mcl": [86, 80.01, 75]}, FEW) + grid({**ours, "mcl": [70] * 3}, MANY)
    board = board_of(cells)
    assert [(loss.dataset, loss.significant) for loss in losses(board)] == [
        ("set0", True),
        ("set1", False),
    ]
    text = describe_winners(board)
    assert text.startswith("Pair likelihood has the best mean of the label-free methods, 80.0.")
    assert "at a single setting: MCL § at 50 answers." in text
    assert "in 2 of 6 cases, significantly in 1: MCL § on set0 (by 6.0)." in text
    assert text.endswith("no test confirms: MCL § on set1 (by 0.01).")


def test_a_peer_that_wins_outright_comes_first():
    text = describe_winners(board_of(grid({"pair-likelihood": [70, 70], "rca": [75, 77]})))
    assert text.startswith("RCA § has the best mean")
    assert "Pair likelihood is 6.0 behind (significant)" in text


def test_guessing_follows_the_prior_or_else_the_data_sets_own_classes():
    low = {"prior": 0.1, "n_pairs": 5}
    results = results_of([("a", "m", [1], low), ("a", "m", [1], MANY)])
    assert sorted(results.summary["guess"]) == [50, 90]
    assert METRICS["balanced_accuracy"].guess([0.5, 0.25, 0.2, 0.05]) == 25
