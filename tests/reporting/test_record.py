"""Stored results: format 1 still opens, runs are compared, and only a whole run is recorded."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from made_up_results import REPOSITORY, like_cc18, like_the_paper, results_of, sample, store
from record import record

from sulearn.reporting.__main__ import main
from sulearn.reporting.compare import differences
from sulearn.reporting.results import Results
from sulearn.reporting.tables.build import build_tables
from sulearn.reporting.tables.markdown import to_markdown

FORMAT_1 = Path(__file__).parent / "format1"  # cut from the record of version 0.1
PUBLISHED = REPOSITORY / "config/published"


def run(*arguments):
    main(list(map(str, arguments)))


def test_format_1_gives_a_summary_with_its_own_columns(tmp_path):
    run("draw", FORMAT_1 / "benchmark", tmp_path / "summary.csv")
    summary = pd.read_csv(tmp_path / "summary.csv")
    scores = pd.read_csv(FORMAT_1 / "benchmark/magic/scores.csv")
    assert list(summary.columns[:9]) == [*scores.columns[:8], "metric"]
    cell = summary.query("dataset == 'magic' and method == 'kmeans'")
    assert cell["mean"].item() == pytest.approx(scores.query("method == 'kmeans'")["value"].mean())


def test_format_1_gains_the_marks_that_it_lacked():
    assert Results.load(FORMAT_1 / "figure5").label("su-squared") == "su-squared ‡"
    benchmark = Results.load(FORMAT_1 / "benchmark")
    assert list(map(benchmark.marks, benchmark.experiment["methods"])) == ["", "§", "†", ""]


def test_format_1_is_redrawn_and_reported(tmp_path):
    images = [tmp_path / f"{name}.png" for name in ("theory", "figure2", "figure3")]
    run("draw", FORMAT_1 / "theory", tmp_path / "theory/table.tex", *images)
    outputs = ["table.md", "table.tex", "benchmark.png", "benchmark-ranks.png"]
    run("draw", FORMAT_1 / "benchmark", *(tmp_path / name for name in outputs))
    assert "| **90." in (tmp_path / "table.md").read_text()
    assert "Pair likelihood &" in (tmp_path / "table.tex").read_text()

    options = ["--figures", tmp_path, "--published", PUBLISHED]
    folders = [FORMAT_1 / "theory", FORMAT_1 / "benchmark"]
    run("report", tmp_path / "r.html", *folders, *options, "--text", tmp_path / "summary.txt")
    page = (tmp_path / "r.html").read_text()
    for phrase in ("Reproduced, 4:", "Differs, 1:", "too few sets", "was developed on"):
        assert phrase in page
    assert "://" not in page
    assert "kmeans §" in (tmp_path / "summary.txt").read_text()


def test_a_users_names_stay_text_in_the_report(tmp_path):
    cells = [("<i>", "mine", [60, 61]), ("<i>", "pair-likelihood", [70, None])]
    folder = store(results_of(cells, layout="answers", labels={"mine": "<script>"}), tmp_path)
    for name in ("sweep.png", "sweep-ranks.png"):
        (tmp_path / name).touch()
    options = ["--figures", tmp_path, "--published", PUBLISHED]
    run("report", tmp_path / "r.html", folder, *options)
    page = (tmp_path / "r.html").read_text()
    assert "60.5 &lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script>", "<i>", "<b>collapsed"))


def test_the_report_opens_with_the_paper_and_then_cc18(tmp_path):
    runs = [results_of([("a", "m", ["skip"])]), like_cc18(5), like_the_paper("figure5")]
    for name in ("cc18.png", "cc18-ranks.png", "figure5.png"):  # a run without scores has none
        (tmp_path / name).touch()
    options = ["--figures", tmp_path, "--published", PUBLISHED]
    run("report", tmp_path / "r.html", *(store(each, tmp_path) for each in runs), *options)
    page = (tmp_path / "r.html").read_text()
    places = [page.index(f'id="{name}"') for name in ("paper", "figure5", "cc18", "sweep")]
    assert places == sorted(places)
    assert "ignificant" not in page[: places[2]]


@pytest.mark.parametrize("trials", [3, 50])
def test_the_report_has_caveats_only_where_a_run_falls_short(tmp_path, trials):
    results = results_of(like_the_paper("figure5").scores.query("trial < @trials"), "figure5")
    (tmp_path / "figure5.png").touch()
    options = ["--figures", tmp_path, "--published", PUBLISHED]
    run("report", tmp_path / "r.html", store(results, tmp_path), *options)
    page = (tmp_path / "r.html").read_text()
    for phrase in ('class="caveats"', "figure5: Fewer trials than the paper&#39;s 50."):
        assert (phrase in page) == (trials < 50)


def test_the_committed_record_opens():
    folders = [path.parent for path in REPOSITORY.glob("results/reference/*/provenance.json")]
    assert len(folders) > 5
    for folder in folders:
        assert len(Results.load(folder).scores)
    results = Results.load(REPOSITORY / "results/reference/table4", PUBLISHED / "table4.csv")
    assert "/ 84.5" in to_markdown(build_tables(results, "comparison"))


@pytest.mark.parametrize(("name", "cause"), [("tabel.md", "no output"), ("x.png", "no figure")])
def test_an_unknown_output_is_named(tmp_path, name, cause):
    with pytest.raises(SystemExit, match=f"{name} names {cause}"):
        run("draw", FORMAT_1 / "benchmark", tmp_path / name)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "provenance.json").write_text('{"format": 99}')
    with pytest.raises(SystemExit, match="newer sulearn"):
        run("draw", tmp_path, tmp_path / "table.md")


@pytest.fixture
def own_run(tmp_path):
    """A run in the present format, whose scores on one data set equal the format 1 record's."""
    shutil.copytree(FORMAT_1 / "theory", tmp_path / "theory")
    old = Results.load(FORMAT_1 / "benchmark")
    scores = old.scores.query("dataset == 'magic'").assign(n_items=0, larger_share=None)
    return store(Results({**old.provenance, "format": 2}, scores), tmp_path)


