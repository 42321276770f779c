"""The table of what people may ask: in which phases, what stands in its way, and what follows.

`roles` says who may. The service enforces both, and a status's `actions`, the routes and their
guards come from here. A plain action is a row with `follows`, and needs no other code to be served.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from beltsort.errors import Refusal
from beltsort.jobs import obstacles
from beltsort.jobs.checks import Comparison, stretches_of
from beltsort.jobs.lifecycle import Trigger, come_to_rest, follow
from beltsort.jobs.model import (
    PHASES_OF,
    Actor,
    Arm,
    Job,
    JobView,
    Phase,
    ReasonCode,
    Request,
    State,
)
from beltsort.jobs.obstacles import SUBMIT_ANEW, Obstacle
from beltsort.jobs.reasons import job_wait, positions_needed
from beltsort.jobs.roles import ROLES, role_may

_STANDS = {
    State.NEEDS_ATTENTION: "needs attention",
    State.SUCCEEDED: "has succeeded",
    State.FAILED: "has failed",
}


@dataclass(frozen=True, kw_only=True)
class Action:
    """One thing that a caller may ask for. Only those that act on a job have `phases`."""

    does: str
    # As in "This job can't be started".
    done: str = ""
    phases: tuple[Phase, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    # It has been asked for already, so a repeat is accepted, whatever the phase.
    holds: Callable[[JobView], bool] = lambda view: False
    # The job after it, also after a repeat. None where that takes more than the job's own row.
    follows: Callable[[JobView], Job] | None = None
    # The action that is enough in its place while the job has not started.
    before_start: str | None = None
    # On hardware, it is refused to a caller who is only assumed to be local.
    guards_hardware: bool = False
    # A status shows it in `actions`.
    listed: bool = True


def _phases(*states: State) -> tuple[Phase, ...]:
    return tuple(phase for state in states for phase in PHASES_OF[state])


def _is_running(view: JobView) -> bool:
    return view.job.state is State.RUNNING


def _pause_holds(view: JobView) -> bool:
    # A person's pause outranks an interruption: the job no longer goes on by itself.
    job = view.job
    at_rest = job.state is State.PAUSED and not view.arm.resumes(job)
    stopping = _is_running(view) and job.requested is Request.STOP
    return at_rest or stopping or job.requested is Request.PAUSE


def _cancel_holds(view: JobView) -> bool:
    job = view.job
    return job.state is State.CANCELLED or (_is_running(view) and job.requested is Request.CANCEL)


def _started(view: JobView) -> Job:
    job = view.job
    if _is_running(view):
        return job
    if job.checked and job.checked.last_job != view.arm.last_job:
        # Another job has been on the belt since it was read.
        job = replace(job, checked=replace(job.checked, proven=(), read_at_start=False))
    return follow(job, Trigger.START)


def _resumed(view: JobView) -> Job:
    job = view.job
    if _is_running(view):
        return job
    if job.in_doubt:
        # The arm's reading settles the doubt, and the moves after it begin a new run.
        doubted = {Phase.IN_DOUBT: job.next_move, Phase.BELT_UNKNOWN: (1, job.sample_count)}
        job = replace(job, doubted=doubted.get(job.phase, job.doubted), run=None, requested=None)
    return follow(job, Trigger.RESUME)


def _paused(view: JobView) -> Job:
    if view.job.phase is Phase.INTERRUPTED:
        return follow(view.job, Trigger.PAUSE, ReasonCode.BY_REQUEST)
    return view.job if _pause_holds(view) else replace(view.job, requested=Request.PAUSE)


def _cancelled(view: JobView) -> Job:
    job = view.job
    if _is_running(view):
        return replace(job, requested=Request.CANCEL)
    return job if job.state.final else follow(job, Trigger.CANCEL, ReasonCode.BY_REQUEST)


_ARM_READY = (
    obstacles.arm_stopped,
    obstacles.arm_offline,
    obstacles.sensor_offline,
    obstacles.belt_unseen,
)

ACTIONS = {
    "read": Action(does="Read everything, the metrics included."),
    "plan": Action(does="Ask for a plan, which stores nothing."),
    "submit": Action(does="Queue a batch."),
    "withdraw": Action(does="Cancel a job that has not started."),
    "start": Action(
        does="Say that the batch is on the belt now. The arm homes if it must, and moves.",
        done="started",
        phases=(Phase.QUEUED,),
        obstacles=(*_ARM_READY, obstacles.arm_taken, obstacles.check_failed, obstacles.restored),
        holds=_is_running,
        follows=_started,
        guards_hardware=True,
    ),
    "pause": Action(
        does="Let the move in flight finish, and start no other.",
        done="paused",
        phases=(*_phases(State.RUNNING), Phase.INTERRUPTED, Phase.AWAITING_RECORD),
        obstacles=(obstacles.being_cancelled, obstacles.waits_anyway),
        holds=_pause_holds,
        follows=_paused,
    ),
    "resume": Action(
        does="Go on with a paused job. The arm homes if it must.",
        done="resumed",
        phases=_phases(State.PAUSED, State.RUNNING, State.NEEDS_ATTENTION),
        obstacles=(
            obstacles.being_cancelled,
            obstacles.moving,
            *_ARM_READY,
            obstacles.check_failed,
        ),
        holds=lambda view: _is_running(view) and view.job.requested is None,
        follows=_resumed,
        guards_hardware=True,
    ),
    "resolve": Action(
        does="Say how the belt lies. The job is then paused.",
        done="resolved",
        phases=_phases(State.QUEUED, State.PAUSED, State.NEEDS_ATTENTION),
        obstacles=(obstacles.nothing_to_resolve, obstacles.arm_offline, obstacles.moving),
        guards_hardware=True,
    ),
    "cancel": Action(
        does="Let the move in flight finish, and end the job.",
        done="cancelled",
        phases=_phases(State.QUEUED, State.RUNNING, State.PAUSED, State.NEEDS_ATTENTION),
        holds=_cancel_holds,
        follows=_cancelled,
        before_start="withdraw",
        guards_hardware=True,
    ),
    "check": Action(
        does="Compare a reading with the belt as it should lie.",
        done="checked",
        phases=tuple(Phase),
        obstacles=(obstacles.continued, obstacles.moving),
        guards_hardware=True,
    ),
    "start_with_reading": Action(
        does="Start with a reading, which may be what puts a failed check right.",
        done="started",
        phases=(Phase.QUEUED,),
        obstacles=(*_ARM_READY, obstacles.arm_taken),
        guards_hardware=True,
    ),
    "promote": Action(
        does="Move a queued job to the front of its arm's queue.",
        done="promoted",
        phases=(Phase.QUEUED,),
        holds=lambda view: view.queue_position == 1,
    ),
    "continue": Action(
        does="Queue a new job for the belt that this one left.",
        done="continued",
        phases=_phases(State.SUCCEEDED, State.CANCELLED, State.FAILED),
        obstacles=(obstacles.continued, obstacles.nothing_to_continue),
    ),
    "delete": Action(
        does="Remove a final job. Its events stay.",
        done="deleted",
        phases=_phases(State.SUCCEEDED, State.CANCELLED, State.FAILED),
        listed=False,
    ),
    "stop": Action(does="Halt an arm at once."),
    "lock": Action(does="Lock an arm out."),
    "reset": Action(does="Release a stopped arm.", guards_hardware=True),
}
# Their rows alone give them a route and a command. The other two with `follows` take a reading.
PLAIN_ACTIONS = [
    name for name, action in ACTIONS.items() if action.follows and name not in ("start", "resume")
]


def may(actor: Actor, name: str, job: Job | None = None) -> bool:
    """With no `job`, say whether there is any job on which the actor may."""
    lesser = ACTIONS[name].before_start if job is None or job.started_at is None else None
    by_role = role_may(actor.role, name) or bool(lesser and role_may(actor.role, lesser))
    return by_role or (name == "stop" and actor.may_stop)


def roles_that_may(name: str, job: Job | None = None) -> list[str]:
    return [role for role in ROLES if may(Actor(name=role, role=role), name, job)]


def permit(actor: Actor, name: str, arm: Arm | None = None, job: Job | None = None) -> None:
    """Refuse the action unless the actor may take it, on that arm and job if they are given."""
    if not may(actor, name, job):
        roles = roles_that_may(name, job)
        what = f"{name} a job that has started" if may(actor, name) else name
        raise Refusal(
            "forbidden",
            f"{actor.name} is a {actor.role}, and may not {what}. "
            f"That takes the role {' or '.join(roles)}.",
            params={"action": name, "role": actor.role, "roles": roles},
        )
    # Start-up checks a host's own arms, but a shared store leads to those of other hosts.
    if arm and arm.setup.hardware and actor.assumed_local and ACTIONS[name].guards_hardware:
        raise Refusal(
            "not_local",
            f"Arm {arm.name} is hardware, and this host has assume_local_peers. Use tokens.",
            params={"arm": arm.name},
        )


def possible_actions(view: JobView) -> list[str]:
    """Return the actions that would be accepted now and change something."""
    return [
        name
        for name, action in ACTIONS.items()
        if action.listed
        and view.job.phase in action.phases
        and not action.holds(view)
        and not any(obstacle(view) for obstacle in action.obstacles)
    ]


def require(view: JobView, name: str) -> None:
    """Refuse the action unless the job and its arm allow it now."""
    job, action = view.job, ACTIONS[name]
    if action.holds(view):
        return
    params = {"action": name, "state": job.state}
    if job.phase not in action.phases:
        stands = _STANDS.get(job.state, f"is {job.state}")
        others = " or ".join(each for each in possible_actions(view) if "_" not in each)
        then = f" You can {others} it." if others else ""
        wait = job_wait(view)
        raise Refusal(
            "wrong_state",
            f"This job {stands}, so it can't be {action.done}.{then}",
            params=params,
            remedies=wait.remedies if wait else (),
        )
    for obstacle in action.obstacles:
        if wait := obstacle(view):
            raise Refusal(
                "wrong_state",
                f"This job can't be {action.done} now. {wait.message}",
                params={**params, "reason": wait.code, **wait.params},
                remedies=wait.remedies,
            )


def act(view: JobView, name: str, seen: Comparison | None = None) -> Job:
    """Return the job after a plain action, which may have come with a reading that matches."""
    follows = ACTIONS[name].follows
    assert follows is not None
    require(view, name)
    if name in ("start", "resume") and (needed := positions_needed(view.job, view.arm)):
        whole = name == "start"
        if seen is None or not (seen.complete or (not whole and seen.samples_seen >= needed)):
            what = "the whole belt" if whole else f"at least {needed} positions"
            raise Refusal(
                "check_required",
                f"Arm {view.arm.name} can {name} a job only with a reading of {what}.",
                params={"arm": view.arm.name, "positions_needed": needed},
                remedies=(name,),
            )
    return follows(view)


def promoted(job: Job, front: Job | None) -> Job:
    """Return the job ahead of `front`, which is first in the queue."""
    return job if front is None or front.id == job.id else replace(job, place=front.place - 1)


def require_answerable(view: JobView, move: int, outcome: str | None) -> None:
    """Refuse a person's word on the belt unless it answers the question that is open.

    With no `outcome`, it gives the whole belt.
    """
    require(view, Trigger.RESOLVE)
    job, whole_belt = view.job, outcome is None
    shown = job.checked and job.checked.outcome
    if move != job.moves_done + 1:
        fault = f"The current move is {job.moves_done + 1}, not {move}. Look at the job again."
    elif not whole_belt and job.phase is Phase.BELT_UNKNOWN:
        fault = f"{job.detail} Give the order of the whole belt, with any removed samples."
    elif not whole_belt and job.phase is not Phase.IN_DOUBT:
        fault = "No move is in doubt. To correct the job, give the whole belt."
    elif shown and not whole_belt and shown != outcome:
        fault = (
            f"A check has shown that move {move} was {shown.replace('_', ' ')}. "
            "If the belt has changed since, check it again or give the whole belt."
        )
    else:
        return
    params = {"action": "resolve", "state": job.state, "move": job.moves_done + 1}
    raise Refusal("wrong_state", fault, params=params, remedies=("resolve",))


def resolved(job: Job) -> Job:
    """Return the job once a person has said how the belt lies. Its next move begins a new run."""
    last = job.checked
    checked = last and replace(last, outcome=None, proven=(), resolved_after=last.at)
    job = replace(
        job, run=None, checked=None if job.restored else checked, restored=False, doubted=None
    )
    paused = follow(job, Trigger.RESOLVE, ReasonCode.RESOLVED)
    if job.requested is Request.CANCEL:
        return come_to_rest(replace(paused, requested=job.requested), ReasonCode.BY_REQUEST)
    return paused


def continuation(new: Job, old: Job) -> Job:
    """Return the job that takes over from `old`. After a failed check it needs a whole reading."""
    if not (old.failed_positions and old.checked):
        return new
    checked = replace(
        old.checked, moves_done=0, proven=(), read_at_start=False, resolved_after=None
    )
    failed = stretches_of([(1, old.sample_count), *old.failed_positions])
    return replace(new, checked=checked, failed_positions=failed)


def require_same_samples(job: Job, old: Arm, new: Arm) -> None:
    """Refuse `from_job` unless the job's moves were made on samples that the arm `new` can take."""
    real_tray = job.driver == old.setup.driver and old.setup.hardware and new.setup.hardware
    if (job.moves_done or job.from_job) and job.driver != new.setup.driver and not real_tray:
        raise Refusal(
            "wrong_state",
            f"This job's moves were made with the driver {job.driver}, and arm {new.name} has "
            f"{new.setup.driver}, so its samples may not lie as the job shows them. {SUBMIT_ANEW}",
            params={"action": "continue", "state": job.state, "arm": new.name},
        )
