"""The gantries that are emulated when no configuration describes one."""

from typing import Any

_PITCH_MM = 12.0
_LIFT_ON_AN_OUTPUT = """\
G1 X{center} Y-{width} F3000
M3 S1000
G4 P0.5
M9
G4 P0.3
M5
G4 P0.5
G1 Z-{turn} F6000
M3
G4 P0.5
M8
G4 P0.3
M5
G4 P0.5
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
    """Return an `[arms.NAME]` table, without its `driver` and `port`."""
    return {
        "slots": slots,
        "reach": reach or slots,
        "first_slot_mm": -2 - _PITCH_MM * slots,
        "pitch_mm": _PITCH_MM,
        "jaw_margin_mm": 10.0,
        "reverse": _LIFT_ON_AN_AXIS if hal else _LIFT_ON_AN_OUTPUT,
        "point": "G0 X{center}",
    }
