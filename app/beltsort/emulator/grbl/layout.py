"""Work out from an arm's table how its gantry is built.

The emulator judges the driver, so it reads the templates with no code of the driver's.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from beltsort.emulator.grbl.gcode import AXES, without_padding
from beltsort.errors import SetupError, quoted

# One value for each axis.
Point = tuple[float, ...]

_WORD = re.compile(r"([A-Z])([-+]?)(?:\{([A-Z]+)\}|([0-9]+\.?[0-9]*|\.[0-9]+))")
# What a switch leaves free beyond the furthest target.
_SPARE_MM = 2.0
_STOCK_TRAVEL_MM = 200.0


class Drive(NamedTuple):
    """The axis that a placeholder moves, and the sign in front of the placeholder."""

    axis: int
    sign: int


class AxisStop(NamedTuple):
    """A fixed target of one axis, in the template's coordinates."""

    axis: int
    at: float


# Words that all hold at once, such as {"M3", "S90"}.
Outputs = frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A gantry's measures, and what each of its axes and outputs does."""

    first_slot_mm: float
    pitch_mm: float
    jaw_margin_mm: float
    # By placeholder: `turn`, and two or more of `start`, `end`, `center` and `width`.
    drives: Mapping[str, Drive]
    # The gripper is closed while these outputs hold.
    grip: Outputs
    # What brings the gripper down to the belt. With None it is always there, unless it dips.
    lower: Outputs | AxisStop | None
    # Whether the gripper goes down and up again by itself, each time that it closes or opens.
    dips: bool
    # How far from the belt a lift on an axis goes. Half of that clears the samples.
    stroke_mm: float
    # Where the template's zero lies. Each axis runs from 0 down to minus its travel.
    origin: Point
    travel: Point
    # How many of the template's lines take time.
    timed_lines: int
    # The axis that carries any sensors, and how far it stands from the slot that they are over.
    pointer: Drive | None = None
    point_offset_mm: float = 0
    # A probe touches a sample where offset + scale * its axis is the sample's height.
    probe_offset: float = 0
    probe_scale: float = 1


def read_layout(
    table: Mapping[str, Any], *, grip: str | None = None, lower: str | None = None
) -> Layout:
    """Read a table that the driver accepts. `grip` and `lower` overrule what it suggests."""
    lines = _words(table["reverse"])
    drives = _drives(lines)
    turn = next(i for i, line in enumerate(lines) if any(word[2] == "TURN" for word in line))
    before, everywhere = _actions(lines[:turn]), _actions(lines)
    gripping = _find_grip(before)
    if grip is not None:
        closing = _option("--grip", grip)
    elif gripping is not None:
        closing = before[gripping]
    else:
        raise SetupError("the template sets no output before its turn; name one with --grip")
    if isinstance(closing, AxisStop):
        raise SetupError("--grip takes the words of an output, such as M9")
    if lower is None:
        lowering = _find_lift(before[:gripping], everywhere, closing)
    else:
        lowering = None if lower in ("none", "self") else _option("--lower", lower)
    stops = [stop for stop in everywhere if isinstance(stop, AxisStop)]
    stroke = 0.0
    if isinstance(lowering, AxisStop):
        rises = [stop.at - lowering.at for stop in stops if stop.axis == lowering.axis]
        stroke = max(rises, key=abs, default=0) or _SPARE_MM
        stops.append(lowering)
    gauge, pointing = dict(table.get("gauge") or {}), _words(table.get("point", ""))
    others = _words(table.get("park", "")) + _words(gauge.get("probe", "")) + pointing
    stops += [stop for stop in _actions(others) if isinstance(stop, AxisStop)]
    shift = table.get("point_offset_mm", 0)
    if pointer := _drives(pointing).get("center"):
        ends = (table["first_slot_mm"] + n * table["pitch_mm"] for n in (0, table["slots"] - 1))
        stops += [AxisStop(pointer.axis, pointer.sign * (end + shift)) for end in ends]
    origin, travel = _room(table, drives, stops)
    return Layout(
        first_slot_mm=table["first_slot_mm"],
        pitch_mm=table["pitch_mm"],
        jaw_margin_mm=table.get("jaw_margin_mm", 0),
        drives=drives,
        grip=closing,
        lower=lowering,
        dips=lower == "self",
        stroke_mm=stroke,
        origin=origin,
        travel=travel,
        timed_lines=sum(any(word[0] in AXES + "P" for word in line) for line in lines),
        pointer=pointer,
        point_offset_mm=shift,
        probe_offset=float(gauge.get("offset", 0)),
        probe_scale=float(gauge.get("scale", 1)),
    )


