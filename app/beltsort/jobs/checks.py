"""What a comparison of a reading with the belt does to a job."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from beltsort.jobs.changes import Entry, Evidence, entry
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import Actor, Arm, Checked, Job, Phase, Request, Stretch
from beltsort.jobs.reasons import failed_check

# A job's row stays small.
_MOST_STRETCHES = 100
_MISMATCHES_IN_AN_EVENT = 20

Outcome = Literal["done", "not_done"]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How a reading agrees with the belt as it should lie."""

    # The reading as JSON, and its first and last position.
    given: str
    read: Stretch
    # An unread position is among the differing.
    differing: tuple[Stretch, ...]
    agreed: tuple[Stretch, ...]
    seen_empty: tuple[Stretch, ...]
    # The positions that count towards `Job.verified`.
    proven: tuple[Stretch, ...]
    samples_seen: int
    by_id: bool
    by_height: bool
    wrong_id: bool
    # Samples of different heights could have changed places unnoticed.
    blind: bool
    # If it matches, it shows the order. Ids that are shared, or a wide tolerance, may not.
    conclusive: bool
    # The tolerance would let the batch pass in most other orders too.
    too_wide: bool
    complete: bool
    # For a move in doubt: the only outcome that it agrees with, and whether it covers the move.
    outcome: Outcome | None
    covers_move: bool
    # The same for people.
    summary: str
    # The rest of `schemas.CheckResult`: the mismatches, and the ids that are foreign or missing.
    details: dict[str, Any]

    @property
    def matches(self) -> bool:
        return not self.differing

    @property
    def fits(self) -> Outcome | None:
        return self.outcome if self.covers_move else None

    @property
    def result(self) -> dict[str, Any]:
        """In the shape of `schemas.CheckResult`."""
        names = ("matches", "complete", "fits", "summary")
        return {name: getattr(self, name) for name in names} | self.details

    def failing_everywhere(self, job: Job) -> "Comparison":
        """For a belt that is wrong, where no position is known to be right."""
        differing = stretches_of([(1, job.sample_count), *self.differing])
        return replace(self, differing=differing, agreed=(), proven=(), wrong_id=self.by_id)


def evidence(job: Job, seen: Comparison, actor: Actor, now: str, action: str) -> Evidence:
    """Return the record of a reading, for `Change.reading`."""
    return Evidence(
        job_seq=job.seq,
        at=now,
        actor=actor.name,
        action=action,
        moves_done=job.moves_done,
        reading=seen.given,
        result=seen.result,
    )


def checked(job: Job, arm: Arm, seen: Comparison, actor: Actor, now: str) -> tuple[Job, Entry]:
    """Return the job after a check, and the event that tells of it."""
    before, still_failed = job.checked, _still_failed(job, seen)
    failed = stretches_of(sorted([*still_failed, *seen.differing]))
    # Readings add up for as long as nothing has moved the belt.
    same_belt = before and (before.moves_done, before.last_job) == (job.moves_done, arm.last_job)
    earlier = before.proven if before and same_belt else ()
    check = Checked(
        at=now,
        actor=actor.name,
        moves_done=job.moves_done,
        matches=seen.matches,
        complete=seen.complete,
        outcome=seen.outcome or (before.outcome if before else None),
        failed_by_id=seen.wrong_id or bool(still_failed and before and before.failed_by_id),
        proven=stretches_of(
            _outside(sorted([*earlier, *seen.proven]), seen.differing), drop_the_rest=True
        ),
        read_at_start=bool(before and before.read_at_start),
        last_job=arm.last_job,
        foreign_ids=seen.details["foreign_ids"][:_MISMATCHES_IN_AN_EVENT] if failed else [],
        missing_ids=seen.details["missing_ids"][:_MISMATCHES_IN_AN_EVENT] if failed else [],
        resolved_after=before.resolved_after if before else None,
    )
    if not (job.moves_done or job.in_doubt):
        check = replace(check, read_at_start=check.proves(job.sample_count))
    job = replace(job, failed_positions=failed, checked=check)
    if seen.matches and seen.complete and seen.conclusive:
        job = replace(job, restored=False)
    if job.phase is Phase.INTERRUPTED:
        # Someone has their hands at the belt, so the job must not go on by itself.
        job = follow(job, Trigger.PAUSE, job.cause, job.detail)
    return job, entry(
        "check_passed" if seen.matches else "check_failed",
        job.arm,
        job,
        actor,
        seen.summary,
        moves_done=job.moves_done,
        positions=seen.read,
        complete=seen.complete,
        fits=seen.fits,
        mismatch_count=seen.details["mismatch_count"],
        mismatches=seen.details["mismatches"][:_MISMATCHES_IN_AN_EVENT],
        begun=job.started_at is not None,
        message=f"{seen.summary} {failed_check(job).message}" if failed else None,
    )


def contradicted(job: Job, arm: Arm, seen: Comparison, actor: Actor, now: str) -> tuple[Job, Entry]:
    """Like `checked`, for a mismatch with a belt that may have moved since. The job pauses."""
    job, told = checked(job, arm, seen.failing_everywhere(job), actor, now)
    pauses = job.may_be_moving and job.requested is None
    return replace(job, requested=Request.PAUSE) if pauses else job, told


def stretches_of(pieces: Iterable[Stretch], *, drop_the_rest: bool = False) -> tuple[Stretch, ...]:
    """Join the pieces, which are in order, where they touch.

    If there are too many, the last takes in all the rest, unless they are to be dropped.
    """
    joined: list[Stretch] = []
    for first, last in pieces:
        full = len(joined) == _MOST_STRETCHES
        if joined and (first <= joined[-1][1] + 1 or (full and not drop_the_rest)):
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        elif not full:
            joined.append((first, last))
    return tuple(joined)


def _still_failed(job: Job, seen: Comparison) -> list[Stretch]:
    """Return the positions that earlier checks have put in question, and this one can't clear."""
    before = job.checked
    # A reading of the other kind clears a fault only if it is sure to have seen it.
    sure = seen.by_id if before and before.failed_by_id else seen.conclusive
    failed = _outside(job.failed_positions, seen.agreed if sure else seen.seen_empty)
    if before and job.phase is Phase.IN_DOUBT and (move := job.next_move) and not seen.covers_move:
        # Each part of a move that was half made may agree with one outcome or the other.
        failed_within = _outside(job.failed_positions, [move]) != list(job.failed_positions)
        if failed_within or {before.outcome, seen.outcome} == {"done", "not_done"}:
            failed.append(move)
    return failed


def _outside(stretches: Iterable[Stretch], holes: Iterable[Stretch]) -> list[Stretch]:
    left = list(stretches)
    for begin, end in holes:
        pieces = (
            piece
            for first, last in left
            for piece in ((first, min(last, begin - 1)), (max(first, end + 1), last))
        )
        left = [(first, last) for first, last in pieces if first <= last]
    return sorted(left)
