"""The order of questions in a sitting: what comes next, what an answer does, and undoing it."""

from collections.abc import Callable
from dataclasses import dataclass

from sulearn.app.asking.answers_file import AnswersFile, Pair
from sulearn.app.asking.progress import RECENT
from sulearn.questions.suggest import Progress, Suggester
from sulearn.supervision import Supervision
from sulearn.tabular.answers import BLANK, DIFFERENT, SAME, UNSURE

_AHEAD = 5  # questions kept ready, so that a quick person never waits


@dataclass(frozen=True)
class Plan:
    """The next questions, and the classes now and a little earlier, after ``n_steps`` keys."""

    questions: list[Pair]
    now: Progress
    earlier: Progress
    n_steps: int


class Interview:
    """Asks the file's unanswered rows first, and then new questions.

    Choosing takes time, so it is split in two: the function that ``planner`` returns may run in
    another thread while answers go on, and ``adopt`` takes its result.
    """

    def __init__(self, answers: AnswersFile, suggester: Suggester, besides: Supervision) -> None:
        self.answers, self._suggester, self._besides = answers, suggester, besides
        self._queue: list[Pair] = []
        self._given: list[int | None] = []  # the row that each answer filled; None if it added one
        self._steps: list[Pair] = []  # every pair that was answered or taken back
        self.plan = self.planner()()
        self.adopt(self.plan)

    @property
    def question(self) -> Pair | None:
        """The pair to show, or None if none is ready."""
        return next(iter(self.answers.having(BLANK) + self._queue), None)

    @property
    def n_answers(self) -> int:
        return len(self.answers.having(SAME, DIFFERENT))

    @property
    def is_over(self) -> bool:
        """Whether the table has no pair left to ask about."""
        return self.question is None and self.plan.n_steps == len(self._steps)

    def answer(self, verdict: int) -> Pair | None:
        """Save an answer to the question, and return its pair. Without a question, do nothing."""
        if (pair := self.question) is None:
            return None
        row = self.answers.verdicts.index(BLANK) if BLANK in self.answers.verdicts else None
        if row is None:
            self.answers.add_answer(self._queue.pop(0), verdict)
        else:
            self.answers.set_verdict(row, verdict)
        self._given.append(row)
        self._steps.append(pair)
        return pair

    def undo(self) -> tuple[Pair, int] | None:
        """Take back and return this sitting's last answer, if any, and ask its question again."""
        if not self._given:
            return None
        row = self._given.pop()
        verdict = self.answers.verdicts[-1 if row is None else row]
        if row is None:
            self._queue.insert(0, pair := self.answers.pairs[-1])
            self.answers.remove_last()
        else:
            pair = self.answers.pairs[row]
            self.answers.set_verdict(row, BLANK)
        self._steps.append(pair)
        return pair, verdict

    def planner(self) -> Callable[[], Plan]:
        """Return a function that plans from the answers as they stand at this call."""
        known = self.answers.known(self._besides)
        earlier = self.answers.known(self._besides, but_last=RECENT)
        avoid = self.answers.having(UNSURE, BLANK) + self._queue[:1]
        suggester, n_steps = self._suggester, len(self._steps)

        def plan() -> Plan:
            questions = [(a, b) for a, b in suggester.suggest(known, _AHEAD, avoid).tolist()]
            return Plan(questions, suggester.progress(known), suggester.progress(earlier), n_steps)

        return plan

    def adopt(self, plan: Plan) -> None:
        """Line up a plan's questions behind the one on show, but for any asked in the meantime."""
        taken = set(map(frozenset, self._steps[plan.n_steps :] + self._queue[:1]))
        self._queue[1:] = [pair for pair in plan.questions if frozenset(pair) not in taken]
        self.plan = plan
