"""What can stand in an action's way. Each gives its reason, or None while it does not."""

from collections.abc import Callable

from beltsort.jobs import reasons
from beltsort.jobs.model import JobView, Phase, ReasonCode, Request, State
from beltsort.jobs.reasons import Wait, failed_check, how_to_release, job_wait, may_have_run

Obstacle = Callable[[JobView], Wait | None]

SUBMIT_ANEW = "Submit the samples of its tray anew, and start that job from a scan in any order."


def arm_stopped(view: JobView) -> Wait | None:
    arm = view.arm
    if not arm.stopped:
        return None
    message = f"Arm {arm.name} is stopped. {how_to_release(arm)}"
    return Wait(ReasonCode.ARM_STOPPED, message, params={"arm": arm.name}, remedies=("reset",))


def arm_offline(view: JobView) -> Wait | None:
    arm = view.arm
    if arm.online:
        return None
    message = f"Arm {arm.name} is offline. Bring it back first."
    return Wait(ReasonCode.ARM_OFFLINE, message, params={"arm": arm.name})


def sensor_offline(view: JobView) -> Wait | None:
    return reasons.sensor_offline(view.arm)


def arm_taken(view: JobView) -> Wait | None:
    if not view.holder:
        return None
    message = f"Job {view.holder} has arm {view.arm.name}. Let it finish, or cancel it."
    params = {"arm": view.arm.name, "holder": view.holder}
    return Wait(ReasonCode.AWAITING_TURN, message, params=params)


def moving(view: JobView) -> Wait | None:
    if not view.job.may_be_moving:
        return None
    if view.job.state is State.RUNNING:
        return Wait(
            ReasonCode.MOVING, "It is not yet paused, so the arm may be moving. Wait a moment."
        )
    message = f"Arm {view.arm.name} may still be moving. Wait until it has answered."
    return Wait(ReasonCode.MOVING, message)


def being_cancelled(view: JobView) -> Wait | None:
    if view.job.requested is not Request.CANCEL:
        return None
    return Wait(ReasonCode.BY_REQUEST, "It is being cancelled.")


def waits_anyway(view: JobView) -> Wait | None:
    """A job that has lost touch takes a pause only if it would otherwise go on by itself."""
    waits = view.job.phase is Phase.AWAITING_RECORD and not view.arm.resumes(view.job)
    return job_wait(view) if waits else None


def check_failed(view: JobView) -> Wait | None:
    stands = view.job.failed_positions and not reasons.arm_settles_check(view.job, view.arm)
    return failed_check(view.job) if stands else None


def restored(view: JobView) -> Wait | None:
    return may_have_run(view.job) if view.job.restored and not view.arm.sees else None


def belt_unseen(view: JobView) -> Wait | None:
    """Only an arm that sees can go on from a belt that nobody has given the order of."""
    job, arm = view.job, view.arm
    if job.unmeasured and "gauge" not in arm.setup.sensors:
        return Wait(ReasonCode.SENSOR_OFFLINE, "The arm has no gauge any more. Cancel the job.")
    return job_wait(view) if (job.in_doubt or job.doubted) and not arm.sees else None


def nothing_to_resolve(view: JobView) -> Wait | None:
    if view.job.unmeasured:
        return Wait(ReasonCode.BELT_UNKNOWN, "Its samples have not been measured yet.")
    if view.job.phase is not Phase.QUEUED or view.job.restored:
        return None
    return Wait(ReasonCode.AWAITING_START, "It is queued, and nothing about it is in doubt.")


def continued(view: JobView) -> Wait | None:
    if not (successor := view.job.continued_by):
        return None
    message = f"Job {successor} has taken this job's samples over. Use that job."
    return Wait(ReasonCode.CONTINUED, message, params={"continued_by": successor})


def nothing_to_continue(view: JobView) -> Wait | None:
    job = view.job
    if job.state is State.SUCCEEDED:
        message = "It has succeeded, and no check has found its belt wrong."
        return None if job.failed_positions else Wait(ReasonCode.SORTED, message)
    message = f"Its belt is not certain. {SUBMIT_ANEW}"
    return None if job.certain else Wait(ReasonCode.BELT_UNKNOWN, message)
