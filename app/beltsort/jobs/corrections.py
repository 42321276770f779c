"""Check the belt that a person gives in `resolve`, and say how it differs from the expected one."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from beltsort.errors import invalid
from beltsort.jobs.readings import Samples
from beltsort.jobs.reasons import CLOSE_THE_GAP

_IN_WORDS = 8
_IN_DATA = 1000


class Correction(NamedTuple):
    """For the event log: the words, and the facts for programs."""

    words: str
    data: dict[str, Any]


def require_each_once(
    samples: Samples, on_belt: Sequence[int], belt: Sequence[int], removed: Sequence[int]
) -> None:
    """Empty slots need not be named, and in `belt` 0 stands for any."""
    count = max(samples.count, *on_belt)
    named = bytearray(count + 1)
    for origin in filter(None, (*belt, *removed)):
        if origin > count:
            raise invalid(f"There is no origin {origin}. They go from 1 to {count}.")
        if named[origin]:
            raise invalid(f"Origin {origin} is named twice. Name each once, in belt or removed.")
        named[origin] = True
    for origin in on_belt:
        if not named[origin] and not samples.is_empty_slot(origin):
            raise invalid(
                f"Origin {origin} is not named. Add it to belt or removed. {CLOSE_THE_GAP}"
            )


def correction(
    samples: Samples, expected: Sequence[int], belt: Sequence[int], move: int
) -> Correction:
    expected = list(filterfalse(samples.is_empty_slot, expected))
    lying, was_on_belt = set(filterfalse(samples.is_empty_slot, belt)), set(expected)
    removed = [origin for origin in expected if origin not in lying]
    put_back = [origin for origin in belt if origin in lying and origin not in was_on_belt]
    # Closing a gap shifts the samples behind it, which is no change of order.
    kept = iter(origin for origin in expected if origin in lying)
    moved = [
        (position, origin, instead)
        for position, origin in enumerate(belt, 1)
        if origin in was_on_belt and (instead := next(kept)) != origin
    ]

    words = [f"Before move {move}, {len(lying)} samples lay on the belt."]
    if removed:
        words += [f"Removed: {_listed([samples.name(o) for o in removed[:_IN_WORDS]], removed)}."]
        words += [CLOSE_THE_GAP]
    if put_back:
        words += [
            f"Put back: {_listed([samples.name(o) for o in put_back[:_IN_WORDS]], put_back)}."
        ]
    if moved:
        changes = [
            f"position {position} has {samples.name(origin)} in place of {samples.name(instead)}"
            for position, origin, instead in moved[:_IN_WORDS]
        ]
        words += [f"The order was corrected: {_listed(changes, moved)}."]
    else:
        words += ["The order was as expected."]
    data = {
        "removed": [samples.facts(origin) for origin in removed[:_IN_DATA]],
        "removed_count": len(removed),
        "put_back": [samples.facts(origin) for origin in put_back[:_IN_DATA]],
        "corrected_count": len(moved),
    }
    return Correction(" ".join(words), data)


def _listed(first: list[str], everything: Sequence[object]) -> str:
    rest = len(everything) - len(first)
    return ", ".join(first) + (f" and {rest:,} more" if rest else "")
