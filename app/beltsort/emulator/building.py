"""Build the software arm that `beltsort emulate` was asked for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from beltsort.drivers.registry import build_driver
from beltsort.emulator.belt import Belt
from beltsort.emulator.grbl import GrblArm, default_table, read_layout
from beltsort.emulator.sensors import EmulatedSensor
from beltsort.emulator.serial import SerialArm
from beltsort.emulator.state import SavedState
from beltsort.errors import SetupError
from beltsort.planning import Timing

_SLOTS = 24
_MOVE_SECONDS = 0.2
# Stands in for the port until the emulator has one.
_NO_PORT = "/dev/null"
_SENSORS: dict[str, dict[str, Any]] = {
    "scanner": {"preset": "keyence"},
    "gauge": {"trigger": "?\r", "tolerance": 0.1},
}


@dataclass(frozen=True)
class ArmFlags:
    """The command's flags. Those that were not given are None."""

    protocol: str | None
    slots: int | None
    reach: int | None
    move_seconds: float | None
    grip: str | None
    lower: str | None
    state: Path | None
    scanner: bool = False
    gauge: bool = False


def build_arm(
    name: str, table: dict[str, Any] | None, flags: ArmFlags
) -> tuple[SerialArm | GrblArm, dict[str, Any]]:
    """Return the arm that `table` or else the flags describe, and the table that drives it."""
    hal = flags.protocol == "grblhal"
    driver = "grbl" if hal else flags.protocol
    slots = flags.slots or _SLOTS
    if flags.reach is not None and flags.reach > slots and not _is_gantry(table):
        raise SetupError(f"--reach {flags.reach} is more than the belt's {slots} slots")
    if table is None:
        table = {"driver": driver or "serial", "port": _NO_PORT}
        if _is_gantry(table):
            table |= default_table(slots, flags.reach, hal=hal)
    elif _is_gantry(table) and (flags.slots or flags.reach):
        raise SetupError(f"arm {name} has its slots and reach in its table; leave the flags out")
    for sensor, keys in _SENSORS.items():
        if getattr(flags, sensor) and sensor not in table:
            table = table | {sensor: {"port": _NO_PORT, **keys}}
    options = build_driver(name, table).options
    if table["driver"] not in ("serial", "grbl"):
        raise SetupError(f"only serial and grbl arms can be emulated, and {name} is neither")
    if driver not in (None, table["driver"]):
        raise SetupError(f"arm {name} has the driver {table['driver']}; leave --protocol out")
    timing = options.timing or Timing(_MOVE_SECONDS)
    if flags.move_seconds is not None:
        timing = Timing(flags.move_seconds)
    if _is_gantry(table):
        layout = read_layout(vars(options), grip=flags.grip, lower=flags.lower)
        belt = Belt(options.slots, SavedState(flags.state))
        return GrblArm(belt, layout, timing, hal=hal), table
    if flags.grip or flags.lower:
        raise SetupError("--grip and --lower describe a Grbl gantry, and this is a serial arm")
    belt = Belt(slots, SavedState(flags.state))
    return SerialArm(belt, reach=flags.reach, timing=timing), table


def build_sensors(
    name: str, table: dict[str, Any], arm: SerialArm | GrblArm
) -> dict[str, EmulatedSensor]:
    """Return a sensor on `arm` for each that has a port in its table."""
    tables = build_driver(name, table).options.sensor_tables
    return {kind: EmulatedSensor(keys, arm.view) for kind, keys in tables.items() if keys.port}


def own_port(port: str) -> tuple[Path | None, int | None]:
    """Return the link or the TCP port at which the emulator can be the configured port itself.

    It never takes the name of a real device, or of a bridge on another host.
    """
    if port.startswith("socket://"):
        url = urlsplit(port)
        return None, url.port if url.hostname in ("127.0.0.1", "localhost") else None
    path = Path(port).absolute()
    return None if "/" not in port or path.is_relative_to("/dev") else path, None


def _is_gantry(table: dict[str, Any] | None) -> bool:
    return table is not None and table.get("driver") == "grbl"
