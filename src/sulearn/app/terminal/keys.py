"""Tell single keys from words, since people press y and people type yes.

A key acts at once. If the next ones show that it only began a word, it is taken back, and nothing
happens until Enter ends the word.
"""

from collections.abc import Callable
from time import monotonic
from typing import Literal, NamedTuple

Action = Literal["same", "different", "skip", "undo", "stop"]
TakeBack = Callable[[], object]

_KEYS: dict[Action, str] = {"same": "sy", "different": "dn", "skip": "k?", "undo": "u", "stop": "q"}
_WORDS: dict[Action, tuple[str, ...]] = {
    "same": ("yes", "yeah", "yep", "same", "similar", "sure", "alike", "match", "true"),
    "different": ("no", "nope", "diff", "different", "dissimilar", "not same", "false"),
    "skip": ("skip", "unsure", "not sure", "don't know", "dunno", "maybe", "pass"),
    "undo": ("undo", "back"),
    "stop": ("stop", "done", "exit", "end"),
}
_BY_KEY = {key: action for action, keys in _KEYS.items() for key in keys}
_BY_WORD = {word: action for action, words in _WORDS.items() for word in words} | _BY_KEY
_BEGINNINGS = {word[:n] for word in _BY_WORD for n in range(1, len(word) + 1)}
_PAUSE = 3.0  # seconds; no word has a longer one in it
_AT_ONCE = 0.7  # seconds; a letter so soon after a key is of the same word


class _Pressed(NamedTuple):
    key: str
    is_seen: bool
    take_back: TakeBack


class Keys:
    """Turns typing into calls of ``act``, which returns the means to take its action back."""

    def __init__(self, act: Callable[[Action], TakeBack]) -> None:
        self._act = act
        self._recent: list[_Pressed] = []
        self._last_time = 0.0
        self.word, self._word_is_seen = "", False

    def press(self, key: str, is_seen: bool) -> None:
        """Take a character. ``is_seen`` says whether the present question has been drawn yet."""
        key, now = key.lower(), monotonic()
        pause, self._last_time = now - self._last_time, now
        if pause > _PAUSE:
            self._recent.clear()
        if key == "q":
            self._act("stop")
        elif self.word:
            self.word += key
        elif key in _BY_KEY:
            self._recent.append(_Pressed(key, is_seen, self._act_if(is_seen, _BY_KEY[key])))
        elif key.isalpha():
            self._recent.append(_Pressed(key, is_seen, lambda: None))
            self._begin_word(follows_at_once=pause < _AT_ONCE)

    def enter(self) -> str:
        """End a word. Return it if it means nothing."""
        word, self.word = self.word.strip(), ""
        self._recent.clear()
        if word in _BY_WORD:
            self._act_if(self._word_is_seen, _BY_WORD[word])
            return ""
        return word

    def erase(self) -> None:
        """Drop the word or, if there is none, the last answer."""
        self._recent.clear()
        if not self.word:
            self._act("undo")
        self.word = self.word[:-1]

    def _act_if(self, is_seen: bool, action: Action) -> TakeBack:
        """Answer no question that its reader can't have seen."""
        return self._act(action) if is_seen or action in ("undo", "stop") else lambda: None

    def _begin_word(self, follows_at_once: bool) -> None:
        typed = "".join(pressed.key for pressed in self._recent)
        starts = (i for i in range(len(typed) - follows_at_once) if typed[i:] in _BEGINNINGS)
        start = next(starts, max(len(typed) - 2, 0))
        for pressed in reversed(self._recent[start:]):
            pressed.take_back()
        self.word, self._word_is_seen = typed[start:], self._recent[start].is_seen
        self._recent.clear()
