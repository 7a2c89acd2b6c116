import re

import numpy as np
import pandas as pd
import pytest
from made_up_results import REPOSITORY, like_cc18, like_texts, results_of, sample, scores_of
from scipy import stats

from sulearn.reporting.leaderboard import Leaderboard, leaderboards
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.tables import leads

MANY = {"n_items": 900, "n_answers": 500}
NOISE = sample(0, 0.1, 5)


def board_of(cells, metric="accuracy", **experiment):
    (board,) = leaderboards(results_of(cells, metric=metric, **experiment), metric).values()
    return board


def grid(means, *setting):
    """``means`` has each method's mean on each data set."""
    return [
        (f"set{i}", method, mean + NOISE * (1 + len(method) / 10), *setting)
        for method, row in means.items()
        for i, mean in enumerate(row)
    ]


@pytest.mark.parametrize(
    ("metric", "best", "worst"),
    [
        *((name, "high", "low") for name in ("accuracy", "auc", "adjusted_rand")),
        *((name, "low", "high") for name in ("error", "calibration_error", "abs_error")),
    ],
)
def test_each_metric_has_its_direction(metric, best, worst):
    board = board_of(grid({"low": [0.2, 0.3], "high": [0.8, 0.9]}), metric)
    assert (board.subject, board.mean_ranks[best]) == (best, 1)
    assert board.leads[worst].mean == pytest.approx(0.6)


@pytest.mark.parametrize(("subject", "comparisons"), [("pair-likelihood", 3), ("picked", 6)])
def test_an_interval_is_scipys_over_data_sets_widened_for_every_comparison(subject, comparisons):
    means = np.random.default_rng(0).normal([[90], [80], [70], [60]], 3, (4, 8))
    lead = board_of(grid(dict(zip([subject, *"bcd"], means, strict=True)))).leads["b"]
    expected = stats.ttest_rel(*means[:2]).confidence_interval(1 - 0.05 / comparisons)
    assert (lead.low, lead.high) == pytest.approx(expected)
    assert lead.significant


@pytest.mark.parametrize("first", ["pair-likelihood", "picked"])
def test_among_equal_methods_any_lead_is_significant_in_under_one_run_in_twenty(first):
    rng, methods = np.random.default_rng(0), [first, *"bcdef"]
    results = results_of([("a", method, [1]) for method in methods])
    index = pd.MultiIndex.from_product([range(8), [0]], names=["dataset", "trial"])
    false_alarms = 0
    for _ in range(200):
        scores = pd.DataFrame(rng.normal(size=(8, 6)), index, methods)
        board = Leaderboard(results, "accuracy", 0, scores)
        false_alarms += any(lead.significant for lead in board.leads.values())
    assert false_alarms <= stats.binom.ppf(0.99, 200, 0.05)


def test_few_data_sets_get_an_interval_over_shared_trials_that_is_never_significant():
    a, b = np.random.default_rng(0).normal([[[90]], [[60]]], 2, (2, 3, 6))
    both = {"pair-likelihood": a, "b": b[:, :4]}
    lead = board_of([(f"set{i}", m, x[i]) for i in range(3) for m, x in both.items()]).leads["b"]
    expected = stats.ttest_rel(a.mean(0)[:4], b.mean(0)[:4]).confidence_interval()
    assert (lead.low, lead.high) == pytest.approx(expected)
    assert lead.low > 0
    assert not lead.significant


# AUC in thousandths, from Table 6 of Demšar (JMLR 2006).
DEMSAR = {
    "C4.5": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
    "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
}


def demsars_board(**experiment):
    means = {name: np.divide(row, 1000) for name, row in DEMSAR.items()}
    return board_of(grid(means), "auc", **experiment)


def test_p_values_on_demsars_example_are_scipys_with_holms_correction():
    board = demsars_board(subject=["C4.5"])
    p = {name: stats.wilcoxon(DEMSAR["C4.5"], DEMSAR[name]).pvalue for name in board.peers}
    assert p["m"] < p["m+cf"] < p["cf"]
    holm = {"m": 3 * p["m"], "m+cf": max(3 * p["m"], 2 * p["m+cf"]), "cf": p["cf"]}
    assert {name: lead.p for name, lead in board.leads.items()} == pytest.approx(holm)
    # The paper too finds that m, and m with cf, differ from C4.5, and that cf alone does not.
    assert {name for name, lead in board.leads.items() if lead.significant} == {"m", "m+cf"}
    # Its ranks part cf from m+cf on one data set, where the printed scores tie.
    assert list(board.mean_ranks[list(DEMSAR)]) == pytest.approx([3.143, 2, 2.893, 1.964], abs=0.04)


def test_fourteen_wins_of_fourteen_are_significant_however_many_ceilings_there_are():
    ours = 60 + np.r_[0.1 * np.arange(1, 14), 30]
    means = {"pair-likelihood": ours, "rca": [60] * 14}
    ceilings = dict.fromkeys(["supervised", "supervised-rbf", "labels-chosen"], ours + 1)
    alone, beside = (board_of(grid(each)).leads["rca"] for each in (means, means | ceilings))
    assert alone[1:] == beside[1:]
    assert alone.low < 0
    assert alone.p == pytest.approx(2 / 2**14)


