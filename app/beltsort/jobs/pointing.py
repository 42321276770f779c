"""How long an arm takes to bring its sensors from one position to the next."""

from collections.abc import Iterable

from beltsort.planning.timing import Timing

# Starting and stopping cost the reference arm about as long as this many slots of travel.
_RAMP_SLOTS = 2


def pointing_seconds(timing: Timing, positions: Iterable[int], place: float = 1) -> float:
    """The time to point at each position in turn, when the carriage starts over `place`."""
    slots = 0.0
    for position in positions:
        if position != place:
            slots += abs(position - place) + _RAMP_SLOTS
        place = position
    return timing.travel_seconds * slots
