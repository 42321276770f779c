"""Tell from a scan of the whole belt, in any order, which sample lies where."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence

from beltsort.errors import Refusal, quoted
from beltsort.jobs.readings import Reading, Samples, texts_of
from beltsort.jobs.reasons import CLOSE_THE_GAP

_NAMED = 5
# In place of an id. No scan is empty.
_EMPTY = '""'


def identify(
    samples: Samples, on_belt: Sequence[int], reading: Reading, removed_ids: bytes | None = None
) -> "array[int]":
    """Return the origins that lie on the belt, given a scan of it and one of those taken off.

    Every sample that was `on_belt` must be in one of them. Without `removed_ids`, none may be gone.
    """
    here: defaultdict[str, list[int]] = defaultdict(list)
    gone: defaultdict[str, list[int]] = defaultdict(list)
    was_on_belt = set(on_belt)
    for origin in range(1, samples.count + 1):
        text = _EMPTY if samples.is_empty_slot(origin) else samples.scan_text(origin)
        (here if origin in was_on_belt else gone)[text].append(origin)
    lying, taken = _lying(reading, here), texts_of(removed_ids)
    places: defaultdict[str, list[int]] = defaultdict(list)
    for position, text in enumerate(lying, 1):
        places[text].append(position)
    times_taken = Counter(taken)

    faults, doubts = [], []
    belt = array("i", bytes(4 * len(lying)))
    for text in dict.fromkeys([*lying, *taken, *here]):
        positions, origins = places.get(text, []), here.get(text, [])
        named = len(positions) + times_taken[text]
        if named > len(origins):
            # A sample that was taken off earlier may have been put back.
            origins = origins + gone.get(text, [])
        if named > len(origins) or named < len(here.get(text, ())):
            faults.append((text, named, positions, origins))
        elif positions and len(origins) > 1 and text != _EMPTY:
            doubts.append((text, origins))
        else:
            for position, origin in zip(positions, origins, strict=False):
                belt[position - 1] = origin
    if faults:
        known = {_folded(text): text for text in here}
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
    return belt


def _lying(reading: Reading, here: dict[str, list[int]]) -> list[str]:
    """Return the ids from position 1 on, with the batch's other empty slots at the far end."""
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
        no_sample = slot.id == "null" and "null" not in here and _EMPTY in here
        lying.append(_EMPTY if no_sample else slot.id or _EMPTY)
    return lying + [_EMPTY] * (len(here.get(_EMPTY, ())) - lying.count(_EMPTY))


def _fault(
    text: str, named: int, positions: list[int], origins: list[int], known: dict[str, str]
) -> str:
    if text == _EMPTY:
        return f"The belt has {named} empty slots, but the batch has {len(origins)}."
    name = "A sample with no id" if text == "null" else quoted(json.loads(text))
    if named < len(origins):
        return f"{name} is missing."
    if origins:
        return f"{name} is given {named} times, but the batch has {len(origins)}."
    place = f" at position {positions[0]}" if positions else ""
    if like := known.get(_folded(text)):
        return f"{name}{place} differs from {quoted(json.loads(like))} only in letter case."
    return f"{name}{place} is not in the batch."


def _folded(text: str) -> str:
    return str(json.loads(text) or "").casefold()


def _doubt(text: str, origins: list[int]) -> str:
    which = ", ".join(map(str, origins[:_NAMED])) + (" and more" if len(origins) > _NAMED else "")
    what = "have no id" if text == "null" else f"share the id {quoted(json.loads(text))}"
    return f"origins {which} {what}"
