"""Seeded faults: a bad link in front of any software arm, and mishaps during its moves."""

import random
import re
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass

from beltsort.emulator.interface import SoftwareArm

# A line with the LF on either side of it, or as much of one as came in one piece.
_FRAME = re.compile(rb"\n?[^\n]+\n?|\n")

_Wire = deque[tuple[float, bytes]]


@dataclass(frozen=True, kw_only=True)
class Faults:
    """How likely each fault is, from 0 to 1."""

    seed: int = 0
    # Chances for each frame, in each direction. At most one of them befalls a frame.
    lose: float = 0
    damage: float = 0
    repeat: float = 0
    delay: float = 0
    hang_up: float = 0
    # Chances for each move.
    reboot: float = 0
    jam: float = 0
    press_stop: float = 0
    # The longest delay. The link keeps order, so later frames wait too.
    delay_seconds: float = 1


class FaultyArm:
    """Puts faults in an arm's way. The same seed and the same traffic give the same faults."""

    def __init__(self, arm: SoftwareArm, faults: Faults) -> None:
        self.belt = arm.belt
        self.faults = faults
        self.hang_up: Callable[[], object] = lambda: None
        self.frames = 0
        self.injected: Counter[str] = Counter()
        self._arm = arm
        self._random = random.Random(faults.seed)
        self._to_arm: _Wire = deque()
        self._to_host: _Wire = deque()

    @property
    def moving(self) -> bool:
        return self._arm.moving

    def due(self) -> float | None:
        times = [wire[0][0] for wire in (self._to_arm, self._to_host) if wire]
        return min((time for time in (*times, self._arm.due()) if time is not None), default=None)

    def advance(self, now: float) -> bytes:
        self._carry(self._arm.advance(now), self._to_host, now)
        while self._to_arm and self._to_arm[0][0] <= now:
            was_moving = self.moving
            sent = self._arm.receive(self._to_arm.popleft()[1], now)
            if self.moving and not was_moving:
                mishap = self._draw("reboot", "jam", "press_stop")
                sent += getattr(self._arm, mishap)(now) if mishap else b""
            self._carry(sent, self._to_host, now)
        arrived = b""
        while self._to_host and self._to_host[0][0] <= now:
            arrived += self._to_host.popleft()[1]
        return arrived

    def receive(self, data: bytes, now: float) -> bytes:
        self._carry(data, self._to_arm, now)
        return self.advance(now)

    def jam(self, now: float) -> bytes:
        return self._pass_on(self._arm.jam(now), now)

    def press_stop(self, now: float) -> bytes:
        return self._pass_on(self._arm.press_stop(now), now)

    def reboot(self, now: float) -> bytes:
        return self._pass_on(self._arm.reboot(now), now)

    def _pass_on(self, sent: bytes, now: float) -> bytes:
        self._carry(sent, self._to_host, now)
        return self.advance(now)

    def _carry(self, data: bytes, wire: _Wire, now: float) -> None:
        for frame in _FRAME.findall(data):
            self.frames += 1
            match self._draw("lose", "damage", "repeat", "delay", "hang_up"):
                case "lose":
                    pass
                case "damage":
                    wire.append((now, self._damaged(frame)))
                case "repeat":
                    wire.extend([(now, frame)] * 2)
                case "delay":
                    wire.append((now + self._random.uniform(0, self.faults.delay_seconds), frame))
                case "hang_up":
                    self.hang_up()
                case _:
                    wire.append((now, frame))

    def _damaged(self, frame: bytes) -> bytes:
        at = self._random.randrange(len(frame))
        flipped = bytes([frame[at] ^ 1 << self._random.randrange(8)])
        rest = frame[at + 1 :]
        # A bit flipped, a byte dropped, or the end cut off.
        return frame[:at] + self._random.choice([flipped + rest, rest, b""])

    def _draw(self, *kinds: str) -> str | None:
        luck = self._random.random()
        for kind in kinds:
            luck -= getattr(self.faults, kind)
            if luck < 0:
                self.injected[kind] += 1
                return kind
        return None
