"""Tasks that compare a job's belt with what was seen, and plan the rest of it anew."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace

from beltsort.errors import Refusal
from beltsort.formats.json_readings import Resolution
from beltsort.jobs.checks import Comparison
from beltsort.jobs.corrections import Correction, correction, require_each_once
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.progress import Goal, NewPlan
from beltsort.jobs.readings import Reading, Samples, compare, identify
from beltsort.planning import Moves
from beltsort.work.batches import new_plan, plan_for


@dataclass(frozen=True)
class StoredBelt:
    """A job's samples and plan, and how far it has come."""

    batch: PackedBatch
    plan: PackedPlan
    moves_done: int

    def origins(self) -> "array[int]":
        return self.plan.belt_after(self.moves_done)


@dataclass(frozen=True)
class Resolved:
    """The plan for the belt that a person saw."""

    plan: NewPlan
    correction: Correction
    # Why that belt can't be sorted. The plan then only records how it lies.
    hopeless: str | None = None


def check(reading: Reading, belt: StoredBelt, in_doubt: tuple[int, int] | None) -> Comparison:
    return compare(reading, Samples(belt.batch), belt.origins(), in_doubt)


def plan_rest(belt: StoredBelt, goal: Goal, origins: Sequence[int] | None = None) -> NewPlan:
    """Plan from the order `origins`, or else from the belt as it lies. Ties stay as submitted."""
    origins, ranks = belt.origins() if origins is None else origins, belt.batch.ranks()
    plan = plan_for([ranks[origin] for origin in origins], goal)
    return new_plan(origins, plan, goal, belt.plan.moves[: 8 * belt.moves_done])


def plan_as_scanned(
    reading: Reading, belt: StoredBelt, goal: Goal
) -> tuple[Comparison, NewPlan | None]:
    """Return no plan if the scan is not of this job's samples."""
    samples, expected = Samples(belt.batch), belt.origins()
    try:
        origins, _ = identify(samples, expected, reading.values)
    except Refusal as refusal:
        if refusal.code != "belt_mismatch":
            raise
        # The tray may lie in any order, so no position is known to be right.
        seen = compare(reading, samples, expected)
        return replace(seen, differing=((1, len(expected)),), summary=refusal.detail), None
    return compare(reading, samples, origins), plan_rest(belt, goal, origins)


def resolve(seen: Resolution, belt: StoredBelt, goal: Goal) -> Resolved:
    samples, expected = Samples(belt.batch), belt.origins()
    if seen.ids is not None:
        origins, _ = identify(samples, expected, seen.ids, seen.removed_ids)
    else:
        assert seen.belt is not None
        require_each_once(samples.count, expected, origins := seen.belt, seen.removed or ())
    corrected = correction(samples, expected, origins, seen.move)
    try:
        return Resolved(plan_rest(belt, goal, origins), corrected)
    except Refusal as refusal:
        packed = PackedPlan.of(origins, Moves(array("i")), belt.plan.moves[: 8 * belt.moves_done])
        plan = NewPlan(
            packed=packed, strategy="fewest_moves", reach=goal.reach, minimize=None, seconds=None
        )
        return Resolved(plan, corrected, refusal.detail)
