from types import SimpleNamespace

import pandas as pd
import pytest

from sulearn.sorting.evidence import Evidence
from sulearn.sorting.lots import Lots
from sulearn.tabular.known.answers import BLANK, DIFFERENT, SAME, UNSURE, read_answers
from sulearn.tabular.known.collect import KnownOptions, read_known
from sulearn.tabular.options import ReadOptions

ITEMS = "id,x\n007,1\n7,5\nNA,2\nA1,7\nb,3\nB,4\n"
BODY = "007,7\nNA,A1\nb,7\n"
POSITIONS = [[0, 1], [1, 4], [2, 3]]


def as_learned(items, known):
    evidence, ids = Evidence.of(known), items.index.ids
    checks = Lots(ids).checks(evidence.rows, None).answers
    supervision = evidence.as_supervision(len(ids))
    return SimpleNamespace(supervision=supervision, checks=checks, notes=known.notes)


@pytest.fixture
def pairs_from(items_from, write):
    items = items_from(ITEMS)

    def pairs_from(content, name="pairs.csv", columns=None, answer=None, **options):
        path, options = write(content, name), ReadOptions(**options)
        return as_learned(
            items, read_known(items, [path], options=KnownOptions(options, columns, answer))
        )

    return pairs_from


@pytest.fixture
def known_from(items_from, write):
    """Read files about items whose ids are 1 to 40, as the numbers of groups might be."""
    items = items_from("id,x\n" + "".join(f"{i},{i * i}\n" for i in range(1, 41)))

    def known_from(**contents):
        paths = {k: write(text, f"{k}.csv") for k, text in contents.items()}
        pairs = [paths.pop("pairs")] if "pairs" in paths else []
        return as_learned(items, read_known(items, pairs, **paths))

    return known_from


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "left,right\n" + BODY,
        "id1,id2\n" + BODY,
        "Alike, I think\n\nleft,right\n" + BODY,
        "Batch, 7\n\nleft,right\n" + BODY,
        "My pairs\n" + BODY,
        "left,right,why\n(id),(id),\n" + BODY.replace("\n", ",size\n"),
        BODY.replace(",7", ",7.0"),
        BODY.replace(",", " ; ").replace("\n", "\r\n\r\n"),
        BODY.replace(",", "\t").encode("utf-16"),
        BODY.replace("A1", "a1"),
        "why,left,right\nsize,007,7\ncolour,NA,A1\nshape,b,7\n",
    ],
)
def test_forms(pairs_from, content):
    assert pairs_from(content).supervision.same.tolist() == POSITIONS


def test_parquet_and_a_stated_separator(pairs_from):
    frame = pd.DataFrame([row.split(",") for row in BODY.split()], columns=["left", "right"])
    assert pairs_from(frame.to_parquet(), "pairs.parquet").supervision.same.tolist() == POSITIONS
    assert pairs_from(BODY.replace(",", " "), separator=" ").supervision.same.tolist() == POSITIONS


def test_repeats_and_self_pairs_are_dropped_and_counted(pairs_from):
    pairs = pairs_from(BODY + "7,007\n007,7\nB,B\n")
    assert pairs.supervision.same.tolist() == POSITIONS
    assert "Skipped 2 repeated pairs, 1 self-pair" in pairs.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("left,right\n\n" + BODY + "07,b\nb,\n", r"'07' \(row 6\), an empty cell \(row 7\)"),
        ("zz,7\n" + BODY, r"'zz' \(row 1\)"),
        ("A8,A9\n" + BODY, r"'A8' \(row 1\), 'A9' \(row 1\)"),
        ("left,right\np,q\nr,s\n", r"'p' \(row 2\)"),
        ("007,7,b\nNA,A1,B\n", "exactly two columns"),
        ("7,7\nb,b\n", "only with itself"),
    ],
)
def test_faults_are_named(pairs_from, content, message):
    with pytest.raises(ValueError, match=message):
        pairs_from(content)


