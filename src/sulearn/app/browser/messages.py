"""What the page sends. An answer names items by their ids, so that it outlives a restart."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt


class Shown(BaseModel):
    """The question that an act answers."""

    first: str
    second: str
    check: Literal["", "yes", "last"]
    choices: list[str] = Field(max_length=20)
    n_earlier: int


class Visit(BaseModel):
    """``seat`` is one tab's. ``undone`` is a question that Undo brought back before a restart."""

    seat: str = Field(max_length=64)
    who: str = Field(max_length=60)
    by_pile: bool
    undone: Shown | None = None


class Answer(BaseModel):
    """``value`` is a member of the chosen pile, or the name of the one that is begun."""

    kind: Literal["same", "different", "unsure", "choose", "begin"]
    shown: Shown
    value: str = ""


class Change(BaseModel):
    """Piles go by their keys. Without ``into``, items move to the pile called ``name``."""

    kind: Literal["name", "merge", "move", "confirm", "undo"]
    pile: str = ""
    into: str = ""
    name: str = ""
    items: list[str] = []
    piles: dict[str, str] = {}  # for each item to confirm, the one that it was shown in


class Act(Visit):
    """``said`` announces it. A kept answer has the ``mark`` of the file that it was meant for."""

    act: Annotated[Answer | Change, Field(discriminator="kind")]
    said: str = ""
    mark: str = ""


class Listing(BaseModel):
    """Asks for ``n`` more items of a pile or of all, besides those whose numbers it ``has``."""

    pile: str = ""
    query: str = Field("", max_length=200)
    confirmed: bool | None = None
    has: list[NonNegativeInt] = []
    n: int = Field(ge=0, le=200)
