"""The host's two clocks. Call them as `clock.now()`, so that a simulation can stand in for them."""

import time
from datetime import UTC, datetime


def now() -> str:
    """The time of day, as it is stored and shown."""
    return text(datetime.now(UTC))


def text(moment: datetime) -> str:
    """RFC 3339 in UTC, with a fixed width, so that stored times compare as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def uptime() -> float:
    """Seconds that never go back, and that go on while the machine is suspended."""
    # Linux's monotonic clock stands still in a suspend, and so does Python's choice on macOS.
    clock = getattr(time, "CLOCK_BOOTTIME", None) or getattr(time, "CLOCK_MONOTONIC", None)
    return time.monotonic() if clock is None else time.clock_gettime(clock)
