"""What a comparison of a reading with the belt does to a job."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from beltsort.jobs.changes import Entry, entry
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import Actor, Checked, Job, Phase, Stretch

# A job's row stays small: past this many stretches, the last one takes in all the rest.
_MOST_STRETCHES = 100
_MISMATCHES_IN_AN_EVENT = 20


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How a reading agrees with the belt as it should lie."""

    # The positions that were read, and those among them that differ.
    read: Stretch
    by_id: bool
    differing: tuple[Stretch, ...]
    complete: bool
    mismatch_count: int
    # The first of them, in the shape of `schemas.Mismatch`.
    mismatches: list[dict[str, Any]]
    # Samples of different heights could have changed places unnoticed.
    blind: bool
    # For a move in doubt: the only outcome that it agrees with, and whether it covers the move.
    outcome: Literal["done", "not_done"] | None
    covers_move: bool
    # The same for people.
    summary: str

    @property
    def matches(self) -> bool:
        return not self.differing

    @property
    def fits(self) -> Literal["done", "not_done"] | None:
        return self.outcome if self.covers_move else None


def checked(job: Job, seen: Comparison, actor: Actor, now: str) -> tuple[Job, Entry]:
    """Return the job after a check, and the event that tells of it."""
    before, still_suspect = job.checked, _still_suspect(job, seen)
    had_wrong_id = bool(job.suspect and before and before.failed_by_id)
    job = replace(
        job,
        suspect=stretches_of(sorted([*still_suspect, *seen.differing])),
        checked=Checked(
            at=now,
            actor=actor.name,
            moves_done=job.moves_done,
            matches=seen.matches,
            complete=seen.complete,
            outcome=seen.outcome or (before.outcome if before else None),
            failed_by_id=bool((had_wrong_id and still_suspect) or (seen.by_id and seen.differing)),
        ),
    )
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
        mismatch_count=seen.mismatch_count,
        mismatches=seen.mismatches[:_MISMATCHES_IN_AN_EVENT],
    )


def stretches_of(pieces: Iterable[Stretch]) -> tuple[Stretch, ...]:
    """Join the pieces, which are in order, where they touch."""
    joined: list[Stretch] = []
    for first, last in pieces:
        if joined and (first <= joined[-1][1] + 1 or len(joined) == _MOST_STRETCHES):
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)


def _still_suspect(job: Job, seen: Comparison) -> list[Stretch]:
    """Return the positions that earlier checks have put in question, and this one can't clear."""
    before = job.checked
    if before is None:
        return []
    # A reading of the other kind clears a fault only if it is sure to have seen it.
    if seen.by_id != before.failed_by_id and (before.failed_by_id or seen.blind):
        suspect = list(job.suspect)
    else:
        suspect = _outside(job.suspect, seen.read)
    if job.phase is Phase.IN_DOUBT and (move := job.next_move) and not seen.covers_move:
        # Each part of a move that was half made may agree with one outcome or the other.
        failed = _outside(job.suspect, move) != list(job.suspect)
        if failed or {before.outcome, seen.outcome} == {"done", "not_done"}:
            suspect.append(move)
    return suspect


def _outside(stretches: Iterable[Stretch], read: Stretch) -> list[Stretch]:
    pieces = (
        piece
        for first, last in stretches
        for piece in ((first, min(last, read[0] - 1)), (max(first, read[1] + 1), last))
    )
    return [(first, last) for first, last in pieces if first <= last]
