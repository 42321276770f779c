"""A Grbl controller as its host sees it, including the replies that could mislead a driver."""

from collections import deque

from beltsort.drivers.abilities import Seen
from beltsort.emulator.belt import Belt
from beltsort.emulator.grbl.board import Board
from beltsort.emulator.grbl.gantry import Gantry
from beltsort.emulator.grbl.gcode import Rejected, without_padding
from beltsort.emulator.grbl.interpreter import Interpreter, SoftLimit, Waits
from beltsort.emulator.grbl.layout import Layout
from beltsort.emulator.grbl.motion import Motion
from beltsort.planning import Timing

_RESET = 0x18
_FULL_REPORT = 0x87
_TOGGLE_COOLANT = 0xA0
_MOST_UNREAD = 1024


class GrblArm:
    """A controller and its gantry, with no I/O and no clock of its own.

    It behaves as Grbl 1.1h does. With `hal` it also has grblHAL's further axes, its `M7`, its
    homing, which turns the outputs off, and its way of answering on after a limit alarm.
    """

    def __init__(
        self,
        belt: Belt,
        layout: Layout,
        timing: Timing,
        *,
        home_seconds: float = 0.5,
        hal: bool = False,
    ) -> None:
        self.belt = belt
        self.gantry = Gantry(belt, layout)
        self.board = Board(self.gantry, hal=hal or len(layout.travel) > 3)
        self.motion = Motion(self.gantry, timing)
        self.interpreter = Interpreter(self.board, self.motion, self._say, home_seconds)
        self._now = 0.0
        self._said: list[str] = []
        self._unread: deque[int] = deque()
        self._partial = bytearray()
        # The line being carried out, and when it goes on; with None, once motion has ended.
        self._line: Waits | None = None
        self._wakes_at: float | None = None
        self._asked = False
        self._limit_alarm = 0
        # It was switched on before any host listened.
        self.reboot(0)

    @property
    def moving(self) -> bool:
        return self.motion.running

    @property
    def state(self) -> str:
        if self.interpreter.homing:
            return "Home"
        if self.interpreter.locked:
            return "Alarm"
        return "Hold:0" if self.motion.held else "Run" if self.moving else "Idle"

    @property
    def _silent(self) -> bool:
        return self.interpreter.needs_reset and not self.board.hal

    def view(self) -> Seen:
        return self.belt.visible(0 if self.moving else self.gantry.over)

    def due(self) -> float | None:
        if self.motion.held:
            return None
        return self.motion.due() if self._wakes_at is None else self._wakes_at

    def advance(self, now: float) -> bytes:
        while (due := self.due()) is not None and due <= now:
            self._pass_time(max(due, self._now))
        self._pass_time(now)
        return self._flush()

    def receive(self, data: bytes, now: float) -> bytes:
        for byte in data:
            if byte == _RESET:
                self._reset()
            elif self._silent:
                continue
            elif byte == ord("?"):
                self._asked = True
                self._answer()
            elif byte == _FULL_REPORT and self.board.hal:
                self._report_in_full()
            elif byte == ord("!"):
                self.press_stop(now)
            elif byte == ord("~"):
                self.motion.held = False
            elif byte == _TOGGLE_COOLANT and self.state not in ("Home", "Alarm"):
                self.interpreter.toggle_coolant()
            elif byte < 0x80 and len(self._unread) < _MOST_UNREAD:
                self._unread.append(byte)
            self._work()
        return self._flush()

    def jam(self, now: float) -> bytes:
        """Steppers can't feel a jam, so this one trips a limit switch."""
        self._limit(1)
        return self._flush()

    def press_stop(self, now: float) -> bytes:
        if self.state in ("Idle", "Run"):
            self.motion.held = True
        return b""

    def reboot(self, now: float, *, blank: bool = False) -> bytes:
        """A `blank` board finds no settings stored, and says so first."""
        self._abort()
        self._said.clear()
        self._limit_alarm = 0
        self.board.zero = self.gantry.at
        if blank:
            self.board.settings[22] = 0
            self._say("error:7", *self.board.list_settings())
        self.interpreter.locked = bool(self.board.settings[22])
        self._greet()
        return self._flush()

    def _pass_time(self, now: float) -> None:
        self._now = now
        if not self.motion.advance(now):
            self._limit(1)
        self._work()

    def _work(self) -> None:
        while not (self.motion.held or self._silent):
            if self._line is not None:
                if self.motion.queue if self._wakes_at is None else self._now < self._wakes_at:
                    return
                self._go_on(self._line)
            elif not self._unread:
                return
            elif (byte := self._unread.popleft()) in b"\r\n":
                self._line = self._answered(without_padding(bytes(self._partial)))
                self._partial.clear()
                self._go_on(self._line)
            elif len(self._partial) < _MOST_UNREAD:
                self._partial.append(byte)

    def _go_on(self, line: Waits) -> None:
        try:
            seconds = next(line)
        except StopIteration:
            self._line = self._wakes_at = None
        except SoftLimit:
            self._line = None
            self._limit(2)
        else:
            self._wakes_at = None if seconds is None else self._now + seconds
            if seconds == 0:
                self._answer(homing_ends=True)

    def _answered(self, line: str) -> Waits:
        try:
            yield from self.interpreter.run(line)
        except Rejected as rejected:
            self._say(f"error:{rejected.code}")
        except GeneratorExit:
            # The trap: a wait that was aborted is answered like one that ended.
            self._say("ok")
            raise
        else:
            self._say("ok")

    def _answer(self, *, homing_ends: bool = False) -> None:
        if self._asked and (homing_ends or not self.interpreter.homing):
            self._asked = False
            self._say(self.board.status(self.state, self.motion.feed))

    def _report_in_full(self) -> None:
        # The alarm's number stays after a reset. Only `$C:1` says that one is still needed.
        numbered = self.state == "Alarm" and self._limit_alarm
        state = f"Alarm:{self._limit_alarm}" if numbered else self.state
        more = "|FW:grblHAL" + "|$C:1" * self.interpreter.needs_reset
        self.board.report_offset_next()
        self._say(self.board.status(state, self.motion.feed, more))

    def _limit(self, code: int) -> None:
        if not self.interpreter.needs_reset:
            self._abort()
            self._say(f"ALARM:{code}", "[MSG:Reset to continue]")
            self._limit_alarm = code
            self.interpreter.needs_reset = self.interpreter.locked = True

    def _reset(self) -> None:
        if self.state in ("Run", "Home"):
            self._say("ALARM:6" if self.interpreter.homing else "ALARM:3")
            self.interpreter.locked = True
        self._abort()
        self._greet()

    def _abort(self) -> None:
        if self._line is not None:
            self._line.close()
        self._line = self._wakes_at = None
        self._unread.clear()
        self._partial.clear()
        self._asked = self.interpreter.needs_reset = False
        self.motion.abort()
        self.interpreter.forget()

    def _greet(self) -> None:
        self.board.report_offset_next()
        self._say("", self.board.banner)
        if self.interpreter.locked:
            self._say("[MSG:'$H'|'$X' to unlock]")
        else:
            self._line = self.interpreter.start_up()
            self._work()

    def _say(self, *lines: str) -> None:
        self._said += lines

    def _flush(self) -> bytes:
        said, self._said = self._said, []
        return "".join(f"{line}\r\n" for line in said).encode()
