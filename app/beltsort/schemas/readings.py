"""Readings of a belt, and what a check makes of them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from beltsort.schemas.batches import Height
from beltsort.schemas.common import Model, Note, Text

Scans = Annotated[list[Text | None], Field(max_length=1_000_000)]


class Reading(Note):
    """What was seen on consecutive positions: either `ids` or `heights`."""

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    ids: Scans | None = None
    """A line end, Tab or GS1 separator at the end is dropped. Null is a sample with no id."""
    heights: Annotated[list[Height], Field(max_length=1_000_000)] | None = None
    first: int | None = Field(default=None, alias="from", ge=1)
    """The first position that was read. It is 1 unless given."""
    tolerance: float | None = Field(default=None, ge=0)
    """How far a height may be off. It is 0 unless given."""


class StartRequest(Reading):
    """A start may come with a reading. If that does not match, nothing moves."""

    replan: bool | None = None
    """Take the batch's samples in the order of `ids`, and plan from there."""


class Mismatch(Model):
    position: int
    expected: str | int | float | None
    """Null for a sample with no id, or for a position past the job's samples."""
    seen: str | int | float | None
    note: str | None = None
    """A likely cause, such as letter case."""


class CheckResult(Model):
    matches: bool
    """For a move in doubt, the reading agrees with at least one of its two outcomes."""
    complete: bool
    """The reading covered the whole belt."""
    mismatches: list[Mismatch]
    """The first 1,000. For a move in doubt, they are against the belt before that move."""
    mismatch_count: int
    fits: Literal["done", "not_done"] | None
    """For a move in doubt: the one outcome that a reading of its whole span agrees with."""
    summary: str
    """The same, for people."""


class Checked(Model):
    """A job's last check."""

    at: datetime
    actor: str
    moves_done: int
    matches: bool
    complete: bool