# Each word is its letter, its sign, and a placeholder or a number.
_Words = list[tuple[str, str, str, str]]
_Action = Outputs | AxisStop


def _words(source: str) -> list[_Words]:
    lines = source.encode("ascii", "ignore").splitlines()
    return [_WORD.findall(without_padding(line)) for line in lines]


def _drives(lines: list[_Words]) -> dict[str, Drive]:
    return {
        name.lower(): Drive(AXES.index(letter), -1 if sign == "-" else 1)
        for line in lines
        for letter, sign, name, _ in line
        if name
    }


def _actions(lines: list[_Words]) -> list[_Action]:
    """List the outputs that the lines set and the fixed points that they go to, in order."""
    actions: list[_Action] = []
    for line in lines:
        fixed = [(letter, float(sign + number)) for letter, sign, _, number in line if number]
        outputs = {f"{letter}{value:g}" for letter, value in fixed if letter in "MS"}
        coolant = outputs & {"M7", "M8", "M9"}
        actions += [frozenset(words) for words in (outputs - coolant, coolant) if words]
        actions += [AxisStop(AXES.index(letter), at) for letter, at in fixed if letter in AXES]
    return actions


def _part(action: _Action) -> int | str:
    """Name the axis or the output that an action works."""
    if isinstance(action, AxisStop):
        return action.axis
    return "coolant" if action & {"M7", "M8", "M9"} else "spindle"


def _find_grip(before_turn: list[_Action]) -> int | None:
    """Find the output that is set between lowering and lifting, or else the last one."""
    parts = list(map(_part, before_turn))
    outputs = [i for i, part in enumerate(parts) if isinstance(part, str)]
    between = [i for i in outputs if 0 < i < len(parts) - 1 and parts[i - 1] == parts[i + 1]]
    return max([i for i in between if parts[i - 1] != parts[i]] or outputs, default=None)


def _find_lift(
    before_grip: list[_Action], everywhere: list[_Action], grip: Outputs
) -> _Action | None:
    """Find the last thing before the grip that another line of the template undoes."""
    for action in reversed(before_grip):
        undone = any(_part(other) == _part(action) and other != action for other in everywhere)
        if undone and _part(action) != _part(grip):
            return action
    return None


def _option(flag: str, text: str) -> _Action:
    actions = _actions(_words(text))
    if len(actions) != 1:
        raise SetupError(f"{flag} {quoted(text)} must set one output, as M3 does, or one axis")
    return actions[0]


def _room(
    table: Mapping[str, Any], drives: Mapping[str, Drive], stops: list[AxisStop]
) -> tuple[Point, Point]:
    """Choose a zero and a travel for each axis that leave room for every target."""
    first, margin = table["first_slot_mm"], table.get("jaw_margin_mm", 0)
    low, high = sorted((first, first + (table["slots"] - 1) * table["pitch_mm"]))
    ends = {"turn": (0, 180), "width": (0, high - low + margin)}
    targets = stops + [
        AxisStop(axis, sign * end)
        for name, (axis, sign) in drives.items()
        for end in ends.get(name, (low - margin / 2, high + margin / 2))
    ]
    origin, travel = [], []
    for axis in range(max(3, 1 + max(target.axis for target in targets))):
        points = [target.at for target in targets if target.axis == axis] or [-_SPARE_MM]
        origin.append(min(0.0, -_SPARE_MM - max(points)))
        travel.append(max(_STOCK_TRAVEL_MM, _SPARE_MM - origin[-1] - min(points)))
    return tuple(origin), tuple(travel)
