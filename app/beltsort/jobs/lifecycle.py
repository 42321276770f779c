"""Every legal change of a job's phase.

A reversal is its own inverse, so the one thing to protect is our knowledge of the belt's order.
That knowledge is at risk only in `MOVING`. From there a job comes to rest only if the fate of the
open move is known. If touch is lost, it waits for the arm's record, and if the record can't tell,
it waits for a person. No way out of those phases leads straight back to the moves: they all pass
through a person's word on the belt, or the arm's own reading of it.

People start, pause, resume, cancel and resolve. The other triggers are the service's own.
"""

from dataclasses import replace
from enum import StrEnum

from beltsort.jobs.model import Job, Phase, ReasonCode, Request, State


class Trigger(StrEnum):
    START = "start"
    PAUSE = "pause"
    RESUME = "resume"
    CANCEL = "cancel"
    RESOLVE = "resolve"
    PROCEED = "proceed"
    READ = "read"
    VERIFY = "verify"
    MISREAD = "misread"
    INTERRUPT = "interrupt"
    LOSE_TOUCH = "lose_touch"
    DOUBT = "doubt"
    LOSE_BELT = "lose_belt"
    FINISH = "finish"
    FAIL = "fail"


class IllegalStep(Exception):
    """A trigger that the job's phase does not allow. It is a fault of the service."""


# Any job that is on the belt can turn out to be from a backup, or on another kind of arm.
_ON_BELT = {Trigger.LOSE_BELT: Phase.BELT_UNKNOWN}
_MAY_REST = _ON_BELT | {Trigger.PAUSE: Phase.PAUSED, Trigger.INTERRUPT: Phase.INTERRUPTED}
_AT_REST = _ON_BELT | {
    Trigger.RESUME: Phase.CHECKING,
    Trigger.PAUSE: Phase.PAUSED,
    Trigger.RESOLVE: Phase.PAUSED,
    Trigger.CANCEL: Phase.CANCELLED,
}
_UNSURE = {Trigger.CANCEL: Phase.ABANDONED, Trigger.LOSE_BELT: Phase.BELT_UNKNOWN}
# Only an arm that sees can resume from these, since it reads the belt before it moves.
_FOR_A_PERSON = _UNSURE | {Trigger.RESOLVE: Phase.PAUSED, Trigger.RESUME: Phase.CHECKING}

TRANSITIONS: dict[Phase, dict[Trigger, Phase]] = {
    Phase.QUEUED: {
        Trigger.START: Phase.CHECKING,
        Trigger.CANCEL: Phase.CANCELLED,
        Trigger.RESOLVE: Phase.QUEUED,
        Trigger.FAIL: Phase.FAILED,
    },
    Phase.CHECKING: _MAY_REST
    | {
        Trigger.PROCEED: Phase.HOMING,
        Trigger.FINISH: Phase.SUCCEEDED,
        Trigger.FAIL: Phase.FAILED,
    },
    Phase.HOMING: _MAY_REST | {Trigger.PROCEED: Phase.BEGINNING, Trigger.READ: Phase.READING},
    Phase.READING: _MAY_REST
    | {
        Trigger.PROCEED: Phase.BEGINNING,
        Trigger.VERIFY: Phase.PARKING,
        Trigger.MISREAD: Phase.MISREAD,
        Trigger.FAIL: Phase.FAILED,
    },
    Phase.BEGINNING: _MAY_REST
    | {
        Trigger.PROCEED: Phase.MOVING,
        Trigger.FINISH: Phase.SUCCEEDED,
        Trigger.FAIL: Phase.FAILED,
    },
    Phase.MOVING: _MAY_REST
    | {
        Trigger.PROCEED: Phase.PARKING,
        Trigger.READ: Phase.READING,
        Trigger.LOSE_TOUCH: Phase.AWAITING_RECORD,
        Trigger.DOUBT: Phase.IN_DOUBT,
    },
    Phase.PARKING: _ON_BELT | {Trigger.FINISH: Phase.SUCCEEDED},
    Phase.PAUSED: _AT_REST | {Trigger.FAIL: Phase.FAILED},
    # Going on unasked skips `HOMING`: an arm that lost power may have been switched off on purpose.
    Phase.INTERRUPTED: _AT_REST | {Trigger.PROCEED: Phase.BEGINNING, Trigger.READ: Phase.READING},
    Phase.AWAITING_RECORD: _MAY_REST | _UNSURE | {Trigger.DOUBT: Phase.IN_DOUBT},
    Phase.IN_DOUBT: _FOR_A_PERSON,
    Phase.BELT_UNKNOWN: _FOR_A_PERSON,
    Phase.MISREAD: _FOR_A_PERSON,
    Phase.SUCCEEDED: {},
    Phase.CANCELLED: {},
    Phase.ABANDONED: {},
    Phase.FAILED: {},
}


def follow(
    job: Job, trigger: Trigger, cause: ReasonCode | None = None, detail: str | None = None
) -> Job:
    """Return the job after `trigger`. No other code changes a job's phase."""
    if trigger not in TRANSITIONS[job.phase]:
        raise IllegalStep(f"a job that is {job.phase} can't {trigger}")
    phase = TRANSITIONS[job.phase][trigger]
    job = replace(job, phase=phase, cause=cause, detail=detail, positions_read=0)
    # A pause or cancel that was acknowledged still holds until the job can come to rest.
    still_open = job.state in (State.RUNNING, State.NEEDS_ATTENTION)
    return job if still_open else replace(job, requested=None)


def come_to_rest(
    job: Job, cause: ReasonCode, detail: str | None = None, *, may_go_on: bool = False
) -> Job:
    """Return the job at rest, with the belt's order known and any request honoured.

    With `may_go_on`, nothing but a restart, a lost link or a store outage has held it up.
    """
    if job.requested is None:
        return follow(job, Trigger.INTERRUPT if may_go_on else Trigger.PAUSE, cause, detail)
    if job.requested is Request.STOP:
        return follow(job, Trigger.PAUSE, ReasonCode.ARM_STOPPED)
    paused = follow(job, Trigger.PAUSE, ReasonCode.BY_REQUEST)
    if job.requested is Request.CANCEL:
        return follow(paused, Trigger.CANCEL, ReasonCode.BY_REQUEST)
    return paused


def lose_touch(job: Job, detail: str, cause: ReasonCode = ReasonCode.INTERRUPTED) -> Job:
    """Return the job once its runner has lost the arm, the store or its life."""
    if job.phase is Phase.MOVING:
        return follow(job, Trigger.LOSE_TOUCH, cause, detail)
    if job.phase is Phase.PARKING:
        return follow(job, Trigger.FINISH)
    if job.state is State.RUNNING:
        return come_to_rest(job, cause, detail, may_go_on=True)
    return job
