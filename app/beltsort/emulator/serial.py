"""The arm's side of docs/protocol.md, as a state machine with no I/O."""

import re

from beltsort.drivers.abilities import Seen
from beltsort.drivers.lines import LineSplitter
from beltsort.drivers.serial.frames import (
    BLANK_RUN,
    LONGEST_LINE,
    UNASKED,
    VERSION,
    Mode,
    Outcome,
    Record,
    decode,
    encode,
)
from beltsort.emulator.belt import Belt
from beltsort.jobs.pointing import pointing_seconds
from beltsort.planning.timing import START, Timing

_BLANK = Record(BLANK_RUN, 0, Outcome.DONE)
_TAG = re.compile(r"[A-Za-z0-9]{1,8}")
_RUN_AND_MOVE = r"([0-9a-f]{16}) (\d+)"
_LARGEST_NUMBER = 2**32 - 1
_IN_MOTION = (Mode.HOMING, Mode.MOVING, Mode.POINTING)


class SerialArm:
    """An arm with a record of its last move. A move that is broken off leaves the belt as it was.

    Each move takes `move_seconds`, and pointing a tenth of that, unless there is a `timing`.
    """

    def __init__(
        self,
        belt: Belt,
        *,
        reach: int | None = None,
        move_seconds: float = 0.2,
        home_seconds: float = 0.5,
        timing: Timing | None = None,
    ) -> None:
        self.belt = belt
        self.reach = reach or belt.slots
        self.move_seconds = move_seconds
        self.home_seconds = home_seconds
        self.timing = timing
        self._last_move = START
        self.mode = Mode.UNHOMED
        self.record = self._saved_record()
        # Motions begun, finished or not: None for homing, else the move's ends.
        self.motions: list[tuple[int, int] | None] = []
        # The positions that it has set out to point at.
        self.pointings: list[int] = []
        # Where the last POINT led, or 0 if the arm has done anything since.
        self._target = 0
        self._ends_at = 0.0
        self._lines = LineSplitter(LONGEST_LINE)

    @property
    def moving(self) -> bool:
        return self.mode is Mode.MOVING

    @property
    def at(self) -> int:
        """The position that the sensors rest over, or 0."""
        return self._target if self.mode is Mode.IDLE else 0

    def view(self) -> Seen:
        return self.belt.visible(self.at)

    def due(self) -> float | None:
        return self._ends_at if self.mode in _IN_MOTION else None

    def advance(self, now: float) -> bytes:
        if self.due() is None or now < self._ends_at:
            return b""
        if self.moving and (ends := self.motions[-1]):
            self.belt.reverse(*ends)
            self._store(Record(self.record.run, self.record.move, Outcome.DONE))
        self.mode = Mode.IDLE
        return self._report(UNASKED, "ok")

    def receive(self, data: bytes, now: float) -> bytes:
        replies = b""
        for line in self._lines.feed(data):
            tag, _, command = (decode(line) or "").partition(" ")
            if _TAG.fullmatch(tag) and tag != UNASKED:
                replies += self._report(tag, self._obey(command, now))
        return replies

    def jam(self, now: float) -> bytes:
        return self.press_stop(now)

    def press_stop(self, now: float) -> bytes:
        was, self.mode = self.mode, Mode.HALTED
        return b"" if was is Mode.HALTED else self._report(UNASKED, "ok")

    def reboot(self, now: float) -> bytes:
        self.mode = Mode.UNHOMED
        self._lines.clear()
        # A UART that powers up seldom does so quietly.
        return b"\x00\xfe" + self._report(UNASKED, "ok")

    def swap_board(self, now: float) -> bytes:
        """A blank board takes this one's place."""
        self._store(_BLANK)
        return self.reboot(now)

    def _obey(self, command: str, now: float) -> str:
        if fields := re.fullmatch(rf"REVERSE {_RUN_AND_MOVE} (\d+) (\d+)", command):
            return self._reverse(fields[1], int(fields[2]), int(fields[3]), int(fields[4]), now)
        if fields := re.fullmatch(rf"BEGIN {_RUN_AND_MOVE}", command):
            return self._begin(fields[1], int(fields[2]))
        if fields := re.fullmatch(r"POINT (\d+)", command):
            return self._point(int(fields[1]), now)
        if command == "HOME":
            return self._home(now)
        if command == "STOP":
            self.mode = Mode.HALTED
        elif command == "RESET" and self.mode is Mode.HALTED:
            self.mode = Mode.UNHOMED
        return "ok" if command in ("STATUS", "STOP", "RESET") else "syntax"

    def _home(self, now: float) -> str:
        if self.mode is Mode.UNHOMED:
            self.motions.append(None)
            self._target = 0
            self.mode, self._ends_at = Mode.HOMING, now + self.home_seconds
        return "ok" if self.mode in (Mode.HOMING, Mode.IDLE) else "mode"

    def _point(self, position: int, now: float) -> str:
        if position > _LARGEST_NUMBER:
            return "syntax"
        if 0 < position == self._target and self.mode in (Mode.POINTING, Mode.IDLE):
            return "ok"
        if self.mode is not Mode.IDLE:
            return "mode"
        if not 1 <= position <= self.belt.slots:
            return "range"
        seconds = self.move_seconds / 10
        if self.timing and self.timing.travel_seconds:
            place = self._target or sum(self._last_move) / 2
            seconds = pointing_seconds(self.timing, [position], place)
        self.pointings.append(position)
        self.mode, self._target, self._ends_at = Mode.POINTING, position, now + seconds
        return "ok"

    def _begin(self, run: str, number: int) -> str:
        if number > _LARGEST_NUMBER:
            return "syntax"
        if self.mode is not Mode.IDLE:
            return "mode"
        if run != self.record.run:
            self._store(Record(run, number, Outcome.DONE))
            self._last_move = START
        return "ok"

    def _reverse(self, run: str, number: int, a: int, b: int, now: float) -> str:
        if max(number, a, b) > _LARGEST_NUMBER:
            return "syntax"
        if (run, number) == (self.record.run, self.record.move):
            return "ok"
        if self.mode is not Mode.IDLE:
            return "mode"
        if self.record != Record(run, number - 1, Outcome.DONE):
            return "sequence"
        if not (1 <= a < b <= self.belt.slots and b - a < self.reach):
            return "range"
        self._store(Record(run, number, Outcome.STARTED))
        self.motions.append((a, b))
        timing = self.timing or Timing(self.move_seconds)
        self.mode, self._ends_at = Mode.MOVING, now + timing.seconds([(a, b)], self._last_move)
        self._last_move, self._target = (a, b), 0
        return "ok"

    def _report(self, tag: str, result: str) -> bytes:
        record = self.record
        broken = record.outcome is Outcome.STARTED and not self.moving
        outcome = Outcome.BROKEN if broken else record.outcome
        return encode(
            f"{tag} {result} {VERSION} {self.mode} {record.run} {record.move} {outcome} "
            f"{self.belt.slots} {self.reach} {self.at}"
        )

    def _store(self, record: Record) -> None:
        self.record = record
        self.belt.state.put("record", f"{record.run} {record.move} {record.outcome}")

    def _saved_record(self) -> Record:
        saved = self.belt.state.get("record")
        if saved is None:
            return _BLANK
        if fields := re.fullmatch(rf"{_RUN_AND_MOVE} (started|done)", str(saved)):
            return Record(fields[1], int(fields[2]), Outcome(fields[3]))
        raise self.belt.state.misfit("its record can't be read")