def with_column(name, cells):
    rows = (f"{row},{cell}\n" for row, cell in zip(BODY.split(), cells, strict=True))
    return f"left,right,{name}\n" + "".join(rows)


@pytest.mark.parametrize(
    "cells", ["yes No Y", "Same different SAME", "TRUE FALSE true", "1 0 1.0", "1 -1 1"]
)
@pytest.mark.parametrize(("name", "answer"), [("Same", None), ("verdict", "verdict")])
@pytest.mark.parametrize("columns", [None, ["Left", "Right"]])
def test_both_answers_are_used(pairs_from, cells, name, answer, columns):
    content = with_column(name, cells.split())
    known = pairs_from(content, answer=answer, columns=columns).supervision
    assert (known.same.tolist(), known.different.tolist()) == (POSITIONS[:2], POSITIONS[2:])


def test_unsure_and_blank_answers_are_skipped_and_counted(pairs_from):
    known = pairs_from(with_column("same", ["yes", "Unsure", ""]) + "7,007,no\n")
    assert known.supervision.answers()[0].tolist() == [[0, 1], [0, 1]]
    assert "Skipped 1 unsure answer, 1 blank answer" in known.notes[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ok", ["yes", "no", "yes"]),
        ("ok", ["no", "no", "no"]),
        ("ok", ["x", "", "x"]),
        ("gleich", ["ja", "nein", "ja"]),
        ("similarity", [0.9, 0.1, 0.8]),
        ("differ", [1, 1, 1]),
        ("note", ["fine", "different", "seen twice"]),
    ],
)
def test_a_column_that_might_be_an_answer_is_never_ignored(pairs_from, name, cells):
    with pytest.raises(ValueError, match=f"column '{name}'.*--answer"):
        pairs_from(with_column(name, cells))


@pytest.mark.parametrize(
    ("name", "cells"),
    [("at", ["desk 1", "desk 2", "desk 1"]), ("checked by", "aba"), ("ok", "yyy")],
)
def test_notes_are_passed_over(pairs_from, name, cells):
    assert pairs_from(with_column(name, cells)).supervision.same.tolist() == POSITIONS


def test_doubtful_answers_are_refused(pairs_from):
    with pytest.raises(ValueError, match="'yse' in row 3"):
        pairs_from(with_column("same", ["yes", "yse", "no"]))
    with pytest.raises(ValueError, match="yes may mean that a pair differs"):
        pairs_from(with_column("different", "yny"), answer="different")
    with pytest.raises(ValueError, match="--answer"):
        pairs_from(with_column("ok", "yny"), columns=["left", "right"])


def test_the_file_of_sulearn_ask(items_from, write):
    items = items_from("id,x\n1,1\n2,2\n=3,0\n")
    header = "first,second,same,first: x,second: x,first: smoker,notes\n"
    rows = "1,2,yes,1,2,no,\n2,'=3,no,2,0,no,different\n1,2,unsure,1,2,no,\n1,'=3,,1,0,yes,\n"
    answers = read_answers(write(header + rows), items, ReadOptions())
    assert answers.pairs.tolist() == [[0, 1], [1, 2], [0, 1], [0, 2]]
    assert answers.verdicts.tolist() == [SAME, DIFFERENT, UNSURE, BLANK]
    assert read_answers(write(header), items, ReadOptions()).pairs.shape == (0, 2)


def test_answers_survive_a_spreadsheet_that_drops_zeros(items_from, write):
    items = items_from("id,x\n001,5\n002,7\n03,9\n003,1\n")
    with pytest.warns(UserWarning, match="'1' is read as '001'"):
        answers = read_answers(write("first,second,same\n1,2,no\n"), items, ReadOptions())
    assert answers.pairs.tolist() == [[0, 1]]
    for content in ("first,second,same\n1,3,no\n", "first,second\n1,2\n"):
        with pytest.raises(ValueError, match="ids that are not in"):
            read_answers(write(content), items, ReadOptions())


