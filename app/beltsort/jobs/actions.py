"""What people may ask of a job, and what comes of it."""

from dataclasses import replace

from beltsort.errors import Refusal
from beltsort.jobs.lifecycle import Trigger, come_to_rest, follow
from beltsort.jobs.model import Actor, Arm, Job, JobView, Phase, ReasonCode, Request, State
from beltsort.jobs.reasons import failed_check, how_to_release

ACTIONS = (Trigger.START, Trigger.PAUSE, Trigger.RESUME, Trigger.RESOLVE, Trigger.CANCEL)

_CONTINUABLE = (Phase.CANCELLED, Phase.FAILED)
_SUBMIT_ANEW = "Submit the samples of its tray anew, and start that job with a scan and replan."
_OPEN_TO = {
    State.QUEUED: (Trigger.START, Trigger.CANCEL),
    State.RUNNING: (Trigger.PAUSE, Trigger.CANCEL),
    State.PAUSED: (Trigger.RESUME, Trigger.RESOLVE, Trigger.CANCEL),
    State.NEEDS_ATTENTION: (Trigger.RESOLVE, Trigger.CANCEL),
}
_STANDS = {
    State.QUEUED: "is queued",
    State.RUNNING: "is running",
    State.PAUSED: "is paused",
    State.NEEDS_ATTENTION: "needs attention",
    State.SUCCEEDED: "has succeeded",
    State.CANCELLED: "is cancelled",
    State.FAILED: "has failed",
}
_DONE = {
    Trigger.START: "started",
    Trigger.PAUSE: "paused",
    Trigger.RESUME: "resumed",
    Trigger.RESOLVE: "resolved",
    Trigger.CANCEL: "cancelled",
}


def possible_actions(view: JobView) -> list[Trigger]:
    """Return the actions that would be accepted now and change something."""
    return [
        action
        for action in ACTIONS
        if _heads_off_resume(view, action)
        or (
            action in _OPEN_TO.get(view.job.state, ())
            and not _holds(view.job, action)
            and _obstacle(view, action) is None
        )
    ]


def more_actions(view: JobView) -> list[str]:
    """Return what else would be accepted now. The list of `possible_actions` is closed."""
    job = view.job
    trusted = replace(view, job=replace(job, suspect=()))
    possible = {
        "check": not (job.may_be_moving or job.continued_by),
        "start_with_reading": job.phase is Phase.QUEUED and not _obstacle(trusted, Trigger.START),
        "promote": (view.queue_position or 0) > 1,
        "continue": job.phase in _CONTINUABLE and job.certain and not job.continued_by,
    }
    return [name for name, holds in possible.items() if holds]


def refuse_in_state(job: Job, done: str, remedy: str) -> Refusal:
    return Refusal("wrong_state", f"This job {_STANDS[job.state]}, so it can't be {done}. {remedy}")


def require(view: JobView, action: Trigger) -> None:
    job = view.job
    if action is Trigger.RESUME and job.state is State.RUNNING:
        until = "is being cancelled" if job.requested is Request.CANCEL else "is not yet paused"
        raise Refusal(
            "wrong_state", f"This job {until}, so it can't be resumed. Wait for its move to end."
        )
    if action not in _OPEN_TO.get(job.state, ()):
        others = " or ".join(possible_actions(view))
        raise refuse_in_state(
            job, _DONE[action], f"You can {others} it." if others else "It is final."
        )
    if obstacle := _obstacle(view, action):
        raise Refusal("wrong_state", f"This job can't be {_DONE[action]} now. {obstacle}")


def require_standing(actor: Actor, arm: Arm) -> None:
    """Start-up checks a host's own arms, but a shared store leads to those of other hosts."""
    if actor.assumed_local and arm.setup.hardware:
        raise Refusal(
            "not_local",
            f"Arm {arm.name} is hardware, and this host has assume_local_peers. Use tokens.",
        )


def require_role(actor: Actor, job: Job) -> None:
    """A submitter may withdraw a job, but has no say over one that has reached the belt."""
    if actor.role != "operator" and job.started_at is not None:
        raise Refusal(
            "forbidden",
            f"{actor.name} is a {actor.role}, and only an operator can act on a started job.",
        )


def act(view: JobView, action: Trigger) -> Job:
    """Return the job after a start, pause, resume or cancel."""
    job = view.job
    if job.phase is Phase.INTERRUPTED and action is Trigger.PAUSE:
        return follow(job, action, ReasonCode.BY_REQUEST)
    if _heads_off_resume(view, action):
        return replace(job, requested=Request.PAUSE)
    if _holds(job, action):
        return job
    require(view, action)
    if job.state is State.RUNNING:
        return replace(job, requested=Request(action))
    return follow(job, action, ReasonCode.BY_REQUEST if action is Trigger.CANCEL else None)


