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
    """When the app received a request that may set an arm going."""

    uptime: float
    # By arm: when its latest stop reached this host. It is kept up to date as more come.
    latest_stops_here: Mapping[str, float]

    def on_store_clock(self, writer: Writer) -> float:
        # The clock is read before the request's age, so any error makes the request seem earlier.
        return max(writer.clock() - (clock.uptime() - self.uptime) for _ in range(3))

    def stop_came_since(self, writer: Writer, arm: Arm) -> bool:
        # A stop may reach this host long before it is stored.
        here = self.latest_stops_here.get(arm.name, -math.inf) > self.uptime
        return here or stops.stopped_after(arm, self.on_store_clock(writer), writer.clock())

    def require_no_stop_since(self, writer: Writer, arm: Arm, action: str) -> None:
        if self.stop_came_since(writer, arm):
            raise stops.overtaken(arm, action)
