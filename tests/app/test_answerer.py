"""``sulearn ask --answerer``, with real processes."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

ASK = "ask items.csv --id id --pairs q.csv"
HOSTILE = "$(touch hacked) `touch hacked`; touch hacked"
# Says yes to two sizes of one length, and never replies to its eighth call while `slow` exists.
PROGRAM = """
question=$(cat); echo "$question" >> seen; echo >> calls
[ -e slow ] && [ $(wc -l < calls) -eq 8 ] && sleep 20
[ $(echo "$question" | grep -c 'size: ..$') -eq 1 ] && echo No. || echo Yes.
"""


@pytest.fixture(autouse=True)
def _items(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = [number % 2 * 50 + number % 7 for number in range(60)]
    table = {"size": sizes, "remark": HOSTILE, "salary": 123456}
    pd.DataFrame(table).to_csv("items.csv", index_label="id")
    Path("program.sh").write_text(PROGRAM)


def test_a_kill_loses_no_answer_and_the_command_finishes_the_rest(sulearn):
    command = f"{ASK} --answerer 'sh program.sh' --questions 25 --jobs 1 --ignore salary"
    Path("slow").touch()
    with subprocess.Popen([sys.executable, "-m", "sulearn", *shlex.split(command)]) as process:
        while process.poll() is None and not (
            Path("q.csv").exists() and len(pd.read_csv("q.csv")) == 7
        ):
            time.sleep(0.05)
        process.kill()
    Path("slow").unlink()
    assert "answered 18 questions" in sulearn(command).out
    saved = pd.read_csv("q.csv")
    assert len(saved.drop_duplicates(["first", "second"])) == 25
    assert ((saved["first"] % 2 == saved["second"] % 2) == (saved["same"] == "yes")).all()
    assert "check" not in saved
    assert HOSTILE in Path("seen").read_text()
    assert "123456" not in Path("seen").read_text()
    assert not Path("hacked").exists()

    sulearn(f"{ASK} --batch 9")
    added = pd.read_csv("q.csv")[25:]
    assert added["check"].notna().sum() == 3
    assert len(added.merge(saved, on=["first", "second"])) >= 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--answerer 'echo no key set >&2; exit 3' --questions 9", "status 3: no key set"),
        ("--answerer no-such-program --questions 9", "no-such-program"),
        ("--answerer 'echo yes'", "--questions"),
        ("--answerer 'echo yes' --questions 5 --check 5", "only a person"),
        ("--batch 1 --jobs 2", "go with --answerer"),
        ("--batch 1 --trust Ann", "no person of that name"),
    ],
)
def test_a_refusal_names_its_cause_and_saves_nothing(refusal, options, cause):
    assert cause in refusal(f"{ASK} {options}")
    assert not Path("q.csv").exists()
