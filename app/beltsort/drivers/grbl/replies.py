"""What a line from the controller means.

The link has no checksum, so a line counts only if all of it has the expected form. Anything else
is `Text`, which is never evidence that a move has finished.
"""

import re
from dataclasses import dataclass

# One value for each axis, in the order X, Y, Z, A, B, C.
Point = tuple[float, ...]

_NUMBER = re.compile(r"-?[0-9]{1,9}(\.[0-9]{1,9})?")
_CODE = re.compile(r"(error|ALARM):([0-9]{1,3})")
_STATUS = re.compile(r"<([A-Z][a-z]+)(?::([0-9]{1,3}))?\|([^<>]*)>")
# Not anchored: a board that reboots cuts off its last line, and may put noise before the banner.
_BANNER = re.compile(r"Grbl(HAL)? [0-9]\S* \[|\['\$' (or '\$HELP' )?for help\]")


@dataclass(frozen=True)
class Ack:
    """The answer that ends a line: `ok`, or `error:N`."""

    error: int | None = None


@dataclass(frozen=True)
class Alarm:
    code: int


@dataclass(frozen=True)
class Banner:
    """The controller has just booted or been reset."""


@dataclass(frozen=True)
class Status:
    """The answer to `?`. It has `machine` or `work`, in millimetres or inches as `$13` says."""

    state: str
    phase: int | None = None
    machine: Point | None = None
    work: Point | None = None
    offset: Point | None = None
    # grblHAL's full report says when the alarm in `phase` locks it until it is reset.
    needs_reset: bool = False

    @property
    def moving(self) -> bool:
        if self.state == "Hold":
            return self.phase != 0
        if self.state == "Door":
            return self.phase not in (0, 1)
        return self.state not in ("Idle", "Alarm", "Check", "Sleep", "Tool")

    @property
    def takes_lines(self) -> bool:
        """Whether `$` commands are read and accepted now."""
        return self.state in ("Idle", "Alarm")

    @property
    def suspended(self) -> bool:
        """Whether the controller carries out nothing more until a person acts."""
        return self.state in ("Hold", "Door", "Check", "Sleep", "Tool")


@dataclass(frozen=True)
class Text:
    text: str


Reply = Ack | Alarm | Banner | Status | Text


def parse_reply(line: bytes) -> Reply:
    text = line.decode("ascii", "replace").strip("\r\n ")
    if text == "ok":
        return Ack()
    if match := _CODE.fullmatch(text):
        return Ack(int(match[2])) if match[1] == "error" else Alarm(int(match[2]))
    if _BANNER.search(text):
        return Banner()
    return _status(text) or Text(text)


def parse_point(text: str) -> Point | None:
    values = text.split(",")
    if not all(map(_NUMBER.fullmatch, values)):
        return None
    return tuple(map(float, values))


def _status(text: str) -> Status | None:
    if not (match := _STATUS.fullmatch(text)):
        return None
    points: dict[str, Point] = {}
    fields = match[3].split("|")
    for field in fields:
        name, _, value = field.partition(":")
        if name in ("MPos", "WPos", "WCO"):
            point = parse_point(value)
            if point is None or name in points:
                return None
            points[name] = point
    if ("MPos" in points) == ("WPos" in points) or len(set(map(len, points.values()))) > 1:
        return None
    phase = None if match[2] is None else int(match[2])
    machine, work, offset = map(points.get, ("MPos", "WPos", "WCO"))
    return Status(match[1], phase, machine, work, offset, needs_reset="$C:1" in fields)
