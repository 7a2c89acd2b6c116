"""``sulearn ask`` in a terminal, seen through a terminal emulator."""

import re
import signal
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pexpect
import pyte
import pytest
from rich.cells import cell_len

from sulearn.app.terminal.keys import Keys
from sulearn.app.terminal.screen import record_lines


class Sitting:
    """The command in a pseudo-terminal of 80 columns."""

    def __init__(self):
        self.screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self.screen)
        command = ["-m", "sulearn", "ask", "items.csv", "--id", "id", "--pairs", "q.csv"]
        self.process = pexpect.spawn(sys.executable, command, dimensions=(24, 80))

    def wait_for(self, pattern):
        while not (found := re.search(pattern, "\n".join(self.screen.display), re.DOTALL)):
            self._stream.feed(self.process.read_nonblocking(10_000, timeout=120))
        return found

    def question(self, after=""):
        """Return the two ids on show, once the screen also matches ``after``."""
        return list(self.wait_for(rf"id +│ (p\d+) +│ (p\d+) .*{after}").groups())

    def press(self, key, pair, outcome):
        self.process.send(key)
        return self.question(after=outcome.format(" and ".join(pair)))


@pytest.fixture
def sit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    sittings = []
    yield lambda: sittings.append(Sitting()) or sittings[-1]
    for sitting in sittings:
        sitting.process.close(force=True)


def write_items(n):
    items = {"id": [f"p{i}" for i in range(n)], "size": [i % 2 * 50 + i % 7 for i in range(n)]}
    pd.DataFrame(items).to_csv("items.csv", index=False)


def saved():
    return [line.split(",")[:3] for line in Path("q.csv").read_text().splitlines()[1:]]


def test_a_kill_loses_no_answer_and_the_command_resumes(sit):
    write_items(40)
    sitting, expected = sit(), []
    pair = sitting.question()
    for _ in range(6):
        same = int(pair[0][1:]) % 2 == int(pair[1][1:]) % 2
        expected.append([*pair, "yes" if same else "no"])
        pair = sitting.press("s" if same else "d", pair, "Saved {}: ")
    sitting.press("s", pair, "Saved {}: same")
    assert sitting.press("u", pair, "Took back {}") == pair
    sitting.press("k", pair, "Saved {}: skipped")
    expected.append([*pair, "unsure"])
    sitting.wait_for("2 classes so far")
    sitting.process.kill(signal.SIGKILL)
    sitting.process.wait()
    assert saved() == expected

    with Path("q.csv").open("a") as file:
        file.write("p38,p39,\n")  # as --batch leaves it
    sitting = sit()
    sitting.wait_for("Question 7")
    assert sitting.question() == ["p38", "p39"]
    sitting.press("s", ["p38", "p39"], "Saved {}: same")
    sitting.press("u", ["p38", "p39"], "Took back {}")
    assert saved()[-1] == ["p38", "p39", ""]
    pair = sitting.press("d", ["p38", "p39"], "Saved {}: different")
    sitting.process.send("q")
    sitting.process.expect("q.csv holds 7 answers")
    sitting.process.expect(pexpect.EOF)
    assert sitting.process.wait() == 0
    assert saved() == [*expected, ["p38", "p39", "no"]]
    assert set(pair) not in [set(row[:2]) for row in saved()]


def test_a_typed_word_is_one_answer_or_none(sit):
    write_items(40)
    sitting = sit()
    first = sitting.question()
    second = sitting.press("yes\rno\rs", first, "Saved {}: same")
    sitting.process.send("done\r")
    sitting.process.expect("q.csv holds 1 answer")
    assert saved() == [[*first, "yes"]] != [[*second, "yes"]]
    assert Path("q.csv").read_text().startswith("first,second,same,first: size,second: size,")


@pytest.mark.parametrize("is_pasted", [False, True])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("yes\n", "same"),
        ("No\n", "different"),
        ("y\nn\n", "same different"),
        ("same\ndifferent\n", "same different"),
        ("skip\n", "skip"),
        ("s\nunsure\n", "same skip"),
        ("s\nd\nundo\n", "same"),
        ("not sure\n", "skip"),
        ("done\n", "stop"),
        ("stop\n", "stop"),
        ("nah\n", ""),
        ("yes", ""),
    ],
)
def test_a_word_does_one_thing_at_any_speed(typed, expected, is_pasted):
    done = []

    def act(action):
        if action == "undo":
            return partial(done.extend, [done.pop()] if done else [])
        done.append(action)
        return done.pop

    keys = Keys(act)
    for line in typed.splitlines(keepends=True):
        for place, key in enumerate(line):
            keys.enter() if key == "\n" else keys.press(key, is_seen=not (is_pasted and place))
    assert done == expected.split()


def test_it_ends_when_no_pair_is_left(sit):
    write_items(2)
    sitting = sit()
    sitting.question()
    sitting.process.send("k")
    sitting.process.expect("No pair is left")
    assert len(saved()) == 1


@pytest.mark.parametrize("width", [30, 80, 200])
def test_long_text_is_all_shown_within_the_width_and_stays_text(width):
    words = [f"w{i}" for i in range(300)]
    hostile = "\x1b[2J\x9b[bold]日本語のテキスト\u202e" * 5
    records = pd.DataFrame({"id": ["a", "b"], "text": [" ".join(words), hostile]})
    lines = record_lines(records, width, 15)
    assert max(map(cell_len, lines)) <= width
    assert re.findall(r"w\d+", " ".join(lines)) == words
    assert all(line.isprintable() for line in lines)


def test_many_short_columns_flow_into_panels():
    records = pd.DataFrame({"id": ["a", "b"]} | {f"c{j}": [str(j), "0"] for j in range(45)})
    lines = record_lines(records, 80, 15)
    assert len(lines) == 16
    assert max(map(len, lines)) <= 80
    cells = re.findall(r"c(\d+) +│ (\d+)", " ".join(lines))
    assert sorted(cells) == sorted((str(j), str(j)) for j in range(45))


def test_150_classes_leave_room_for_the_records(sit):
    write_items(600)
    names = "".join(f"p{i},the long name of kind number {i}\n" for i in range(150))
    Path("q-piles.csv").write_text("id,label\n" + names)
    sitting = sit()
    sitting.question(after=r"size +│.*\[s\] same.*150 classes so far.*Accuracy.*Keep going")
    assert sum(bool(line.strip()) for line in sitting.screen.display) <= 10
