"""When to try again after a failed delivery. It does no I/O.

Standard Webhooks gives each event a schedule of its own, which begins with a try at once. Here
events go in order, so a new one can't be tried while an older one waits. It starts the older one's
schedule afresh instead. A receiver that is back is thus found by the next event, not hours later.
"""

import math
import random
from collections.abc import Sequence

from beltsort.delivery.endpoint import NotDelivered

# However many events come, a receiver that is overloaded is left alone for up to this long.
_THROTTLE_SECONDS = 300
# An event that is refused this often, this many seconds apart, lets the later ones pass.
_MOST_REFUSALS = 3
_REFUSAL_SECONDS = 1


class Retries:
    """One event's place in a schedule of rests, the last of which is repeated for ever.

    The next try is at `due`. A new event can bring it forward to `soonest`.
    """

    def __init__(self, rests: Sequence[float], *, set_aside: bool = False) -> None:
        self._rests = rests
        self._refusals = _MOST_REFUSALS if set_aside else 0
        self._step = 0
        self.failures = 0
        self.soonest = self.due = -math.inf

    @property
    def set_aside(self) -> bool:
        """Whether later events go ahead of this one."""
        return self._refusals >= _MOST_REFUSALS

    def put_off(self, failure: NotDelivered, now: float) -> float:
        """Count a failed try, and return the seconds until the next is due."""
        self.failures += 1
        self._refusals += failure.refused
        if failure.refused and not self.set_aside:
            self.soonest = self.due = now + _REFUSAL_SECONDS
            return _REFUSAL_SECONDS
        rest = self._rests[min(self._step, len(self._rests) - 1)]
        least = min(rest, _THROTTLE_SECONDS if failure.overloaded else self._rests[0])
        jitter = random.uniform(1, 1.1)
        rest, least = rest * jitter, least * jitter
        if failure.wait_seconds > 0:
            rest = least = max(failure.wait_seconds, self._rests[0])
        self._step += 1
        self.soonest, self.due = now + least, now + rest
        return rest

    def start_afresh(self) -> None:
        self._step, self.due = 0, self.soonest