def start_unread(view: JobView) -> Job:
    """Return the job after a start that came with no complete reading."""
    started = act(view, Trigger.START)
    if view.arm.setup.require_check and view.job.phase is Phase.QUEUED:
        raise Refusal(
            "check_required",
            f"Arm {view.arm.name} starts a job only with a reading of the whole belt. "
            f"Scan all {view.job.sample_count} samples, and send the reading with the start.",
        )
    return started


def promoted(job: Job, front: Job | None) -> Job:
    """Return the job ahead of `front`, which is first in the queue."""
    if job.phase is not Phase.QUEUED:
        raise refuse_in_state(job, "promoted", "Only a queued job can.")
    return job if front is None or front.id == job.id else replace(job, place=front.place - 1)


def require_answerable(view: JobView, move: int, outcome: str | None) -> None:
    """Refuse a person's word on the belt unless it answers the question that is open.

    With no `outcome`, it gives the whole belt.
    """
    require(view, Trigger.RESOLVE)
    job, whole_belt = view.job, outcome is None
    shown = job.checked and job.checked.outcome
    if move != job.moves_done + 1:
        fault = f"The current move is {job.moves_done + 1}, not {move}. Read the job again."
    elif not whole_belt and job.phase is Phase.BELT_UNKNOWN:
        fault = f"{job.detail} Give belt and removed, or ids and removed_ids."
    elif not whole_belt and job.state is State.PAUSED:
        fault = "No move is in doubt. To correct a paused job, give the whole belt."
    elif shown and not whole_belt and shown != outcome:
        fault = (
            f"A check has shown that move {move} was {shown.replace('_', ' ')}. "
            "If the belt has changed since, check it again or give the whole belt."
        )
    else:
        return
    raise Refusal("wrong_state", fault)


def resolved(job: Job) -> Job:
    """Return the job once a person has said how the belt lies. Its next move begins a new run."""
    checked = job.checked and replace(job.checked, outcome=None)
    paused = follow(replace(job, run=None, checked=checked), Trigger.RESOLVE, ReasonCode.RESOLVED)
    if job.requested is Request.CANCEL:
        return come_to_rest(replace(paused, requested=job.requested), ReasonCode.BY_REQUEST)
    return paused


def require_not_continued(job: Job) -> None:
    if job.continued_by:
        raise Refusal(
            "wrong_state",
            f"Job {job.continued_by} has taken this job's samples over. Use that job.",
        )


def require_continuable(job: Job) -> None:
    """Refuse `from_job` unless the job's belt is known to lie as the job left it."""
    if job.state not in (State.CANCELLED, State.FAILED):
        raise refuse_in_state(job, "continued", "Only a cancelled or failed job can.")
    require_not_continued(job)
    if not job.certain:
        raise Refusal(
            "wrong_state",
            f"This job's belt is not certain, so it can't be continued. {_SUBMIT_ANEW}",
        )


def require_same_samples(job: Job, old: Arm, new: Arm) -> None:
    """Refuse `from_job` unless the job's moves were made on samples that the arm `new` can take."""
    real_tray = job.driver == old.setup.driver and old.setup.hardware and new.setup.hardware
    if (job.moves_done or job.from_job) and job.driver != new.setup.driver and not real_tray:
        raise Refusal(
            "wrong_state",
            f"This job's moves were made with the driver {job.driver}, and arm {new.name} has "
            f"{new.setup.driver}, so its samples may not lie as the job shows them. {_SUBMIT_ANEW}",
        )


def _heads_off_resume(view: JobView, action: Trigger) -> bool:
    """A person's pause outranks an interruption: the job no longer goes on by itself."""
    return action is Trigger.PAUSE and view.arm.resumes(view.job)


def _holds(job: Job, action: Trigger) -> bool:
    """Return True if the action has been asked for already, so that a repeat does no harm."""
    running = job.state is State.RUNNING
    match action:
        case Trigger.START:
            return running
        case Trigger.RESUME:
            return running and job.requested is None
        case Trigger.PAUSE:
            stopping = running and job.requested is Request.STOP
            return job.state is State.PAUSED or job.requested is Request.PAUSE or stopping
        case Trigger.CANCEL:
            return job.state is State.CANCELLED or (running and job.requested is Request.CANCEL)
    return False


def _obstacle(view: JobView, action: Trigger) -> str | None:
    job, arm = view.job, view.arm
    if action is Trigger.CANCEL:
        return None
    if action is Trigger.PAUSE:
        return "It is being cancelled." if job.requested is Request.CANCEL else None
    moves = action is not Trigger.RESOLVE
    if moves and arm.stopped:
        return f"Arm {arm.name} is stopped. {how_to_release(arm)}"
    if not arm.online:
        return f"Arm {arm.name} is offline. Bring it back first."
    if action is Trigger.START and view.holder:
        return f"Job {view.holder} has arm {arm.name}. Let it finish, or cancel it."
    if job.may_be_moving:
        return f"Arm {arm.name} may still be moving. Wait until it has answered."
    return failed_check(job) if moves and job.suspect else None
