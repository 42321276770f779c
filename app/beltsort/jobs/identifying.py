"""Tell from a scan of the whole belt, in any order, which sample lies where."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count, islice

from beltsort.errors import Refusal, quoted
from beltsort.jobs.misreads import likely_cause
from beltsort.jobs.readings import Reading, Samples, texts_of
from beltsort.jobs.reasons import CLOSE_THE_GAP

_NAMED = 5


def identify(
    samples: Samples, on_belt: Sequence[int], reading: Reading, removed_ids: bytes | None = None
) -> "array[int]":
    """Return the origins that lie on the belt, given a scan of it and one of those taken off.

    Every sample that was `on_belt` must be in one of them. Without `removed_ids`, none may be gone.
    """
    samples.require_ids("Give their origins, or their heights, instead.")
    here: defaultdict[str, list[int]] = defaultdict(list)
    gone: defaultdict[str, list[int]] = defaultdict(list)
    was_on_belt = set(on_belt)
    for origin in range(1, samples.count + 1):
        if not samples.is_empty_slot(origin):
            (here if origin in was_on_belt else gone)[samples.scan_text(origin)].append(origin)
    # A scan of null is an empty slot, unless it could well be a sample that has no id.
    has_gaps = any(map(samples.is_empty_slot, on_belt))
    lying = _lying(reading, "null" in here or ("null" in gone and not has_gaps))
    taken = texts_of(removed_ids)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for position, text in enumerate(lying, 1):
        if text:
            places[text].append(position)
    times_taken = Counter(taken)

    faults, doubts = [], []
    belt = array("i", bytes(4 * len(lying)))
    for text in dict.fromkeys([*places, *taken, *here]):
        positions, origins = places.get(text, []), here.get(text, [])
        named = len(positions) + times_taken[text]
        if named > len(origins):
            # A sample that was taken off earlier may have been put back.
            origins = origins + gone.get(text, [])
        if named > len(origins) or named < len(here.get(text, ())):
            faults.append((text, named, positions, origins))
        elif positions and len(origins) > 1:
            doubts.append((text, origins))
        elif positions:
            belt[positions[0] - 1] = origins[0]
    if faults:
        known = list(map(json.loads, here))
        said = " ".join(_fault(*fault, known) for fault in faults[:_NAMED])
        said += f" There are {len(faults) - _NAMED} more." if len(faults) > _NAMED else ""
        if removed_ids is None:
            raise Refusal(
                "belt_mismatch", f"This is not the job's batch. {said} Nothing was moved."
            )
        remedy = "Name each sample once, as lying on the belt or as taken off."
        raise Refusal("invalid_input", f"{said} {remedy} {CLOSE_THE_GAP}")
    if doubts:
        said = "; ".join(_doubt(*doubt) for doubt in doubts[:_NAMED])
        remedy = (
            "Lay the samples out as the job shows them, and start it with a scan in that order."
            if removed_ids is None
            else "Resolve the job with the order of the belt, naming each sample by its origin."
        )
        raise Refusal(
            "ambiguous_reading", f"The scan can be read in more than one way: {said}. {remedy}"
        )
    return with_empty_slots(samples, on_belt, belt)


def with_empty_slots(
    samples: Samples, expected: Sequence[int], belt: Sequence[int]
) -> "array[int]":
    """Give an origin to each empty slot, which is 0 in `belt`, and add those past its end.

    The batch's own come first. A gap that a removed sample has left gets one past the batch's last.
    """
    if len(belt) > samples.count:
        raise Refusal(
            "belt_mismatch",
            f"The belt is {len(belt):,} slots long, but the batch has {samples.count:,}. "
            "Close the gaps that it did not have.",
        )
    row = [0 if not origin or samples.is_empty_slot(origin) else origin for origin in belt]
    unseen = sum(map(samples.is_empty_slot, expected)) - row.count(0)
    row += [0] * min(unseen, samples.count - len(row))
    holes = [index for index, origin in enumerate(row) if not origin]
    free = dict.fromkeys(islice(filter(samples.is_empty_slot, count(1)), len(holes)))
    # Empty slots can't be told apart, so each is taken to be the one that should be there.
    for index in holes:
        if index < len(expected) and expected[index] in free:
            row[index] = expected[index]
            del free[row[index]]
    rest = iter(free)
    return array("i", (origin or next(rest) for origin in row))


def _lying(reading: Reading, some_have_no_id: bool) -> list[str | None]:
    """Return the ids from position 1 to the last sample, with None for an empty slot."""
    slots = reading.slots()
    last = max((at for at, slot in slots.items() if slot.holds == "sample"), default=0)
    lying = []
    for position in range(1, last + 1):
        if (slot := slots.get(position)) is None or slot.holds == "unread":
            raise Refusal(
                "ambiguous_reading",
                f"Position {position} was not read, so the order is not known. Scan it again.",
            )
        # Where every sample has an id, a position with none is an empty slot.
        lying.append(None if slot.id == "null" and not some_have_no_id else slot.id)
    return lying


def _fault(
    text: str, named: int, positions: list[int], origins: list[int], known: list[str | None]
) -> str:
    name = "A sample with no id" if text == "null" else quoted(json.loads(text))
    if named < len(origins):
        return f"{name} is missing."
    if origins:
        return f"{name} is given {named} times, but the batch has {len(origins)}."
    place = f" at position {positions[0]}" if positions else ""
    code = json.loads(text)
    for id in known:
        if id and (cause := likely_cause(id, code)):
            return f"{name}{place} is not {quoted(id)}. {cause}"
    return f"{name}{place} is not in the batch."


def _doubt(text: str, origins: list[int]) -> str:
    which = ", ".join(map(str, origins[:_NAMED])) + (" and more" if len(origins) > _NAMED else "")
    what = "have no id" if text == "null" else f"share the id {quoted(json.loads(text))}"
    return f"origins {which} {what}"
