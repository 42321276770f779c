"""An arm's stop as its own host holds it, which needs no store."""

from dataclasses import dataclass, replace

from beltsort.jobs.model import Arm, Stop
from beltsort.jobs.stops import StopOrder, folded

# A stop through another host is answered after three seconds. By then this has run out.
PERMIT_SECONDS = 2
_MOST_UNSAVED = 100


@dataclass(frozen=True)
class Permit:
    """Permission to begin a motion. It dates from before the store was asked for it."""

    asked_at: float
    stops_heard: int


class Latch:
    """Holds from the instant that a stop is heard of until the store shows it released."""

    def __init__(self) -> None:
        # Counts the stops that this host has heard of, whether from a request or from the store.
        self.stops_heard = 0
        # The arm has said that it is halted since the last of them.
        self.confirmed = False
        # Oldest first.
        self.unsaved: list[StopOrder] = []
        # Stops whose request has arrived, while its note is still being read.
        self._arriving = 0
        self._stored: Stop | None = None
        self.stored_count = 0

    @property
    def holds(self) -> bool:
        return bool(self._arriving or self.unsaved or self._stored)

    @property
    def all_stored(self) -> bool:
        return not (self._arriving or self.unsaved)

    @property
    def stop(self) -> Stop | None:
        """The stop as it will be once everything is stored."""
        stop = self._stored
        for order in self.unsaved:
            stop = folded(stop, order)
        return stop and replace(stop, confirmed=self.confirmed)

    def trip(self) -> None:
        """A stop has arrived at this host. `describe` must follow."""
        self._arriving += 1
        self._hear()

    def describe(self, order: StopOrder) -> None:
        self._arriving -= 1
        if len(self.unsaved) == _MOST_UNSAVED:
            # The first may be on its way to the store, and a lock-out must not be lost.
            del self.unsaved[min(range(1, _MOST_UNSAVED), key=lambda n: self.unsaved[n].lock)]
        self.unsaved.append(order)

    def saved(self, arm: Arm) -> bool:
        """The oldest unsaved stop is in `arm`. Return True if the arm must be halted again."""
        del self.unsaved[0]
        self.stored_count += 1
        return self.read(arm)

    def read(self, arm: Arm) -> bool:
        """Take in what the store says. Return True if that is news, and the arm must be halted."""
        news = arm.stop_count != self.stored_count and arm.stopped
        self._stored, self.stored_count = arm.stop, arm.stop_count
        if news:
            self._hear()
        return news

    def permit(self, uptime: float) -> Permit:
        """Take this before reading the store, and keep it if the store shows no stop."""
        return Permit(uptime, self.stops_heard)

    def allows(self, permit: Permit | None, uptime: float) -> bool:
        """Any stop voids a permit for good, even if a reset has followed it."""
        if permit is None or self.holds or permit.stops_heard != self.stops_heard:
            return False
        return uptime - permit.asked_at < PERMIT_SECONDS

    def _hear(self) -> None:
        self.stops_heard += 1
        self.confirmed = False
