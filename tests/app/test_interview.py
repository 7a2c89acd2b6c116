"""The core that the terminal, the sheet and the browser share."""

import errno
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sulearn.app.commands.arguments import parse_arguments
from sulearn.app.commands.ask import open_sorting
from sulearn.pair_likelihood.diagnosis.accuracy import agreement
from sulearn.sorting.acts import Acts, Prompt
from sulearn.sorting.evidence import Evidence
from sulearn.sorting.files import sharing, sheets
from sulearn.sorting.files.names_file import NamesFile
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.layout import Fitted, Layout
from sulearn.sorting.piles import Pile
from sulearn.sorting.progress import before_recent
from sulearn.sorting.rows import Row
from sulearn.sorting.sorting import Sorting
from sulearn.tabular.columns.items import read_items
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.options import ReadOptions

ASK = "ask items.csv --id id --pairs q.csv"
N_ITEMS, N_KINDS = 300, 3
EARLIER = Path(__file__).with_name("earlier")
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


@pytest.mark.parametrize("way", ["pairs", "sheet"])
def test_one_question_in_six_is_a_check_once_the_classes_have_formed(sulearn, way):
    if way == "sheet":
        for _ in range(6):
            sulearn(f"{ASK} --batch 15")
            fill_in()
    else:
        work(opened("--browser"), Seat(), 90)
    sheet = saved()
    assert not sheet["check"][:15].any()
    assert sheet["first"][sheet["check"] != ""].nunique() in (11, 12)  # a sixth of the last 70


def test_checks_come_sooner_once_every_item_goes_to_its_likeliest_pile():
    interview = opened("--browser")
    work(interview, Seat(by_pile=True), 45)
    assert interview.sorting.measure(interview.sorting.evidence).accuracy
    work(interview, Seat(by_pile=True), 45)
    assert 30 <= saved().query("check != ''")["first"].nunique() <= 35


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
        interview.act(seat, lambda acts: acts.name(pile, name))  # noqa: B023
    interview.replan()
    assert sorted(pile.name for pile in interview.piles) == ["kind 0", "kind 1", "kind 2"]
    return interview, seat


def test_corrections_hold_even_against_the_columns_and_can_be_undone(sorted_piles):
    interview, seat = sorted_piles
    before, (one, two, three) = saved(), interview.piles
    labels, item = dict(interview.sorting.names.labels), one.members[0]

    interview.act(seat, lambda acts: acts.move([item], two))
    interview.replan()
    assert pile_with(interview, item).name == two.name
    assert pile_with(interview, one.members[1]).name == one.name

    interview.act(seat, lambda acts: acts.merge(three, pile_with(interview, one.members[1])))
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
    assert interview.piles[-1].name == "pile A"


@pytest.mark.parametrize(
    ("verdict", "names"), [(DIFFERENT, {0: "pile A", 9: "pile A"}), (UNSURE, {})]
)
def test_a_chosen_pile_is_named_only_once_told_apart_from_its_rival(verdict, names):
    acts = Acts("", Evidence([Row(0, 1, verdict)], {1: "tall"}), [Pile([0]), Pile([1], "tall")])
    assert acts.choose(Prompt(9, 0, choices=(0, 1)), 0).names == names


def test_a_question_that_was_answered_meanwhile_is_overtaken(sorted_piles):
    interview, seat = sorted_piles
    prompt = interview.question(seat)
    copy = Seat(by_pile=True, showing=prompt)
    assert not interview.is_overtaken(prompt)
    respond(interview, seat)
    assert interview.is_overtaken(prompt)
    assert interview.question(copy).first != prompt.first


def test_a_question_that_stays_on_screen_stays_its_holders(monkeypatch):
    interview, ann, now = opened(), Seat("ann"), sharing.time()
    prompt = interview.question(ann)
    for minute in range(15):
        monkeypatch.setattr(sharing, "time", lambda: now + 60 * minute)  # noqa: B023
        assert interview.question(ann) == prompt
    assert interview.question(Seat("bob")).first != prompt.first
    monkeypatch.setattr(sharing, "time", lambda: now + 3600)  # ann's laptop was asleep
    assert interview.question(Seat("cy")) == prompt
    assert interview.question(ann).first != prompt.first


def choose_wrongly(interview, seat):
    while not (prompt := interview.question(seat)) or not prompt.choices or prompt.check:
        work(interview, seat, 1)
    wrong = next(i for i in prompt.choices if (i - prompt.first) % N_KINDS)
    interview.act(seat, lambda acts: acts.choose(prompt, wrong), prompt)
    interview.close()  # or the item would still count as on that screen
    return prompt.first


def count_errors(fit):
    return {person.name: person.n_answers * person.error_rate for person in fit.people}


