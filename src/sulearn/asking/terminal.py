"""Ask in a terminal: one screen and one key for each question."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window

from sulearn.asking.answers_file import Pair
from sulearn.asking.interview import Interview
from sulearn.asking.progress import count_classes, describe_change, describe_classes
from sulearn.asking.screen import fit_line, printable, record_lines
from sulearn.tabular.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.items import Items
from sulearn.tabular.spelling import count

_KEYS = "[s] same   [d] different   [k] skip   [u] undo   [q] stop"
_ANSWERS = {
    SAME: ("same", "sSyY"),
    DIFFERENT: ("different", "dDnN"),
    UNSURE: ("skipped", "kK ?"),
}
_FRAME_LINES = 8  # those around the records' own


class Terminal:
    """Shows an interview's questions until the person stops, or none is left."""

    def __init__(self, interview: Interview, items: Items, shown: Sequence[str]) -> None:
        self._interview, self._items, self._shown = interview, items, list(shown)
        self._records = lru_cache(maxsize=1)(self._lay_out_records)
        self._top = 0
        self._last_action = ""
        self._changed = asyncio.Event()
        self._app: Application[None] = Application(
            Layout(Window(FormattedTextControl(self._draw), always_hide_cursor=True)),
            key_bindings=self._bind_keys(),
            full_screen=True,
        )

    def run(self) -> None:
        if not self._interview.is_over:
            self._app.run(pre_run=lambda: self._app.create_background_task(self._plan_ahead()))

    def _bind_keys(self) -> KeyBindings:
        actions: list[tuple[Sequence[str], Callable[[], None]]] = [
            *((keys, partial(self._answer, verdict)) for verdict, (_, keys) in _ANSWERS.items()),
            (["u", "U", "backspace"], self._undo),
            (["q", "Q", "c-c", "c-d", "<sigint>"], lambda: self._app.exit()),
            (["up"], lambda: self._scroll(-1)),
            (["down"], lambda: self._scroll(1)),
            (["pageup"], lambda: self._scroll(1 - self._height)),
            (["pagedown"], lambda: self._scroll(self._height - 1)),
        ]
        bindings = KeyBindings()
        for keys, action in actions:
            for key in keys:
                bindings.add(key)(partial(self._act, action))
        return bindings

    def _act(self, action: Callable[[], None], _: KeyPressEvent) -> None:
        # Left alone, an error would only be printed, and the questions would go on unsaved.
        try:
            action()
        except Exception as error:
            self._app.exit(exception=error)

    async def _plan_ahead(self) -> None:
        try:
            while not self._interview.is_over:
                await self._changed.wait()
                self._changed.clear()
                self._interview.adopt(await asyncio.to_thread(self._interview.planner()))
                self._app.invalidate()
        except Exception as error:
            self._app.exit(exception=error)
        else:
            self._app.exit()

    def _answer(self, verdict: int) -> None:
        if pair := self._interview.answer(verdict):
            self._move_on(f"Saved {self._name(pair)}: {_ANSWERS[verdict][0]}.")

    def _undo(self) -> None:
        pair = self._interview.undo()
        self._move_on(f"Took back {self._name(pair)}." if pair else "Nothing to undo.")

    def _move_on(self, action: str) -> None:
        self._last_action, self._top = action, 0
        self._changed.set()

    def _name(self, pair: Pair) -> str:
        return " and ".join(printable(self._items.index.ids[position]) for position in pair)

    def _scroll(self, lines: int) -> None:
        self._top += lines

    @property
    def _height(self) -> int:
        return max(self._app.output.get_size().rows - _FRAME_LINES, 1)

    def _lay_out_records(self, pair: Pair | None, width: int, height: int) -> list[str]:
        if pair is None:
            return ["", "Choosing the next question..."]
        records = self._items.shown(list(pair))[self._shown]
        records.insert(0, self._items.id_column, [self._items.index.ids[i] for i in pair])
        return record_lines(records, width, height)

    def _draw(self) -> StyleAndTextTuples:
        interview, plan = self._interview, self._interview.plan
        width, height = self._app.output.get_size().columns, self._height
        heading, *body = self._records(interview.question, width, height)
        self._top = max(min(self._top, len(body) - height), 0)
        visible = body[self._top : self._top + height]
        below = len(body) - self._top - len(visible)
        hint = f"── ↑ ↓ PgUp PgDn: {count(below, 'more line')} " if len(body) > height else ""
        classes = describe_classes(plan.now, self._items.index.ids)
        lines = [
            ("bold", f"Question {interview.n_answers + 1}: are these two of the same kind?"),
            ("", ""),
            ("bold underline", heading),
            *(("", line) for line in visible),
            ("", hint.ljust(width, "─")),
            ("bold", _KEYS),
            ("", self._last_action),
            ("", count_classes(plan.now) + (": " + " · ".join(classes) if classes else ".")),
            ("", describe_change(plan.now, plan.earlier, interview.n_answers)),
        ]
        return [(style, fit_line(text, width) + "\n") for style, text in lines]
