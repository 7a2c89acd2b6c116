"""The core that the terminal, the sheet and the browser share."""

import errno
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.app.commands.arguments import parse_arguments
from sulearn.app.commands.ask import open_sorting
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.acts import Acts, Prompt
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.files import sheets
from sulearn.sorting.files.names_file import NamesFile
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.plan import Pile
from sulearn.sorting.progress import before_recent
from sulearn.sorting.rows import Row
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.options import ReadOptions

ASK = "ask items.csv --id id --pairs q.csv"
N_ITEMS, N_KINDS = 300, 3
PLAIN = ReadOptions()


@pytest.fixture(autouse=True)
def _items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_items(N_ITEMS, N_KINDS)


def write_items(n_items, n_kinds):
    rng = np.random.default_rng(0)
    values = rng.normal(0, 8, (n_kinds, 4))[np.arange(n_items) % n_kinds]
    items = pd.DataFrame(values + rng.normal(size=values.shape), columns=list("abcd")).round(2)
    items.rename(index="p{}".format).to_csv("items.csv", index_label="id")


def opened(options="", command=ASK):
    arguments = parse_arguments(shlex.split(f"{command} {options}"))
    return Interview(open_sorting(arguments), arguments.n_checks, arguments.browser)


def saved(name="q.csv"):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def files():
    return {path.name: path.read_bytes() for path in Path().glob("q*")}


def respond(interview, seat, lie=False):
    if not interview.question(seat):
        interview.replan()
    prompt = interview.question(seat)
    alike = [i for i in prompt.choices or [prompt.second] if (i - prompt.first) % N_KINDS == 0]

    def act(acts):
        if not prompt.choices:
            return acts.answer(prompt, SAME if bool(alike) != lie else DIFFERENT)
        return acts.choose(prompt, alike[0]) if alike and not lie else acts.begin(prompt, "")

    interview.act(seat, act, prompt)
    return prompt


def work(interview, seat, n):
    for done in range(n):
        respond(interview, seat)
        if done % 3 == 2:
            interview.replan()
    interview.replan()


def fill_in(name="q.csv"):
    sheet = saved(name)
    first, second = (sheet[side].str[1:].astype(int) % N_KINDS for side in ("first", "second"))
    sheet.assign(same=np.where(first == second, "yes", "no")).to_csv(name, index=False)


def pile_with(interview, item):
    (pile,) = [pile for pile in interview.piles if item in pile.members]
    return pile


@pytest.mark.parametrize("way", ["pairs", "piles", "sheet"])
def test_one_question_in_six_is_a_check_once_the_classes_have_formed(sulearn, way):
    if way == "sheet":
        for _ in range(6):
            sulearn(f"{ASK} --batch 15")
            fill_in()
    else:
        work(opened("--browser"), Seat(by_pile=way == "piles"), 90)
    sheet = saved()
    assert not sheet["check"][:15].any()
    assert sheet["first"][sheet["check"] != ""].nunique() in (11, 12)  # a sixth of the last 70


def test_check_asks_only_checks_and_they_measure_the_accuracy():
    work(opened(), Seat(), 18)
    interview, seat = opened("--check 25"), Seat()
    while interview.replan() or not interview.is_over(seat):
        if interview.question(seat):
            respond(interview, seat)
    added = saved()[18:]
    assert added["check"].all()
    assert added["first"].nunique() == 25
    measured = interview.sorting.measure(interview.sorting.evidence)
    assert measured.n_checked == 25
    low, high = measured.accuracy
    assert (
        0.6 < low < agreement(interview.plan.progress.labels, np.arange(N_ITEMS) % N_KINDS) <= high
    )


def test_check_needs_classes(refusal):
    assert "no classes to check" in refusal(f"{ASK} --check 5 --batch 5")


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx"])
def test_two_commands_at_once_ask_apart_and_lose_nothing(name):
    command = ASK.replace("q.csv", name)
    people = [(opened(command=command), Seat(who)) for who in ("ann", "bob")]
    asked = []
    for _ in range(6):
        for interview, _seat in people:
            interview.replan()
        assert len({interview.question(seat).first for interview, seat in people}) == 2
        asked += [(*respond(interview, seat)[:2], seat.who) for interview, seat in people]
    people[0][0].undo(people[0][1])  # not the file's last row
    del asked[-2]
    assert [(*row.pair, row.who) for row in opened(command=command).sorting.answers.rows] == asked
    assert len({frozenset(each[:2]) for each in asked}) == len(asked)


def test_sheets_of_their_own_get_different_questions(sulearn):
    sulearn("ask items.csv --id id --pairs ann.csv --batch 9 --who ann")
    sulearn("ask items.csv --id id --pairs ann.csv --pairs bob.csv --batch 9 --who bob")
    ann, bob = saved("ann.csv"), saved("bob.csv")
    assert (set(ann["who"]), set(bob["who"])) == ({"ann"}, {"bob"})
    assert len(set(map(frozenset, pd.concat([ann, bob]).to_numpy()[:, :2]))) == 18
    fill_in("ann.csv")
    out = sulearn("ask items.csv --id id --pairs bob.csv --pairs ann.csv --batch 1").out
    assert {"bob.csv", "ann.csv"} <= set(out.replace("=", " ").split("sulearn fit")[1].split())


def test_rows_meant_for_somebody_are_left_to_them(sulearn):
    sulearn(f"{ASK} --batch 2 --who ann")
    interview = opened()
    waiting = [row.pair for row in interview.sorting.answers.rows]
    assert interview.question(Seat("bob"))[:2] not in waiting
    assert interview.question(Seat("ann"))[:2] in waiting


