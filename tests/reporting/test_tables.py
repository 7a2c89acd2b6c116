import re
import shutil

import numpy as np
import pandas as pd
import pytest
from made_up_results import (
    USUAL,
    like_cc18,
    like_images,
    like_texts,
    like_the_paper,
    published,
    results_of,
    sample,
    scores_of,
)
from paper_pages import PAGES, compile_latex, overflows

from sulearn.experiments.names import DISPLAY_NAMES
from sulearn.registry import METHODS
from sulearn.reporting.metrics import METRICS
from sulearn.reporting.tables import comparison, scores, table4
from sulearn.reporting.tables.build import build_tables, with_display_names
from sulearn.reporting.tables.latex import to_latex
from sulearn.reporting.tables.markdown import to_markdown
from sulearn.reporting.tables.table import Bold, Table

WITH_A_FAILURE = [
    ("my_data", "dimc", [60, 62, 64]),
    ("my_data", "seraph", [99, 99, None]),
    ("other", "dimc", [70, 70, 70]),
    ("other", "seraph", [50, 50, 50]),
]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def test_the_bold_rule_gives_the_papers_bold_cells():
    paper = published("table4").query("method != 'su-double-hinge'")
    for _, row in paper.groupby("dataset"):
        cells = row.set_index("method")
        assert table4.bold_by_the_papers_rule(cells, METRICS["accuracy"]) == set(
            cells.index[cells["bold"] == 1]
        )


def test_a_failed_trial_is_shown_and_never_averaged_away():
    (table,) = table4.build(results_of(WITH_A_FAILURE))
    assert table.rows[0] == ["my_data", "62.0 (1.2)", "failed 1/3"]
    assert table.rows[2] == ["Mean", "66.0 (0.6)", "failed 1/6"]
    assert isinstance(table.rows[0][1], Bold)
    (table,) = scores.build(results_of(WITH_A_FAILURE))
    assert table.rows[1][:3] == ["seraph", "failed 1/6", "failed 1/3"]


def test_bold_marks_the_best_label_free_mean_however_noisy_the_rest():
    means = {"dimc": 60, "pair-likelihood": 80, "labels-chosen": 85, "supervised": 90}
    (table,) = scores.build(results_of([("a", m, sample(x, 30, 3)) for m, x in means.items()]))
    assert [row[0] for row in table.rows] == [
        "pair-likelihood",
        "dimc",
        "supervised †",
        "labels-chosen *",
    ]
    assert [isinstance(row[2], Bold) for row in table.rows] == [True, False, False, False]


def test_one_method_has_a_row_a_setting():
    cells = [("a", "m", sample(n, 1), {**USUAL, "n_pairs": n}) for n in (50, 70)]
    (table,) = scores.build(results_of(cells))
    assert table.rows == [[f"{n} similar pairs", f"{n}.0", f"{n}.0 (1.0)"] for n in (50, 70)]


def test_many_data_sets_go_down_the_page():
    results = like_cc18()
    table, _, _ = scores.build(results)
    assert table.title == "Accuracy (%), 500 similar pairs"
    rows = table.rows
    assert [row[0] for row in rows] == ["Mean", *results.datasets]
    own = results.scores.query("dataset == 'data-set-3' and method == 'mcl' and n_pairs > 0")
    assert rows[4][table.header.index("mcl §")].startswith(f"{own['value'].mean():.1f} (")
    assert "cobras" not in table.header


def test_images_have_the_published_rows_and_our_distance_from_them():
    results = like_images()
    (table,) = build_tables(results, "table")
    rows = {label: cells for label, *cells in table.sections["fashion"]}
    assert rows["Published: SpherePair"] == ["69.8", "79.9", "83.6"]
    bold = [row[0] for row in table.sections["mnist"] if isinstance(row[1], Bold)]
    assert bold == ["Published: SpherePair"]
    ours = results.scores.query("dataset == 'fashion' and method == 'spherepair'")["value"].mean()
    gaps = rows["Ours minus published: SpherePair without pretraining"]
    assert gaps == ["", f"{ours - 79.0:+.1f}", ""]


def test_published_rows_stand_beside_no_other_data_and_no_wrong_answers():
    noisy = [("mnist", "mcl", [50], {"n_items": 9, "n_answers": 1000, "wrong_answers": 0.1})]
    for results in (like_images(["digits"]), results_of(noisy, "images")):
        assert "ublished" not in to_markdown(build_tables(results, "table"))
        assert not build_tables(results, "comparison")


def test_a_missing_score_is_named_and_not_passed_over():
    both = [("a", "kmeans", [1]), ("a", "mine", [1])]
    rows = pd.concat([scores_of(both), scores_of(both[1:], "auc")])
    _, auc = scores.build(results_of(rows, metrics=["accuracy", "auc", "calibration_error"]))
    assert "Without this score: kmeans. No method has a score for: Calibration" in auc.notes[0]


def test_a_note_says_what_guessing_scores_at_each_prior():
    settings = [{**USUAL, "prior": prior, "n_pairs": n} for prior in (0.4, 0.7) for n in (5, 9)]
    (table,) = scores.build(results_of([("a", "m", [80], setting) for setting in settings]))
    assert table.notes[0].endswith("largest class averages 60.0 at π = 0.4; 70.0 at π = 0.7.")


