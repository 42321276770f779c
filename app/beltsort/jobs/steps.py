"""What the runner does next with the job on an arm's belt."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from beltsort.jobs.changes import Change, entry, job_change
from beltsort.jobs.lifecycle import Trigger, come_to_rest, follow, lose_touch
from beltsort.jobs.model import SERVICE, Arm, Job, Phase, ReasonCode, State
from beltsort.jobs.progress import NewPlan, planned_anew
from beltsort.jobs.reasons import LINK_LOST, SHUT_DOWN

_GAPS = "The belt has empty slots, but its arm no longer has turns_gaps."


class Step(Enum):
    # Until something changes.
    WAIT = auto()
    # Bring the job to rest or to its end, as `wind_up` says.
    WIND_UP = auto()
    # Read the job again, which renews the permission to move.
    RENEW = auto()
    PLAN_ANEW = auto()
    # The rest are calls to the arm.
    ASK_RECORD = auto()
    HOME = auto()
    READ = auto()
    BEGIN = auto()
    MOVE = auto()
    PARK = auto()


_WORK_OF = {
    Phase.CHECKING: Step.ASK_RECORD,
    Phase.HOMING: Step.HOME,
    Phase.READING: Step.READ,
    Phase.BEGINNING: Step.BEGIN,
    Phase.MOVING: Step.MOVE,
    Phase.PARKING: Step.PARK,
}


@dataclass(frozen=True, kw_only=True)
class Situation:
    """What the arm's own host knows at this instant, which the store may not know yet."""

    online: bool
    stopped: bool
    # The service is shutting down.
    leaving: bool
    # The job was read so lately that no other host can have stopped the arm unnoticed for long.
    permitted: bool
    # The link has been opened since the job was last compared with the arm's record.
    reconnected: bool
    # The most samples that any of the job's remaining moves turns.
    longest_move: int
    # The job's belt has empty slots, and the arm can't turn them.
    unturnable: bool


def next_step(job: Job, arm: Arm, now: Situation) -> Step:
    if job.state is not State.RUNNING:
        return _step_at_rest(job, arm, now)
    if wind_up(job, arm, now) is not job:
        return Step.WIND_UP
    if not now.permitted:
        return Step.RENEW
    if job.phase is Phase.BEGINNING and now.longest_move > (arm.reach or now.longest_move):
        return Step.PLAN_ANEW
    return _WORK_OF[job.phase]


def wind_up(job: Job, arm: Arm, now: Situation) -> Job:
    """Return a running job, with no move open, as it must become. That is itself if it goes on."""
    if job.state is not State.RUNNING:
        return job
    stopped = now.stopped or arm.stopped
    # On an arm that sees, only a reading leads to `PARKING`.
    if job.phase is Phase.PARKING or not (job.moves_left or arm.sees):
        may_park = not (job.requested or stopped or now.leaving or now.reconnected) and now.online
        return job if job.phase is Phase.PARKING and may_park else follow(job, Trigger.FINISH)
    if job.requested or stopped:
        return come_to_rest(job, ReasonCode.ARM_STOPPED)
    unchecked_link = now.reconnected and job.phase is not Phase.CHECKING
    if now.leaving or not now.online or unchecked_link:
        detail = SHUT_DOWN if now.leaving else LINK_LOST
        return come_to_rest(job, ReasonCode.INTERRUPTED, detail, may_go_on=True)
    unbegun = job.phase in (Phase.CHECKING, Phase.READING, Phase.BEGINNING)
    if unbegun and (fault := _GAPS if now.unturnable else arm.too_short_for(job.sample_count)):
        return follow(job, Trigger.FAIL, ReasonCode.OUT_OF_REACH, fault)
    return job


def within_reach(job: Job, arm: Arm, plan: NewPlan, now: str) -> Change:
    """Return the change to the plan that `PLAN_ANEW` has found."""
    why = f"The arm reaches only {arm.reach} samples, so the rest was planned anew."
    event = entry("replanned", arm.name, job, SERVICE, why, reach=arm.reach)
    change = job_change(arm, job, planned_anew(job, plan), now, SERVICE, event)
    return replace(change, plan=plan.packed)


def after_outage(job: Job) -> Job:
    """Return the job when its runner is back in touch with the store."""
    return lose_touch(job, "The store was out of use.", ReasonCode.STORE_UNAVAILABLE)


def may_start_a_job(arm: Arm, now: Situation) -> bool:
    """Return True if an arm with no job on its belt may take a queued one by itself."""
    held = arm.stopped or now.stopped or now.leaving or arm.sensor_fault
    return arm.starts_jobs and now.online and not held


def _step_at_rest(job: Job, arm: Arm, now: Situation) -> Step:
    if job.in_doubt or not now.online or now.leaving:
        return Step.WAIT
    goes_on = arm.resumes(job) and not now.stopped
    return Step.ASK_RECORD if job.may_be_moving or goes_on or now.reconnected else Step.WAIT