@pytest.fixture
def sorted_piles():
    interview, seat = opened("--browser"), Seat("ann", by_pile=True)
    work(interview, seat, 18)
    for pile in interview.piles:
        name = f"kind {pile.members[0] % N_KINDS}"
        interview.act(seat, lambda acts: acts.name(pile.members[0], name))  # noqa: B023
    interview.replan()
    assert sorted(pile.name for pile in interview.piles) == ["kind 0", "kind 1", "kind 2"]
    return interview, seat


def test_corrections_hold_even_against_the_columns_and_can_be_undone(sorted_piles):
    interview, seat = sorted_piles
    before, (one, two, three) = saved(), interview.piles
    labels, item = dict(interview.sorting.names.labels), one.members[0]

    interview.act(seat, lambda acts: acts.move(item, item, two.members[0]))
    interview.replan()
    assert pile_with(interview, item).name == two.name
    assert pile_with(interview, one.members[1]).name == one.name

    interview.act(seat, lambda acts: acts.merge(three.members[0], one.members[1]))
    interview.replan()
    assert {pile.name for pile in interview.piles} == {one.name, two.name}
    assert pile_with(interview, three.members[0]).name == one.name
    assert saved()["how"].str.startswith("was ").any()

    interview.undo(seat)
    interview.undo(seat)
    pd.testing.assert_frame_equal(saved()[before.columns], before)
    assert opened().sorting.names.labels == labels


def test_a_new_pile_is_offered_before_the_model_knows_of_it(sorted_piles):
    interview, seat = sorted_piles
    founder = respond(interview, seat, lie=True).first
    assert founder in interview.question(seat).choices
    assert interview.piles[-1].name == "pile 1"


@pytest.mark.parametrize(
    ("verdict", "names"), [(DIFFERENT, {0: "pile 1", 9: "pile 1"}), (UNSURE, {})]
)
def test_a_chosen_pile_is_named_only_once_told_apart_from_its_rival(verdict, names):
    acts = Acts("", Evidence([Row(0, 1, verdict)], {1: "tall"}), [Pile([0]), Pile([1], "tall")])
    assert acts.choose(Prompt(9, 0, choices=(0, 1)), 0).names == names


def test_an_act_that_is_sent_twice_counts_once(sorted_piles):
    interview, seat = sorted_piles
    prompt = interview.question(seat)
    results = []
    for _ in range(2):
        interview.act(seat, lambda acts: acts.begin(prompt, ""), prompt)
        results.append(files())
    assert results[0] == results[1]


def test_a_full_disk_saves_no_part_of_an_act_and_it_can_be_done_again(sorted_piles, monkeypatch):
    interview, seat = sorted_piles
    before, prompt, write = files(), interview.question(seat), sheets.open_output

    def no_room(path):
        if path.name == "q.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path)

    with monkeypatch.context() as patch:
        patch.setattr(sheets, "open_output", no_room)
        with pytest.raises(OSError, match="No space"):
            respond(interview, seat, lie=True)
    assert files() == before
    assert respond(interview, seat) == prompt
    assert opened().sorting.evidence == interview.sorting.evidence


def test_names_go_into_the_labels_that_were_given_in_their_own_form():
    Path("mine.csv").write_bytes(
        "My piles;\r\nsort;id\r\nbleu pâle;p0\r\nrouge;p1\r\n".encode("utf-8-sig")
    )
    interview = opened("--labels mine.csv")
    interview.act(Seat(), lambda acts: acts.name(1, "vert; foncé"))
    expected = 'My piles;\r\nsort;id\r\nbleu pâle;p0\r\n"vert; foncé";p1\r\n'
    assert Path("mine.csv").read_bytes() == expected.encode("utf-8-sig")
    assert interview.sorting.names.as_saved(" Bleu  Pâle") == "bleu pâle"
    for name in ("=1+1", "N/A", "x" * 200):
        with pytest.raises(ValueError, match=r"another name|Shorten"):
            interview.sorting.names.as_saved(name)


def test_any_name_is_read_back_as_it_was_typed():
    names = opened().sorting.names
    for name in ('<a href="x">it\'s</a>', "a;b;c;d", "a|b, c", "猫", "1", "id"):
        names.apply(given := dict.fromkeys(range(3), name))
        items = read_items(Path("items.csv"), "id", PLAIN)
        assert NamesFile(Path("q-piles.csv"), items, PLAIN).labels == given


def test_a_name_changes_in_each_file_that_has_it():
    Path("mine.csv").write_text("id,label\np0,oak\n")
    Path("q-piles.csv").write_text("id,label\np1,ash\np2,oak\n")
    names = opened("--labels mine.csv").sorting.names
    assert names.labels == {0: "oak", 1: "ash", 2: "oak"}
    names.apply({0: "elm", 2: "elm", 3: "yew"})
    assert opened("--labels mine.csv").sorting.names.labels == {
        0: "elm",
        1: "ash",
        2: "elm",
        3: "yew",
    }


def test_the_labels_of_recent_choices_count_as_recent():
    rows = [Row(item, 0, SAME, how="pile") for item in range(1, 41)]
    earlier = before_recent(Evidence(rows, dict.fromkeys(range(41), "a")))
    assert (earlier.rows, list(earlier.labels)) == (rows[:10], list(range(11)))


def test_the_summary_of_150_classes_fits_a_screen(sulearn):
    write_items(600, 150)
    Path("names.csv").write_text("id,label\n" + "".join(f"p{i},kind {i}\n" for i in range(150)))
    Path("q.csv").write_text("first,second,same\np0,p150,yes\n")
    out = sulearn(f"{ASK} --labels names.csv --batch 1").out
    assert "150 classes so far" in out
    assert "in 138 more" in out
    assert len(out.splitlines()) < 24
