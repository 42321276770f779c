"""What happens to an arm and its job as hosts and links come and go."""

from dataclasses import dataclass, replace

from beltsort.jobs.changes import Change, Entry, arm_change, entry
from beltsort.jobs.lifecycle import Trigger, follow, lose_touch
from beltsort.jobs.model import SERVICE, Arm, ArmSetup, Job, Phase, ReasonCode
from beltsort.jobs.stops import TOO_LATE, drop_reset

# An arm that is offline for less than this is not worth an event, or anyone's night.
OFFLINE_NEWS_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class LinkState:
    """An arm's link as its host sees it."""

    online: bool = False
    # None until the first try has ended.
    offline_cause: str | None = None
    description: str | None = None
    slots: int | None = None
    reach: int | None = None
    move_seconds: float | None = None
    last_seen_at: str | None = None
    sensor_fault: str | None = None


def take_over(
    arm: Arm, job: Job | None, setup: ArmSetup, detail: str, clock: float, now: str
) -> Change:
    """A host begins a new term. It knows nothing of what the last one sent."""
    after = job and lose_touch(job, detail)
    if (setup.driver, setup.hardware) != (arm.setup.driver, arm.setup.hardware):
        why = (
            f"The arm's driver was changed from {arm.setup.driver} to {setup.driver}, "
            "so the moves made so far were not made on this belt."
        )
        after = job and follow(job, Trigger.LOSE_BELT, ReasonCode.MOVE_IN_DOUBT, why)
        stop = arm.stop and replace(arm.stop, confirmed=False)
        arm = replace(arm, stop=stop, slots=None, reach=None, move_seconds=None)
    elif after and not setup.sensors and (after.doubted or after.phase is Phase.MISREAD):
        why = "The arm was to read the belt again, but has no sensors any more."
        after = follow(after, Trigger.LOSE_BELT, ReasonCode.MOVE_IN_DOUBT, why)
    dropped = drop_reset(arm, job, TOO_LATE)
    arm = _offline(dropped.arm or arm, None, clock)
    # The time for which no host tried to reach the arm is not held against it.
    arm = replace(arm, offline_since=arm.offline_since and clock)
    arm = replace(arm, setup=setup, term=arm.term + 1, hosted=True)
    return arm_change(arm, job, after, now, *dropped.events)


def lose_host(arm: Arm, job: Job | None, cause: str, clock: float, now: str) -> Change:
    """No host runs the arm any more."""
    dropped = drop_reset(arm, job, TOO_LATE)
    arm = replace(_offline(dropped.arm or arm, cause, clock), hosted=False)
    return arm_change(arm, job, job and lose_touch(job, cause), now, *dropped.events)


def note_link(arm: Arm, link: LinkState, clock: float) -> Change:
    """Bring the stored arm in line with its link."""
    seen = link.last_seen_at or arm.last_seen_at
    if not link.online:
        after = replace(_offline(arm, link.offline_cause, clock), hosted=True)
        if after != arm:
            return Change(arm=replace(after, last_seen_at=seen))
        return report_outage(arm, clock)
    after = replace(
        arm,
        hosted=True,
        online=True,
        offline_cause=None,
        offline_since=None,
        description=link.description,
        sensor_fault=link.sensor_fault,
        slots=link.slots,
        reach=link.reach,
        move_seconds=arm.move_seconds if link.move_seconds is None else link.move_seconds,
    )
    if after == arm:
        return Change()
    events: tuple[Entry, ...] = ()
    if not arm.online and arm.offline_since is None:
        events = (entry("online", arm.name, None, SERVICE),)
    return Change(arm=replace(after, last_seen_at=seen), events=events)


def report_outage(arm: Arm, clock: float) -> Change:
    """Log, once, that the arm stays offline."""
    if arm.offline_since is None or clock - arm.offline_since < OFFLINE_NEWS_SECONDS:
        return Change()
    event = entry("offline", arm.name, None, SERVICE, arm.offline_cause)
    return Change(arm=replace(arm, offline_since=None), events=(event,))


def _offline(arm: Arm, cause: str | None, clock: float) -> Arm:
    since = clock if arm.online or arm.term == 0 else arm.offline_since
    return replace(
        arm,
        online=False,
        sensor_fault=None,
        offline_cause=cause,
        offline_since=since,
        description=None,
    )