def test_the_comparison_marks_only_a_cell_that_moved():
    def move(cell):
        return cell["mean"] + 12 * ((cell["dataset"], cell["method"]) == ("adult", "kmeans"))

    (table,) = comparison.build(like_the_paper("table4", move))
    bold = [(row[0], row[1], cell) for row in table.rows for cell in row if isinstance(cell, Bold)]
    assert bold == [("kmeans §", "1.0", "70.1 / 58.1")]


def test_names_and_reasons_stay_text():
    tables = list(table4.build(results_of(WITH_A_FAILURE)))
    assert r"\<b\>collapsed\</b\> at 5% \| $x\_1$" in to_markdown(tables)
    assert r"at 5\% $|$ \$x\_1\$" in to_latex(tables, "t")
    assert r"my\_data & \textbf{62.0 (1.2)}" in to_latex(tables, "t")


def test_display_names_cover_the_registry_swept_values_and_a_users_labels():
    assert DISPLAY_NAMES.keys() >= METHODS.keys()
    variants = {"itml(gamma=2)": {"method": "itml", "params": {"gamma": 2}}}
    cells = [("a", name, [3 - i]) for i, name in enumerate([*variants, "mine", "kmeans"])]
    results = results_of(cells, variants=variants, labels={"mine": "Ours"})
    table = with_display_names(*scores.build(results), results)
    assert [row[0] for row in table.rows] == ["ITML (gamma=2)", "Ours", "k-means §"]


def test_a_caption_is_the_title_alone_and_the_headline_is_one_tabular_in_the_documents_size():
    text = to_latex(build_tables(like_cc18(), "ranks")[:1], "t")
    assert r"\caption{Accuracy (\%): the lead at each setting.}" in text
    body, _, note = text.partition(r"\footnotesize")
    assert "Means over 31 data sets" in note
    assert "size" not in body
    assert body.count(r"\midrule") == 1


def test_a_method_that_cannot_ask_is_marked_where_others_choose_their_questions():
    settings = [{"n_items": 99, key: 9} for key in ("n_answers", "n_questions")]
    cells = [("a", m, [50 + len(m)], s) for m in ("mine", "kmeans") for s in settings]
    results = results_of(cells, cannot_ask=["mine"], subject=["mine"], labels={"mine": "Mine"})
    for file in ("table", "ranks"):
        table = with_display_names(build_tables(results, file)[file == "ranks"], results)
        assert [row[0] for row in table.rows] == ["k-means §", "Mine", "k-means §", "Mine ‖"]
        assert "‖ is given random pairs" in " ".join(table.notes)


def test_a_note_names_the_borrowed_methods_whose_code_has_changed():
    results = results_of([("a", name, [60]) for name in ("kmeans", "itml")])
    loan = {"methods": {"a": ["kmeans", "itml"]}, "versions": {"sulearn": ["1"]}}
    results.provenance["borrowed"] = {**loan, "changed": ["itml"]}
    assert next(scores.build(results)).notes[-1].endswith("have changed since: ITML.")


def test_one_trial_has_a_mean_and_no_error():
    results = results_of([("a", "kmeans", [60.0]), ("a", "itml", [50.0])])
    assert next(table4.build(results)).rows[0] == ["a", "60.0", "50.0"]
    assert np.isnan(results.summary["stderr"]).all()


@needs_latex
def test_latex_compiles_alone(tmp_path):
    (tmp_path / "table.tex").write_text(to_latex(table4.build(results_of(WITH_A_FAILURE)), "t 4"))
    compile_latex(tmp_path, "table")
    assert r"\newlabel{tab:t-4-accuracy}" in (tmp_path / "table.aux").read_text()


@needs_latex
@pytest.mark.parametrize("page", PAGES)
def test_latex_fits_a_papers_page_and_loses_no_cell(tmp_path, page):
    rng = np.random.default_rng(0)
    cells = [(f"set-{i}", m, rng.normal(80, 9, 3)) for i in range(14) for m in list(METHODS)[:32]]
    results = results_of(cells)
    tables = [
        *build_tables(results, "table"),
        *build_tables(results, "ranks"),
        *table4.build(results),
    ]
    rows = [[f"{'W' * 45} {i}", *(Bold(f"{i}.{j} (10.0)") for j in range(9))] for i in range(60)]
    awkward = Table("long", "Long", ["x", *["MMWWMMWWMMWWMMWW%"] * 9], {"a": rows}, ["Why. " * 200])
    texts = [to_latex([with_display_names(t, results)], f"t{i}") for i, t in enumerate(tables)]
    for run in (like_cc18(), like_images(), like_texts()):
        for file in ("table", "ranks"):
            own = [with_display_names(table, run) for table in build_tables(run, file)]
            texts.append(to_latex(own, f"{run.experiment['name']} {file}"))
    texts.append(to_latex([awkward], "t"))
    assert all(texts[-1].count(f"{{{cell}}}") == 1 for row in rows for cell in row[1:])

    (tmp_path / "tables.tex").write_text("".join(texts))
    assert not overflows(tmp_path, page, r"\input{tables}")
    labels = re.findall(r"\\newlabel\{(.*?)\}", (tmp_path / "paper.aux").read_text())
    assert len(set(labels)) == "".join(texts).count(r"\begin{table*}")
