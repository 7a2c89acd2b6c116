"""What the page sends. Items go by their ids, so that a message outlives a restart."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field


class Visit(BaseModel):
    """``seat`` tells apart two browsers that give one name."""

    seat: str = Field(max_length=64)
    who: str = Field(max_length=60)
    by_pile: bool


class Shown(BaseModel):
    """The question that an act answers."""

    first: str
    second: str
    check: Literal["", "yes", "last"]
    choices: list[str] = Field(max_length=20)


class Answer(BaseModel):
    kind: Literal["same", "different", "unsure"]
    shown: Shown


class Choose(BaseModel):
    kind: Literal["choose"]
    shown: Shown
    pile: str


class Begin(BaseModel):
    kind: Literal["begin"]
    shown: Shown
    name: str


class Name(BaseModel):
    kind: Literal["name"]
    pile: str
    name: str


class Merge(BaseModel):
    kind: Literal["merge"]
    pile: str
    into: str


class Move(BaseModel):
    kind: Literal["move"]
    item: str
    pile: str
    into: str | None = None
    name: str = ""


class Undo(BaseModel):
    kind: Literal["undo"]


class Act(Visit):
    act: Annotated[
        Answer | Choose | Begin | Name | Merge | Move | Undo, Field(discriminator="kind")
    ]
