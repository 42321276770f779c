"""Tell those who wait or cache that something about an arm or its jobs has changed."""

import asyncio
from collections import defaultdict
from contextlib import suppress

# Stands for an arm's name, and is signalled with every arm.
ANY_ARM = ""


class Changes:
    """A stamp and a signal for each arm. They carry no content: whoever wakes reads the store."""

    def __init__(self, poll_seconds: float | None) -> None:
        # Where other hosts write too, their word may be lost, so nobody waits longer than this.
        self._poll_seconds = poll_seconds
        self._stamps: defaultdict[str, int] = defaultdict(int)
        self._signals: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def stamp(self, arm: str) -> int:
        """Grows with every change, each move included."""
        return self._stamps[arm]

    def stamps(self) -> dict[str, int]:
        return dict(self._stamps)

    def signal(self, arm: str) -> asyncio.Event:
        """Set by the next change other than a move. Take it before reading, to miss none."""
        return self._signals[arm]

    def publish(self, arm: str, *, wake: bool = True) -> None:
        self._stamps[arm] += 1
        for name in (arm, ANY_ARM) if wake else ():
            if signal := self._signals.pop(name, None):
                signal.set()

    def outdate_all(self) -> None:
        for arm in self._stamps:
            self._stamps[arm] += 1

    def wake_all(self) -> None:
        for arm in list(self._signals):
            self.publish(arm)

    async def wait(self, signal: asyncio.Event, seconds: float | None = None) -> bool:
        """Whether it is time to read again; False if `seconds` ran out first."""
        poll = self._poll_seconds
        polling = poll is not None and (seconds is None or poll <= seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(poll if polling else seconds):
                await signal.wait()
        return signal.is_set() or polling