def test_the_side_of_a_significant_lead_is_that_of_the_ranks_and_five_sets_decide_nothing():
    def verdict(gaps):
        means = {"pair-likelihood": 60 + np.array(gaps), "rca": [60] * len(gaps)}
        return leads.overview(results_of(grid(means))).rows[0][5]

    assert verdict([*0.1 * np.arange(1, 20), -50]) == "yes, ahead"
    assert verdict([1, 2, 3, 4, 5]) == "too few sets"


def test_bars_join_the_longest_runs_in_which_no_two_methods_differ():
    swing = np.resize([3, -3], 12)
    means = {"a": 80 + 0 * swing, "b": 79 + swing, "c": 78 + 0 * swing, "d": 50 + swing}
    assert board_of(grid(means)).cliques == [["a", "b"], ["b", "c"]]


def test_a_named_subject_has_the_headline_and_every_built_in_method_is_its_peer():
    means = {"mine": [70], "pair-likelihood": [80], "pair-likelihood-linear": [85]}
    overview, _, losses = leads.build(results_of(grid(means), subject=["mine"]))
    assert overview.header[1:3] == ["mine", "Best peer"]
    assert overview.rows[0][1:3] == ["70.0", "85.0 Pair likelihood (linear)"]
    assert losses.header[-1] == "mine"


def test_a_swept_subject_is_its_best_version_and_is_corrected_for_that_choice():
    variants = {f"m(a={a})": {"method": "m", "params": {"a": a}} for a in (1, 2)}
    cells = grid({"m(a=1)": [70], "m(a=2)": [75], "rca": [60], "itml": [50]})
    best, one = (board_of(cells, variants=variants, subject=[s]) for s in ("m", "m(a=1)"))
    assert (best.subject, best.peers, best.leads["rca"].comparisons) == (
        "m(a=2)",
        ["rca", "itml"],
        4,
    )
    assert (one.subject, one.peers[0], one.leads["rca"].comparisons) == ("m(a=1)", "m(a=2)", 3)
    assert leads.overview(best.results).rows[0][1] == "75.0 (a=2)"


def test_a_subject_that_is_told_the_prior_has_such_methods_as_peers_too():
    means = {"su-corrected": [70], "su-kernel": [75], "rca": [60], "supervised": [90]}
    assert board_of(grid(means), subject=["su-corrected"]).peers == ["su-kernel", "rca"]


def test_a_users_metric_has_its_own_name_and_direction():
    own = {"cost": {"label": "Cost", "lower_is_better": True}}
    table = leads.overview(results_of(grid({"a": [3], "b": [1]}), metric="cost", own_metrics=own))
    assert (table.title[:5], table.rows[0][1:3]) == ("Cost:", ["1.000 b", "3.000 a"])


@pytest.mark.parametrize(("accuracy", "n_rows"), [(72, 2), (80, 1)])
def test_balanced_accuracy_stands_beside_an_accuracy_near_a_guess(accuracy, n_rows):
    plain = scores_of(grid({"pair-likelihood": [accuracy, 90], "rca": [60, 80]}))
    balanced = scores_of(grid({"pair-likelihood": [50, 80], "rca": [60, 80]}), "balanced_accuracy")
    overview, board, *_ = leads.build(results_of(pd.concat([plain, balanced])))
    assert [row[1:3] for row in overview.rows[1:]] == [["65.0", "70.0 RCA §"]] * (n_rows - 1)
    assert ((board.header[2], board.rows[0][2]) == ("Balanced", "65.0")) == (n_rows == 2)


def test_no_reporting_code_names_the_default_subject():
    files = [
        *REPOSITORY.glob("src/sulearn/reporting/**/*.py"),
        *REPOSITORY.glob("src/sulearn/reporting/templates/*"),
        *REPOSITORY.glob("workflow/report/*"),
    ]
    assert len(files) > 30
    naming = re.compile("pair.likelihood|chosen-questions", re.IGNORECASE)
    assert not [file.name for file in files if naming.search(file.read_text("utf-8"))]


def test_many_trials_make_no_lead_significant_that_the_data_sets_dispute():
    means = {"pair-likelihood": [95, 90, 85, 70, 65, 70], "b": [70, 70, 70, 80, 80, 80]}
    (row,) = leads.overview(results_of(grid(means))).rows
    assert row[1:3] + row[5:] == ["79.2", "75.0 b", "undecided", "3, 3"]


def test_a_peer_that_wins_is_said_to():
    means = {"pair-likelihood": [70, 71, 70, 71, 70, 70], "rca": [75, 77, 75, 77, 76, 75]}
    overview, _, losses = leads.build(results_of(grid(means)))
    assert overview.rows[0][2:] == [
        "75.8 RCA §",
        "-5.5 (-6.1 to -4.9)",
        "0.031",
        "yes, behind",
        "0, 6",
    ]
    assert losses.rows[0] == ["set1", "rca §", "77.0", "71.0"]