def test_a_slip_is_one_doubted_fact_that_is_asked_again_and_counts_against_its_author(sorted_piles):
    interview, ann = sorted_piles
    work(interview, ann, 12)
    slip = choose_wrongly(interview, Seat("bob", by_pile=True))
    fit = interview.sorting.fit()
    assert not any(slip in pair for pair in fit.known.answers()[0])
    assert fit.doubts["id"].tolist() == [f"p{slip}"]
    assert fit.labels["label"][slip] == interview.sorting.names.labels[slip]
    assert fit.confidence[slip] < 0.1
    assert count_errors(fit) == pytest.approx({"ann": 0, "bob": 1}, abs=0.1)

    work(interview, ann, 60)
    fit = interview.sorting.fit()
    assert fit.labels["label"][slip] == f"kind {slip % N_KINDS}"
    assert fit.doubts.empty
    assert count_errors(fit) == pytest.approx({"ann": 0, "bob": 1}, abs=0.1)


def test_a_second_pile_of_one_class_is_found_out():
    table = pd.read_csv("items.csv")
    is_high = table["a"] > table["a"][::N_KINDS].median()
    names = {i: f"kind {i % 3}" + " too" * bool(i % 3 == 0 and is_high[i]) for i in range(45)}
    pd.Series(names, name="label").rename("p{}".format).to_csv("q-piles.csv", index_label="id")
    interview, seat = opened("--browser"), Seat(by_pile=True)
    work(interview, seat, 10)
    checking = opened("--browser --check 40")
    work(checking, Seat(by_pile=True), 40)
    fit = checking.sorting.fit()
    assert fit.verdict != "reliable"
    assert list(map(set, fit.diagnosis.accuracy.halves)) == [{"kind 0", "kind 0 too"}]


def test_the_layout_follows_acts_at_once_and_agrees_with_the_next_fit():
    interview, seat = opened("--browser"), Seat()
    work(interview, seat, 30)
    sorting, kinds = interview.sorting, np.arange(N_ITEMS) % N_KINDS
    fitted = Fitted.of(sorting.evidence, sorting.fit())
    first = Layout(fitted, sorting.evidence, N_ITEMS, {})
    keys = [list(first.piles)[place] for place in first.places[:N_KINDS]]

    def layout():
        return Layout(fitted, sorting.evidence, N_ITEMS, first.piles)

    interview.act(seat, lambda acts: acts.name(layout().piles[keys[0]], "oak"))
    assert len(sorting.evidence.labels) == 1  # a name vouches for no other member
    assert layout().piles[keys[0]].name == "oak"
    interview.act(seat, lambda acts: acts.move([297, 294], layout().piles[keys[1]]))
    interview.act(seat, lambda acts: acts.merge(*map(layout().piles.get, (keys[2], keys[0]))))
    names = [pile.name for pile in layout().piles.values()]
    expected = np.where((kinds == 1) | np.isin(range(N_ITEMS), [297, 294]), "pile A", "oak")
    assert np.take(names, layout().places).tolist() == expected.tolist()
    assert sorting.fit().labels["label"].tolist() == expected.tolist()


def test_undo_follows_a_pile_that_was_renamed_since(sorted_piles):
    interview, ann = sorted_piles
    (one, two, _), bob = interview.piles, Seat("bob")
    item = one.members[1]
    interview.act(ann, lambda acts: acts.move([item], two))
    interview.act(bob, lambda acts: acts.name(one, "oak"))
    interview.act(bob, lambda acts: acts.name(two, "elm"))
    assert interview.undo(ann)
    assert interview.sorting.names.labels[item] == "oak"
    assert len(set(interview.sorting.names.labels.values())) == N_KINDS


@pytest.mark.parametrize(("version", "n_rows"), [("0.2.0", 24), ("0.3.0", 47)])
def test_the_files_of_earlier_versions_open_whole_and_go_on(version, n_rows):
    shutil.copytree(EARLIER, ".", dirs_exist_ok=True)
    before = saved(f"{version}.csv")
    interview = opened("--browser", ASK.replace("q.csv", f"{version}.csv"))
    assert len(interview.sorting.answers.rows) == n_rows
    interview.act(Seat(), lambda acts: acts.answer(Prompt(0, 3), SAME))
    pd.testing.assert_frame_equal(saved(f"{version}.csv")[before.columns][:n_rows], before)
    assert len(interview.piles) == N_KINDS


def test_the_choices_of_the_release_are_one_fact_each():
    """Ann and Bob made 40 acts in turn, and Bob slipped three times. Ann then moved one back."""
    shutil.copytree(EARLIER, ".", dirs_exist_ok=True)
    fit = Sorting("items.csv", "id", "0.3.0.csv").fit()
    assert set(fit.doubts["id"]) == {"p39", "p18"}
    given = saved("0.3.0-piles.csv").set_index("id")["label"]
    assert fit.labels.set_index("id")["label"][given.index].tolist() == given.tolist()
    assert count_errors(fit) == pytest.approx({"Ann": 0, "Bob": 3}, abs=0.1)
    assert [person.n_answers for person in fit.people] == [19, 20]  # two items were placed twice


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
    interview.act(Seat(), lambda acts: acts.name(pile_with(interview, 1), "vert; foncé"))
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
