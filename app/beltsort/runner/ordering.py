"""Tell whether a request came before an arm's latest stop, however long either was held up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from beltsort import clock
from beltsort.jobs import stops
from beltsort.jobs.model import Arm
from beltsort.store import Writer


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """When a request that may set an arm going reached this host."""

    uptime: float
    # By arm: the stops that this host had read of by then.
    known_stop_counts: Mapping[str, int]
    # By arm: when its latest stop reached this host. It is kept up to date as more come.
    latest_stops_here: Mapping[str, float]

    def on_store_clock(self, writer: Writer) -> float:
        # The clock is read before the request's age, so any error makes the request seem earlier.
        return max(writer.clock() - (clock.uptime() - self.uptime) for _ in range(3))

    def require_no_stop_since(self, writer: Writer, arm: Arm, action: str) -> None:
        # A stop may reach this host long before it is stored.
        here = self.latest_stops_here.get(arm.name, -math.inf) > self.uptime
        known_count = self.known_stop_counts.get(arm.name)
        if here or stops.stopped_after(arm, self.on_store_clock(writer), known_count):
            raise stops.Overtaken(arm.name, action)