@pytest.mark.parametrize(
    "content", ["id,household\n1,17\n2,17\n3,9\n", "tag,label\n4,1\n5,-1\n6,1\n"]
)
def test_a_header_gives_away_a_short_file_of_groups(known_from, content):
    with pytest.raises(ValueError, match="--groups or --labels"):
        known_from(pairs=content)
    assert len(known_from(pairs="id,partner\n1,17\n2,17\n3,9\n").supervision.same) == 3


@pytest.mark.parametrize("header", ["id,group\n", "id,pile\n", ""])
@pytest.mark.parametrize("prefix", ["", "pile "])
def test_groups_are_never_taken_for_pairs(known_from, header, prefix):
    content = header + "".join(f"{i},{prefix}{i % 3 + 1}\n" for i in range(1, 10))
    with pytest.raises(ValueError, match="--groups or --labels"):
        known_from(pairs=content)
    groups = known_from(groups=content).supervision.groups
    assert [group.tolist() for group in groups] == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]


def test_a_data_frames_row_numbers_are_no_ids(known_from):
    pairs = pd.DataFrame({"left": range(1, 9), "right": range(21, 29)})
    labels = pd.DataFrame({"parcel": [5, 6], "kind": ["a", "b"]})
    known = known_from(pairs=pairs.to_csv(), labels=labels.to_csv()).supervision
    assert (known.same.tolist(), known.labels) == (
        (pairs - 1).to_numpy().tolist(),
        {4: "a", 5: "b"},
    )


def test_pairs_around_a_few_items_are_still_pairs(known_from):
    content = "id1,id2\n" + "".join(f"{i},{i % 3 + 1}\n" for i in range(11, 20))
    assert len(known_from(pairs=content).supervision.same) == 9
    with pytest.raises(ValueError, match="--pairs"):
        known_from(groups=content)


@pytest.mark.parametrize(
    "content",
    [
        "id,class\n3,dwarf\n5,\n7,tall\n8,NA\n",
        "id,kind,remarks\n3,dwarf,wilted\n7,tall,\n9,#REF!,\n",
        "7,tall\n3,dwarf\n3,dwarf\n",
        "My labels\n\nLabel;who;Parcel\ndwarf;a;3\ntall;b;7\n",
    ],
)
def test_labels(known_from, content):
    assert known_from(labels=content).supervision.labels == {2: "dwarf", 6: "tall"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,class\n3,a\n4,b\n3,b\n", r"'3' both 'a' \(row 2\) and 'b' \(row 4\)"),
        ("id,class\n3,a\n99,b\n", r"'99' \(row 3\)"),
        ("id,p,q\n3,a,b\n", "head only that one 'class'"),
    ],
)
def test_faults_in_labels_are_named(known_from, content, message):
    with pytest.raises(ValueError, match=message):
        known_from(labels=content)


def test_an_answer_that_is_taken_for_a_heading_is_shown(pairs_from):
    header, body = "first,second,same,notes\n", BODY.replace("\n", ",yes,\n")
    assert "heading" not in pairs_from(header + body).notes[0]
    assert "p, q, no" in pairs_from(header + "p,q,no,\n" + body).notes[0]


def test_checks_keep_their_drawn_item_first(known_from):
    rows = "9,2,no,Yes\n9,3,yes,LAST\n5,4,yes,\n7,1,unsure,yes\n8,1,yes,TRUE\n6,1,no,later\n"
    checks = known_from(pairs="first,second,same,check\n" + rows).checks
    assert checks.same.tolist() == [[7, 0], [8, 2]]
    assert checks.different.tolist() == [[8, 1]]


def test_a_column_named_check_in_another_layout_marks_nothing(known_from):
    assert not known_from(pairs="left,right,same,check\n9,2,no,yes\n9,3,yes,yes\n").checks.kinds
