"""Turn what an arm's reading shows into a check that passed or failed, with words for a person."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from beltsort.errors import quoted
from beltsort.jobs.checks import Comparison, stretches_of
from beltsort.jobs.model import ReasonCode
from beltsort.jobs.readings import Samples, Slot
from beltsort.jobs.reasons import positions_in_words
from beltsort.jobs.recognizing import Recognition

_NAMED = 5
_IN_DATA = 100


class Fault(NamedTuple):
    """Why a job can't go on from a reading."""

    code: ReasonCode
    positions: Sequence[int]
    words: str


def fault_in(seen: Recognition, slots: Mapping[int, Slot], samples: Samples) -> Fault | None:
    more = f" and {len(seen.missing) - _NAMED:,} more" if len(seen.missing) > _NAMED else ""
    names = ", ".join(map(samples.name, seen.missing[:_NAMED]))
    missing = f" It did not find {names}{more}." if names else ""
    if seen.wrong:
        said = " ".join(f"Position {at} has {_shown(slots[at])}." for at in seen.wrong[:_NAMED])
        words = f"What the arm read at {_places(seen.wrong)} does not fit the job. {said}{missing}"
        return Fault(ReasonCode.BELT_MISMATCH, seen.wrong, words)
    if seen.unread:
        words = f"The arm could not read {_places(seen.unread)}.{missing}"
        return Fault(ReasonCode.UNREADABLE, seen.unread, words)
    if seen.alike:
        words = f"The arm can't tell the samples at {_places(seen.alike)} from others like them."
        return Fault(ReasonCode.AMBIGUOUS_READING, seen.alike, words + missing)
    return None


def failed(found: Comparison, fault: Fault, seen: Recognition, samples: Samples) -> Comparison:
    """A sample that merely lies elsewhere is no fault, so only the fault's positions count."""
    positions = set(fault.positions)
    mismatches = [each for each in found.details["mismatches"] if each["position"] in positions]
    details = {
        "mismatch_count": len(positions),
        "mismatches": mismatches,
        "missing_ids": [samples.facts(origin)["id"] for origin in seen.missing[:_IN_DATA]],
    }
    hints = [each["note"] for each in mismatches[:1] if each["note"]]
    return replace(
        found,
        differing=stretches_of((at, at) for at in sorted(positions)),
        proven=(),
        wrong_id=found.wrong_id and bool(seen.wrong),
        summary=" ".join([fault.words, *hints]),
        details=found.details | details,
    )


def passed(found: Comparison, count: int, helped: bool) -> Comparison:
    """What the arm could not read is an empty slot of the job's, or else a person has `helped`."""
    but = "with a person's word on the positions that would not read"
    but = but if helped else "and shows nothing in the job's empty slots"
    return replace(
        found,
        differing=(),
        proven=((1, count),) if found.conclusive else (),
        summary=found.summary if found.matches else f"The reading matches, {but}.",
        details=found.details | {"mismatch_count": 0, "mismatches": [], "missing_ids": []},
    )


def _places(positions: Sequence[int]) -> str:
    return positions_in_words(stretches_of((at, at) for at in sorted(positions)))


def _shown(slot: Slot) -> str:
    id = json.loads(slot.id or "null")
    what = "nothing" if slot.holds == "empty" else "a sample" if id is None else quoted(id)
    return f"{what} of height {slot.height}" if slot.height else what
