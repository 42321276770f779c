"""The interface that an arm's driver implements. See docs/drivers.md."""

from beltsort.drivers.abilities import Points, ReadsBelt, Seen
from beltsort.drivers.interface import (
    ArmInfo,
    ArmOffline,
    Condition,
    Driver,
    DriverOptions,
    Move,
    MoveInDoubt,
    NotStarted,
    Recall,
    Run,
    SensorOffline,
)

__all__ = [
    "ArmInfo",
    "ArmOffline",
    "Condition",
    "Driver",
    "DriverOptions",
    "Move",
    "MoveInDoubt",
    "NotStarted",
    "Points",
    "ReadsBelt",
    "Recall",
    "Run",
    "Seen",
    "SensorOffline",
]
