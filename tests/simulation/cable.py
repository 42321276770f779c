"""The emulator's arm, and the cable and port between it and the real serial driver."""

import asyncio
import errno
from collections import deque

from beltsort.drivers.serial.frames import Mode, Outcome, decode
from beltsort.emulator.belt import Belt
from beltsort.emulator.serial import SerialArm

# The name of a pty, since the real `Port` asks the system for no lock on those.
ADDRESS = "/dev/pts/100000"
SLOTS = 8
_LATENCY = 0.002


class Cable:
    """It keeps bytes in order, but may lose, damage, repeat and stall them.

    One process at a time has its port. Bytes that were written still arrive after that is closed.
    """

    def __init__(self, timeline, move_seconds):
        self.timeline = timeline
        self.arm = SerialArm(Belt(SLOTS), move_seconds=move_seconds, home_seconds=0.1)
        self.port = None
        self.plugged = True
        # When the port last became free to be opened.
        self.free_since = 0.0
        self.halted_at = -1.0
        # A move was broken off, and nobody has had cause to clear the gripper since.
        self.gripper_full = False
        # Told of ports that open, of commands that are written and of moves that begin.
        self.rules = None
        self._to_arm, self._to_host = deque(), deque()
        self.mend()

    def mend(self):
        # Called with the tray as the next move ends.
        self.after_next_move = None
        self.noisy_until = self.deaf_until = self.mute_until = 0
        self.plug_in()

    @property
    def still(self):
        """No move is under way, or on its way to the arm."""
        return not (self.arm.moving or any(b"REVERSE" in data for _, data in self._to_arm))

    def unplug(self):
        self.plugged = False
        self._to_arm.clear()
        self._to_host.clear()
        if port := self.port:
            self.free()
            port.process.loop.call_soon(port.abort)

    def plug_in(self):
        if not self.plugged:
            self.plugged, self.free_since = True, self.timeline.now

    def free(self):
        self.port, self.free_since = None, self.timeline.now

    def befall(self, mishap):
        """`mishap` is a method of the arm, such as `jam`."""
        self._operate(getattr(self.arm, mishap))

    async def open(self, loop, make_listener):
        """Stands in for the serial library."""
        process = loop.process
        self.rules.tries_port(process)
        await asyncio.sleep(0.005)
        if process.ended or not self.plugged:
            raise OSError(errno.ENOENT, "unplugged")
        if self.port:
            self.timeline.reached["the port is in use"] += 1
            raise OSError(errno.EBUSY, "in use")
        self.port = _Port(self, process, make_listener())
        self.timeline.note(process.name, "opens the port")
        return self.port, self.port.listener

    def write(self, port, data):
        command = decode(data.strip(b"#\n")).partition(" ")[2]
        self.timeline.note(port.process.name, f"> {command}")
        self.rules.written(port, command)
        port.used = True
        self.gripper_full &= command != "RESET"
        if command != "STATUS":
            port.last_order = command
        self._carry(data, self._to_arm, self.deaf_until)

    def _carry(self, data, wire, lost_until):
        timeline = self.timeline
        chance, at = timeline.chance, timeline.now + _LATENCY
        if timeline.now < lost_until or not self.plugged:
            return
        if timeline.now < self.noisy_until and chance.random() < 0.4:
            fault = chance.choice(("lost", "damaged", "repeated", "stalled"))
            timeline.reach("cable", f"a frame is {fault}")
            if fault == "lost":
                return
            if fault == "damaged":
                cut = chance.randrange(len(data))
                data = data[:cut] + chance.choice((b"", b"?" + data[cut + 1 :]))
            # A copy of a command comes right behind it, as the link keeps order.
            data *= 2 if fault == "repeated" else 1
            at += chance.uniform(0, 1.5) if fault == "stalled" else 0
        wire.append((at, data))
        timeline.after(at - timeline.now + 1e-9, self._deliver, wire)

    def _deliver(self, wire):
        while wire and wire[0][0] <= self.timeline.now:
            data = wire.popleft()[1]
            if wire is self._to_arm:
                self._operate(lambda now, data=data: self.arm.receive(data, now))
            elif self.port:
                self.port.process.loop.call_soon(self.port.arrive, data)

    def _operate(self, operation):
        arm, now = self.arm, self.timeline.now
        turned = len(arm.belt.moves)
        sent = arm.advance(now)
        if len(arm.belt.moves) > turned and (mishap := self.after_next_move):
            self.after_next_move = None
            mishap(arm.belt.samples)
        was, motions, pointings = arm.mode, len(arm.motions), len(arm.pointings)
        sent += operation(now)
        if len(arm.pointings) > pointings:
            self.rules.pointing_begins()
        if len(arm.motions) > motions or len(arm.pointings) > pointings:
            self.timeline.after(arm.due() - now + 1e-9, self._operate, arm.advance)
            if arm.moving:
                self.rules.move_begins(arm.record, arm.motions[-1])
        if was is Mode.MOVING and not arm.moving and arm.record.outcome is Outcome.STARTED:
            self._break_move(*arm.motions[-1])
        if Mode.HALTED in (was, arm.mode):
            self.halted_at = now
        if arm.mode is not was:
            self.timeline.note("arm", f"is {arm.mode}")
        if sent:
            self._carry(sent, self._to_host, self.mute_until)

    def _break_move(self, a, b):
        """The stretch is left as it was, turned, or in any order at all."""
        samples, chance = self.arm.belt.samples, self.timeline.chance
        stretch = samples[a - 1 : b]
        shuffled = chance.sample(stretch, len(stretch))
        samples[a - 1 : b] = chance.choice((stretch, stretch[::-1], shuffled))
        self.gripper_full = True
        self.timeline.reach("arm", "a move is broken off", f"and leaves {samples}")


class _Port:
    """The serial library's transport."""

    def __init__(self, cable, process, listener):
        self.cable, self.process, self.listener = cable, process, listener
        # Whether anything was written, and the last command that was no question.
        self.used, self.last_order = False, None
        self._closed = False

    def write(self, data):
        if self.cable.port is self:
            self.cable.write(self, data)

    def arrive(self, data):
        if not self._closed:
            self.listener.data_received(data)

    def abort(self):
        if self.cable.port is self:
            self.cable.free()
            self.cable.timeline.note(self.process.name, "closes the port")
        if not self._closed:
            self._closed = True
            self.listener.connection_lost(None)

    def is_closing(self):
        return self._closed

    async def wait_closed(self):
        """It closes at once."""

    def pause_reading(self):
        """What is not read waits in the real `Port`."""

    resume_reading = pause_reading
