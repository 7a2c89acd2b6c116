"""Figures plot the numbers that they name, and every layout copes with a narrowed run."""

import pandas as pd
import pytest
from made_up_results import USUAL, like_the_paper, results_of, scores_of

from sulearn.reporting.figures import build, canvas
from sulearn.reporting.layouts import LAYOUTS
from sulearn.reporting.tables.build import TABLE_FILES, build_tables
from sulearn.reporting.tables.latex import to_latex
from sulearn.reporting.tables.markdown import to_markdown


def curves(panel):
    """Each drawn line's points, by its style."""
    found = {}
    for line in panel.lines:
        if points := [(x, round(y, 3)) for x, y in line.get_xydata() if pd.notna(y)]:
            found.setdefault(line.get_linestyle(), []).append(points)
    return found


def axis_names(page):
    return [part.get_supxlabel() for part in page.figure.subfigs]


def legend_colours(page):
    (legend,) = page.figure.legends
    pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): line.get_color() for text, line in pairs}


@pytest.mark.parametrize("layout", ["figure5", "by-setting", "robustness", "benchmark"])
def test_a_sweep_over_pairs_is_drawn_against_pairs(layout):
    cells = [("a", "m", [n, n], {**USUAL, "n_pairs": n}) for n in (80, 20, 40)]
    (page,) = build.experiment_pages(results_of(cells, layout=layout))
    assert axis_names(page) == ["Similar pairs"]
    assert curves(page.figure.axes[0])["-"] == [[(20, 20), (40, 40), (80, 80)]]


def test_a_sweep_over_the_prior_shows_guessing_and_averages_only_whole_data_sets():
    cells = [
        (name, "m", ["skip"] if (name, prior) == ("c", 0.9) else [score], {**USUAL, "prior": prior})
        for name, score in (("a", 90), ("b", 80), ("c", 10))
        for prior in (0.3, 0.6, 0.9)
    ]
    mean = build.experiment_pages(results_of(cells))[0].figure.axes[0]
    assert mean.get_title() == "Mean of 2"
    assert curves(mean) == {
        "-": [[(0.3, 85), (0.6, 85), (0.9, 85)]],
        ":": [[(0.3, 70), (0.6, 60), (0.9, 90)]],
    }


@pytest.mark.parametrize(
    ("values", "places"), [([0.1, 0.01], [0.1, 0.01]), ([None, "l2"], [0, 1])], ids=str
)
def test_a_swept_parameter_gets_a_curve_beside_level_peers(values, places):
    variants = {f"mine(decay={v})": {"method": "mine", "params": {"decay": v}} for v in values}
    cells = [
        ("a", name, [score]) for name, score in zip([*variants, "z"], (61, 62, 50), strict=True)
    ]
    (page,) = build.experiment_pages(results_of(cells, variants=variants))
    assert axis_names(page) == ["decay"]
    swept, level = curves(page.figure.axes[0])["-"]
    assert swept == sorted(zip(places, (61, 62), strict=True))
    assert {y for _, y in level} == {50}


def test_two_swept_parameters_each_get_a_chart_with_a_curve_for_the_others_values():
    grid = {f"m(a={a}, b={b})": {"a": a, "b": b} for a in (1, 2) for b in (3, 4)}
    variants = {name: {"method": "m", "params": params} for name, params in grid.items()}
    cells = [("d", name, [10 * params["a"] + params["b"]]) for name, params in grid.items()]
    labels = {name: f"Mine{name[1:]}" for name in grid}
    (page,) = build.experiment_pages(results_of(cells, variants=variants, labels=labels))
    assert axis_names(page) == ["a", "b"]
    assert curves(page.figure.axes[0])["-"] == [[(1, 13), (2, 23)], [(1, 14), (2, 24)]]
    assert "Mine, b=3" in legend_colours(page)


