"""The gantries that are emulated when no configuration describes one."""

from typing import Any

_PITCH_MM = 12.0
# Release 1.0 printed this template, and tables that were saved then must still fit the gantry.
_GRIPPER_THAT_DIPS = """\
G1 X{center} Y-{width} F3000
M8
G1 Z-{turn} F600
M9
"""
_LIFT_ON_AN_AXIS = """\
G1 X{center} Y-{width} F3000
G1 Z-40 F1500
M9
G4 P0.3
G1 Z0
G1 A-{turn} F6000
G1 Z-40 F1500
M8
G4 P0.3
G1 Z0
"""


def default_table(slots: int, reach: int | None = None, *, hal: bool = False) -> dict[str, Any]:
    """Return an `[arms.NAME]` table, without its `driver` and `port`.

    The classic gantry's template has no lift, so it needs a gripper that dips by itself.
    """
    belt = {
        "slots": slots,
        "reach": reach or slots,
        "first_slot_mm": -2 - _PITCH_MM * slots,
        "pitch_mm": _PITCH_MM,
    }
    if hal:
        return belt | {"jaw_margin_mm": 10.0, "reverse": _LIFT_ON_AN_AXIS}
    return belt | {"reverse": _GRIPPER_THAT_DIPS}
