"""Ask in a terminal: one screen and one key for each question."""

import os
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain

import numpy as np
from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import ColorDepth

from sulearn.app.terminal.keys import Action, Keys, TakeBack
from sulearn.app.terminal.screen import fit_line, picture_lines, record_lines
from sulearn.sorting.background import Background
from sulearn.sorting.interview import Interview, Seat
from sulearn.sorting.progress import advise, count_classes, describe_accuracy, describe_classes
from sulearn.sorting.rows import Pair
from sulearn.tabular.known.answers import DIFFERENT, SAME, UNSURE
from sulearn.tabular.spelling import count, printable

_KEYS = "[s] same   [d] different   [k] skip   [u] undo   [q] stop"
_VERDICTS = {"same": SAME, "different": DIFFERENT, "skip": UNSURE}
_SAVED_AS = {SAME: "same", DIFFERENT: "different", UNSURE: "skipped"}
_RICH_COLOURS = ("truecolor", "24bit")
_FRAME_LINES = 5  # the question, a gap, the heading, the rule and the keys


class Terminal:
    """Shows an interview's questions until the person stops, or none is left."""

    def __init__(self, interview: Interview, who: str) -> None:
        items, shown = interview.sorting.items, interview.sorting.shown
        self._interview, self._items, self._shown = interview, items, shown
        self._seat, self._verdicts = Seat(who), list[int]()
        self._background = Background(interview, self._on_news)
        self.is_over = False
        self._records = lru_cache(maxsize=1)(self._lay_out_records)
        self._top = self._height = 0  # the records' lines that are in view
        self._last_action, self._is_seen = "", False
        self._keys = Keys(self._do)
        self._pictures = [name for name in shown if name in items.pictures][:1]
        self._thumbnails = lru_cache(maxsize=1)(self._lay_out_pictures)
        self._app: Application[None] = Application(
            Layout(Window(FormattedTextControl(self._draw), always_hide_cursor=True)),
            key_bindings=self._bind_keys(),
            full_screen=True,
            color_depth=ColorDepth.TRUE_COLOR if os.getenv("COLORTERM") in _RICH_COLOURS else None,
        )

    def run(self) -> None:
        self._fetch_question()
        if not self.is_over:
            with self._background:
                self._app.run()

    def _bind_keys(self) -> KeyBindings:
        actions: list[tuple[Sequence[str], Callable[[], None]]] = [
            (["enter", "c-j"], self._enter),
            (["backspace"], self._keys.erase),
            (["c-c", "c-d", "<sigint>"], self._stop),
            (["up"], lambda: self._scroll(-1)),
            (["down"], lambda: self._scroll(1)),
            (["pageup"], lambda: self._scroll(1 - self._height)),
            (["pagedown"], lambda: self._scroll(self._height - 1)),
        ]
        bindings = KeyBindings()
        for keys, action in actions:
            for key in keys:
                bindings.add(key)(partial(self._act, action))

        @bindings.add("<any>")
        def press(event: KeyPressEvent) -> None:
            if len(event.data) == 1 and event.data.isprintable():
                self._act(partial(self._keys.press, event.data, self._is_seen), event)

        return bindings

    def _act(self, action: Callable[[], None], _: KeyPressEvent | None = None) -> None:
        # Left alone, an error would only be printed, and the questions would go on unsaved.
        try:
            action()
        except Exception as error:
            self._stop(error)

    def _on_news(self) -> None:
        if loop := self._app.loop:  # this is another thread
            loop.call_soon_threadsafe(self._act, self._catch_up)

    def _catch_up(self) -> None:
        if self._background.failure:
            raise self._background.failure
        self._fetch_question()
        if self.is_over:
            self._stop()
        self._app.invalidate()

    def _fetch_question(self) -> None:
        if not self._interview.question(self._seat):
            self.is_over = self._interview.is_over(self._seat)

    def _stop(self, error: Exception | None = None) -> None:
        if self._app.is_done:
            return
        if error:
            self._app.exit(exception=error)
        else:
            self._app.exit()

    def _do(self, action: Action) -> TakeBack:
        if action == "stop":
            self._stop()
        elif action != "undo":
            if self._answer(_VERDICTS[action]):
                return self._undo
        elif (verdict := self._undo()) is not None:
            return partial(self._answer, verdict)
        return lambda: None

    def _enter(self) -> None:
        if word := self._keys.enter():
            self._last_action = f"{word!r} is no answer, so nothing was saved."

    def _answer(self, verdict: int) -> bool:
        if prompt := self._seat.showing:
            self._interview.act(self._seat, lambda acts: acts.answer(prompt, verdict), prompt)
            self._verdicts.append(verdict)
            self._move_on(f"Saved {self._name(prompt[:2])}: {_SAVED_AS[verdict]}.")
        return prompt is not None

    def _undo(self) -> int | None:
        if self._interview.undo(self._seat) and (prompt := self._seat.showing):
            self._move_on(f"Took back {self._name(prompt[:2])}.")
            return self._verdicts.pop()
        self._last_action = "Nothing to undo."
        return None

    def _move_on(self, action: str) -> None:
        self._last_action, self._top, self._is_seen = action, 0, False
        self._fetch_question()
        self._background.nudge()

    def _name(self, pair: Pair) -> str:
        return " and ".join(printable(self._items.index.ids[position]) for position in pair)

    def _scroll(self, lines: int) -> None:
        self._top += lines

    def _lay_out_records(self, pair: Pair | None, width: int, height: int) -> list[str]:
        if pair is None:
            return ["", "Choosing the next question..."]
        records = self._items.shown(np.array(pair))[self._shown].drop(columns=self._pictures)
        records.insert(
            0,
            self._items.id_column,
            [self._items.index.ids[i] for i in pair],
            allow_duplicates=True,
        )
        return record_lines(records, width, height)

    def _lay_out_pictures(
        self, pair: Pair | None, width: int, height: int
    ) -> list[StyleAndTextTuples]:
        if pair is None or not self._pictures:
            return []
        return picture_lines(
            self._items.frame[self._pictures[0]][list(pair)].tolist(), width, height
        )

    def _footer(self, width: int) -> list[str]:
        piles, measured = self._interview.piles, self._background.measured
        # Unbreakable spaces keep each class's phrase on one line.
        phrases = [
            fit_line(phrase, width // 3).replace(" ", "\xa0")
            for phrase in describe_classes(piles, self._items.index.ids)
        ]
        classes = count_classes(piles) + (f": {', '.join(phrases)}" if phrases else ".")
        lines = textwrap.wrap(classes, width, max_lines=2, placeholder=" …")
        typing = self._keys.word and f"Typing: {self._keys.word}   (Enter to finish)"
        left = self._interview.checks_left
        return [
            typing or self._last_action,
            *(line.replace("\xa0", " ") for line in lines),
            describe_accuracy(measured),
            advise(measured, piles, self._interview.sorting.evidence).text
            if left is None
            else f"{count(left, 'more item')} to check.",
        ]

    def _draw(self) -> StyleAndTextTuples:
        n_rows, width = self._app.output.get_size()
        footer = self._footer(width)
        question = self._seat.showing[:2] if self._seat.showing else None
        room = max(n_rows - _FRAME_LINES - len(footer), 2)
        number = 1 + sum(row.is_answer for row in self._interview.sorting.answers.rows)
        self._is_seen = question is not None
        has_text = len(self._shown) > len(self._pictures)
        pictures = self._thumbnails(question, width, room * 2 // 3 if has_text else room)
        self._height = height = room - len(pictures)
        heading, *body = self._records(question, width, max(height, 1))
        self._top = max(min(self._top, len(body) - height), 0)
        visible = body[self._top : self._top + height]
        place = f"lines {self._top + 1} to {self._top + len(visible)} of {len(body)}"
        rule = f"── {place}; scroll with ↑ ↓ PgUp PgDn " if len(body) > height else ""
        lines = [
            ("bold", f"Question {number}: are these two of the same kind?"),
            ("", ""),
            ("bold underline", heading),
            *(("", line) for line in visible),
            ("", rule.ljust(width, "─")),
            ("bold", _KEYS),
            *(("", line) for line in footer),
        ]
        text: StyleAndTextTuples = [(style, fit_line(line, width) + "\n") for style, line in lines]
        return [*text[:2], *chain.from_iterable(pictures), *text[2:]]
