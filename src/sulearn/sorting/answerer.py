"""Put questions to a program, or to a function."""

import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool

import numpy as np

from sulearn.sorting.rows import PROGRAM, Pair, Row
from sulearn.tabular.columns.items import Items
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.spelling import printable

Answerer = Callable[[str], object]

INSTRUCTION = "Are these two records of the same kind?"

_VERDICTS = {
    **dict.fromkeys(("yes", "same", "true"), SAME),
    **dict.fromkeys(("no", "different", "false"), DIFFERENT),
}
_FIRST_WORD = re.compile(r"[\W_]*([^\W_]+)(?![^\W_]|/)")
_PLACE = re.compile(rf"{PROGRAM}, (\d+) of (\d+)")
_PATIENCE = 600  # seconds for a reply; the first may wait for a model to download
_MOST_FAILURES = 5  # in a row
_ERROR_LENGTH = 500


def run_command(command: str, question: str) -> str:
    """Return what a shell command prints when the question is its standard input."""
    try:
        ran = subprocess.run(
            command, shell=True, input=question.encode(), capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"The answerer gave no reply in {_PATIENCE} seconds.") from None
    if ran.returncode:
        said = (ran.stderr.strip() or ran.stdout).decode(errors="replace")[-_ERROR_LENGTH:]
        raise ValueError(f"The answerer ended with status {ran.returncode}: {printable(said)}")
    return ran.stdout.decode(errors="replace")


def read_reply(reply: object) -> int:
    word = _FIRST_WORD.match(str(reply))
    return _VERDICTS.get(word[1].lower(), UNSURE) if word else UNSURE


def count_done(rows: Sequence[Row], n_questions: int) -> int:
    """Return how far the last run came, if it was to ask as many questions and was cut short."""
    last = next(filter(None, (_PLACE.fullmatch(row.how) for row in reversed(rows))), None)
    return int(last[1]) % n_questions if last and int(last[2]) == n_questions else 0


class Consultation:
    """Words each question from the ``shown`` columns, and counts the failures in a row."""

    def __init__(
        self, answerer: Answerer, items: Items, shown: Sequence[str], instruction: str, jobs: int
    ) -> None:
        self._answerer, self._items, self._jobs = answerer, items, jobs
        self._instruction, self._n_failures = instruction, 0
        self._shown = [name for name in shown if name not in items.pictures]
        if not self._shown:
            raise ValueError(
                "A program is given only text, and no displayed column has any. Name one with "
                "--show or --display-only."
            )

    def replies(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, int]]:
        """Yield each verdict as it comes. A question that fails is passed over."""
        with ThreadPool(self._jobs) as pool:
            for pair, reply in pool.imap_unordered(self._ask, pairs):
                self._n_failures = self._n_failures + 1 if isinstance(reply, Exception) else 0
                if not isinstance(reply, Exception):
                    yield pair, read_reply(reply)
                elif self._n_failures >= _MOST_FAILURES:
                    raise reply

    def _ask(self, pair: Pair) -> tuple[Pair, object]:
        records = self._items.shown(np.array(pair), self._shown).to_dict("records")
        first, second = (
            "\n".join(printable(f"{name}: {text}") for name, text in record.items())
            for record in records
        )
        question = f"{self._instruction}\n\nFirst:\n{first}\n\nSecond:\n{second}\n\n"
        try:
            return pair, self._answerer(question + "Answer with one word, yes or no.\n")
        except Exception as error:
            return pair, error
