import numpy as np
import pandas as pd
import pytest

from sulearn.sorting.collection import Collection
from sulearn.sorting.fitting.telling import excerpt, tell_classes

CLASSES = np.repeat([0, 1, 2], [2000, 300, 12])


@pytest.fixture
def frame():
    rng, n = np.random.default_rng(0), len(CLASSES)
    filler = rng.choice([f"word{k}" for k in range(50)], (n, 3))
    topics = np.array(["refund", "पासवर्ड", "delivery"])[CLASSES]
    return pd.DataFrame(
        {
            "note": [f"the {t} {' '.join(w)}" for t, w in zip(topics, filler, strict=True)],
            "price": rng.normal(np.array([0, 9, -9])[CLASSES]),
            "depot": np.array(["north", "south\x1b[2J", "north"])[CLASSES],
            "noise": rng.normal(size=n),
            "secret": np.array(["x", "y", "z"])[CLASSES],
            "vector": list(rng.normal(size=(n, 3))),
        }
    )


@pytest.mark.parametrize("display_only", [[], ["note", "depot"]])
def test_each_class_is_told_by_what_sets_it_apart_however_rare_it_is(frame, display_only):
    items = Collection(frame, None, ignore=["secret"], display_only=display_only).items
    told = tell_classes(items, CLASSES, np.ones(len(frame)), list(frame))
    assert told[0].split(", ")[0] == "refund"
    assert set(told[1].split(", ")) == {"पासवर्ड", "high price", "depot: south\ufffd[2J"}
    assert told[2].split(", ")[:2] == ["delivery", "low price"]
    assert not any(word in str(told) for word in ("secret", "the", "vector"))


def test_sentences_that_recur_are_still_told_by_their_words():
    frame = pd.DataFrame({"note": ["where is my refund", "where is my parcel"] * 10})
    told = tell_classes(Collection(frame, None).items, np.arange(20) % 2, np.ones(20), ["note"])
    assert told == {0: "refund", 1: "parcel"}


def test_a_class_of_pictures_is_told_by_its_surest_one():
    frame = pd.DataFrame({"photo": ["a.jpg", "b.jpg", "c.jpg"]})
    items = Collection(frame, None, image=["photo"]).items
    told = tell_classes(items, np.array([0, 0, 2]), np.array([0.6, 0.9, 0.7]), ["photo"])
    assert told == {0: "like b.jpg", 2: "like c.jpg"}


def test_an_excerpt_is_one_short_safe_line_without_ignored_columns(frame):
    frame.loc[0, "note"] = "one\ntwo \x1b[31m" + "long " * 99
    items = Collection(frame, None, ignore=["secret"]).items
    assert excerpt(items, 0, ["note", "secret", "vector"]).startswith("one two \ufffd[31mlong")
    assert len(excerpt(items, 0, list(frame))) < 80
    assert excerpt(items, 1, ["depot", "secret", "note"]).startswith("depot: north, note: the ref")


def test_blank_or_wordless_columns_tell_nothing():
    frame = pd.DataFrame({"x": [1.0, 2.0] * 10, "blank": "", "code": [f"#{k}" for k in range(20)]})
    items = Collection(frame, None, display_only=["blank", "code"]).items
    told = tell_classes(items, np.arange(20) // 10, np.ones(20), ["blank", "code"])
    assert not any(told.values())
