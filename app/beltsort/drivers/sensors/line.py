"""A sensor on a port of its own, which answers each trigger with at most one line.

A reply doesn't say which trigger it answers, and no wait is long enough to rule out a late one. But
replies keep their order, so counting can. With n triggers unanswered, the first n replies may be
old, and the next is sure to be of the sample that lies there now. Whatever is still owed after
that is of this sample too, so a reply that differs from it is new, and the line is in step again.
"""

from contextlib import suppress
from typing import Any

from beltsort.drivers.interface import ArmOffline, SensorOffline
from beltsort.drivers.port import Port
from beltsort.drivers.sensors.options import GaugeOptions, ScannerOptions

# How many replies to an earlier connection, perhaps of another process, may be on their way.
_LEFT_BEHIND = 8
# A reply that is this many triggers late is taken to be lost. Without a limit, a scanner that was
# silent over an empty belt would need hundreds of triggers, and too long, for its next sample.
_MOST_OWED = 24
# A scanner may be silent about a label that it can't read. A gauge that stays silent has gone.
_MOST_SILENCES = 3


class LineSensor:
    """Triggers one scanner or gauge, and believes only a reply that can't be a late one."""

    def __init__(self, name: str, options: ScannerOptions | GaugeOptions) -> None:
        assert options.port is not None
        self.name = name
        # The latest reply, for a person who sets the sensor up.
        self.reply: str | None = None
        self._options = options
        self._always_answers = isinstance(options, GaugeOptions)
        self._port = Port(
            options, self._heard, end=options.end.encode("latin-1"), framing=options.framing
        )
        # The most replies that may yet come, and what they will say, if that is known.
        self._owed = 0
        self._echo: Any = None
        self._replies = self._silences = 0

    async def open(self) -> None:
        if self._port.is_open:
            return
        try:
            await self._port.open()
            self._owed, self._echo, self._silences = _LEFT_BEHIND, None, 0
            self._send(self._options.setup + self._options.cancel)
            while self._always_answers and not await self._trigger():
                pass
        except BaseException as error:
            await self.close()
            if isinstance(error, ArmOffline):
                raise self._offline(error) from None
            raise

    async def close(self) -> None:
        await self._port.close()

    async def read(self) -> Any:
        """Return the id or the height of the sample under the sensor, or None if there is none."""
        try:
            return await self._read()
        except ArmOffline as error:
            await self.close()
            raise self._offline(error) from None
        finally:
            # A scanner that is left on would read the next sample that passes.
            if self._owed:
                with suppress(ArmOffline):
                    self._send(self._options.cancel)

    async def _read(self) -> Any:
        last_old = self._replies + self._owed
        echo, self._echo, self.reply = self._echo, None, None
        triggers = failures = 0
        # One failure ends the first try, but not a long series that is going well.
        while 2 * failures <= triggers:
            triggers += 1
            value: Any = self._options.value(self.reply or "") if await self._trigger() else None
            if value is None:
                failures += 1
            elif self._replies > last_old or (
                echo is not None and self._options.tells_apart(value, echo)
            ):
                self._owed, self._echo = min(self._owed, triggers - 1), value
                return value
        return None

    async def _trigger(self) -> bool:
        """Return True if a reply came in time, to this trigger or to an earlier one."""
        before = self._replies
        self._owed = min(self._owed + 1, _MOST_OWED)
        self._send(self._options.trigger)
        if await self._port.until(lambda: self._replies > before, self._options.timeout_seconds):
            return True
        self._silences += 1
        if self._always_answers and self._silences >= _MOST_SILENCES:
            raise ArmOffline(
                f"{self._port.address} is silent; check the power, the baud rate and the framing"
            )
        return False

    def _send(self, text: str) -> None:
        if text:
            self._port.write(text.encode("latin-1"))

    def _heard(self, line: bytes) -> None:
        line = line.replace(self._options.remove.encode("latin-1"), b"")
        reply = line.decode(errors="surrogateescape").strip()
        if reply and reply not in self._options.ignore:
            self.reply, self._silences = reply, 0
            self._replies += 1
            self._owed = max(0, self._owed - 1)

    def _offline(self, error: Exception) -> SensorOffline:
        return SensorOffline(f"the {self.name} is offline: {error}")
