"""Frames of either library, in scikit-learn's pipelines and under its settings."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sulearn import (
    PairLikelihoodClassifier,
    SUClassifier,
    SUKFold,
    Supervision,
    diagnose,
    stack_su,
    suggest_pairs,
)
from sulearn.features.encoder import FrameEncoder

N = 200
RNG = np.random.default_rng(0)
TRUTH = RNG.random(N) < 0.7
FRAME = pd.DataFrame(
    {
        "noise": np.where(RNG.random(N) < 0.1, np.nan, RNG.random(N)),
        "<size>": RNG.normal(6 * TRUTH),
        "soil": RNG.choice(["clay", "sand"], N),
        "sown": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 99, N), "D"),
        "vector": list(RNG.normal(size=(N, 2))),
    }
)
POLARS = pl.from_pandas(FRAME).with_columns(pl.col("soil").cast(pl.Categorical))
PAIRS = RNG.permutation(N).reshape(-1, 2)
KNOWN = Supervision(N).with_answers(PAIRS, np.equal(*TRUTH[PAIRS.T]))


def classifier():
    return PairLikelihoodClassifier(n_classes=2, kernel="linear", random_state=0)


def test_polars_gives_what_pandas_does():
    ours, theirs = (classifier().fit(frame, KNOWN) for frame in (FRAME, POLARS))
    np.testing.assert_array_equal(theirs.predict_proba(POLARS), ours.predict_proba(FRAME))
    np.testing.assert_array_equal(suggest_pairs(POLARS, KNOWN), suggest_pairs(FRAME, KNOWN))
    assert diagnose(theirs, POLARS, KNOWN, refits=1) == diagnose(ours, FRAME, KNOWN, refits=1)


def test_polars_frames_are_stacked_by_name():
    first, second = pl.DataFrame({"a": [1], "b": ["x"]}), pl.DataFrame({"b": ["y"], "a": [2]})
    stacked, _ = stack_su((first, second), first)
    assert stacked.to_dict("list") == {"a": [1, 2, 1], "b": ["x", "y", "x"]}


def test_the_encoder_is_cloned_tuned_and_composed():
    encoder = clone(FrameEncoder(ignore="vector").fit(FRAME))
    with pytest.raises(NotFittedError):
        encoder.transform(FRAME)
    encoder.set_params(ignore=["vector", "sown"]).set_output(transform="pandas")
    features = encoder.fit_transform(FRAME[::-1])
    assert features.columns.tolist() == ["noise", "noise_gap", "<size>", "soil_clay", "soil_sand"]
    assert features["soil_clay"].sort_index().tolist() == (FRAME["soil"] == "clay").tolist()
    assert isinstance(encoder.encode(FRAME), np.ndarray)

    both = make_column_transformer((FrameEncoder(), ["soil"]), (StandardScaler(), ["<size>"]))
    composed = both.set_output(transform="pandas").fit_transform(FRAME)
    assert composed["frameencoder__soil_sand"].to_list() == (FRAME["soil"] == "sand").tolist()


def test_features_never_share_a_name():
    frame = pd.DataFrame({"soil": ["clay", "sand"], "soil_clay": [0.1, 0.7]})
    assert len(set(FrameEncoder().fit(frame).get_feature_names_out())) == 3


@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_a_search_scores_alike_under_metadata_routing_and_frame_output(output):
    known = KNOWN.replace(different=None)

    def scores(*steps, **grid):
        search = GridSearchCV(make_pipeline(*steps), grid, cv=SUKFold(2), error_score="raise")
        return search.set_params(refit=False).fit(FRAME, known).cv_results_["mean_test_score"]

    for steps, grid in (
        ([FrameEncoder(), StandardScaler(), SUClassifier(prior=0.7)], "frameencoder"),
        ([classifier().set_params(encoder=FrameEncoder())], "pairlikelihoodclassifier__encoder"),
    ):
        plain = scores(*steps, **{f"{grid}__ignore": ["noise"]})
        with sklearn.config_context(enable_metadata_routing=True, transform_output=output):
            np.testing.assert_allclose(scores(*steps, **{f"{grid}__ignore": ["noise"]}), plain)


@pytest.mark.parametrize("frame", [FRAME, POLARS], ids=["pandas", "polars"])
def test_a_pipeline_is_diagnosed_by_its_own_columns_and_shown_as_text(frame):
    pipeline = make_pipeline(FrameEncoder(), StandardScaler(), classifier()).fit(frame, KNOWN)
    found = diagnose(pipeline, frame, KNOWN, refits=1)
    assert set(found.importances) == set(FRAME.columns)
    assert found.importances["<size>"] > 0.3 > 5 * found.importances["soil"]
    assert found.held_out.right > 0.9
    assert "\n  <size>: 0." in str(found)
    assert "&lt;size&gt;: 0." in found._repr_html_()