def test_an_interval_that_ends_just_below_zero_says_so():
    means = {"pair-likelihood": [70, 70, 70, 70, 70], "rca": [70.0, 70.1, 70.1, 70.1, 70.1]}
    (row,) = leads.overview(results_of(grid(means))).rows
    assert row[3] == "-0.1 (-0.1 to -0.0)"


def test_peers_are_label_free_and_not_our_own():
    means = {"pair-likelihood": 80, "pair-likelihood-linear": 79, "kmeans": 60, "labels-random": 85}
    means |= {"labels-chosen": 88, "supervised": 90, "su-squared-true-prior": 95}
    results = results_of(grid({method: [mean] for method, mean in means.items()}))
    table = leads.overview(results)
    row = dict(zip(table.header, table.rows[0], strict=True))
    assert row["Best peer"] == "60.0 k-means §"
    assert row["As many labels"] == "88.0 Labels (chosen) *"
    assert row["Ceiling"] == "90.0 Supervised logistic †"
    ranks = leaderboards(results, "accuracy")[0].mean_ranks
    assert ranks.to_dict() == {"pair-likelihood": 1, "pair-likelihood-linear": 2, "kmeans": 3}


def test_half_the_budget_and_the_number_of_classes_are_set_against_the_same_peer():
    ours, mcl = np.arange(80.0, 86), np.array([70.0, 75, 73, 79, 71, 77])
    half = mcl + np.array([1, -2, 3, -4, 5, -6])
    full = {"pair-likelihood": ours, "pair-likelihood-given-classes": ours + 2, "mcl": mcl}
    cells = grid(full, MANY) + grid({"pair-likelihood": half}, {**MANY, "n_answers": 250})
    cells += grid({"pair-likelihood": mcl}, {**MANY, "n_answers": 250, "wrong_answers": 0.1})
    table = leads.overview(results_of(cells))
    (plain,), (halved,), (told,) = table.sections.values()
    assert [row[1] for row in (plain, halved, told)] == ["82.5", "73.7", "84.5"]
    assert {row[2] for row in table.rows} == {"74.2 MCL §"}
    assert halved[4:] == [f"{stats.wilcoxon(half - mcl).pvalue:.3f}", "undecided", "3, 3"]
    assert told[3].startswith("+10.3")


def test_a_half_budget_that_has_its_own_peers_is_an_ordinary_setting():
    means = {"pair-likelihood": [80], "mcl": [70]}
    table = leads.overview(results_of(grid(means, MANY) + grid(means, {**MANY, "n_answers": 250})))
    assert list(table.sections) == [""]


def test_the_best_peer_is_chosen_again_where_names_may_be_swapped():
    named = scores_of(grid({"pair-likelihood": [80], "rca": [60], "itml": [40]}))
    swapped = grid({"pair-likelihood": [80], "rca": [62], "itml": [75]})
    both = pd.concat([named, scores_of(swapped, "matched_accuracy")])
    table = leads.overview(results_of(both, metrics=["accuracy"]))
    assert [row[2] for row in table.rows] == ["60.0 RCA §", "75.0 ITML §"]
    assert table.rows[1][0].endswith("if names may be swapped")
    assert "swapping their names counts as wrong" in table.notes[0]


def test_a_failed_trial_counts_as_a_guess_and_is_told():
    cells = [("a", "pair-likelihood", [80, 80]), ("a", "mcl", [100, None]), ("a", "rca", [9, 9])]
    table = leads.overview(results_of(cells))
    assert table.rows[0][2] == "85.0 MCL §"
    assert "counts as a guess of the largest class: MCL § 1 of 2." in table.notes[-1]
    assert list(board_of(cells, "calibration_error").means.index) == ["rca", "pair-likelihood"]


def test_a_method_that_runs_only_on_easy_data_sets_gains_nothing_by_it():
    board = board_of(grid({"a": [90, 60], "choosy": [85]}))
    assert (board.subject, board.peers) == ("a", [])
    assert board.leads["choosy"].mean == 5


def test_each_setting_has_its_own_subject_and_peers():
    boards = leaderboards(like_cc18(), "accuracy").values()
    assert [(board.subject, board.peers[0]) for board in boards] == [
        ("pair-likelihood", "mcl"),
        ("pair-likelihood", "mcl"),
        ("chosen-questions", "margin-sampling"),
    ]


def test_one_run_of_k_means_is_a_peer_at_every_number_of_questions():
    results = like_texts()
    boards = leaderboards(results, "accuracy").values()
    expected = results.scores.query("method == 'kmeans'")["value"].mean()
    assert [board.means["kmeans"] for board in boards] == pytest.approx([expected] * 6)
    assert all("kmeans" in board.peers for board in boards)


def test_guessing_follows_the_prior_or_else_the_data_sets_own_classes():
    low = {"prior": 0.1, "n_pairs": 5}
    results = results_of([("a", "m", [1], low), ("a", "m", [1], MANY)])
    assert sorted(results.summary["guess"]) == [50, 90]
    assert METRICS["balanced_accuracy"].guess([0.5, 0.25, 0.2, 0.05]) == 25