def test_an_equal_run_has_no_differences(tmp_path, own_run):
    report = "\n".join(differences(tmp_path, FORMAT_1))
    assert "benchmark: 25 of 25 shared scores are identical. 0 of 5 means moved" in report
    assert "theory: 0 of" in report
    assert "figure5: not run" in report
    assert "No data set, version or method's code differs" in report


def test_a_shift_is_listed_with_what_else_changed_and_noise_apart(tmp_path, own_run):
    scores = pd.read_csv(own_run / "magic/scores.csv")
    scores["value"] += scores["method"].map({"kmeans": 15, "supervised": 0.02}).fillna(0)
    scores.to_csv(own_run / "magic/scores.csv", index=False)
    provenance = json.loads((own_run / "provenance.json").read_text())
    provenance["data"]["magic"]["content_sha256"] = "0" * 64
    provenance["code"]["kmeans"], provenance["versions"]["numpy"] = "other", ["1.0"]
    (own_run / "provenance.json").write_text(json.dumps(provenance))

    report = "\n".join(differences(tmp_path, FORMAT_1))
    for expected in (
        "moved: magic, kmeans",
        "Data differ: magic",
        "Code differs: kmeans",
        "numpy is 1.0",
    ):
        assert expected in report
    assert "the widest other move: magic, supervised" in report
    assert "1 of 5 means moved" in report


def test_a_few_trials_that_match_the_record_are_no_move(tmp_path):
    scores = [60.0, 60.01, *sample(80, 1)]
    store(results_of([("a", "m", scores)]), tmp_path / "reference")
    store(results_of([("a", "m", scores[:2])]), tmp_path / "run")
    report = "\n".join(differences(tmp_path / "run", tmp_path / "reference"))
    assert "2 of 2 shared scores are identical. 0 of 1 means moved" in report
    assert "widest" not in report


def test_borrowed_scores_are_neither_compared_nor_recorded(tmp_path, own_run):
    scores = pd.read_csv(own_run / "magic/scores.csv")
    scores["reason"] = scores["method"].map({"kmeans": "From the record."})
    scores.to_csv(own_run / "magic/scores.csv", index=False)
    assert "20 of 20 shared scores" in "\n".join(differences(tmp_path, FORMAT_1))

    results = results_of([("a", "kmeans", sample(70, 1))])
    results.provenance["borrowed"] = {"methods": {"a": ["kmeans"]}}
    store(results, tmp_path / "results")
    with pytest.raises(ValueError, match="borrows scores"):
        record(tmp_path, ["sweep"])


def test_one_experiment_is_recorded_alone_and_the_others_stay_whole(tmp_path):
    def stored():
        files = (path for path in tmp_path.glob("*/reference/**/*") if path.is_file())
        return {path: path.read_bytes() for path in files}

    def run_on(name, dataset):
        store(results_of([(dataset, "m", sample(70, 1))], name), tmp_path / "results")
        for ending in (".pdf", ".png", "-ranks.pdf", "-ranks.png"):
            (tmp_path / f"figures/{name}{ending}").write_text(dataset)

    (tmp_path / "figures").mkdir()
    run_on("kept", "a")
    run_on("redone", "a")
    (tmp_path / "results/report.html").touch()
    record(tmp_path, ["kept", "redone"])
    others = {path: content for path, content in stored().items() if "redone" not in str(path)}

    shutil.rmtree(tmp_path / "results/kept")
    shutil.rmtree(tmp_path / "results/redone")
    run_on("redone", "b")
    record(tmp_path, ["redone"], keep_others=True)
    assert stored().items() > others.items()
    assert [path.name for path in tmp_path.glob("results/reference/redone/*/")] == ["b"]
    assert (tmp_path / "figures/reference/redone.png").read_text() == "b"


def test_only_a_whole_full_run_replaces_the_record(tmp_path):
    results, figures = tmp_path / "results", tmp_path / "figures"
    cells = [("a", "m", sample(70, 1))]
    store(results_of(cells, "whole"), results)
    store(results_of(cells, "undrawn"), results)
    store(results_of(cells, "short", partial=["2 of 50 trials"]), results)
    (results / "report.html").touch()
    figures.mkdir()
    images = {"whole.pdf", "whole.png", "whole-ranks.pdf", "whole-ranks.png"}
    for name in images:
        (figures / name).touch()

    record(tmp_path, ["whole"])
    with pytest.raises(FileNotFoundError):
        record(tmp_path, ["undrawn"])
    with pytest.raises(ValueError, match="2 of 50 trials"):
        record(tmp_path, ["short"])
    assert len(Results.load(results / "reference/whole").scores) == 20
    assert {path.name for path in (figures / "reference").iterdir()} == images
