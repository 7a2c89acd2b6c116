"""The results in the README and the manual are the record's."""

import shutil

import pandas as pd
import pytest
from made_up_results import REPOSITORY, like_cc18, like_images, like_texts, results_of, store
from manual_results import main, outdated_pages


def test_the_pages_have_the_records_results():
    stale = [path.name for path in outdated_pages(REPOSITORY)]
    assert not stale, "Run `python scripts/manual_results.py`."


@pytest.fixture
def checkout(tmp_path):
    """The real README and benchmark page, over a made-up record."""
    shutil.copytree(REPOSITORY / "config/published", tmp_path / "config/published")
    (tmp_path / "docs").mkdir()
    for page in ("README.md", "docs/benchmark.md"):
        shutil.copy(REPOSITORY / page, tmp_path / page)
    for results in (like_cc18(6), like_images(), like_texts()):
        store(results, tmp_path / "results/reference")
    main(tmp_path)
    return tmp_path


def test_the_headline_is_cc18_as_the_scores_have_it(checkout):
    scores = pd.concat(map(pd.read_csv, checkout.glob("results/reference/cc18/*/scores.csv")))
    means = scores.query("n_pairs == 500").groupby("method")["value"].mean()
    ours, peer = means["pair-likelihood"], means["mcl"]
    readme = (checkout / "README.md").read_text(encoding="utf-8")
    assert f"| 500 similar pairs | {ours:.1f} | {peer:.1f} MCL | {ours - peer:+.1f} (" in readme
    assert "(figures/reference/cc18.png)" in readme
    page = (checkout / "docs/benchmark.md").read_text(encoding="utf-8")
    assert "| Published: SpherePair | **91.7** | **95.9** | **97.0** |" in page
    assert "The record has no run of `answers`." in page


def test_the_headline_has_a_column_for_half_the_budget(checkout):
    full, half = ({"n_items": 900, "n_pairs": n} for n in (500, 250))
    cells = [("a", "pair-likelihood", [90], full), ("a", "pair-likelihood", [85], half)]
    store(results_of([*cells, ("a", "mcl", [80], full)], "cc18"), checkout / "results/reference")
    readme = outdated_pages(checkout)[checkout / "README.md"]
    assert "| Pair likelihood | With half as many | Best peer |" in readme
    assert "| 500 similar pairs | 90.0 | 85.0 | 80.0 MCL | +10.0 |" in readme


def test_a_changed_score_or_an_edited_figure_makes_a_page_stale(checkout):
    assert not outdated_pages(checkout)
    readme = checkout / "README.md"
    text = readme.read_text(encoding="utf-8")
    readme.write_text(text.replace("| 500 similar pairs | ", "| 500 similar pairs | 1"), "utf-8")
    assert outdated_pages(checkout) == {readme: text}
    store(like_cc18(6, trials=4), checkout / "results/reference")
    assert len(outdated_pages(checkout)) == 2
