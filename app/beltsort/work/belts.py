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


@dataclass(frozen=True)
class RefusedScan:
    """A scan of the whole belt that gives no order to plan from. It still counts as a check."""

    refusal: Refusal
    # None if it shows nothing wrong with the belt.
    failed_check: Comparison | None


def check(reading: Reading, belt: StoredBelt, in_doubt: tuple[int, int] | None) -> Comparison:
    return compare(reading, Samples(belt.batch), belt.origins(), in_doubt)


def plan_rest(belt: StoredBelt, goal: Goal, origins: Sequence[int] | None = None) -> NewPlan:
    """Plan from the order `origins`, or else from the belt as it lies. Ties stay as submitted."""
    origins, ranks = belt.origins() if origins is None else origins, belt.batch.ranks()
    plan = plan_for([ranks[origin] for origin in origins], goal)
    return new_plan(origins, plan, goal, belt.plan.moves[: 8 * belt.moves_done])


def plan_as_scanned(
    reading: Reading, belt: StoredBelt, goal: Goal
) -> tuple[Comparison, NewPlan] | RefusedScan:
    samples = Samples(belt.batch)
    origins = _identified(samples, belt.origins(), reading.values, None)
    if isinstance(origins, RefusedScan):
        return origins
    return compare(reading, samples, origins), plan_rest(belt, goal, origins)


def resolve(seen: Resolution, belt: StoredBelt, goal: Goal) -> Resolved | RefusedScan:
    samples, expected = Samples(belt.batch), belt.origins()
    if seen.ids is not None:
        origins = _identified(samples, expected, seen.ids, seen.removed_ids)
        if isinstance(origins, RefusedScan):
            return origins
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


def _identified(
    samples: Samples, expected: Sequence[int], ids: bytes, removed_ids: bytes | None
) -> "array[int] | RefusedScan":
    samples.require_ids("Give their origins, or their heights, instead.")
    try:
        return identify(samples, expected, ids, removed_ids)
    except Refusal as refusal:
        seen = compare(Reading(kind="ids", values=ids), samples, expected)
        # The samples may lie in any order, so no position is known to be right.
        failed = replace(seen, differing=((1, len(expected)),), summary=refusal.detail)
        as_expected = seen.matches and seen.complete
        return RefusedScan(refusal.with_traceback(None), None if as_expected else failed)
