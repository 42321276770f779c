"""The `[arms.NAME]` table of a Grbl arm."""

from collections.abc import Mapping
from math import copysign
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from beltsort.drivers.grbl.syntax import parse_park, parse_point, parse_probe, parse_template
from beltsort.drivers.grbl.template import HALF_TURN, Line, Template, placeholders
from beltsort.drivers.port import PortOptions

_FURTHEST_MM = 1_000_000


class GrblOptions(PortOptions):
    slots: int = Field(ge=2, le=1_000_000)
    # The most samples in one move. None means the whole belt.
    reach: int | None = Field(default=None, ge=2)
    first_slot_mm: float = Field(gt=-_FURTHEST_MM, lt=_FURTHEST_MM)
    # Negative where the slots count down the axis.
    pitch_mm: float = Field(gt=-_FURTHEST_MM, lt=_FURTHEST_MM)
    # How much wider the jaws stand than the centres of the end samples, half on each side.
    jaw_margin_mm: float = Field(default=0, ge=0, lt=_FURTHEST_MM)
    reverse: str
    park: str = ""
    # Brings the sensors over `{center}`, which is a slot's centre plus `point_offset_mm`.
    point: str = ""
    point_offset_mm: float = Field(default=0, gt=-_FURTHEST_MM, lt=_FURTHEST_MM)

    @property
    def widest_move(self) -> int:
        return min(self.reach or self.slots, self.slots)

    def values(self, a: int, b: int, turn: float) -> dict[str, float]:
        """Return the placeholders' values for the move of positions `a` to `b`."""
        return placeholders(*_jaws(vars(self), a, b), turn)

    def template(self) -> Template:
        return _template(self.reverse, vars(self))

    def park_lines(self) -> tuple[Line, ...]:
        return parse_park(self.park, self.template().wrist)

    def center_of(self, position: int) -> float:
        """Return the value of `{center}` that points the sensors at a position."""
        return self.first_slot_mm + (position - 1) * self.pitch_mm + self.point_offset_mm

    def point_lines(self) -> tuple[Line, ...]:
        ends = self.center_of(1), self.center_of(self.slots)
        return parse_point(self.point, self.template().wrist, *ends)

    def probe_lines(self) -> tuple[Line, ...]:
        return parse_probe(self.gauge.probe if self.gauge else "", self.template().wrist)

    def extents(self) -> dict[str, tuple[float, float]]:
        """Return the lowest and the highest target that any job can give each axis."""
        last, widest = self.slots, self.widest_move
        moves = [(1, 2), (1, widest), (last - 1, last), (last - widest + 1, last)]
        extremes = [self.values(a, b, turn) for a, b in moves for turn in (0, HALF_TURN)]
        targets: dict[str, list[float]] = {}
        for lines, values in (
            (self.template().lines + self.park_lines() + self.probe_lines(), extremes),
            (self.point_lines(), [{"center": self.center_of(end)} for end in (1, last)]),
        ):
            for line in lines:
                for axis, coordinate in line.axes.items():
                    targets.setdefault(axis, []).extend(map(coordinate.at, values))
        return {axis: (min(points), max(points)) for axis, points in targets.items()}

    @field_validator("pitch_mm")
    @classmethod
    def _tells_slots_apart(cls, pitch: float) -> float:
        if abs(pitch) < 0.1:
            raise ValueError("slots must be at least 0.1 mm apart")
        return pitch

    @field_validator("reverse")
    @classmethod
    def _is_template(cls, source: str, info: ValidationInfo) -> str:
        _template(source, info.data)
        return source

    @field_validator("park")
    @classmethod
    def _is_park(cls, source: str, info: ValidationInfo) -> str:
        if "reverse" in info.data:
            parse_park(source, _template(info.data["reverse"], info.data).wrist)
        return source

    @model_validator(mode="after")
    def _can_see(self) -> Self:
        if self.sensor_tables and not self.point:
            raise ValueError("a sensor needs a `point` template, such as G0 X{center}")
        for key, read in (("point", self.point_lines), ("gauge.probe", self.probe_lines)):
            try:
                read()
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None
        return self


def _template(source: str, table: Mapping[str, Any]) -> Template:
    return parse_template(source, *_jaws(table, 1, table.get("slots", 1)))


def _jaws(table: Mapping[str, Any], a: int, b: int) -> tuple[float, float]:
    # A key that is missing here has an error of its own.
    first, pitch = table.get("first_slot_mm", 0), table.get("pitch_mm", 0)
    outwards = copysign(table.get("jaw_margin_mm", 0) / 2, pitch)
    return first + (a - 1) * pitch - outwards, first + (b - 1) * pitch + outwards
