"""The controller's queue of straight motions, carried out on the gantry as time passes."""

from collections import deque

from beltsort.emulator.grbl.gantry import Gantry
from beltsort.emulator.grbl.layout import Point
from beltsort.planning import Timing


class Motion:
    """Paces the motions by the arm's timing and not by their feeds. A hold needs no braking."""

    def __init__(self, gantry: Gantry, timing: Timing) -> None:
        self.gantry = gantry
        self.timing = timing
        # Each motion and each wait of the template gets an equal share of a move's fixed time.
        self.line_seconds = timing.fixed_seconds / gantry.layout.timed_lines
        self.held = False
        # The targets still to reach, each with its feed.
        self.queue: deque[tuple[Point, float]] = deque()
        self._ends_at = 0.0
        self._now = 0.0

    @property
    def running(self) -> bool:
        return bool(self.queue) and not self.held

    @property
    def end(self) -> Point:
        """Where the gantry will be once the queue is empty."""
        return self.queue[-1][0] if self.queue else self.gantry.at

    @property
    def feed(self) -> float:
        return self.queue[0][1] if self.running else 0

    def due(self) -> float | None:
        return self._ends_at if self.running else None

    def add(self, target: Point, feed: float) -> None:
        if not self.queue:
            self._ends_at = self._now + self._seconds(self.gantry.at, target)
        self.queue.append((target, feed))

    def abort(self) -> None:
        self.queue.clear()
        self.held = False

    def advance(self, now: float) -> bool:
        """Move on until `now`, which is not after `due`. Return False if a switch was hit."""
        before, self._now = self._now, now
        if not self.running:
            self._ends_at += now - before
            return True
        point = self.queue[0][0]
        if now < self._ends_at:
            share = (now - before) / (self._ends_at - before)
            point = tuple(p + (q - p) * share for p, q in zip(self.gantry.at, point, strict=True))
        else:
            self.queue.popleft()
            if self.queue:
                self._ends_at = now + self._seconds(point, self.queue[0][0])
        self.gantry.go(self.gantry.within_travel(point))
        return self.gantry.at == point

    def _seconds(self, start: Point, end: Point) -> float:
        was, will_be = self.gantry.pose_at(start), self.gantry.pose_at(end)
        travel = self.timing.travel_seconds * abs(will_be.center - was.center)
        span = self.timing.span_seconds * abs(will_be.gap - was.gap)
        return self.line_seconds + (travel + span) / abs(self.gantry.layout.pitch_mm)
