"""Read a controller's settings and offsets, and refuse those that the driver can't work with."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from beltsort.drivers.grbl.options import GrblOptions
from beltsort.drivers.grbl.replies import Point, Status, parse_point
from beltsort.drivers.grbl.template import AXES

_SETTING = re.compile(r"\$([0-9]{1,4})=([0-9]{1,9}(?:\.[0-9]{1,9})?)")
_BUILD = re.compile(r"\[(VER|OPT|FIRMWARE):(.*)\]")
_STARTUP_LINE = re.compile(r"(\$N[0-9])=(.*)")
# Start-up lines that only choose modes, all of which each move sets again.
_ONLY_MODES = re.compile(r"(G(1[789]|2[01]|40|49|5[4-9]|80|9[014])|[FS][0-9.]+| )*", re.I)
_OFFSET = re.compile(r"\[(G54|G92|TLO):([^:\]]*).*\]")
# Covers a report's rounding, in inches too.
_ROUNDING_MM = 0.005


class Unfit(Exception):
    """The controller is set up in a way that the driver can't work with."""


@dataclass(frozen=True)
class Settings:
    """What a controller says of its firmware and its set-up."""

    version: str
    is_hal: bool
    # The letters that name the firmware's build options, or None if it lists none.
    build: str | None
    # The numbered settings, such as 22 for `$22`.
    values: Mapping[int, float]
    axes: str

    @property
    def firmware(self) -> str:
        return f"{'grblHAL' if self.is_hal else 'Grbl'} {self.version}"

    @property
    def unit(self) -> float:
        """The millimetres in one unit of a report."""
        return 25.4 if self.values[13] else 1.0

    @property
    def homing_clears_outputs(self) -> bool:
        """grblHAL's `$H` turns all outputs off, unless it has no cycle and so moves nothing."""
        return self.is_hal and any(self.values.get(cycle, 1) for cycle in (44, 45, 46))

    def homing_leaves_out(self, axis: str) -> bool:
        """Whether grblHAL homes other axes but not this one. Classic Grbl lists no cycles."""
        cycles = [number for number in range(44, 50) if self.is_hal and self.values.get(number)]
        return bool(cycles) and not any(self.has_bit(cycle, AXES.index(axis)) for cycle in cycles)

    def has_bit(self, number: int, bit: int) -> bool:
        return bool(int(self.values.get(number, 0)) >> bit & 1)

    def tolerance(self, axis: str) -> float:
        """Return how far from a target the axis's nearest step may lie."""
        return 1 / self.values[100 + AXES.index(axis)] + _ROUNDING_MM


@dataclass(frozen=True)
class Frame:
    """Turns reports into the template's coordinates: millimetres from the G54 zero."""

    settings: Settings
    # The whole work offset, in the units of a report.
    offset: Point

    def locate(self, status: Status) -> dict[str, float]:
        """Return where each axis is, or nothing if the report has the wrong number of axes."""
        point = status.work or status.machine or ()
        if len(point) != len(self.offset):
            return {}
        if status.machine:
            point = tuple(p - offset for p, offset in zip(point, self.offset, strict=True))
        return {axis: p * self.settings.unit for axis, p in zip(AXES, point, strict=False)}

    def matches(self, place: Mapping[str, float], target: Mapping[str, float]) -> bool:
        return all(
            axis in place and abs(place[axis] - mm) <= self.settings.tolerance(axis)
            for axis, mm in target.items()
        )

    def has_offset(self, reported: Point) -> bool:
        return len(reported) == len(self.offset) and all(
            abs(p - q) * self.settings.unit <= _ROUNDING_MM
            for p, q in zip(reported, self.offset, strict=True)
        )


def read_settings(listing: Iterable[str], status: Status, options: GrblOptions) -> Settings:
    """Read the answers to `$I`, `$$` and `$N`. Raises `Unfit`."""
    values: dict[int, float] = {}
    about: dict[str, str] = {}
    for line in listing:
        if match := _SETTING.fullmatch(line):
            values[int(match[1])] = float(match[2])
        elif match := _BUILD.fullmatch(line):
            about[match[1]] = match[2]
        elif (match := _STARTUP_LINE.fullmatch(line)) and not _ONLY_MODES.fullmatch(match[2]):
            raise Unfit(
                f"the start-up line {match[1]} could move the arm at every reset; "
                f"clear it with {match[1]}="
            )
    settings = Settings(
        version=about.get("VER", "").replace(":", " ").strip(),
        is_hal=about.get("FIRMWARE") == "grblHAL",
        build=about["OPT"].partition(",")[0] if "OPT" in about else None,
        values=values,
        axes=AXES[: len(status.machine or status.work or ())],
    )
    _require_fit(settings, options)
    return settings


def _require_fit(settings: Settings, options: GrblOptions) -> None:
    values, axes = settings.values, settings.axes
    template, moved = options.template(), options.extents().keys()
    if lacking := moved - set(axes):
        raise Unfit(f"the template moves {min(lacking)}, but the controller has only {axes}")
    steps = range(100, 100 + len(axes))
    for number in (13, 22, *steps):
        if number not in values or (number in steps and not values[number]):
            raise Unfit(f"the controller gave no usable ${number}")
    # grblHAL keeps further switches in the higher bits.
    if not settings.has_bit(22, 0):
        raise Unfit("homing is switched off, so the controller can't know where it is; set $22=1")
    if values.get(32) == 1 and template.uses_spindle:
        raise Unfit("laser mode turns M3 and M4 off between motions; set $32=0")
    if template.uses("M7") and settings.build is not None and "M" not in settings.build:
        raise Unfit(
            "the template uses M7, but this firmware was built without it; "
            "use M8 or M3, or build it with ENABLE_M7"
        )
    # Without `$376` to say otherwise, grblHAL takes every axis after Z to be rotary.
    rotary = int(values.get(376, 7)) if settings.is_hal else 0
    for bit, axis in enumerate(axes[3:]):
        if values[13] and axis in moved and rotary >> bit & 1:
            raise Unfit(
                f"the controller reports in inches, but its rotary axis {axis} in degrees; "
                "set $13=0"
            )


def read_frame(listing: Iterable[str], settings: Settings) -> Frame:
    """Read the answer to `$#`, since a status report has the offset only now and then."""
    found = {m[1]: parse_point(m[2]) for m in map(_OFFSET.fullmatch, listing) if m}
    count = len(settings.axes)
    parts = []
    for name in ("G54", "G92", "TLO"):
        part = found.get(name) or ()
        if name == "TLO" and len(part) == 1:
            # Grbl has a tool length for Z alone; grblHAL has one for each axis.
            part = tuple(part[0] if axis == "Z" else 0.0 for axis in AXES[:count])
        if len(part) != count:
            raise Unfit(f"the controller gave no usable {name} offset")
        parts.append(part)
    return Frame(settings, tuple(map(sum, zip(*parts, strict=True))))
