"""Models that several resources share."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

Text = Annotated[str, Field(max_length=200)]
ItemT = TypeVar("ItemT")


class Model(BaseModel):
    """An answer. Unknown fields are ignored, so that a client outlives the release it came with."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Body(Model):
    """A request. Unknown fields are refused."""

    model_config = ConfigDict(extra="forbid")


class Note(Body):
    note: Text | None = Field(default=None, examples=["Checked the gripper"])
    """Goes into the event log."""


class Page(Model, Generic[ItemT]):
    items: list[ItemT]
    next_cursor: str | None
    """Pass it as `cursor` to get the next page. Null on the last."""


class Choice(Model):
    """One answer to a refusal's question. Send the request again with this option added."""

    option: str = Field(examples=["height_column"])
    value: str = Field(examples=["3"])
    """The exact text to send."""
    label: str = Field(examples=["Thickness (mm)"])
    """For people. It may hold text from the user's file."""


class Problem(Model):
    """An error, as in RFC 9457."""

    type: str
    title: str
    status: int
    code: str
    """Stable, for programs."""
    detail: str
    """For people: the place and the remedy."""
    choices: list[Choice] = Field(default=[], exclude_if=lambda choices: not choices)
    """The answers to choose from, where the refusal asks a question. Otherwise left out."""


class Caller(Model):
    name: str
    """The token's name, or `local`."""
    role: Literal["viewer", "submitter", "operator"]
    may_stop: bool | None = None
    """The caller may stop an arm. An operator always may."""


class Health(Model):
    status: Literal["alive"]
    version: str
    planner: Literal["compiled", "interpreted"]


class Ready(Model):
    status: Literal["ready"]
