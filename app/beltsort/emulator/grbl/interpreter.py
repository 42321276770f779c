"""Carry out one line, G-code or `$` command, as Grbl's main program does.

A line is a generator. It yields wherever the firmware would block, and raises `Rejected` for
`error:N`. It never runs while the controller is in a feed hold.
"""

import re
from collections.abc import Callable, Generator

from beltsort.emulator.grbl.board import Board, minus
from beltsort.emulator.grbl.gcode import Block, Rejected, parse_block
from beltsort.emulator.grbl.layout import Point
from beltsort.emulator.grbl.motion import Motion

# What a line waits for: so many seconds, or with None, the end of all queued motion.
Waits = Generator[float | None, None, None]

_LONGEST_LINE = 79
_RAPID_FEED = 5000


class SoftLimit(Exception):
    """The target lies outside the travel, and `$20` is on."""


class Interpreter:
    """Keeps the modes that G-code sets, and hands motion and outputs on to the gantry."""

    def __init__(
        self, board: Board, motion: Motion, say: Callable[..., None], home_seconds: float
    ) -> None:
        self.board = board
        self.motion = motion
        self.home_seconds = home_seconds
        self.locked = False
        # From a limit alarm until a reset, which leaves the controller locked.
        self.needs_reset = False
        self.homing = False
        self.homings = 0
        self._say = say
        self._modes: dict[str, str] = {}
        self._coolant: set[str] = set()
        self._feed = self._speed = 0.0

    def forget(self) -> None:
        """A reset ends homing, clears the modes and the feed, and turns the outputs off."""
        self.homing = False
        self._modes = {"motion": "G0"}
        self._feed = self._speed = 0.0
        self._all_off()

    def toggle_coolant(self) -> None:
        self._coolant ^= {"M8"}
        self._switch_outputs()

    def run(self, line: str) -> Waits:
        if len(line) > _LONGEST_LINE:
            raise Rejected(11)
        if line.startswith("$"):
            yield from self._system(line[1:])
        elif line and self.locked:
            raise Rejected(9)
        else:
            yield from self._block(self._parse(line))

    def start_up(self) -> Waits:
        for line in filter(None, self.board.startup_lines):
            yield from self._block(self._parse(line))
            self._say(f">{line}:ok")

    def _parse(self, line: str) -> Block:
        return parse_block(line, self.board.axes, has_mist=self.board.hal)

    def _block(self, block: Block) -> Waits:
        modes = self._modes | block.commands
        once, coolant = modes.pop("once", None), modes.pop("coolant", None)
        unit = 25.4 if modes.get("units") == "G20" else 1
        feed = block.values["F"] * unit if "F" in block.values else self._feed
        axes = self.board.axes
        given = [block.values[axis] * unit if axis in block.values else None for axis in axes]
        moves = once != "G10" and given != [None] * len(axes)
        if moves and modes["motion"] != "G0" and not feed:
            raise Rejected(22)
        if once == "G10" and (block.values.get("L"), block.values["P"]) != (2, 1):
            raise Rejected(20)
        self._modes, self._feed = modes, feed
        self._speed = block.values.get("S", self._speed)
        if coolant:
            self._coolant = set() if coolant == "M9" else self._coolant | {coolant}
        if self._outputs() != self.board.gantry.outputs:
            yield None
            self._switch_outputs()
        if once == "G4":
            yield None
            if block.values["P"]:
                yield self.motion.line_seconds
        elif once == "G10":
            yield from self._store_offset(given)
        if moves and modes["motion"] == "G38.3":
            yield from self._probe(given)
        elif moves:
            self.motion.add(self._target(given), feed if modes["motion"] == "G1" else _RAPID_FEED)

    def _outputs(self) -> frozenset[str]:
        return frozenset({self._modes["spindle"], f"S{self._speed:g}", *(self._coolant or {"M9"})})

    def _switch_outputs(self) -> None:
        self.board.gantry.set_outputs(self._outputs())

    def _all_off(self) -> None:
        self._modes["spindle"], self._coolant = "M5", set()
        self._switch_outputs()

    def _store_offset(self, given: list[float | None]) -> Waits:
        try:
            yield None
        finally:
            # Grbl does not look whether the motion that it waited for was aborted.
            pairs = zip(given, self.board.offset, strict=True)
            self.board.offset = tuple(old if new is None else new for new, old in pairs)
            self.board.report_offset_next()

    def _probe(self, given: list[float | None]) -> Waits:
        yield None
        board, target = self.board, self._target(given)
        touch = board.gantry.touch_on_way(target)
        self.motion.add(touch or target, self._feed)
        yield None
        board.probed = (minus(board.gantry.at, board.zero), touch is not None)
        self._say(board.probe_report)

    def _target(self, given: list[float | None]) -> Point:
        board, end = self.board, self.motion.end
        origin = tuple(p + q for p, q in zip(board.zero, board.offset, strict=True))
        base = end if self._modes.get("distance") == "G91" else origin
        target = tuple(end[i] if mm is None else base[i] + mm for i, mm in enumerate(given))
        if board.settings[20] and board.gantry.within_travel(target) != target:
            raise SoftLimit
        return target

    def _system(self, command: str) -> Waits:
        board = self.board
        if command == "G":
            modes = " ".join(sorted([*self._modes.values(), *(self._coolant or {"M9"})]))
            self._say(f"[GC:{modes} F{self._feed:g} S{int(self._speed + 0.5)}]")
        elif self.motion.queue:
            raise Rejected(8)
        elif self.needs_reset and command not in ("$", "+", "#", "I", "I+", "N"):
            raise Rejected(79)
        elif command == "H":
            yield from self._home()
        elif command == "X":
            self.locked = False
            self._say("[MSG:Caution: Unlocked]")
        elif command == "$" or (command == "+" and board.hal):
            self._say(*board.list_settings(in_full=command == "+"))
        elif command == "#":
            self._say(*board.list_offsets())
        elif command == "I" or (command == "I+" and board.hal):
            self._say(*board.list_build(in_full=command == "I+"))
        elif command == "N":
            self._say(*(f"$N{i}={line}" for i, line in enumerate(board.startup_lines)))
        elif match := re.fullmatch(r"([0-9]+)=([0-9]+(?:\.[0-9]*)?)", command):
            if int(match[1]) not in board.settings:
                raise Rejected(3)
            board.settings[int(match[1])] = float(match[2])
        else:
            raise Rejected(3)

    def _home(self) -> Waits:
        if not self.board.settings[22]:
            raise Rejected(5)
        self.homing = True
        self.homings += 1
        if self.board.hal:
            self._all_off()
        yield self.home_seconds
        self.board.gantry.go_home()
        self.board.zero = (0.0,) * len(self.board.axes)
        # The one moment at which a `?` that came meanwhile is answered, still with `Home`.
        yield 0
        self.homing = self.locked = False
        yield from self.start_up()