def test_questions_get_curves_for_each_rate_of_wrong_answers():
    cells = [
        ("a", method, [n - 100 * wrong], {"n_items": 99, "n_questions": n, "wrong_answers": wrong})
        for method in ("chosen-questions", "npu")
        for n in (25, 50)
        for wrong in (0, 0.05)
    ]
    (page,) = build.experiment_pages(results_of(cells, layout="questions"))
    assert [part.get_suptitle() for part in page.figure.subfigs] == ["none wrong", "5% wrong"]
    assert curves(page.figure.axes[1])["-"][0] == [(25, 20), (50, 45)]


def test_a_colour_means_one_method_on_every_page():
    def scores(methods, metric):
        settings = [{**USUAL, "n_pairs": n} for n in (10, 20)]
        cells = [("a", m, [i], setting) for i, m in enumerate(methods) for setting in settings]
        return scores_of(cells, metric)

    many = ["pair-likelihood", "kmeans", "itml", "rca", "mcl", "cips", "sd", "du", "sdu", "nsu"]
    both = [scores([*many, "dimc"], "accuracy"), scores(["km2", "pair-likelihood"], "abs_error")]
    first, second = map(legend_colours, build.experiment_pages(results_of(pd.concat(both))))
    assert first["Pair likelihood"] == second["Pair likelihood"]
    assert len(set((first | second).values())) == len(first | second)
    assert "Other methods" in first


def test_figure4_has_both_statistics_and_calls_the_second_an_inference():
    results = like_the_paper("figure4", lambda c: -0.05 if c["metric"] == "prior_bias" else 0.1)
    (page,) = build.experiment_pages(results)
    for part, size in zip(page.figure.subfigs, (0.1, 0.05), strict=True):
        drawn = curves(part.axes[0])
        assert drawn["-"][0] == [(n, size) for n in (200, 400, 800, 1600)]
        assert drawn["--"][0][-1] == (1600, 0.055)
    assert "inferred" in page.figure.subfigs[1].get_supylabel()
    assert "inference" in page.caption[-1]


def test_the_diagram_joins_just_the_methods_within_the_critical_difference():
    # Three methods on six data sets have a critical difference of 1.35.
    cells = [
        (f"set{i}", m, [score]) for i in range(6) for m, score in zip("abc", (9, 8, 7), strict=True)
    ]
    (page,) = build.rank_pages(results_of(cells))
    bars = [
        list(line.get_xdata()) for line in page.figure.axes[0].lines if line.get_linewidth() == 2
    ]
    assert sorted(bars) == [[1, 2], [2, 3]]


def test_only_the_png_has_a_caption(tmp_path):
    def saved(caption):
        paths = [tmp_path / "f.pdf", tmp_path / "f.png"]
        canvas.save([canvas.Page(canvas.new_figure(1), caption)], paths)
        return [path.read_bytes() for path in paths]

    (pdf, png), (bare_pdf, bare_png) = saved(["Means of 3 trials."]), saved([])
    assert pdf == bare_pdf
    assert png != bare_png


@pytest.mark.parametrize("case", ["one trial", "priors only", "failed", "skipped"])
@pytest.mark.parametrize("layout", ["table4", "figure4", "benchmark", "by-setting"])
def test_a_layout_says_what_is_missing(layout, case):
    method, metric = ("km2", "abs_error") if case == "priors only" else ("kmeans", "accuracy")
    cells = [("adult", method, [{"failed": None, "skipped": "skip"}.get(case, 0.6)])]
    results = results_of(cells, "table4", metric, layout=layout, partial=["1 of 12 data sets"])
    tables = {file: build_tables(results, file) for file in TABLE_FILES}
    for each in tables.values():
        assert all(len(row) == len(table.header) for table in each for row in table.rows)
        assert "seed 7" in to_latex(each, "label")
    page, *_ = build.experiment_pages(results)
    page.figure.draw_without_rendering()
    assert len(build.rank_pages(results)) == 1

    expected = ["Partial run: 1 of 12 data sets"]
    if LAYOUTS[layout].ranks:  # figure4 shows priors alone
        expected += {"failed": ["Failed: kmeans"], "skipped": ["needs 9 rows"]}.get(case, [])
    for text in (to_markdown(tables["table"]), " ".join(page.caption)):
        assert all(phrase in text for phrase in expected)
