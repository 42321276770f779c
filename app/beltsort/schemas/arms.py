"""Arms."""

from datetime import datetime
from typing import Literal

from beltsort.schemas.common import Model, Note
from beltsort.schemas.jobs import JobStatus, Reason


class StopRequest(Note):
    lock: bool | None = None
    """Lock the arm out, so that only this token can reset it without `force`."""


class ResetRequest(Note):
    force: bool | None = None
    """Reset although another token has locked the arm out. It is logged."""


class Stopped(Model):
    """Who stopped an arm, and why."""

    at: datetime | None
    actor: str
    note: str | None
    cause: str
    """`by_request`, `arm_halted`, `move_in_doubt` or `motion_failed`. More may be added."""
    detail: str
    """The cause, for people."""
    confirmed: bool
    """The arm has said that it is halted. Until then it may still be moving."""
    locked: bool
    locked_by: list[str]
    """The tokens that have locked the arm out."""


class ArmTiming(Model):
    fixed_seconds: float
    travel_seconds: float
    span_seconds: float


class ArmStatus(Model):
    name: str
    driver: str
    state: Literal["stopped", "offline", "busy", "idle"]
    """The first of these that holds."""
    reason: Reason | None
    job: JobStatus | None
    """The job that has the arm."""
    queued: int
    slots: int | None
    """The belt's length, where it is known and limited."""
    reach: int | None
    """The most samples in one move."""
    last_seen_at: datetime | None
    stopped: Stopped | None = None
    next_job: JobStatus | None = None
    """The job at the front of the queue."""
    last_job: JobStatus | None = None
    """The last job that ended on this belt. Its samples are there until someone unloads them."""
    hardware: bool | None = None
    """False for a simulator, which loads its own belt."""
    require_check: bool | None = None
    """A job starts only with a complete reading that matches."""
    minimize: str | None = None
    """What its jobs' plans keep small, unless a batch says otherwise."""
    timing: ArmTiming | None = None


class ArmAnswer(ArmStatus):
    """The arm after a stop or a reset."""

    confirmed: bool
    """The arm itself confirmed it."""
    stored: bool
    """It is in the store, and so outlasts a restart."""
