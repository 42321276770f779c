"""What a job does on an arm that sees.

Such an arm reads its whole belt whenever the job is set going, and again after the last move. So
the job's moves, and its success, rest on a reading and never on an older belief.
"""

from dataclasses import dataclass, replace

from beltsort.jobs import checks
from beltsort.jobs.changes import Change, NewBatch, entry, job_change
from beltsort.jobs.checks import Comparison
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import ARM, Arm, Job, ReasonCode
from beltsort.jobs.progress import NewPlan, planned_anew

MOST_SLIPS = 2


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """What a pass has shown of a job's belt."""

    # Against the belt as it was found to lie.
    found: Comparison
    # Why the job can't go on, if it can't. The summary of `found` then has the words.
    fault: ReasonCode | None = None
    # The samples lie in another order than the job had. With no fault, this is planned from there.
    reordered: bool = False
    plan: NewPlan | None = None
    # The samples of a job that measures them.
    batch: NewBatch | None = None
    # The last move left the samples in another order. This compares them with the right one.
    slip: Comparison | None = None


def conclude(judged: Job, job: Job, arm: Arm, sighting: Sighting, now: str) -> Change:
    """Return what becomes of a job, whose pass was `judged` as the job then stood."""
    found, fault = sighting.slip or sighting.found, sighting.fault
    kept = checks.evidence(judged, found, ARM, now, _occasion(judged))
    if job != judged:
        # Someone has acted meanwhile, so the job comes to rest and is read again.
        return Change(reading=kept)
    if sighting.slip and job.slips == MOST_SLIPS:
        again = f"The belt is still out of order after it was sorted {MOST_SLIPS + 1} times."
        found, fault = replace(found, summary=f"{again} {found.summary}"), ReasonCode.BELT_MISMATCH

    # A reading of the whole belt outdates what earlier ones proved or failed.
    checked = job.checked and replace(job.checked, proven=(), outcome=None, resolved_after=None)
    after = replace(job, failed_positions=(), checked=checked)
    if fault:
        return replace(_held_up(job, after, arm, found, fault, sighting, now), reading=kept)

    if sighting.plan:
        after = replace(planned_anew(after, sighting.plan), run=None)
    after = replace(after, doubted=None, slips=job.slips + bool(sighting.slip))
    after, told = checks.checked(after, arm, sighting.found, ARM, now)
    events = [told]
    if slip := sighting.slip:
        why = f"{slip.summary} The samples are sorted again."
        events = [entry("slipped", arm.name, after, ARM, why, failed_positions=slip.differing)]
    elif sighting.reordered:
        why = "The samples were planned from the order in which the arm read them."
        events.append(entry("replanned", arm.name, after, ARM, why))
    after = follow(after, Trigger.PROCEED if after.moves_left else Trigger.VERIFY)
    return replace(
        job_change(arm, job, after, now, ARM, *events),
        plan=sighting.plan.packed if sighting.plan else None,
        batch=sighting.batch,
        reading=kept,
    )


def _occasion(job: Job) -> str:
    return "end" if job.reading_stage == "after" else "resume" if job.moves_done else "start"


def _held_up(
    job: Job, after: Job, arm: Arm, found: Comparison, fault: ReasonCode, seen: Sighting, now: str
) -> Change:
    if seen.reordered and fault is not ReasonCode.BELT_MISMATCH:
        after = replace(after, doubted=(1, job.sample_count))
    after, told = checks.checked(replace(after, slips=0), arm, found, ARM, now)
    trigger = Trigger.FAIL if fault is ReasonCode.OUT_OF_REACH else Trigger.MISREAD
    # The job's own event tells a person what to do, so this one raises no second alarm.
    told = replace(told, data=told.data | {"message": None})
    return job_change(arm, job, follow(after, trigger, fault, found.summary), now, ARM, told)
