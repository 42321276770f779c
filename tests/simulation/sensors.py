"""The emulator's sensors on the simulated arm, and what can go wrong with them and with a tray."""

import asyncio
import errno
from collections import deque
from decimal import Decimal

from beltsort.drivers import Seen
from beltsort.drivers.sensors.options import GaugeOptions, ScannerOptions
from beltsort.emulator.sensors import EmulatedSensor

# Stands in a tray for the gap that a dropped sample leaves.
GAP = "gap"
TABLES = {
    "scanner": {"port": "/dev/pts/100001", "preset": "keyence", "timeout_seconds": 0.2},
    "gauge": {
        "port": "/dev/pts/100002",
        "trigger": "?\r",
        "tolerance": 0.1,
        "timeout_seconds": 0.2,
    },
}
_OPTIONS = {"scanner": ScannerOptions, "gauge": GaugeOptions}


class SensorLine:
    """A sensor and its line. Replies keep their order, but may be lost or come very late."""

    def __init__(self, bench, name):
        self.bench, self.name, self.timeline = bench, name, bench.timeline
        self.sensor = EmulatedSensor(_OPTIONS[name](**TABLES[name]), self._view, read_seconds=0)
        self.port = None
        self._replies = deque()
        self.mend()

    def mend(self):
        self.late_until = self.lossy_until = self.unplugged_until = 0
        # After this many more reads, one is of the neighbouring sample or is garbled.
        self.misread_in = None

    def unplug(self, seconds):
        self.unplugged_until = self.timeline.now + seconds
        if port := self.port:
            port.process.loop.call_soon(port.abort)

    async def open(self, loop, make_listener):
        await asyncio.sleep(0.005)
        if loop.process.ended or self.timeline.now < self.unplugged_until:
            raise OSError(errno.ENOENT, "unplugged")
        if self.port and not self.port.process.ended:
            raise OSError(errno.EBUSY, "in use")
        self.port = _Port(self, loop.process, make_listener())
        return self.port, self.port.listener

    def write(self, data):
        timeline, now = self.timeline, self.timeline.now
        reply, delay = self.sensor.receive(data, now) + self.sensor.advance(now), 0.002
        if not reply or (now < self.lossy_until and timeline.chance.random() < 0.4):
            return
        if now < self.late_until and timeline.chance.random() < 0.4:
            delay = timeline.chance.uniform(0.2, 0.7)
            timeline.reach(self.name, "a sensor's reply is late", repr(reply))
        self._replies.append((now + delay, reply))
        timeline.after(delay + 1e-9, self._deliver)

    def _deliver(self):
        while self._replies and self._replies[0][0] <= self.timeline.now:
            reply = self._replies.popleft()[1]
            if (port := self.port) and not port.process.ended:
                port.process.loop.call_soon(port.arrive, reply)

    def _view(self):
        arm, people = self.bench.cable.arm, self.bench.people
        position, garbled = arm.at, False
        if self.misread_in is not None:
            self.misread_in -= 1
            if self.misread_in < 0:
                self.misread_in, garbled = None, self.timeline.chance.random() < 0.5
                position += 0 if garbled else self.timeline.chance.choice((-1, 1))
                self.timeline.reach(self.name, "a position is misread")
        id = arm.belt.samples[position - 1] if 0 < position <= len(arm.belt.samples) else GAP
        if id not in people.sort_keys:
            return Seen()
        height = Decimal(people.sort_keys[id][0]) + garbled * Decimal("0.5")
        return Seen(None if id in people.smudged else id + "?" * garbled, height)


class _Port:
    """The serial library's transport."""

    def __init__(self, line, process, listener):
        self.line, self.process, self.listener = line, process, listener

    def write(self, data):
        if not self.is_closing():
            self.line.write(data)

    def arrive(self, data):
        if not self.is_closing():
            self.listener.data_received(data)

    def abort(self):
        if not self.is_closing():
            self.line.port = None
            self.listener.connection_lost(None)

    def is_closing(self):
        return self.line.port is not self

    async def wait_closed(self):
        """It closes at once."""

    def pause_reading(self):
        """What is not read waits in the real `Port`."""

    resume_reading = pause_reading
